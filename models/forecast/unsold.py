"""Products with no sale, and ideas for them. Each is described as the mean of the sold products that it is like."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from models.core.top_k import best_of_rows
from models.forecast.config import AffinityConfig
from models.forecast.fitted import Forecast
from models.neighbours.lists import Neighbours

DENSE_FROM_BUYERS = ("factors", "recent buyers")  # the items' sides of signals that only sales can fill
LINKS_FROM_BUYERS = ("bought next", "same order")
OWN_LISTS = ("look-alikes", "very similar")


def described(forecast: Forecast, is_unsold: np.ndarray, config: AffinityConfig) -> Forecast:
    """With these products filled in from their look-alikes, where they have any."""
    sides = dict(forecast.affinity.items)
    if "very similar" not in sides or not is_unsold.any():
        return forecast
    similar = sp.csr_array(sides["very similar"]).multiply(is_unsold[:, None]).multiply(~is_unsold)
    shares = _shares(sp.csr_array(similar))
    is_filled = shares.sum(axis=1) > 0

    def filled(values: np.ndarray) -> np.ndarray:
        found = values.copy()
        found[is_filled] = shares[is_filled] @ values
        return found

    closest = _shares(Neighbours(*best_of_rows(shares, config.stand_ins)).matrix())  # all of them would fill memory
    for name, side in sides.items():
        if name in DENSE_FROM_BUYERS:
            sides[name] = filled(np.asarray(side))
        elif name in LINKS_FROM_BUYERS:
            sides[name] = side + closest @ side
    return replace(
        forecast,
        affinity=replace(forecast.affinity, items=sides),
        demand=filled(forecast.demand),
        item_inputs=filled(forecast.item_inputs),
        item_value=filled(forecast.item_value),
    )


def appeal_of_idea(forecast: Forecast, like: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """(users,): a score for a product that is not in the catalogue, but is `like` these to such degrees."""
    (users, items), weights = forecast.own.shape, (strengths / strengths.max()) ** 3
    shares, sides = _shares(sp.csr_array((weights, like, [0, len(like)]), (1, items))), {}
    for name, side in forecast.affinity.items.items():
        sides[name] = shares @ side
        if name in OWN_LISTS:  # what it is like, as strongly as those are like their own
            sides[name] = shares * np.float32(sides[name].sum())
    idea = replace(
        forecast,
        affinity=replace(forecast.affinity, items=sides),
        item_inputs=shares @ forecast.item_inputs,
        own=sp.csr_array((users, 1), dtype=np.float32),
    )
    return idea.chances(np.arange(users), np.array([0]))[:, 0]


def _shares(weights: sp.csr_array) -> sp.csr_array:
    """Rows that sum to 1, or to 0."""
    return sp.csr_array(weights.multiply(1 / (weights.sum(axis=1)[:, None] + 1e-20)), dtype=np.float32)
