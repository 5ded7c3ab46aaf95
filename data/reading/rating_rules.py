"""The claims to be the rating, and those of the numbers that no heading explains."""

from collections.abc import Iterator

import numpy as np

from data.choices import NONE
from data.reading import evidence
from data.reading.evidence import ENOUGH_ROWS, Profile, steadiness
from data.reading.money_rules import unknown_numbers
from data.reading.roles import HEADING, NEW, PLACE, Claim, Claims, Roles
from data.sources import vocabulary
from data.sources.vocabulary import MONEY, is_known, means, rank, suggests


def rating(roles: Roles) -> Claims:
    """It needs a heading that says so, or a table with no headings. What is fixed for each product is no rating."""
    named, scores = roles.named("rating"), {}
    is_wanted = roles.choices.kind == "ratings" or roles.choices.like is not None
    unknown = unknown_numbers(roles) if is_wanted or not roles.table.named else []
    for heading in named or unknown:
        profile = Profile(evidence.as_scores(roles.table.columns[heading]))
        is_plain = means(heading, vocabulary.SURELY_RATING) or roles.choices.kind == "ratings"
        is_fixed = steadiness(profile.column, roles.column("item"), ENOUGH_ROWS) == 1 and profile.column.variety > 1
        could_rate = is_plain or (profile.may_be_ratings and (named or is_wanted or not profile.is_like_money))
        if is_plain and heading in named and not profile.is_numeric:
            scores[heading] = f"Too few values in “{heading}” are numbers."
        elif is_fixed or not could_rate:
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


def unnamed_quantity(roles: Roles) -> Claims:
    """Counts are a quantity in a table with no headings. Beside a price per unit, they may be one."""
    counts = [at for at in unknown_numbers(roles) if roles.profiles[at].is_whole and not means(at, MONEY)]
    counts = [] if roles["rating"] else [each for each in counts if roles.belongs_to_row(each)]
    if not roles.table.named and len(counts) == 1 and roles.profiles[counts[0]].are_counts:
        return [Claim("quantity", counts[0], PLACE)]
    small = [at for at in counts if 1 <= np.median(roles.profiles[at].numbers) <= 100 and not is_known(at)]
    small = [each for each in small if roles.profiles[each].numbers.all() and roles.profiles[each].column.variety > 1]
    return [Claim("quantity", each) for each in small if roles["price"] and not roles["spend"]]


def unexplained_numbers(roles: Roles) -> Iterator[Claim]:
    """While the lines have no money, any number that could be money, a rating or a count must be accounted for."""
    if roles["rating"] or (roles.has_money and roles["price"] not in roles.table.origins):
        return
    is_bare = not (roles["quantity"] or roles["order"] or roles.has_money)
    for role in ("spend", "price"):
        for heading in roles.free(roles.table.headings_for(role)):
            if not roles.profiles[heading].is_numeric and roles.table.columns[heading].share(r".*\d.*") > 0.5:
                yield Claim(role, heading, doubt=f"Too few values in “{heading}” can be read as numbers.")
    for heading in (unknown := unknown_numbers(roles)):
        profile, is_money = roles.profiles[heading], means(heading, MONEY)
        is_side_cost = means(heading, f".*(?:{vocabulary.DISCOUNT}|{vocabulary.TAX}|{vocabulary.POSTAGE}).*")
        is_of_order = roles.is_of_order(heading)
        has_other_role = is_known(heading) and not is_money and rank(heading, "rating") != 0
        is_rating = means(heading, vocabulary.SURELY_RATING)
        if is_side_cost or has_other_role or is_rating or (is_of_order and roles.has_money):
            continue
        if roles.choices.price == NONE and suggests(heading, "price"):
            continue
        if not is_money and (profile.column.variety < 2 or roles.is_fixed_by(heading, "user")):
            continue
        doubt = "No heading says what was paid." if not roles.has_money else "The lines may have prices of their own."
        is_value = is_bare and not is_money and roles.belongs_to_row(heading)
        if is_value and profile.is_small and profile.may_be_ratings and "rating" not in roles.found:
            yield Claim("rating", heading)
        if is_money or not (profile.is_whole and profile.is_small):
            yield Claim("order_total" if is_of_order else "spend", heading, doubt=doubt)
            if (roles["quantity"] or len(unknown) > 1) and not is_of_order:
                yield Claim("price", heading, doubt=doubt)
        if is_value:
            yield Claim("quantity", heading)
