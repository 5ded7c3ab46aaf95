"""The order in which `Roles` hears the claims for each role, and the claims that need little but a heading."""

from collections.abc import Callable
from functools import partial

import numpy as np

from data.errors import DataError
from data.reading import id_rules, money_rules, rating_rules
from data.reading.evidence import Profile
from data.reading.roles import HEADING, PLACE, Claim, Claims, Roles
from data.sources import vocabulary
from data.sources.vocabulary import is_code, is_known, means

NUMBER_RULES = (  # a known export needs none of them
    ("quantity", money_rules.named_quantity),
    ("spend", money_rules.multiplied),
    ("spend", money_rules.line_total),
    ("price", money_rules.unit_price),
    ("discount", money_rules.deductions),
    ("rating", rating_rules.rating),
    ("quantity", rating_rules.unnamed_quantity),
    ("spend", rating_rules.unexplained_numbers),
)


@np.errstate(all="ignore")
def assign(roles: Roles, last: str | None = None) -> Roles:
    """Settles every role, or those before the `last`. Raises a Question at the first that is not sure."""
    rules: list[tuple[str, Callable[[Roles], Claims]]] = [
        ("order", partial(_by_heading, "order", lambda profile: not profile.is_date)),
        ("cancelled", partial(_by_heading, "cancelled", lambda profile: bool(roles["order"]) and profile.is_date)),
        ("date", _named_date),
        *((side, partial(id_rules.named_id, side)) for side in id_rules.HOLDS),
        *((side, partial(id_rules.unnamed_id, side)) for side in id_rules.HOLDS),
        ("user_name", partial(_by_heading, "user_name", lambda profile: not profile.is_numeric)),
        ("item_name", id_rules.item_name),
        ("date", _unnamed_date),
        *(() if roles.export else NUMBER_RULES),
        ("currency", money_rules.currency),
    ]
    for topic, rule in rules:
        if topic == last:
            break
        roles.decide(topic, rule(roles))
    if roles.choices.kind == "ratings" and not roles["rating"]:
        raise DataError(f"No column of {roles.table.name} looks like ratings. Choose one, or read events.")
    if roles["discount"] and roles.has_money and not roles.discount_as:
        roles.discount_as = money_rules.discount_form(roles, roles.taken["discount"])
    return roles


def _by_heading(role: str, fits: Callable[[Profile], bool], roles: Roles) -> Claims:
    return [Claim(role, heading, HEADING) for heading in roles.named(role) if fits(roles.profiles[heading])]


def _named_date(roles: Roles) -> Claims:
    """Under a heading such as date_id, a small number is a key and no count of days."""
    profiles = {heading: roles.profiles[heading] for heading in roles.named("date")}
    dates = [at for at, each in profiles.items() if each.is_date or (each.may_be_date and not is_code(at))]
    return [Claim("date", heading, HEADING) for heading in dates]


def _unnamed_date(roles: Roles) -> Claims:
    unknown = [] if "date" in roles.found else [at for at in roles.free()[:100] if not (is_known(at) or is_code(at))]
    dates = [each for each in unknown if roles.profiles[each].is_date and not means(each, vocabulary.BIRTH)]
    return [Claim("date", each, PLACE) for each in dates if roles.belongs_to_row(each)]
