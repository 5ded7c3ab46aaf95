"""The one way from a data set to a run, for the dashboard and the command line alike."""

import importlib
import re
from collections.abc import Sequence
from functools import partial

from data.errors import TrainingError
from data.folders import Artifact
from data.runs import Run
from models import artifacts
from models.analysis import segments
from models.context import FitContext, Fitter
from models.evaluation import studies
from models.evaluation.studies import Builder
from models.progress import Report, Step, Tick, silent

MAPS = {"taste": "taste map", "deepmf": "DeepMF map", "published": "map as published", "ncf": "NCF model"}


def build(run: Run, names: Sequence[str], report: Report = silent) -> None:
    """Makes the artifacts that the run lacks, in order, and stores each as soon as it is finished."""
    missing = [(name, *_builder(name)) for name in dict.fromkeys(names) if not run.has(name)]
    context = FitContext(run)
    for number, (name, stage, builder) in enumerate(missing):
        tick = partial(_tell, report, stage, number, len(missing))
        tick(0.0, None)
        run.write(name, builder(context, tick))
        tick(1.0, None)


def warm_up() -> None:
    """Does the slow imports, so that a later `build` starts at once."""
    for module in ("models.neighbours.dgn", "models.embeddings.taste", "scipy.cluster.vq"):
        importlib.import_module(module)


def _tell(report: Report, stage: str, number: int, count: int, done: float, loss: float | None) -> None:
    report(Step(stage, (number + done) / count, loss))


def _builder(name: str) -> tuple[str, Builder]:
    if found := re.fullmatch(artifacts.map_name(f"({'|'.join(MAPS)})", r"(\d\d?)"), name):
        model, dims = found[1], int(found[2])
        return f"Drawing the {dims}D {MAPS[model]}", partial(_map, model, dims)
    named: dict[str, tuple[str, Builder]] = {
        artifacts.NEIGHBOURS: ("Finding similar items", _neighbours),
        artifacts.USER_NEIGHBOURS: ("Finding similar users", _user_neighbours),
        artifacts.SEGMENTS: ("Naming the regions", segments.build),
    }
    if known := named.get(name) or studies.builder(name):
        return known
    raise TrainingError(f"A run has no artifact called {name!r}.")


def _map(model: str, dims: int, context: FitContext, tick: Tick) -> Artifact:
    return context.whole.embedding(model, dims, tick).to_artifact()


def _neighbours(context: FitContext, tick: Tick) -> Artifact:
    return context.whole.shown_neighbours(tick).to_artifact()


def _user_neighbours(context: FitContext, tick: Tick) -> Artifact:
    return Fitter(context.run.ratings.transposed(), context.settings).neighbours(tick).to_artifact()
