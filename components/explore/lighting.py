# SHIM
from typing import Any

from components.answers import kinds
from components.answers.answer import Viewing
from components.state.link import read_selection


def marks(run: Any, embedding: Any, selection: Any, **view: Any) -> dict[str, Any]:
    return kinds.marks(run, embedding, read_selection(selection), Viewing(**view))
