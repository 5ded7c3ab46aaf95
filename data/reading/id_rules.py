"""The claims to be the column of customers, of products, or of products' names."""

import numpy as np

from data.errors import DataError
from data.reading.evidence import ENOUGH_ROWS, JUDGED_ROWS, SMALL_COUNT, paired, steadiness
from data.reading.ids import spread
from data.reading.roles import HEADING, MAIL_TIER, NAME_TIER, NEW, PLACE, PLAIN_WIDTH, STEADY, Claim, Claims, Roles
from data.sources import vocabulary
from data.sources.vocabulary import MONEY, describes, is_code, is_known, means, rank, suggests

HOLDS = {"user": "customers or users", "item": "products or items"}
IDS_PER_NAME = 1.5  # from here on, names are the steadier


def named_id(side: str, roles: Roles) -> Claims:
    """The plainest heading whose values recur, unless they hardly vary or another column disagrees with it."""
    columns = roles.table.columns
    named = [each for each in roles.named(side) if not roles.counts_lines(each)]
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
        pairs = paired(column.codes, roles.column("order" if roles["order"] else "date").codes)
        return column.variety >= NEW * len(np.unique(pairs[column.filled])) > 5
    return column.variety >= NEW * column.filled.sum() > 10


def _id_candidates(roles: Roles) -> list[str]:
    """The free columns that could tell customers or products apart."""

    def may_be_id(heading: str) -> bool:
        profile = roles.profiles[heading]
        says_value = means(heading, MONEY) or suggests(heading, "quantity", "rating", "date")
        is_value = (says_value and profile.is_numeric) or suggests(heading, "status")
        is_date = profile.is_date and (profile.is_unique or not profile.is_numeric)
        is_time = profile.column.share(rf"(?i){vocabulary.MONTH}|\d\d?:\d\d.*") == 1
        return (profile.is_whole or not profile.is_numeric) and not (is_value or is_date or is_time)

    found = [each for each in roles.free()[:100] if may_be_id(each) and not roles.counts_lines(each)]
    if not roles.table.named:
        return found
    found = [each for each in found if roles.profiles[each].column.variety > 1]
    amounts = [at for at in found if roles.profiles[at].is_numeric and not is_code(at) and roles.table.is_key(at)]
    found = [each for each in found if each not in amounts]
    return sorted(found, key=lambda each: (describes(each), roles.profiles[each].is_unique))


def unnamed_id(side: str, roles: Roles) -> Claims:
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
    pairs = paired(*(roles.table.columns[each].codes[:JUDGED_ROWS] for each in (first, second)))
    return len(np.unique(pairs)) < 0.8 * len(pairs)


def item_name(roles: Roles) -> Claims:
    """A bare "title" may be that of a review, so it must go with the product."""
    ids = roles.column("item")
    for heading in (each for each in roles.named("item_name") if not roles.profiles[each].is_numeric):
        names = roles.table.columns[heading]
        if steadiness(names, ids) < STEADY / 2 and not means(heading, f".*{vocabulary.ITEM}.*"):
            continue
        is_open = not (roles.choices.item or roles.export) and names.filled.sum() >= ids.filled.sum()
        is_open = is_open and suggests(heading, "item") and ids.variety >= ENOUGH_ROWS
        if is_open and 1 < names.variety <= ids.variety / IDS_PER_NAME:
            roles.notes.append(f"Products go by name, since “{roles['item']}” has several values for each.")
            del roles.found["item"]
            return [Claim("item", heading, PLACE)]
        return [Claim("item_name", heading, HEADING)]
    return []
