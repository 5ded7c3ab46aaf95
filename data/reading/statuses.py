"""Which rows were sales. A few repeated values on the lines may say that some were not, and so must be understood."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from data.choices import ALL
from data.errors import DataError
from data.questions import Question
from data.reading.exports import present
from data.reading.roles import Roles
from data.sources import vocabulary
from data.sources.column import Column
from data.sources.vocabulary import STATES, is_flag, means, suggests

FEW, MOST_STATUSES = 6, 30
APPLIED = ("cancelled", "unpaid", "refunded", "return")
Meanings = dict[str, str | None]
"""For each value of a column, the commonest first: a key of `vocabulary.STATES`, or None if it is not understood."""


@dataclass
class Statuses:
    """`rows` has a mask for each of `APPLIED`, and `unwanted` one for each reason that the user's answers give."""

    rows: dict[str, np.ndarray]
    unwanted: dict[str, np.ndarray] = field(default_factory=dict)
    headings: list[str] = field(default_factory=list)


def read_statuses(roles: Roles, of_order: Callable[[str], Column], adding: bool) -> Statuses:
    """`of_order` gives a column in which what stands on one line of an order holds for all."""
    found, answers = Statuses({state: np.zeros(len(roles.table), bool) for state in APPLIED}), _answers(roles)
    if roles["cancelled"]:
        days = of_order(roles.taken["cancelled"])
        found.rows["cancelled"] |= days.matches(r"(?s).*[1-9].*")  # and not NULL or 0000-00-00
    unknown: dict[str, Meanings] = {}
    for heading in roles.free()[:200]:
        is_chosen = heading in answers
        if not is_chosen and (roles["rating"] or roles.table.columns[heading].variety > MOST_STATUSES):
            continue
        column, meanings = roles.table.columns[heading], _meanings(roles, heading)
        if not is_chosen and not _is_status(roles, heading, meanings):
            if _is_unexplained(roles, heading, meanings):
                unknown[heading] = meanings
            continue
        found.headings.append(heading)
        column = column if means(heading, vocabulary.ROW_TYPE) or is_flag(heading) else of_order(heading)
        kept = answers.get(heading) or _ask_if_unsure(roles, heading, meanings)
        for state in APPLIED:
            values = [value for value, meaning in meanings.items() if meaning == state]
            if state in ("cancelled", "unpaid"):  # unless the user says that they count
                values = [value for value in values if value.casefold() not in kept]
            found.rows[state] |= column.values.isin(values).to_numpy()[column.codes]
        if ALL not in kept:
            is_kept = column.values.str.casefold().isin(["", *kept]).to_numpy()[column.codes]
            reason = f"“{heading}” is not {' or '.join(at for at in meanings if at.casefold() in kept) or kept[0]}"
            found.unwanted[reason] = ~is_kept & ~found.rows["return"]
    if unknown and not (adding or roles.export or found.headings or ALL in (roles.choices.keep_rows or ())):
        listed = "; ".join(f"“{heading}” is {_listed(list(meanings))}" for heading, meanings in unknown.items())
        options = {f"Only {value}": f"{heading}={value}" for heading in unknown for value in unknown[heading]}
        raise Question(f"{listed}. Is every row a sale?", "keep_rows", {"Yes, all rows count": ALL} | options)
    return found


def _answers(roles: Roles) -> dict[str, list[str]]:
    """The values to keep under each heading, in lower case."""
    answers: dict[str, list[str]] = {}
    for answer in set(roles.choices.keep_rows or ()) - {ALL}:
        reference, equals, values = answer.partition("=")
        if not equals:
            raise DataError(f"“{answer}” does not say which rows to keep. Write it as COLUMN=VALUE.")
        answers.setdefault(roles.table.find(reference), []).extend(values.strip().casefold().split("|"))
    return answers


