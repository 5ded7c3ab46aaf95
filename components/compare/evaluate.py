from pathlib import Path

from components.reports import evaluation
from data.runs import Run
from models import pipeline
from models.progress import Report, silent


def write(run: Run, out: Path, report: Report = silent) -> None:
    out.mkdir(parents=True, exist_ok=True)
    pipeline.build(run, evaluation.artifacts(run), report)
    for name, content in evaluation.files(run).items():
        (out / name).write_bytes(content)
