"""The claims to be the quantity, the price, the line's total, a deduction or the currency."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from data.choices import DISCOUNTS
from data.questions import Question
from data.reading.evidence import JUDGED_ROWS, SMALL_COUNT, Profile, movement, share_within
from data.reading.roles import ARITHMETIC, HEADING, PLACE, PLAIN_WIDTH, Claim, Claims, Roles
from data.sources import vocabulary
from data.sources.vocabulary import describes, is_code, means, rank, suggests

LINE_TIER, NET_TIER = 0, 1  # among the headings for totals
DEEPEST_CUT, HIGHEST_TAX = 0.3, 1.35  # what a total may be, over price times quantity


def _numeric(roles: Roles, role: str) -> list[str]:
    """The free columns of numbers whose headings suggest the role. Only deductions may be those of a whole order."""
    named = [each for each in roles.named(role) if roles.profiles[each].numbers.any()]
    return [each for each in named if role in ("discount", "refund") or each not in roles.table.of_order]


def _sizes(roles: Roles, role: str) -> np.ndarray:
    return roles.profiles[roles.taken[role]].sizes if roles[role] else np.ones(min(len(roles.table), JUDGED_ROWS))


def unknown_numbers(roles: Roles) -> list[str]:
    """The free columns of numbers that neither their headings nor their values explain."""

    def is_unknown(heading: str, profile: Profile) -> bool:
        is_named = is_code(heading) or describes(heading) or suggests(heading, "date")
        says_money = means(heading, f".*(?:{vocabulary.PRICE}|{vocabulary.SPEND}).*|.*(?:fees?|payments?)")
        is_explained = (is_named or means(heading, vocabulary.ROW_TYPE)) and not says_money
        return bool(not is_explained and profile.numbers.any() and not (profile.is_date or profile.is_row_number))

    return [at for at in roles.free()[:40] if is_unknown(at, roles.profiles[at]) and not roles.counts_lines(at)]


def named_quantity(roles: Roles) -> Iterator[Claim]:
    """An "amount" is a quantity if it is small and whole beside other money, and no multiple of that."""
    for heading in _numeric(roles, "quantity"):
        yield Claim("quantity", heading, HEADING)
    money = _numeric(roles, "price") + _numeric(roles, "spend")
    for heading in (each for each in money if means(each, "amount") and len(money) > 1):
        profile, other = roles.profiles[heading], roles.profiles[next(at for at in money if at != heading)]
        is_count = profile.is_whole and np.median(profile.numbers) <= SMALL_COUNT
        if is_count and share_within(profile.sizes / other.sizes % 1, 0, 0) < 0.9:
            yield Claim("quantity", heading, ARITHMETIC)
    for heading in roles.free()[:1] if len(roles.profiles) <= PLAIN_WIDTH and not money else ():
        if means(heading, "weight") and roles.profiles[heading].are_counts:  # of a link between user and item
            yield Claim("quantity", heading, HEADING)


def multiplied(roles: Roles) -> Claims:
    """Three columns of which two multiply to give the third, unless headings name both the price and the total."""
    wanted = ("quantity", "price", "spend")
    named = {role: _numeric(roles, role) for role in wanted}
    if roles.has_money or (roles["quantity"] and named["price"] and named["spend"]):
        return []
    unknown = [each for each in unknown_numbers(roles) if roles.profiles[each].column.variety > 1]
    unknown = [each for each in unknown if not means(each, f".*(?:{vocabulary.COST}|{vocabulary.TAX}).*")][:8]
    for trio in permutations([*unknown, *filter(None, [roles["quantity"]])], 3):
        if all(roles.found.get(role, each) == each for role, each in zip(wanted, trio, strict=True)):
            count, price, total = (roles.profiles[each].sizes[:2000] for each in trio)
            is_count = roles["quantity"] or (not (count % 1 > 0).any() and np.nanmean(count) <= np.nanmean(price))
            if is_count and share_within(count) < 0.95 and share_within(count * price / total) > 0.95:
                return [Claim(role, heading, ARITHMETIC) for role, heading in zip(wanted, trio, strict=True)]
    return []


def line_total(roles: Roles) -> Iterator[Claim]:
    """A total must be that of its line, and near a price times the quantity where there are prices."""
    prices, units = _numeric(roles, "price"), _sizes(roles, "quantity")
    totals = _numeric(roles, "spend")
    for heading in totals:
        ratios = {price: roles.profiles[heading].sizes / roles.profiles[price].sizes / units for price in prices}
        exact = [price for price in prices if share_within(ratios[price]) > 0.98]
        highest = HIGHEST_TAX if roles["quantity"] else np.inf
        near = exact or [price for price in prices if share_within(ratios[price], DEEPEST_CUT, highest) >= 0.9]
        if not exact and rank(heading, "spend") != LINE_TIER and roles.is_of_order(heading):
            continue
        if near:
            yield from (Claim("spend", heading, ARITHMETIC), Claim("price", near[0], ARITHMETIC))
        elif rivals := [each for each in totals if not prices and _are_rival_totals(roles, heading, each)]:
            yield from (Claim("spend", at, doubt=f"“{heading}” is not the only total.") for at in (heading, *rivals))
        elif not prices:
            yield _per_unit_or_line(roles, Claim("spend", heading, HEADING))
        else:
            doubt = f"“{heading}” is far from “{prices[0]}” times the quantity."
            yield from (Claim("spend", heading, doubt=doubt), Claim("price", prices[0], doubt=doubt))
            continue
        return


def _are_rival_totals(roles: Roles, heading: str, other: str) -> bool:
    """They differ under headings that are as plain."""
    ratios = roles.profiles[heading].sizes / roles.profiles[other].sizes
    is_as_plain = rank(heading, "spend") == rank(other, "spend")
    return is_as_plain and share_within(ratios) < 0.98 and not roles.is_of_order(other)


def unit_price(roles: Roles) -> Claims:
    """A list price gives way to any other. Two others that differ are rivals."""
    named = [] if roles.has_money else _numeric(roles, "price")
    prices = [each for each in named if not means(each, vocabulary.LIST_PRICE)] or named[:1]
    sizes = [roles.profiles[each].sizes for each in prices]
    if any(share_within(each / sizes[0]) < 0.98 for each in sizes[1:]):
        return [Claim("price", each, doubt=f"“{prices[0]}” is not the only price.") for each in prices]
    return [_per_unit_or_line(roles, Claim("price", each, HEADING)) for each in prices[:1]]


def _per_unit_or_line(roles: Roles, claim: Claim) -> Claim:
    """Money is per unit if it stays put as a product's quantity changes. An order's total may tell too."""
    money, units, products = roles.profiles[claim.heading].sizes, _sizes(roles, "quantity"), roles.column("item")
    moves = {"price": movement(money, units, products), "spend": movement(money / units, units, products)}
    other = "spend" if claim.role == "price" else "price"
    if moves[other] < moves[claim.role] / 4:
        return Claim(other, claim.heading, ARITHMETIC)
    orders = roles.orders[:JUDGED_ROWS]
    readings = {"price": money * units, "spend": money}
    sums = {role: np.bincount(orders, np.nan_to_num(paid))[orders] for role, paid in readings.items()}
    for total in roles.free(roles.table.headings_for("spend")):
        fits = {role: share_within((sums[role] / roles.profiles[total].sizes)[units > 1]) for role in sums}
        if total != claim.heading and fits[other] > 0.5 + fits[claim.role]:
            return Claim(other, claim.heading, ARITHMETIC)
    return claim


def deductions(roles: Roles) -> Iterator[Claim]:
    """A discount is taken off unless the total has had it, and a refund unless the total is called net."""
    for heading in _numeric(roles, "returned") if roles["quantity"] else ():
        yield Claim("returned", heading, HEADING)
    total, paid = roles["spend"], _sizes(roles, "spend") / _sizes(roles, "quantity")
    for heading in _numeric(roles, "discount")[:1] if roles["price"] or total else ():
        off = np.nan_to_num(roles.profiles[heading].sizes)
        if roles["price"] and total:
            is_gross = share_within((paid / _sizes(roles, "price"))[off > 0]) > 0.9
        elif total:
            is_gross = movement(paid, off, roles.column("item")) < 0.002 or means(total, f".*{vocabulary.GROSS}.*")
        else:
            is_gross = not means(roles.taken["price"], f".*(?:{vocabulary.DISCOUNT}|final|paid).*")
        if is_gross:
            yield Claim("discount", heading, ARITHMETIC if total else HEADING)
    for heading in _numeric(roles, "refund")[:1] if roles.has_money and rank(total or "", "spend") != NET_TIER else ():
        if not np.isin(roles.profiles[heading].numbers, (0, 1)).all():  # which would be a flag
            yield Claim("order_refund" if roles.is_of_order(heading) else "refund", heading, HEADING)


def discount_form(roles: Roles, heading: str) -> str:
    off = roles.profiles[heading].sizes
    gross = _sizes(roles, "spend") if roles["spend"] else _sizes(roles, "price") * _sizes(roles, "quantity")
    is_money = means(heading, ".*(?:amount|amt|value|total|betrag|montant|importe|valor).*")
    has_signs, top = roles.table.columns[heading].matches(".*%").any(), np.nanmax(off, initial=0)
    if top <= 1 and not (is_money or has_signs or ("%" in heading and top == 1)):
        return "fraction"
    if has_signs or "%" in heading or means(heading, ".*(?:perc|pct|prozent|rate|taux|porcent).*"):
        return "percent"
    form = "order" if roles.is_of_order(heading) else "line"
    if is_money or ((off % 1 > 0).any() and not (form == "line" and (off > gross).any())):
        return form
    raise Question(f"What does {off[off > 0][0]:g} mean in “{heading}”?", "discount_as", DISCOUNTS)


def currency(roles: Roles) -> Claims:
    if not roles.has_money or (roles.export and "currency" in roles.export.roles):
        return []
    codes = [at for at in roles.free()[:100] if roles.table.columns[at].share(f"(?i){vocabulary.CURRENCY}") == 1]
    named = [Claim("currency", heading, HEADING) for heading in roles.named("currency")]
    return named + [Claim("currency", heading, PLACE) for heading in codes]
