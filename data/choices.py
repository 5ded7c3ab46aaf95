"""What a user may say about how files are read. Whatever is left open is guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

NONE = "none"
"""In place of a column, a file or a value: there is none, so do not guess one."""

ALL = "all"
"""In place of a table: every one that has the same headings."""


def _choice(flag: str, help: str, **argparse: Any) -> Any:
    return field(default=None, metadata={"flag": flag, "help": help, **argparse})


def _column(flag: str, holds: str) -> Any:
    return _choice(flag, f"the column of {holds}: its heading, its number from 1, or '{NONE}'", metavar="COLUMN")


@dataclass(frozen=True)
class Choices:
    name: str | None = _choice("--name", "what to call the data set")
    table: str | None = _choice("--table", f"the file or sheet of ratings or orders, or '{ALL}'", metavar="NAME")
    users: str | None = _choice("--users", f"the table of customers, or '{NONE}'", metavar="FILE")
    items: str | None = _choice("--items", f"the table of products, or '{NONE}'", metavar="FILE")
    header: str | None = _choice("--header", "whether the table has a row of headings", choices=("yes", "no"))
    encoding: str | None = _choice("--encoding", "of text that is not Unicode or Western, as cp1251", metavar="NAME")
    wide: bool | None = _choice("--wide", "there is a row per user and a column per item", action="store_true")
    ignore: Sequence[str] | None = _choice("--ignore", "a column to leave out", action="append", metavar="COLUMN")

    user: str | None = _column("--user-column", "user or customer ids")
    item: str | None = _column("--item-column", "item or product ids")
    rating: str | None = _column("--rating-column", "ratings")
    quantity: str | None = _column("--quantity-column", "quantities or play counts")
    price: str | None = _column("--price-column", "prices per unit")
    spend: str | None = _column("--spend-column", "each line's total")
    date: str | None = _column("--date-column", "dates")
    item_name: str | None = _column("--item-name-column", "item names")

    kind: str | None = _choice("--kind", "what rows are; every event is a like", choices=("ratings", "events"))
    like: float | None = _choice("--like", "the lowest rating that counts as a like", type=float, metavar="T")
    scale: Sequence[float] | None = _choice(
        "--scale", "the lowest and highest rating; others are skipped", type=float, nargs=2, metavar=("LOW", "HIGH")
    )
    not_rated: str | None = _choice("--not-rated", f"the value that means not rated, or '{NONE}'", metavar="VALUE")
    decimal: str | None = _choice("--decimal", "the decimal mark in numbers", choices=("point", "comma"))
    date_order: str | None = _choice("--date-order", "what comes first in 01/02/2024", choices=("day", "month"))

    since: str | None = _choice("--since", "keep rows from this day on", metavar="YYYY-MM-DD")
    until: str | None = _choice("--until", "keep rows up to and including this day", metavar="YYYY-MM-DD")
    exclude_items: Sequence[str] | None = _choice(
        "--exclude-item", "an item to leave out, by id or name", action="append", metavar="ITEM"
    )
    exclude_users: Sequence[str] | None = _choice(
        "--exclude-user", "a user to leave out, by id or name", action="append", metavar="USER"
    )
