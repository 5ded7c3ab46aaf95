"""Real Tastemap processes on loopback, for tests and benchmarks."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from server import keys

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 180  # seconds; a wait ends as soon as its condition holds

KEY = secrets.token_hex(24)
"""The key of every `Server`. The browsers and tabs of tests start with `COOKIE`, as if they had been given it."""
COOKIE = {"name": keys.cookie_name(KEY), "value": keys.derived(KEY, "script"), "domain": "127.0.0.1", "path": "/"}


def wait_for(condition, what="a condition"):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def environment(home, **settings):
    """Ours, less any Tastemap settings of whoever runs the tests."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("TASTEMAP_")}
    return inherited | {"TASTEMAP_HOME": str(home)} | settings


class Command:
    """`tastemap ARGUMENTS` on the store in `home`, running until the end of a `with` block."""

    python = (sys.executable,)

    def __init__(self, home, *arguments, cwd=None, **settings):
        self.home = home
        self._output = home.with_name(f"output-{time.time_ns()}.txt")
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                [*self.python, ROOT / "cli.py", *map(str, arguments)],
                env=environment(home, **settings),
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    @property
    def output(self):
        return self._output.read_text()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        """It and its children, with no chance to tidy up."""
        if self.process.poll() is None:
            children = self.children()
            self.process.kill()
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Server(Command):
    """The dashboard on a free port, ready to answer at `url`, which ends in a slash. `link` is what it printed."""

    def __init__(self, home, *arguments, port=0, key=KEY, **settings):
        if key:
            keys.path(home).parent.mkdir(parents=True, exist_ok=True)
            keys.path(home).write_text(json.dumps(key))
        super().__init__(home, *arguments, "--port", port, "--no-browser", **settings)
        try:
            self.link = wait_for(self._announced, "the server to start")[1]
        except BaseException:
            self.kill()
            raise
        self.url = self.link.partition("?")[0]
        self.port = port or urlsplit(self.url).port

    def _announced(self):
        assert self.process.poll() is None, self.output
        return re.search(r"Tastemap is at (\S+) ", self.output)
