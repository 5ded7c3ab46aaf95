"""From the values of the preview's controls to the reader's choices, and back."""

from dataclasses import fields
from typing import Any

from data.choices import NONE, Choices
from data.reading.roles import CHOSEN

Values = dict[str, Any]
"""By the name of a choice, but for `lowest` and `highest`, which make up the scale."""

LISTS = ("ignore", "exclude_items", "exclude_users")
SHAPE = ("table", "header", "wide", "encoding")
OF_COLUMNS = (*CHOSEN, "ignore")
OF_RATINGS = ("like", "lowest", "highest", "not_rated")
OF_ONE_EXPORT = ("name", "table", "users", "items", "since", "until")


def to_choices(values: Values) -> Choices:
    """The values come from a browser, so each is held to its type."""
    known = {each.name for each in fields(Choices)} - {*LISTS, "like", "scale", "wide"}
    given: Values = {name: str(value) for name, value in values.items() if name in known and value not in (None, "")}
    given |= {name: tuple(map(str, values[name])) for name in LISTS if isinstance(values.get(name), list)}
    like, *scale = (_number(values.get(name)) for name in ("like", "lowest", "highest"))
    wide = {"yes": True, "no": False}.get(str(values.get("wide")))
    return Choices(**given, like=like, scale=None if None in scale else tuple(scale), wide=wide)  # type: ignore[arg-type]


def shown(value: Any) -> Any:
    """A choice's value as its control holds it."""
    return ("yes" if value else "no") if isinstance(value, bool) else value


def carried_over(choices: Values) -> Values:
    """What was chosen for a data set, as far as it can hold for newer files too."""
    values = {name: shown(value) for name, value in choices.items() if name not in OF_ONE_EXPORT}
    return values | dict(zip(("lowest", "highest"), values.pop("scale", ()), strict=False))


def changed(chosen: Values, showing: Values, now: Values) -> Values:
    """`chosen`, with what the user has altered since the controls were `showing`, less what no longer applies."""
    edits = {name: value for name, value in now.items() if _or_none(value) != _or_none(showing.get(name))}
    stale: list[str] = []
    if edits.keys() & set(SHAPE):
        stale += [*OF_COLUMNS, *OF_RATINGS]
    if edits.keys() & {"rating", "kind"}:
        stale += [*OF_RATINGS, "rating", "kind"]
    stale += [f"exclude_{side}s" for side in ("user", "item") if side in edits]
    stale += ["since", "until"] if edits.keys() & {"date", *SHAPE} else []
    taken = [edits[role] for role in CHOSEN if edits.get(role) not in (None, NONE)]
    stale += [role for role in CHOSEN if chosen.get(role) in taken]
    if edits.keys() & {"lowest", "highest"}:
        edits |= {name: now.get(name) for name in ("lowest", "highest")}
    return {name: value for name, value in chosen.items() if name not in stale} | edits


def _or_none(value: Any) -> Any:
    return None if value in ("", []) else value


def _number(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) else None
