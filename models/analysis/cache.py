"""Results that depend on a run alone are shared by all viewers, and go when the run leaves memory."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from data.runs import Run

MOST = 2000  # results of one function for one run
F = TypeVar("F", bound=Callable[..., Any])


def per_run(compute: F) -> F:
    """Remembers `compute(run, *args)` for the latest arguments. The result must not hold the run."""
    kept: WeakKeyDictionary[Run, dict[tuple, Any]] = WeakKeyDictionary()
    turn = threading.RLock()  # viewers who arrive together wait for one result

    @wraps(compute)
    def remembered(run: Run, *args: Any) -> Any:
        results = kept.setdefault(run, {})
        with suppress(KeyError):
            return results[args]
        with turn:
            if args not in results:
                results[args] = compute(run, *args)
                if len(results) > MOST:
                    del results[next(iter(results))]
            return results[args]

    return cast(F, remembered)
