"""The warm worker's main program. It makes the calls that arrive on its input, and ends when that closes."""

import os
import queue
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TextIO

import psutil

NICENESS = 5


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to handle
    _give_way()
    calls: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(_take_input(), calls), daemon=True).start()
    _serve(calls)


def _give_way() -> None:
    """To the server: for the processors, and on Linux for memory too."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _take_input() -> TextIO:
    """Moves the pipe off descriptor 0. On Windows, a library that loads while a thread reads there waits for ever."""
    pipe = os.fdopen(os.dup(0), encoding="ascii")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _listen(pipe: TextIO, calls: queue.SimpleQueue[str]) -> None:
    for line in pipe:
        calls.put(line)
    os._exit(0)  # however the server ended, its jobs end with it


def _serve(calls: queue.SimpleQueue[str]) -> None:
    # Imported only now, so that these seconds too are spent at low priority and end if the server does.
    import dill

    from data.store import Store
    from server.jobs import logs, work

    logs.keep(Store().home, "worker")
    work.warm_up()
    while True:
        function, arguments = dill.loads(bytes.fromhex(calls.get()))
        function(*arguments)


if __name__ == "__main__":
    main()
