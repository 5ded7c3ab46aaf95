"""Refusals to guess: what is asked, the ways to answer, and what each leads to."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from data.choices import LISTS, Choices
from data.errors import DataError

FLAGS = {choice.name: choice.metadata["flag"] for choice in fields(Choices)}
MOST_LISTED = 12


@dataclass(frozen=True)
class Answer:
    """It gives the field `choice` of `Choices` this `value`, or adds the value where that field is a list."""

    label: str
    choice: str
    value: Any
    outcome: str = ""  # such as "spend 4,735,780"

    def applied_to(self, choices: Choices) -> Choices:
        value: Any = (*(getattr(choices, self.choice) or ()), self.value) if self.choice in LISTS else self.value
        return replace(choices, **{self.choice: value})

    @property
    def flag(self) -> str:
        flag = FLAGS[self.choice]
        if isinstance(self.value, bool):
            return flag if self.value else f"--no-{flag.removeprefix('--')}"
        return f"{flag}{'=' if self.value.startswith('-') else ' '}{shlex.quote(self.value)}"

    def __str__(self) -> str:
        return f"{self.label}: {self.outcome}" if self.outcome else self.label


class Question(DataError):
    """
    The files can be read in more than one way. `options` maps each way, in words, to a value of `choice`, and `more`
    has those that set another choice. The likeliest comes first.
    """

    def __init__(self, text: str, choice: str, options: Mapping[str, Any], more: Sequence[Answer] = ()) -> None:
        super().__init__(text, choice, options, more)
        self.text, self.choice = text, choice
        self.answers = [*(Answer(label, choice, value) for label, value in options.items()), *more]

    def __str__(self) -> str:
        listed = [*self.answers[:-1][: MOST_LISTED - 1], *self.answers[-1:]]  # the last is often "none"
        width = max(len(each.flag) for each in listed)
        ways = (f"  {at.flag:{width}}  {at.outcome if at.label == at.value else at}".rstrip() for at in listed)
        return "\n".join([self.text, *ways])


class Questions(Question):
    """All that are open, to be answered together. It stands for the first of them too."""

    def __init__(self, questions: Sequence[Question]) -> None:
        super().__init__(questions[0].text, questions[0].choice, {}, questions[0].answers)
        self.args, self.questions = (questions,), list(questions)

    def __str__(self) -> str:
        closing = "Add one of these flags." if len(self.questions) == 1 else "Add one flag for each question."
        return "\n\n".join([*map(str, self.questions), closing])
