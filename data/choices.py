"""What a user may say about how files are read. Whatever is left open is guessed."""

from argparse import BooleanOptionalAction
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

NONE = "none"
"""In place of a column, a file or a value: there is none, so do not guess one."""

ALL = "all"
"""In place of a table: every one that has the same headings."""

ONCE = ("accept", "include_items", "include_users")
LISTS = ("ignore", "keep_rows", "exclude_items", "exclude_users", "fees", "not_fees", *ONCE)
OF_ONE_EXPORT = ("name", "table", "query", "users", "items", "since", "until", *ONCE)
COLUMNS = {  # the roles that a user can give to a column
    "user": "Customer", "item": "Product", "rating": "Rating", "quantity": "Quantity", "price": "Price per unit",
    "spend": "Line total", "order_total": "Order total", "discount": "Discount", "order": "Order number",
    "date": "Date", "item_name": "Product name",
}  # fmt: skip

ENCODINGS = {
    "Central European": "cp1250", "Cyrillic": "cp1251", "Western": "cp1252", "Greek": "cp1253", "Turkish": "cp1254",
    "Japanese": "cp932", "Chinese": "gb18030", "Korean": "cp949",
}  # fmt: skip
DISCOUNTS = {
    "A percentage": "percent", "A fraction, as 0.25": "fraction", "An amount off the line": "line",
    "An amount off each unit": "unit", "An amount off the order": "order",
}  # fmt: skip


def _choice(flag: str, help: str, **argparse: Any) -> Any:
    return field(default=None, metadata={"flag": flag, "help": help, **argparse})


def _column(flag: str, holds: str) -> Any:
    return _choice(flag, f"the column of {holds}: its heading, its number from 1, or '{NONE}'", metavar="COLUMN")


@dataclass(frozen=True)
class Choices:
    name: str | None = _choice("--name", "what to call the data set")
    table: str | None = _choice("--table", f"the file, sheet or table of ratings or orders, or '{ALL}'", metavar="NAME")
    query: str | None = _choice("--query", "a SELECT that gives them, from a database", metavar="SQL")
    users: str | None = _choice("--users", f"the table of customers, or '{NONE}'", metavar="FILE")
    items: str | None = _choice("--items", f"the table of products, or '{NONE}'", metavar="FILE")
    header: str | None = _choice("--header", "whether the table has a row of headings", choices=("yes", "no"))
    encoding: str | None = _choice("--encoding", "of text that is not Unicode or Western, as cp1251", metavar="NAME")
    wide: bool | None = _choice("--wide", "there is a row per user and a column per item", action=BooleanOptionalAction)
    baskets: bool | None = _choice(
        "--baskets", "each row lists the products of one basket", action=BooleanOptionalAction
    )
    ignore: Sequence[str] | None = _choice(
        "--ignore", "a column of any table to leave out", action="append", metavar="COLUMN"
    )

    keep_names: bool | None = _choice("--keep-names", "store customers' names, as their labels", action="store_true")
    keep_emails: bool | None = _choice("--keep-emails", "store customers' emails, for exports", action="store_true")
    user: str | None = _column("--user-column", "user or customer ids")
    item: str | None = _column("--item-column", "item or product ids")
    rating: str | None = _column("--rating-column", "ratings")
    quantity: str | None = _column("--quantity-column", "quantities or play counts")
    price: str | None = _column("--price-column", "prices per unit")
    spend: str | None = _column("--spend-column", "each line's total")
    order_total: str | None = _column("--order-total-column", "each order's total, to share among its lines")
    discount: str | None = _column("--discount-column", "discounts that are still to be taken off")
    order: str | None = _column("--order-column", "order numbers")
    date: str | None = _column("--date-column", "dates")
    item_name: str | None = _column("--item-name-column", "item names")
    consent: str | None = _column("--consent-column", "consent to marketing")
    stock: str | None = _column("--stock-column", "what is in stock")

    level: str | None = _choice("--map-by", "a category or brand to map in place of products", metavar="COLUMN")
    keep_rows: Sequence[str] | None = _choice(
        "--keep-rows",
        f"which count: 'status=paid|sent', 'status={ALL}' or '{ALL}'",
        action="append",
        metavar="ROWS",
    )
    kind: str | None = _choice("--kind", "what rows are; every event is a like", choices=("ratings", "events"))
    like: float | None = _choice("--like", "the lowest rating that counts as a like", type=float, metavar="T")
    scale: Sequence[float] | None = _choice(
        "--scale", "the lowest and highest rating; others are skipped", type=float, nargs=2, metavar=("LOW", "HIGH")
    )
    not_rated: str | None = _choice("--not-rated", f"the value that means not rated, or '{NONE}'", metavar="VALUE")
    decimal: str | None = _choice("--decimal", "the decimal mark in numbers", choices=("point", "comma"))
    date_order: str | None = _choice("--date-order", "what comes first in 01/02/2024", choices=("day", "month"))
    discount_as: str | None = _choice("--discount-as", "what a discount is", choices=tuple(DISCOUNTS.values()))
    currency: str | None = _choice("--currency", "of the amounts; among several, the one to keep", metavar="CODE")
    guest: str | None = _choice("--guest-id", f"the customer id that stands for any guest, or '{NONE}'", metavar="ID")
    fees: Sequence[str] | None = _choice(
        "--fee", "an item that counts towards revenue but is no product", action="append", metavar="ITEM"
    )
    not_fees: Sequence[str] | None = _choice(
        "--not-fee", "a product that was taken for a fee", action="append", metavar="ITEM"
    )

    since: str | None = _choice("--since", "keep rows from this day on", metavar="YYYY-MM-DD")
    until: str | None = _choice("--until", "keep rows up to and including this day", metavar="YYYY-MM-DD")
    exclude_items: Sequence[str] | None = _choice(
        "--exclude-item", "an item to leave out, by id or name", action="append", metavar="ITEM"
    )
    exclude_users: Sequence[str] | None = _choice(
        "--exclude-user", "a user to leave out, by id or name", action="append", metavar="USER"
    )
    include_items: Sequence[str] | None = _choice(
        "--include-item", "in an update, an item to let back in", action="append", metavar="ITEM"
    )
    include_users: Sequence[str] | None = _choice(
        "--include-user", "in an update, a user to let back in", action="append", metavar="USER"
    )
    accept: Sequence[str] | None = _choice(
        "--accept", "let an update go on in spite of what it asks about", action="append", metavar="WHAT"
    )


def following(summary: Mapping[str, Any], given: Choices, tables: Sequence[str]) -> Choices:
    """What reads these `tables` as the files of this summary were read, but for their period. What is `given` wins."""
    chosen = summary.get("choices", {})
    columns = {role: heading for role, heading in summary.get("columns", {}).items() if hasattr(given, role)}
    earlier = {name: chosen[name] for name in chosen.keys() - OF_ONE_EXPORT} | summary.get("settled", columns)
    earlier |= {name: chosen[name] for name in ("table", "users", "items") if _is_among(chosen.get(name), tables)}
    now = {name: value for name, value in asdict(given).items() if value is not None}
    lists = {name: tuple(dict.fromkeys([*earlier[name], *now.get(name, ())])) for name in LISTS if name in earlier}
    return replace(given, **earlier | {"query": chosen.get("query")} | now | lists)


def _is_among(name: str | None, tables: Sequence[str]) -> bool:
    return name in (NONE, ALL) or any(name in (table, table.rpartition(": ")[2]) for table in tables)
