"""The artifacts that hold the evidence on the Compare view, and the models and methods that they cover."""

from models.artifacts import RECOMMENDATIONS, metrics_name

BASELINES = "baselines"
HIDDEN_UNITS = "hidden-units"
METHOD_LISTS = "method-lists"

SIZES = (2, 3, 5, 10)
UNITS = (50, 100, 150, 200, 250, 300)

MODELS = {"taste": "Taste map", "published": "Published model", "deepmf": "DeepMF", "ncf": "NCF"}
SPOKEN = MODELS | {"taste": "the taste map", "published": "the published model"}  # within a sentence
DRAWN = ["taste", "published", "deepmf"]  # NCF's users and items share no space
METHODS = {
    "default": "DGN, default",
    "published": "DGN, as published",
    "msd": "MSD",
    "jaccard": "Jaccard",
    "jmsd": "JMSD",
    "cosine": "Cosine",
    "euclidean": "Euclidean",
    "best-sellers": "Best-sellers",
}


def models_for(events: bool) -> list[str]:
    """The published model's distances are ratings, so it has nothing to learn from events."""
    return [model for model in MODELS if not (events and model == "published")]


def metrics_of(events: bool, *sizes: int) -> list[str]:
    return [metrics_name(model, dims) for dims in sizes for model in models_for(events)]


def everything(events: bool) -> list[str]:
    """Every artifact behind the tables and charts, the quick ones first."""
    return [RECOMMENDATIONS, *metrics_of(events, *SIZES), BASELINES, HIDDEN_UNITS]
