"""The claims that headings and content make for each role, in the order in which `Roles` decides them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import permutations

import numpy as np

from data.choices import DISCOUNTS, NONE
from data.errors import DataError
from data.questions import Question
from data.reading import evidence
from data.reading.evidence import JUDGED_ROWS, Profile, movement, share_within, steadiness
from data.reading.ids import spread
from data.reading.roles import ARITHMETIC, HEADING, MAIL_TIER, NAME_TIER, PLACE, STEADY, Claim, Roles
from data.sources import vocabulary
from data.sources.vocabulary import MONEY, describes, is_code, is_known, means, rank, ranked

HOLDS = {"user": "customers or users", "item": "products or items"}
PLAIN_WIDTH = 4  # user, item, value and time
NEW = 0.98  # of the lines or orders have a value of their own, in a column that does not recur
IDS_PER_NAME = 1.5  # from here on, names are the steadier
LINE_TIER, NET_TIER = 0, 1  # among those for totals
DEEPEST_CUT, HIGHEST_TAX = 0.3, 1.35  # what a total may be, over price times quantity
SMALL_COUNT, ENOUGH_ROWS = 12, 20
Claims = Iterable[Claim]


@np.errstate(all="ignore")
def assign(roles: Roles, last: str | None = None) -> Roles:
    """Settles every role, or those before the `last`. Raises a Question at the first that is not sure."""
    rules: list[tuple[str, Callable[[Roles], Claims]]] = [
        ("order", partial(_by_heading, "order", lambda profile: not profile.is_date)),
        ("cancelled", partial(_by_heading, "cancelled", lambda profile: bool(roles["order"]) and profile.is_date)),
        ("date", _named_date),
        *((side, partial(_named_id, side)) for side in HOLDS),
        *((side, partial(_unnamed_id, side)) for side in HOLDS),
        ("user_name", partial(_by_heading, "user_name", lambda profile: not profile.is_numeric)),
        ("item_name", _item_name),
        ("date", _unnamed_date),
    ]
    if not roles.export:
        rules += [("quantity", _quantity), ("spend", _multiplied), ("spend", _total), ("price", _price)]
        rules += [("discount", _deductions), ("rating", _rating), ("quantity", _unnamed_quantity)]
        rules += [("spend", _unexplained_numbers)]
    for topic, rule in [*rules, ("currency", _currency)]:
        if topic == last:
            break
        roles.decide(topic, rule(roles))
    if roles.choices.kind == "ratings" and not roles["rating"]:
        raise DataError(f"No column of {roles.table.name} looks like ratings. Choose one, or read events.")
    if roles["discount"] and roles.has_money and not roles.discount_as:
        roles.discount_as = _discount_form(roles, roles.taken["discount"])
    return roles


def _by_heading(role: str, fits: Callable[[Profile], bool], roles: Roles) -> Claims:
    return [Claim(role, heading, HEADING) for heading in roles.named(role) if fits(roles.profiles[heading])]


def _named_date(roles: Roles) -> Claims:
    """Under a heading such as date_id, a small number is a key and no count of days."""
    profiles = {heading: roles.profiles[heading] for heading in roles.named("date")}
    dates = [at for at, each in profiles.items() if each.is_date or (each.may_be_date and not is_code(at))]
    return [Claim("date", heading, HEADING) for heading in dates]


# Customers and products


def _named_id(side: str, roles: Roles) -> Claims:
    """The plainest heading whose values recur, unless they hardly vary or another column disagrees with it."""
    columns = roles.table.columns
    named = [each for each in roles.named(side) if not _counts_lines(roles, each)]
    named = [each for each in named if columns[each].variety > 1] or named
    if side == "item":  # a restaurant or a shop may stand on the whole order
        named = [each for each in named if each not in roles.table.of_order] or named
    # Guests lack a customer number as a matter of course, but a product code that is often missing is no key.
    orders = roles.column("order").codes if roles["order"] else np.zeros(len(roles.table), int)
    by_order = {heading: spread(columns[heading], orders) for heading in named}
    filled = {heading: column.filled.mean() for heading, column in by_order.items()}
    named = [each for each in named if filled[each] >= (0.5 if side == "user" else 0.9) * max(filled.values())]
    if not named:
        return []
    tiers = {heading: rank(heading, side) or 0 for heading in named}
    recurring = [each for each in named if not _is_new(roles, each, side)]
    best = next((each for each in recurring if tiers[each] <= NAME_TIER), named[0])
    rivals = [each for each in recurring if each != best and _are_rivals(roles, side, best, each)]
    if rivals:
        doubt = f"“{best}” and “{rivals[0]}” do not agree."
        return [Claim(side, each, doubt=doubt) for each in (best, *rivals)]
    if side == "user" and (doubt := _doubt_about_people(roles, best, best in recurring)):
        return [Claim(side, each, doubt=doubt) for each in dict.fromkeys([best, *_id_candidates(roles)])]
    return [Claim(side, best, HEADING)]


def _are_rivals(roles: Roles, side: str, best: str, other: str) -> bool:
    """Headings that are as plain must stand for the same things. Otherwise one may be a finer form of the other."""
    ours, theirs = roles.table.columns[best], roles.table.columns[other]
    tier, other_tier = rank(best, side) or 0, rank(other, side) or 0
    differ = [steadiness(*pair, fewest=5) < STEADY / 2 for pair in ((ours, theirs), (theirs, ours))]
    if tier == other_tier:
        return any(differ)
    return all(differ) and other_tier <= (NAME_TIER if side == "user" else MAIL_TIER)


def _doubt_about_people(roles: Roles, heading: str, recurs: bool) -> str:
    people, rows, tier = roles.table.columns[heading].variety, len(roles.table), rank(heading, "user") or 0
    if recurs and tier <= NAME_TIER:
        return f"“{heading}” has only {people} values." if 1 < people <= 3 and rows > 200 else ""
    unknown = [
        at for at in _id_candidates(roles) if not (is_known(at) or describes(at) or roles.profiles[at].is_unique)
    ]
    if not recurs and tier not in (MAIL_TIER, NAME_TIER) and people > ENOUGH_ROWS and (people < rows or unknown):
        return f"“{heading}” is different in every order, so it may not stand for a person."
    if tier > NAME_TIER and (not recurs or people <= SMALL_COUNT or means(heading, "session.*")):
        return f"“{heading}” may not stand for a person."
    return ""


def _is_new(roles: Roles, heading: str, side: str) -> bool:
    """Whether it hardly ever recurs: a user from order to order, and an item from line to line."""
    column = roles.table.columns[heading]
    if side == "user" and rank(heading, side) == 0:
        return False
    is_vague = rank(heading, side) not in range(NAME_TIER + 1) or means(heading, ".*ref(?:erence)?")
    if side == "user" and (roles["order"] or (roles["date"] and is_vague)):
        pairs = column.codes.astype(np.int64) << 32 | roles.column("order" if roles["order"] else "date").codes
        return column.variety >= NEW * len(np.unique(pairs[column.filled])) > 5
    return column.variety >= NEW * column.filled.sum() > 10


def _counts_lines(roles: Roles, heading: str) -> bool:
    profile = roles.profiles[heading]
    return bool(roles["order"]) and profile.is_whole and evidence.counts_lines(profile, roles.column("order").codes)


def _id_candidates(roles: Roles) -> list[str]:
    """The free columns that could tell customers or products apart."""

    def may_be_id(heading: str) -> bool:
        profile = roles.profiles[heading]
        says_value = means(heading, MONEY) or any(
            rank(heading, at) is not None for at in ("quantity", "rating", "date")
        )
        is_value = (says_value and profile.is_numeric) or rank(heading, "status") is not None
        is_date = profile.is_date and (profile.is_unique or not profile.is_numeric)
        is_time = profile.column.share(rf"(?i){vocabulary.MONTH}|\d\d?:\d\d.*") == 1
        return (profile.is_whole or not profile.is_numeric) and not (is_value or is_date or is_time)

    found = [each for each in roles.free()[:100] if may_be_id(each) and not _counts_lines(roles, each)]
    if not roles.table.named:
        return found
    found = [each for each in found if roles.profiles[each].column.variety > 1]
    amounts = [at for at in found if roles.profiles[at].is_numeric and not is_code(at) and roles.table.is_key(at)]
    found = [each for each in found if each not in amounts]
    return sorted(found, key=lambda each: (describes(each), roles.profiles[each].is_unique))


def _unnamed_id(side: str, roles: Roles) -> Claims:
    """A table with no headings starts with its ids. Under headings, only the one id that is left is sure."""
    if side in roles.found:
        return []
    table, profiles, wanted = roles.table, roles.profiles, [each for each in HOLDS if each not in roles.found]
    for other in HOLDS.keys() - wanted:
        if not (getattr(roles.choices, other) or roles["order"]) and roles.column(other).variety == len(table):
            raise DataError(f"{table.name} looks like a list of {HOLDS[other]}. Add the ratings or orders too.")
    found = _id_candidates(roles)
    if not table.named:
        if len(found) > len(wanted) and profiles[found[0]].is_row_number and len(profiles) > len(wanted) + 1:
            found = found[1:]
        # Ids of one digit look like ratings, but a rating and an id repeat together far more often than two ids.
        large = [each for each in found if not profiles[each].is_small]
        if len(found) > len(large) >= len(wanted) and _repeat_together(roles, *found[:2]):
            found = large
        if len(found) >= len(wanted) and (len(profiles) <= PLAIN_WIDTH or len(large) <= len(wanted)):
            return [Claim(role, heading, PLACE) for role, heading in zip(wanted, found, strict=False)]
    if side == "user":
        fewest = SMALL_COUNT if len(table) > 5 * ENOUGH_ROWS else 0
        found = [each for each in found if profiles[each].column.variety > fewest and not describes(each)]
    likely = [each for each in found if not (describes(each) or profiles[each].is_unique)]
    if len(wanted) == len(likely) == 1 and is_code(likely[0]):
        comes_back = roles["date"] and not (roles["order"] or _is_new(roles, likely[0], side))  # as no receipt does
        if side == "item" or comes_back:
            return [Claim(side, likely[0], PLACE)]
    doubt = "Neither headings nor values say so."
    if len(wanted) > 1:
        doubt = f"{table.name} names no customers or products, so it may be a budget or a report."
    elif side == "user" and roles["order"]:
        doubt = f"No heading names the customers. If none is recorded, “{roles['order']}” makes each order one."
        found = sorted([roles.taken["order"], *found], key=lambda each: each not in likely or not is_code(each))
    if not found:
        raise DataError(f"{table.name} has no column of {HOLDS[side]}. Export it again with one.")
    return [Claim(side, each, doubt=doubt) for each in found]


def _repeat_together(roles: Roles, first: str, second: str) -> bool:
    ours, theirs = (roles.table.columns[each].codes[:JUDGED_ROWS].astype(np.int64) for each in (first, second))
    return len(np.unique(ours << 32 | theirs)) < 0.8 * len(ours)


def _item_name(roles: Roles) -> Claims:
    """A bare "title" may be that of a review, so it must go with the product."""
    ids = roles.column("item")
    for heading in (each for each in roles.named("item_name") if not roles.profiles[each].is_numeric):
        names = roles.table.columns[heading]
        if steadiness(names, ids) < STEADY / 2 and not means(heading, f".*{vocabulary.ITEM}.*"):
            continue
        is_open = not (roles.choices.item or roles.export) and names.filled.sum() >= ids.filled.sum()
        is_open = is_open and rank(heading, "item") is not None and ids.variety >= ENOUGH_ROWS
        if is_open and 1 < names.variety <= ids.variety / IDS_PER_NAME:
            roles.notes.append(f"Products go by name, since “{roles['item']}” has several values for each.")
            del roles.found["item"]
            return [Claim("item", heading, PLACE)]
        return [Claim("item_name", heading, HEADING)]
    return []


def _unnamed_date(roles: Roles) -> Claims:
    unknown = [] if "date" in roles.found else [at for at in roles.free()[:100] if not (is_known(at) or is_code(at))]
    dates = [each for each in unknown if roles.profiles[each].is_date and not means(each, vocabulary.BIRTH)]
    return [Claim("date", each, PLACE) for each in dates if _belongs_to_row(roles, each)]


def _belongs_to_row(roles: Roles, heading: str) -> bool:
    """As opposed to its user or item."""
    fewest = max(ENOUGH_ROWS, min(len(roles.table), JUDGED_ROWS) // 10) if not roles.table.named else 3
    column = roles.table.columns[heading]
    return column.variety < 2 or not any(steadiness(column, roles.column(side), fewest) > 0.95 for side in HOLDS)


# Quantities and money


def _numeric(roles: Roles, role: str) -> list[str]:
    """The free columns of numbers whose headings suggest the role. Only deductions may be those of a whole order."""
    named = [each for each in roles.named(role) if roles.profiles[each].numbers.any()]
    return [each for each in named if role in ("discount", "refund") or each not in roles.table.of_order]


def _sizes(roles: Roles, role: str) -> np.ndarray:
    return roles.profiles[roles.taken[role]].sizes if roles[role] else np.ones(min(len(roles.table), JUDGED_ROWS))


def _unknown_numbers(roles: Roles) -> list[str]:
    """The free columns of numbers that neither their headings nor their values explain."""

    def is_unknown(heading: str, profile: Profile) -> bool:
        is_named = is_code(heading) or describes(heading) or rank(heading, "date") is not None
        says_money = means(heading, f".*(?:{vocabulary.PRICE}|{vocabulary.SPEND}).*|.*(?:fees?|payments?)")
        is_explained = (is_named or means(heading, vocabulary.ROW_TYPE)) and not says_money
        return bool(not is_explained and profile.numbers.any() and not (profile.is_date or profile.is_row_number))

    return [at for at in roles.free()[:40] if is_unknown(at, roles.profiles[at]) and not _counts_lines(roles, at)]


def _quantity(roles: Roles) -> Iterator[Claim]:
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


def _multiplied(roles: Roles) -> Claims:
    """Three columns of which two multiply to give the third, unless headings name both the price and the total."""
    wanted = ("quantity", "price", "spend")
    named = {role: _numeric(roles, role) for role in wanted}
    if roles.has_money or (roles["quantity"] and named["price"] and named["spend"]):
        return []
    unknown = [each for each in _unknown_numbers(roles) if roles.profiles[each].column.variety > 1]
    unknown = [each for each in unknown if not means(each, f".*(?:{vocabulary.COST}|{vocabulary.TAX}).*")][:8]
    for trio in permutations([*unknown, *filter(None, [roles["quantity"]])], 3):
        if all(roles.found.get(role, each) == each for role, each in zip(wanted, trio, strict=True)):
            count, price, total = (roles.profiles[each].sizes[:2000] for each in trio)
            is_count = roles["quantity"] or (not (count % 1 > 0).any() and np.nanmean(count) <= np.nanmean(price))
            if is_count and share_within(count) < 0.95 and share_within(count * price / total) > 0.95:
                return [Claim(role, heading, ARITHMETIC) for role, heading in zip(wanted, trio, strict=True)]
    return []


def _total(roles: Roles) -> Iterator[Claim]:
    """A total must be that of its line, and near a price times the quantity where there are prices."""
    prices, units = _numeric(roles, "price"), _sizes(roles, "quantity")
    totals = _numeric(roles, "spend")
    for heading in totals:
        ratios = {price: roles.profiles[heading].sizes / roles.profiles[price].sizes / units for price in prices}
        exact = [price for price in prices if share_within(ratios[price]) > 0.98]
        highest = HIGHEST_TAX if roles["quantity"] else np.inf
        near = exact or [price for price in prices if share_within(ratios[price], DEEPEST_CUT, highest) >= 0.9]
        if not exact and rank(heading, "spend") != LINE_TIER and _is_of_order(roles, heading):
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
    return is_as_plain and share_within(ratios) < 0.98 and not _is_of_order(roles, other)


def _price(roles: Roles) -> Claims:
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
    for total in roles.free(ranked(roles.table.headings, "spend")):
        fits = {role: share_within((sums[role] / roles.profiles[total].sizes)[units > 1]) for role in sums}
        if total != claim.heading and fits[other] > 0.5 + fits[claim.role]:
            return Claim(other, claim.heading, ARITHMETIC)
    return claim


def _is_of_order(roles: Roles, heading: str) -> bool:
    """Whether an order's lines for other products repeat it or leave it blank."""
    earlier, later = evidence.successive(roles.orders)
    differ = roles.column("item").codes[earlier] != roles.column("item").codes[later]
    first, second = (roles.profiles[heading].sizes[rows[differ]] for rows in (earlier, later))
    repeated = ((first == second) | np.isnan(second))[(first > 0) | (second > 0)]
    varies = roles.profiles[heading].column.variety > 1 or bool(ranked(roles.table.headings, "price"))
    fewest = 1 if roles["order"] else 2
    return heading in roles.table.of_order or (len(repeated) >= fewest and varies and repeated.mean() > 0.95)


