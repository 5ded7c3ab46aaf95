"""The experiments of both papers, each stored as an artifact of a run. Importing this does not import TensorFlow."""

from collections.abc import Callable
from functools import partial

from data.folders import Artifact
from models.artifacts import RECOMMENDATIONS, metrics_name
from models.context import FitContext
from models.evaluation import map_studies, names, neighbour_studies
from models.progress import Tick

Builder = Callable[[FitContext, Tick], Artifact]


def builder(name: str) -> tuple[str, Builder] | None:
    """The stage in plain words and the builder of the artifact with this name, if it is an experiment's."""
    known: dict[str, tuple[str, Builder]] = {
        RECOMMENDATIONS: ("Testing the recommendations", neighbour_studies.recommendations),
        names.BASELINES: ("Testing the neighbours against the baselines", neighbour_studies.baselines),
        names.HIDDEN_UNITS: ("Testing networks of several sizes", neighbour_studies.hidden_units),
        names.METHOD_LISTS: ("Listing similar items by every method", neighbour_studies.method_lists),
    }
    for model, title in names.SPOKEN.items():
        for dims in names.SIZES:
            build = partial(map_studies.metrics, model=model, dims=dims)
            known[metrics_name(model, dims)] = f"Testing {title} in {dims}D", build
    return known.get(name)
