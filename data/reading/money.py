"""What each line paid, in which currency, and which items are charges and not products."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from data.reading.exports import present
from data.reading.roles import Roles
from data.sources.column import Column, normalised
from data.sources.vocabulary import CURRENCY, DISCOUNT, POSTAGE, SIGN, TAX, words

CODES = {
    "€": "EUR", "£": "GBP", "US$": "USD", "R$": "BRL", "₹": "INR", "₽": "RUB", "РУБ": "RUB", "ZŁ": "PLN", "KČ": "CZK",
}  # fmt: skip
Amounts = dict[str, np.ndarray]
OFF = (  # the roles that say what comes off the money
    "discount", "discount_tax", "order_discount", "subtotal", "refund", "order_refund", "cancelled_units",
    "ordered_units",
)  # fmt: skip
AMOUNTS = ("quantity", "price", "spend", "order_total", "returned", *OFF)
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


class Payment(NamedTuple):
    """For each row, with NaN where there is no price: `gross`, less the `deductions` by their names, gives `net`."""

    gross: np.ndarray
    deductions: Amounts
    net: np.ndarray
    refunded: np.ndarray  # in full, which is not taken off here


@np.errstate(all="ignore")
def paid(roles: Roles, numbers: Amounts) -> Payment:
    signed_units = np.nan_to_num(numbers.get("quantity", np.ones(len(roles.table))), nan=1)
    units, off = np.abs(signed_units), {role: np.nan_to_num(np.abs(numbers[role])) for role in OFF if role in numbers}
    gross = numbers.get("price", np.nan) * units
    if "spend" in numbers:
        gross = np.where(np.isnan(numbers["spend"]), gross, numbers["spend"])
    elif "order_total" in numbers:  # each unit of the order gets an equal part
        gross = _of_order(roles, numbers["order_total"]) * units / _summed(roles, units)
    gross = np.where(signed_units < 0, -np.abs(gross), gross)  # a return's minus may be on either, or on both
    discounted = _discounted(roles, gross, units, off)
    sold = discounted * (1 - np.nan_to_num(off.get("cancelled_units", 0) / units))
    refunded = np.zeros(len(gross))
    if "order_refund" in off:
        taken = np.zeros(len(gross))
        is_net = roles.export and roles["quantity"] in present(roles.table, roles.export.net_quantity)
        if is_net and "price" in numbers:
            taken = (off.get("ordered_units", np.fmax(units, 1)) - units) * np.nan_to_num(numbers["price"])
        refunded = _share_of_order(roles, sold, _of_order(roles, off["order_refund"]) - _summed(roles, taken))
    elif "refund" in off and "returned" not in numbers:
        refunded = np.nan_to_num(off["refund"] / sold).clip(0, 1)
    net = np.where(refunded > IN_FULL, sold, sold * (1 - refunded))
    deductions = {"discounts": gross - discounted, "cancelled units": discounted - sold, "refunds": sold - net}
    return Payment(gross, deductions, net, refunded > IN_FULL)


def _discounted(roles: Roles, gross: np.ndarray, units: np.ndarray, off: Amounts) -> np.ndarray:
    """An order's discount includes those of its lines. A subtotal shows how much of it was on the goods."""
    cut, of_order = np.zeros(len(gross)), off.get("order_discount")
    if roles.discount_as == "order":
        of_order = off.get("discount")
    elif "discount" in off:
        factors = {"percent": np.abs(gross) / 100, "fraction": np.abs(gross), "unit": units}
        cut = off["discount"] * factors.get(str(roles.discount_as), 1) - off.get("discount_tax", 0)
        cut = np.nan_to_num(np.minimum(cut, np.abs(gross)))
    spend = gross - np.sign(gross) * cut
    if of_order is None:
        return spend
    amount = _of_order(roles, of_order)
    if "subtotal" in off:
        subtotal = _of_order(roles, np.where(roles.column("subtotal").filled, off["subtotal"], np.nan))
        amount = np.fmin(amount, _summed(roles, gross) - subtotal)
    return spend * (1 - _share_of_order(roles, spend, amount - _summed(roles, cut)))


def _of_order(roles: Roles, amounts: np.ndarray) -> np.ndarray:
    """On every row, the amount that stands on one or all of its order's rows."""
    return pd.Series(amounts).groupby(roles.orders).transform("max").to_numpy()


def _summed(roles: Roles, amounts: np.ndarray) -> np.ndarray:
    """On every row, the sum of its order's positive amounts."""
    return np.bincount(roles.orders, np.nan_to_num(amounts).clip(0))[roles.orders]


def _share_of_order(roles: Roles, spend: np.ndarray, amount: np.ndarray) -> np.ndarray:
    return np.nan_to_num(amount / _summed(roles, spend)).clip(0, 1) * (spend > 0)


def currencies(roles: Roles, column: Column | None) -> Column:
    """For each row, from a column of them, from the sign on its money, or from that column's heading."""
    heading = roles["spend"] or roles["order_total"] or roles.taken["price"]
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
