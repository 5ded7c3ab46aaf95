"""The experiments of both papers, each stored as a part of a run. Importing this does not import TensorFlow."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from data.folders import Part
from models.experiments import names
from models.parts import figures_name
from models.progress import Tick

if TYPE_CHECKING:
    from models.bench import Bench

Builder = Callable[["Bench", Tick], Part]


def builder(name: str) -> tuple[str, Builder] | None:
    """The stage in plain words and the builder of the part with this name, if it is an experiment's."""
    from models.experiments import maps, neighbours

    known: dict[str, tuple[str, Builder]] = {
        names.RECOMMENDATIONS: ("Testing the recommendations", neighbours.recommendations),
        names.BASELINES: ("Testing the neighbours against the baselines", neighbours.baselines),
        names.HIDDEN_UNITS: ("Testing networks of several sizes", neighbours.hidden_units),
        names.METHOD_LISTS: ("Listing similar items by every method", neighbours.method_lists),
    }
    for model, title in names.MODELS.items():
        for dims in names.SIZES:
            build = partial(maps.figures, model=model, dims=dims)
            known[figures_name(model, dims)] = f"Testing on held-out data: {title}, size {dims}", build
    return known.get(name)
