"""Remembering what was worked out from a run, for as long as the run itself is in memory."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from data.runs import Run

Function = TypeVar("Function", bound=Callable[..., Any])


def per_run(function: Function) -> Function:
    """
    Caches `function(run, *arguments)`. Nothing is evicted while the run lives, so the arguments must come from a small
    set, and a result must not refer to the run.
    """
    results: WeakKeyDictionary[Run, dict[tuple[Hashable, ...], Any]] = WeakKeyDictionary()

    @wraps(function)
    def cached(run: Run, *arguments: Hashable) -> Any:
        known = results.setdefault(run, {})
        if arguments not in known:
            known[arguments] = function(run, *arguments)
        return known[arguments]

    return cast(Function, cached)
