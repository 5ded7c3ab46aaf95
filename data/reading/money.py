"""What each line paid, in which currency, and which items are charges and not products."""

import re

import numpy as np
import pandas as pd

from data.reading.roles import Roles
from data.sources.column import Column, normalised
from data.sources.vocabulary import CURRENCY, DISCOUNT, POSTAGE, SIGN, TAX, words

CODES = {
    "€": "EUR",
    "£": "GBP",
    "US$": "USD",
    "R$": "BRL",
    "₹": "INR",
    "₽": "RUB",
    "РУБ": "RUB",
    "ZŁ": "PLN",
    "KČ": "CZK",
}
Amounts = dict[str, np.ndarray]
DEDUCTIONS = ("discount", "order_discount", "refund", "order_refund")
IN_FULL = 0.9999
NO_PRODUCT = "(no product)"
# One other word may stand before a sure word, as in "Amazon fee", and none beside a weak one, as in "Baby carriage".
SURE = (
    f"{POSTAGE}|{DISCOUNT}|fees?|charges|surcharge|commission|adjust(?:ment)?s?|gratuity|.*gebuhr(?:en)?|frais|gastos"
)
WEAK = (
    f"{TAX}|manual|carriage|delivery|charge|credit|refund|tips?|coupon|rounding|handling|packing|custom|porto?|post|pfand"
    "|lieferung|gutschrift|livraison|portes|entrega|ajuste|avoir|dostawa|bezorgkosten|frakt|kargo"
)
BESIDE = (
    r"and|p|\d+|standard|express|next|day|flat|rate|free|local|international|home|store|sales|bank|card|service|order"
    "|amount|costs?|costo|coste|kosten|koszt|spese|taxa|bad|debt|note|code|price|dhl|ups|dpd|protection"
)


@np.errstate(all="ignore")
def paid(roles: Roles, numbers: dict[str, np.ndarray], keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's spend, NaN if unknown, net of discounts and partial refunds; and whether it was refunded in full."""
    units = np.nan_to_num(numbers.get("quantity", np.ones(1)), nan=1)
    spend = numbers.get("price", np.nan) * np.abs(units)
    if "spend" in numbers:
        spend = np.where(np.isnan(numbers["spend"]), spend, numbers["spend"])
    spend = np.where(units < 0, -np.abs(spend), spend)  # a return's minus may be on the quantity, the money or both
    off = {role: np.nan_to_num(np.abs(numbers[role])) for role in DEDUCTIONS if role in numbers}
    spend = _discounted(roles, spend, np.abs(units), off, keep)
    refunded = np.zeros(1)
    if "order_refund" in off:
        refunded = _order_share(roles, spend, off["order_refund"], np.zeros(1), keep)
    elif "refund" in off and "returned" not in numbers:
        refunded = np.nan_to_num(off["refund"] / spend).clip(0, 1)
    in_full = refunded > IN_FULL
    return np.where(in_full, spend, spend * (1 - refunded)), in_full


def _discounted(roles: Roles, spend: np.ndarray, units: np.ndarray, off: Amounts, keep: np.ndarray) -> np.ndarray:
    """An order's discount includes those of its lines."""
    cut, of_order = np.zeros(1), off.get("order_discount")
    if roles.discount_as == "order":
        of_order = off.get("discount")
    elif "discount" in off:
        factors = {"percent": np.abs(spend) / 100, "fraction": np.abs(spend), "unit": units}
        cut = np.fmin(off["discount"] * factors.get(str(roles.discount_as), 1), np.abs(spend))
        spend = spend - np.sign(spend) * cut
    return spend if of_order is None else spend * (1 - _order_share(roles, spend, of_order, np.nan_to_num(cut), keep))


def _order_share(
    roles: Roles, spend: np.ndarray, amount: np.ndarray, taken: np.ndarray, keep: np.ndarray
) -> np.ndarray:
    """The share of each row's spend that its order's `amount` comes to, less what is already `taken` off the rows."""
    orders = roles.orders(slice(None))
    amounts = np.zeros(orders.max() + 1)
    np.maximum.at(amounts, orders[keep], amount[keep])
    amounts -= np.bincount(orders, taken * keep)
    totals = np.bincount(orders, np.nan_to_num(spend).clip(0) * keep)
    return np.nan_to_num(amounts / totals).clip(0, 1)[orders] * (spend > 0)


def currencies(roles: Roles, column: Column | None) -> Column:
    """For each row, from a column of them, from the sign on its money, or from that column's heading."""
    heading = roles["spend"] or roles.taken["price"]
    money, pattern = roles.table.columns[heading], rf"(?i)({SIGN}|(?<![^\W\d_]){CURRENCY}(?![^\W\d_]))"
    if column is None:
        worded = money.values[money.values.str.contains(r"[^0-9.,-]")]
        signs = worded.str.extract(pattern)[0].reindex(money.values.index)
        column = money.recoded(signs.fillna("").astype("str"))
    if not column.variety and (stated := re.search(pattern, heading)):
        column = Column.from_cells([stated[1]])[np.zeros(len(money), np.int32)]
    return column.recoded(normalised(column.values, "NFKC").str.upper().str.rstrip(".").replace(CODES))


def are_fees(names: pd.Series) -> np.ndarray:
    """Postage, fees, discounts and manual adjustments, by their names."""

    def is_fee(name: str) -> bool:
        parts = [word for word in words(name.lower()) if not re.fullmatch(BESIDE, word)]
        others = [word for word in parts if not re.fullmatch(f"{SURE}|{WEAK}", word)]
        return bool(parts) and (not others or (len(parts) == 2 and re.fullmatch(SURE, parts[1]) is not None))

    likely = names.str.len().lt(60) & (names.str.contains(f"(?i){SURE}|{WEAK}") | ~names.str.isascii())
    return names.isin([NO_PRODUCT, *filter(is_fee, names[likely])]).to_numpy()
