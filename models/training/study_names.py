"""Moved to `models.training.registry`."""

from models.training.registry import METHOD_TITLES, MODEL_TITLES

METHODS, MODELS = METHOD_TITLES, MODEL_TITLES