def _deductions(roles: Roles) -> Iterator[Claim]:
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
            yield Claim("order_refund" if _is_of_order(roles, heading) else "refund", heading, HEADING)


def _discount_form(roles: Roles, heading: str) -> str:
    off = roles.profiles[heading].sizes
    gross = _sizes(roles, "spend") if roles["spend"] else _sizes(roles, "price") * _sizes(roles, "quantity")
    is_money = means(heading, ".*(?:amount|amt|value|total|betrag|montant|importe|valor).*")
    has_signs, top = roles.table.columns[heading].matches(".*%").any(), np.nanmax(off, initial=0)
    if top <= 1 and not (is_money or has_signs or ("%" in heading and top == 1)):
        return "fraction"
    if has_signs or "%" in heading or means(heading, ".*(?:perc|pct|prozent|rate|taux|porcent).*"):
        return "percent"
    form = "order" if _is_of_order(roles, heading) else "line"
    if is_money or ((off % 1 > 0).any() and not (form == "line" and (off > gross).any())):
        return form
    raise Question(f"What does {off[off > 0][0]:g} mean in “{heading}”?", "discount_as", DISCOUNTS)


def _currency(roles: Roles) -> Claims:
    if not roles.has_money or (roles.export and "currency" in roles.export.roles):
        return []
    codes = [at for at in roles.free()[:100] if roles.table.columns[at].share(f"(?i){vocabulary.CURRENCY}") == 1]
    named = [Claim("currency", heading, HEADING) for heading in roles.named("currency")]
    return named + [Claim("currency", heading, PLACE) for heading in codes]


