"""A test's side of `sitecustomize.py`: it gives the orders, and sees what the workers began."""

import os

from tests.serving import ROOT


class Sabotage:
    """`settings` go in a server's or worker's environment. Under the order "copy", artifacts are copied from `run`."""

    def __init__(self, folder, run):
        self._file = folder / "order.txt"
        self._log = self._file.with_suffix(".log")
        self._log.touch()
        self.order("hold")
        self.settings = {
            "PYTHONPATH": os.pathsep.join(map(str, (ROOT / "tests" / "sabotage", ROOT))),
            "SABOTAGE": str(self._file),
            "SABOTAGE_RUN": str(run.folder),
        }

    def order(self, text):
        aside = self._file.with_suffix(".new")
        aside.write_text(text)
        aside.replace(self._file)

    def begun(self, run=None):
        """The process id and the name of each artifact that a worker has begun."""
        rows = [line.split() for line in self._log.read_text().splitlines()]
        return [(int(pid), name) for pid, key, name in rows if run in (None, key)]
