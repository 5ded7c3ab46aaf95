"""Results that depend on a run alone are shared by all viewers, and go when the run leaves memory."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from data.runs import Run

F = TypeVar("F", bound=Callable[..., Any])


def per_run(compute: F) -> F:
    """Remember `compute(run, *args)`. The arguments must take few values, and the result must not hold the run."""
    kept: WeakKeyDictionary[Run, dict[tuple, Any]] = WeakKeyDictionary()
    turn = threading.RLock()  # viewers who arrive together wait for one result

    @wraps(compute)
    def remembered(run: Run, *args: Any) -> Any:
        results = kept.setdefault(run, {})
        if args not in results:
            with turn:
                if args not in results:
                    results[args] = compute(run, *args)
        return results[args]

    return cast(F, remembered)
