"""The one way from a data set to a run, for the dashboard and the command line alike."""

import importlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from threadpoolctl import threadpool_limits

from data.errors import TrainingError
from data.store.runs import Run
from models.core import blocks, tensors
from models.core.progress import Report, Step, silent
from models.embeddings import taste
from models.neighbours import classifier
from models.training import artifacts
from models.training.artifacts import FIRST, NEIGHBOURS, RECIPES, Builder, map_name
from models.training.context import FitContext
from models.training.settings import Settings


def build(run: Run, names: Sequence[str], report: Report = silent) -> None:
    """Makes those of these artifacts and their needs that the run lacks, and stores each as soon as it is finished."""
    wanted = artifacts.with_needs(name for name in names if not run.has(name))
    missing = [(name, *_builder(name)) for name in wanted if not run.has(name)]
    context = FitContext(run)
    for number, (name, stage, builder) in enumerate(missing):
        tick = partial(_tell, report, stage, number, len(missing))
        tick(0.0, None)
        with _cores_shared(name, context, [each[0] for each in missing[number + 1 :]]):
            run.write(name, builder(context, tick))
        tick(1.0, None)


def warm_up() -> None:
    """Does the slow imports and starts the compiler, so that a later `build` starts at once."""
    tensors.rehearse()
    for module in ("sklearn.utils.extmath", "models.training.segment_builder"):
        importlib.import_module(module)


def expect(shape: tuple[int, int]) -> None:
    """Compiles the classifier and the first map's fit for so many users and sold items, ahead of their `build`."""
    settings = Settings()
    for_classifier = partial(
        classifier.compile_training, shape[1], settings.hidden, settings.method("default").classifier
    )
    blocks.together([for_classifier, partial(taste.compile_fit, shape, settings.model("taste"), 2)])


@contextmanager
def _cores_shared(name: str, context: FitContext, later: list[str]) -> Iterator[None]:
    """
    A taste map's steps are mostly too small for a matrix product on several cores, whose idle threads only spin.
    So each has one core, and beside the neighbours runs what the map can do without them. One core also keeps
    the rounding the same, whether the likeness is fitted for the first map or again for a later one.
    """
    if name not in (*FIRST, map_name("taste", 3)):
        yield
        return
    importlib.import_module("sklearn.utils.extmath")  # brings a BLAS of its own, which must be loaded to be limited
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as beside:
        if name == NEIGHBOURS and map_name("taste", 2) in later:
            beside.submit(context.whole.warm_taste_map, 2)  # if it fails, the map's own fit meets the same error
        yield


def _builder(name: str) -> tuple[str, Builder]:
    if name not in RECIPES:
        raise TrainingError(f"A run has no artifact called {name!r}.")
    return RECIPES[name].stage, RECIPES[name].builder


def _tell(report: Report, stage: str, number: int, count: int, done: float, loss: float | None) -> None:
    report(Step(stage, (number + done) / count, loss))
