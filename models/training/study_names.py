"""The artifacts that hold the evidence on the Compare view, and the models and methods that they cover."""

from models.training import registry
from models.training.artifacts import BASELINES, CATALOGUE_GAIN, HIDDEN_UNITS, RECOMMENDATIONS, metrics_name
from models.training.artifacts import METHOD_LISTS as METHOD_LISTS
from models.training.registry import SIZES

MODELS = {name: model.title for name, model in registry.MODELS.items()}
SPOKEN = {name: model.spoken for name, model in registry.MODELS.items()}
DRAWN = [name for name, model in registry.MODELS.items() if model.drawn]
METHODS = {name: method.title for name, method in registry.METHODS.items()}


def models_for(events: bool) -> list[str]:
    return [name for name, model in registry.MODELS.items() if model.events or not events]


def metrics_of(events: bool, *sizes: int) -> list[str]:
    return [metrics_name(model, dims) for dims in sizes for model in models_for(events)]


def everything(events: bool) -> list[str]:
    """Every artifact behind the tables and charts, the quick ones first."""
    return [RECOMMENDATIONS, CATALOGUE_GAIN, *metrics_of(events, *SIZES), BASELINES, HIDDEN_UNITS]
