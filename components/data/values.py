"""From the values of the preview's controls to the reader's choices, and back."""

from dataclasses import fields
from typing import Any

from data.choices import COLUMNS, LISTS, NONE, OF_ONE_EXPORT, Choices
from data.questions import Answer

Values = dict[str, Any]
"""By the name of a choice, but for `lowest` and `highest`, which make up the scale."""

SHAPE = ("table", "header", "wide", "baskets")
SWITCHES = ("wide", "baskets", "keep_names", "keep_emails")
OF_COLUMNS = (*COLUMNS, "ignore", "discount_as", "guest", "keep_rows", "level")
OF_RATINGS = ("like", "lowest", "highest", "not_rated")


def to_choices(values: Values) -> Choices:
    """The values come from a browser, so each is held to its type."""
    known = {each.name for each in fields(Choices)} - {*LISTS, *SWITCHES, "like", "scale", "query"}
    given: Values = {name: str(value) for name, value in values.items() if name in known and value not in (None, "")}
    given |= {name: tuple(map(str, values[name])) for name in LISTS if isinstance(values.get(name), list)}
    like, *scale = (_number(values.get(name)) for name in ("like", "lowest", "highest"))
    given |= {name: {"yes": True, "no": False}.get(str(values.get(name))) for name in SWITCHES}
    return Choices(**given, like=like, scale=None if None in scale else tuple(scale))  # type: ignore[arg-type]


def shown(value: Any) -> Any:
    """A choice's value as its control holds it."""
    return ("yes" if value else "no") if isinstance(value, bool) else value


def answer_text(answer: Answer) -> str:
    """As its radio button holds it."""
    return f"{answer.choice}:{shown(answer.value)}"


def answered(now: Values, chosen: Values, texts: list[str]) -> Values:
    """The controls' values, with these answers in place of them, or added to them where they are lists."""
    for choice, _, value in (text.partition(":") for text in texts):
        now = now | {choice: [*(chosen.get(choice) or ()), value] if choice in LISTS else value}
    return now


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
    stale += ["fees", "not_fees"] if "item" in edits else []
    stale += ["discount_as"] if "discount" in edits else []
    if "fees" in edits:
        kept = edits["fees"] or []
        edits["not_fees"] = [
            each for each in (*chosen.get("not_fees", ()), *(showing.get("fees") or ())) if each not in kept
        ]
    stale += ["since", "until"] if edits.keys() & {"date", *SHAPE} else []
    taken = [edits[role] for role in COLUMNS if edits.get(role) not in (None, NONE)]
    stale += [role for role in COLUMNS if chosen.get(role) in taken]
    if edits.keys() & {"lowest", "highest"}:
        edits |= {name: now.get(name) for name in ("lowest", "highest")}
    return {name: value for name, value in chosen.items() if name not in stale} | edits


def _or_none(value: Any) -> Any:
    return None if value in ("", []) else value


def _number(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) else None
