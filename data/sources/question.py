"""A refusal to guess."""

import shlex
from dataclasses import fields
from typing import Any

from data.choices import Choices
from data.errors import DataError

FLAGS = {choice.name: choice.metadata["flag"] for choice in fields(Choices)}
MOST_LISTED = 8


class Question(DataError):
    """The files can be read in more than one way. `answers` maps each way, in words, to a value of `choice`."""

    def __init__(self, text: str, choice: str, answers: dict[str, Any]) -> None:
        super().__init__(text, choice, answers)
        self.text, self.choice, self.answers = text, choice, answers

    def __str__(self) -> str:
        flag = FLAGS[self.choice]
        ways = [flag if value is True else f"{flag} {shlex.quote(value)}" for value in self.answers.values() if value]
        return f"{self.text} Add {' or '.join(ways[:MOST_LISTED])}."
