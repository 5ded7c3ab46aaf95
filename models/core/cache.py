"""Results that depend on a run alone are shared by all viewers, and go when the run leaves memory."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from data.store.runs import Run, found_missing

MOST = 2000  # results of one function for one run

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Kept:
    result: Any
    missing: set[str]  # the artifacts that it looked for in vain

    def holds(self, run: Run) -> bool:
        """Asking the run also tells any cached function that is waiting for this result."""
        return not any(run.has(name) for name in self.missing)


def per_run(compute: F) -> F:
    """
    Remembers `compute(run, *args)` for the latest arguments. The result must not hold the run.

    A run's artifacts never change, but it gains some. A result that was worked out without one, such as the forecast,
    is worked out again once that has come.
    """
    kept: WeakKeyDictionary[Run, dict[tuple, _Kept]] = WeakKeyDictionary()
    turn = threading.RLock()  # viewers who arrive together wait for one result

    @wraps(compute)
    def remembered(run: Run, *args: Any) -> Any:
        results = kept.setdefault(run, {})
        if (found := results.get(args)) and found.holds(run):
            return found.result
        with turn:
            if not ((found := results.get(args)) and found.holds(run)):
                found = results[args] = _watched(compute, run, args)
                if len(results) > MOST:
                    del results[next(iter(results))]
            return found.result

    return cast(F, remembered)


def _watched(compute: Callable[..., Any], run: Run, args: tuple) -> _Kept:
    missing: set[str] = set()
    outer = found_missing.set(missing)
    try:
        return _Kept(compute(run, *args), missing)
    finally:
        found_missing.reset(outer)
        found_missing.get(set()).update(missing)