# Ratings, and the numbers that are left


def _rating(roles: Roles) -> Claims:
    """It needs a heading that says so, or a table with no headings. What is fixed for each product is no rating."""
    named, scores = roles.named("rating"), {}
    is_wanted = roles.choices.kind == "ratings" or roles.choices.like is not None
    unknown = _unknown_numbers(roles) if is_wanted or not roles.table.named else []
    for heading in named or unknown:
        profile = Profile(evidence.as_scores(roles.table.columns[heading]))
        is_plain = means(heading, vocabulary.SURELY_RATING) or roles.choices.kind == "ratings"
        is_fixed = steadiness(profile.column, roles.column("item"), ENOUGH_ROWS) == 1 and profile.column.variety > 1
        if is_plain and heading in named and not profile.is_numeric:
            scores[heading] = f"Too few values in “{heading}” are numbers."
        elif is_fixed or not (
            is_plain or (profile.may_be_ratings and (named or is_wanted or not profile.is_like_money))
        ):
            continue
        elif (roles["quantity"] or roles["order"] or roles.has_money) and not is_wanted:
            if roles.has_money and not is_plain:
                continue
            is_sure = is_plain and profile.column.filled.mean() >= NEW and not (roles["quantity"] and roles.has_money)
            scores[heading] = "" if is_sure else f"These rows look like purchases, and “{heading}” may rate some."
        else:
            is_beside_money = not (named or is_wanted) and any(roles.profiles[at].is_like_money for at in unknown)
            scores[heading] = f"“{heading}” may be a quantity, since money stands beside it." if is_beside_money else ""
    best = [each for each in scores if rank(each, "rating") == rank(next(iter(scores)), "rating")]
    if len(best) == 1 and not scores[best[0]]:
        return [Claim("rating", best[0], HEADING if named else PLACE)]
    return [Claim("rating", each, doubt=scores[each]) for each in best]


