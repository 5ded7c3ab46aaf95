"""The experiments of both papers, each stored as a part of a run. Importing this does not import TensorFlow."""

from collections.abc import Callable
from functools import partial

from data.folders import Part
from models.bench import Bench
from models.experiments import maps, names, neighbours
from models.parts import RECOMMENDATIONS, figures_name
from models.progress import Tick

Builder = Callable[[Bench, Tick], Part]


def builder(name: str) -> tuple[str, Builder] | None:
    """The stage in plain words and the builder of the part with this name, if it is an experiment's."""
    known: dict[str, tuple[str, Builder]] = {
        RECOMMENDATIONS: ("Testing the recommendations", neighbours.recommendations),
        names.BASELINES: ("Testing the neighbours against the baselines", neighbours.baselines),
        names.HIDDEN_UNITS: ("Testing networks of several sizes", neighbours.hidden_units),
        names.METHOD_LISTS: ("Listing similar items by every method", neighbours.method_lists),
    }
    for model, title in names.SPOKEN.items():
        for dims in names.SIZES:
            build = partial(maps.figures, model=model, dims=dims)
            known[figures_name(model, dims)] = f"Testing {title} in {dims}D", build
    return known.get(name)
