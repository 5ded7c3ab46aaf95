"""The warm worker's main program. It makes the calls that arrive on its input, and ends when that closes."""

import os
import queue
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

NICENESS = 5


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to handle
    _give_way()
    calls: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    _serve(calls)


def _give_way() -> None:
    """To the server: for the processors, and on Linux for memory too."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _listen(calls: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        calls.put(line)
    os._exit(0)  # however the server ended, its jobs end with it


def _serve(calls: queue.SimpleQueue[str]) -> None:
    # Imported only now, so that these seconds too are spent at low priority and end if the server does.
    import dill

    from data.store import Store
    from server import logs
    from server.jobs import work

    logs.keep(Store().home, "worker")
    work.warm_up()
    while True:
        function, arguments = dill.loads(bytes.fromhex(calls.get()))
        function(*arguments)


if __name__ == "__main__":
    main()