def _unnamed_quantity(roles: Roles) -> Claims:
    """Counts are a quantity in a table with no headings. Beside a price per unit, they may be one."""
    counts = [at for at in _unknown_numbers(roles) if roles.profiles[at].is_whole and not means(at, MONEY)]
    counts = [] if roles["rating"] else [each for each in counts if _belongs_to_row(roles, each)]
    if not roles.table.named and len(counts) == 1 and roles.profiles[counts[0]].are_counts:
        return [Claim("quantity", counts[0], PLACE)]
    small = [at for at in counts if 1 <= np.median(roles.profiles[at].numbers) <= 100 and not is_known(at)]
    small = [each for each in small if roles.profiles[each].numbers.all() and roles.profiles[each].column.variety > 1]
    return [Claim("quantity", each) for each in small if roles["price"] and not roles["spend"]]


def _unexplained_numbers(roles: Roles) -> Iterator[Claim]:
    """While the lines have no money, any number that could be money, a rating or a count must be accounted for."""
    if roles["rating"] or (roles.has_money and roles["price"] not in roles.table.origins):
        return
    is_bare = not (roles["quantity"] or roles["order"] or roles.has_money)
    for role in ("spend", "price"):
        for heading in roles.free(ranked(roles.table.headings, role)):
            if not roles.profiles[heading].is_numeric and roles.table.columns[heading].share(r".*\d.*") > 0.5:
                yield Claim(role, heading, doubt=f"Too few values in “{heading}” can be read as numbers.")
    for heading in (unknown := _unknown_numbers(roles)):
        profile, is_money = roles.profiles[heading], means(heading, MONEY)
        is_side_cost = means(heading, f".*(?:{vocabulary.DISCOUNT}|{vocabulary.TAX}|{vocabulary.POSTAGE}).*")
        is_of_order = _is_of_order(roles, heading)
        has_other_role = is_known(heading) and not is_money and rank(heading, "rating") != 0
        if (
            is_side_cost
            or has_other_role
            or means(heading, vocabulary.SURELY_RATING)
            or (is_of_order and roles.has_money)
        ):
            continue
        if roles.choices.price == NONE and rank(heading, "price") is not None:
            continue
        if not is_money and (profile.column.variety < 2 or roles.is_fixed_by(heading, "user", 3)):
            continue
        doubt = "No heading says what was paid." if not roles.has_money else "The lines may have prices of their own."
        is_value = is_bare and not is_money and _belongs_to_row(roles, heading)
        if is_value and profile.is_small and profile.may_be_ratings and "rating" not in roles.found:
            yield Claim("rating", heading)
        if is_money or not (profile.is_whole and profile.is_small):
            yield Claim("order_total" if is_of_order else "spend", heading, doubt=doubt)
            if (roles["quantity"] or len(unknown) > 1) and not is_of_order:
                yield Claim("price", heading, doubt=doubt)
        if is_value:
            yield Claim("quantity", heading)
