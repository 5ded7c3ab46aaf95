"""What each line paid, in which currency, and which items are charges and not products."""

import re

import numpy as np
import pandas as pd

from data.reading.column import Column
from data.reading.roles import Roles
from data.reading.vocabulary import CURRENCY, DISCOUNT, POSTAGE, SIGN, TAX, words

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
    gross = numbers.get("price", np.nan) * np.abs(units)
    spend = np.where(np.isnan(numbers["spend"]), gross, numbers["spend"]) if "spend" in numbers else gross
    spend = np.where(units < 0, -np.abs(spend), spend)  # a return's minus may be on the quantity, the money or both
    off = {
        role: np.nan_to_num(np.abs(values)) for role, values in numbers.items() if re.search("discount|refund", role)
    }
    if roles.discount_as == "order" and "discount" in off:
        off["order_discount"] = off.pop("discount")
    orders = roles.orders(slice(None)) if any(role.startswith("order") for role in off) else np.zeros(0, int)

    def share(role: str, already: np.ndarray) -> np.ndarray:
        """The part of each row's spend that its order's amount takes."""
        amounts = np.zeros(orders.max() + 1)
        np.maximum.at(amounts, orders[keep], off[role][keep])
        totals = np.bincount(orders, np.nan_to_num(spend).clip(0) * keep)
        return np.nan_to_num((amounts - np.bincount(orders, already * keep)) / totals).clip(0, 1)[orders] * (spend > 0)

    cut = off.get("discount", np.zeros(1))
    factors = {"percent": np.abs(spend) / 100, "fraction": np.abs(spend), "unit": np.abs(units)} if off else {}
    cut = np.fmin(cut * factors.get(str(roles.discount_as), 1), np.abs(spend))
    spend = spend - np.sign(spend) * cut
    if "order_discount" in off:
        spend *= 1 - share("order_discount", np.nan_to_num(cut))
    back = share("order_refund", np.zeros(1)) if "order_refund" in off else np.zeros(1)
    if "refund" in off and "returned" not in numbers:
        back = np.nan_to_num(off["refund"] / spend).clip(0, 1)
    return np.where(back > 0.9999, spend, spend * (1 - back)), back > 0.9999


def currencies(roles: Roles, column: Column | None) -> Column:
    """For each row, from a column of them, from the sign on its money, or from that column's heading."""
    heading = roles["spend"] or roles.taken["price"]
    money, pattern = roles.table.columns[heading], rf"(?i)({SIGN}|(?<![^\W\d_]){CURRENCY}(?![^\W\d_]))"
    if column is None:
        worded = money.values[money.values.str.contains(r"[^0-9.,-]")]
        signs = worded.str.extract(pattern)[0].reindex(money.values.index)
        column = money.recoded(signs.fillna("").astype("str"))
    if not column.variety and (stated := re.search(pattern, heading)):
        column = Column.of([stated[1]])[np.zeros(len(money), np.int32)]
    return column.recoded(column.values.str.upper().replace(CODES))


def are_fees(names: pd.Series) -> np.ndarray:
    """Postage, fees, discounts and manual adjustments, by their names."""

    def is_fee(name: str) -> bool:
        parts = [word for word in words(name.lower()) if not re.fullmatch(BESIDE, word)]
        others = [word for word in parts if not re.fullmatch(f"{SURE}|{WEAK}", word)]
        return bool(parts) and (not others or (len(parts) == 2 and re.fullmatch(SURE, parts[1]) is not None))

    likely = names.str.len().lt(60) & (names.str.contains(f"(?i){SURE}|{WEAK}") | ~names.str.isascii())
    return names.isin([NO_PRODUCT, *filter(is_fee, names[likely])]).to_numpy()
