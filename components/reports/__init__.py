"""Pages that open offline, and the evidence that they share with the Compare view. No Dash, and no writing to disk."""

from pathlib import Path

from data.runs import Run


def write(run: Run, path: Path) -> None:
    from components.reports import report

    Path(path).write_text(report.page(run), encoding="utf-8")
