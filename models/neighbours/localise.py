"""Gradient localisation: the profile that speaks most strongly for an item."""

import numpy as np

from models.core.config import Config, Count, Positive
from models.neighbours.classifier import Classifier


class LocaliseConfig(Config):
    steps: Count = 5
    length: Positive = 1.0  # the most that the walk can move a typical hidden unit; farther, the telling units saturate


def localise(classifier: Classifier, items: np.ndarray, config: LocaliseConfig) -> np.ndarray:
    """
    (items, inputs): where normalised gradient ascent on each item's score leads from the empty profile.

    Every gradient is a mix of the encoder's columns and the item's direct weights. So the walk is taken in those few
    coordinates, and spelled out over the inputs once, at the end.
    """
    encoder, decoder = classifier.encoder, classifier.decoder[items]
    direct = classifier.direct(items)
    if classifier.is_closed_form:  # its gradient is the same everywhere
        return direct
    gram, crossed = classifier.gram, direct @ encoder
    direct_square = np.einsum("ji,ji->j", direct, direct)[:, None]
    hidden, along_encoder, along_direct = np.zeros_like(decoder), np.zeros_like(decoder), np.zeros_like(direct_square)
    step = config.length / config.steps / float(np.sqrt(gram.diagonal().mean()))
    for _ in range(config.steps):
        gradient = decoder * (1 - np.tanh(hidden) ** 2)
        moved = gradient @ gram + crossed
        square = (gradient * (moved + crossed)).sum(axis=1, keepdims=True) + direct_square
        stride = step / np.sqrt(square.clip(1e-20))
        hidden += stride * moved
        along_encoder += stride * gradient
        along_direct += stride
    direct *= along_direct
    direct += along_encoder @ encoder.T
    return direct