def _meanings(roles: Roles, heading: str) -> Meanings:
    """Yes and no take their meaning from a heading such as "Returned". So does "pending", from what stands by it."""
    values = list(roles.table.columns[heading].counts())
    for state, pattern in vocabulary.FLAGS.items():
        if means(heading, pattern):
            telling = vocabulary.NO if state == "unpaid" else vocabulary.YES
            are_flags = all(means(value, f"{vocabulary.YES}|{vocabulary.NO}") for value in values)
            return {value: state if are_flags and means(value, telling) else "sale" for value in values}
    meanings = {value: next((state for state in STATES if means(value, STATES[state])), None) for value in values}
    is_delivery = means(heading, vocabulary.OF_DELIVERY)
    if roles.export:
        is_payment = heading in present(roles.table, roles.export.paid_by)
    else:
        is_payment = not is_delivery and (means(heading, vocabulary.OF_PAYMENT) or "paid" in map(str.casefold, values))
    waiting = [value for value in values if meanings[value] == "waiting"]
    if is_payment:
        stated = {value: vocabulary.PAYMENT_STATES.get(value.casefold(), meanings[value]) for value in values}
        return stated | dict.fromkeys(waiting, "unpaid")
    return meanings | dict.fromkeys(waiting, "sale") if roles.export or is_delivery else meanings


def _is_status(roles: Roles, heading: str, meanings: Meanings) -> bool:
    """By its values, or by a heading that says so unless it describes the customer or the product."""
    states = set(meanings.values())
    if is_flag(heading):
        return states != {"sale"}
    if means(heading, f"(?:{vocabulary.USER}|account|membership).*"):
        return False
    is_named = suggests(heading, "status")
    has_no_sales = bool(states - {"sale", None})
    if has_no_sales and (is_named or means(heading, vocabulary.ROW_TYPE)):
        return True
    if roles.export or (is_named and vocabulary.describes(heading) and not means(heading, vocabulary.OF_PAYMENT)):
        return False
    if is_named:
        return len(meanings) > 1 and not roles.is_fixed_by(heading, "user", "item")
    return has_no_sales and 1 < len(meanings) <= 2 * FEW and not roles.is_fixed_by(heading, "item")


def _ask_if_unsure(roles: Roles, heading: str, meanings: Meanings) -> list[str]:
    """It is sure if every value is understood, or all but the commonest while no other is a sale."""
    sales = [value for value, state in meanings.items() if state == "sale"]
    doubtful = [value for value, state in meanings.items() if state in (None, "waiting", "browsing")]
    only_the_usual = not sales and doubtful == list(meanings)[:1] and meanings[doubtful[0]] != "browsing"
    is_named = suggests(heading, "status") or means(heading, f"{vocabulary.ROW_TYPE}|{vocabulary.OF_PAYMENT}")
    if not doubtful or (only_the_usual and is_named) or roles.export or means(heading, vocabulary.OF_DELIVERY):
        return [ALL]
    settled = [value for value, state in meanings.items() if state in ("sale", "refunded")]
    kept = [settled] if sales else [[value] for value in doubtful]
    kept += [
        [*settled, *(at for at in doubtful if at != value)] for value in doubtful if len(doubtful) > 1 + (not sales)
    ]
    options = {f"Only {_listed(values)}": f"{heading}={'|'.join(values)}" for values in kept}
    every = "All but those that fell through" if set(meanings.values()) & {"cancelled", "unpaid"} else "All of them"
    text = f"“{heading}” is {_listed(list(meanings))}. Which rows count as sales?"
    raise Question(text, "keep_rows", options | {every: f"{heading}={ALL}"})


def _is_unexplained(roles: Roles, heading: str, meanings: Meanings) -> bool:
    """A few words that recur and change from line to line, where neither they nor their heading say what they are."""
    profile, is_type = roles.profiles[heading], means(heading, vocabulary.ROW_TYPE)
    is_wordless = (profile.is_numeric and not is_type) or profile.is_date
    if not 1 < len(meanings) <= min(FEW, len(roles.table) / 4) or is_wordless:
        return False
    is_described = vocabulary.describes(heading) and not is_type
    is_described |= means(heading, f"{vocabulary.USER}.+") or any(map(vocabulary.describes, meanings))
    has_role = vocabulary.is_known(heading) or vocabulary.is_code(heading) or suggests(heading, "consent")
    if is_described or has_role or set(meanings.values()) == {"sale"}:
        return False
    return not roles.is_fixed_by(heading, "user", "item")


def _listed(values: list[str]) -> str:
    return f"{', '.join(values[:-1])} or {values[-1]}" if len(values) > 1 else values[0]
