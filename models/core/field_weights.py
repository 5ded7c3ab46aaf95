"""How much each field of the catalogue counts: as much as it tells pairs that one user likes from pairs by chance."""

import numpy as np
import scipy.sparse as sp

from models.core.catalogue import Catalogue, cosines
from models.core.config import Config, Count, Share, Weight

UNTESTED_LIFT = 2.0  # about what real shops have


class FieldWeightsConfig(Config):
    pairs: Count = 40_000  # that are drawn of each kind
    sureness: Weight = 3.5  # in standard errors, by which a field must beat chance
    ample: Count = 2000  # distinct pairs. With fewer, little could be shown, so less is asked
    evenness: Share = 0.4  # the share of the weight that is spread evenly over those that do
    closest: Share = 0.02  # of chance pairs, that count as look-alikes in the lift


def fit(likes: sp.csr_array, catalogue: Catalogue, config: FieldWeightsConfig) -> tuple[np.ndarray, float]:
    """
    A weight for each field, which sum to 1 or are all 0, and the lift: how many times as often as chance two
    look-alikes are liked by one user. The weights are a regression of liking together on the fields' cosines.
    """
    weights = np.zeros(len(catalogue.fields))
    if catalogue.is_empty or not likes.nnz:
        return weights, 1.0
    if np.diff(likes.indptr).max() < 2:  # no pair speaks for or against any field
        return weights + 1 / len(weights), UNTESTED_LIFT
    from scipy.optimize import nnls  # slow to import, and browsing never needs it

    one, other, together, by_chance = _pairs(likes, config.pairs)
    excess, drawn = together - by_chance, together + by_chance
    by_field = np.column_stack([cosines(part, one, part, other) for part in catalogue.parts]).astype(float)
    centred = by_field - np.average(by_field, axis=0, weights=drawn)
    # Each distinct pair is one observation, however often it was drawn, since it has one cosine.
    standard_errors = np.sqrt(np.square(excess) @ np.square(centred)) + 1e-9
    asked = config.sureness * min(np.count_nonzero(together) / config.ample, 1)
    telling = excess @ centred / standard_errors > asked
    if not telling.any():
        return weights, 1.0
    fitted = nnls(centred[:, telling] * np.sqrt(drawn)[:, None], excess / np.sqrt(drawn))[0]
    weights[telling] = (1 - config.evenness) * fitted / (fitted.sum() + 1e-12) + config.evenness / telling.sum()
    likeness = by_field @ weights
    least = np.quantile(likeness, 1 - config.closest, weights=by_chance, method="inverted_cdf")
    close = (likeness >= least) & (likeness > 0)
    return weights, max(float((together[close].sum() + 1) / (by_chance[close].sum() + 1)), 1.0)


def _pairs(likes: sp.csr_array, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """
    Distinct pairs of items, and how often each was drawn as two likes of one user and as likes of different users.
    Both kinds hold the same items equally often, so popularity does not tell them apart.
    """
    rng, sizes = np.random.default_rng(0), np.diff(likes.indptr)
    shares = np.where(sizes > 1, sizes, 0)
    user = rng.choice(len(sizes), count, p=shares / shares.sum())
    first = rng.integers(sizes[user])
    second = (first + rng.integers(1, sizes[user])) % sizes[user]
    item, partner = (likes.indices[likes.indptr[user] + place].astype(np.int64) for place in (first, second))
    one, other = np.r_[item, item], np.r_[partner, rng.permutation(partner)]
    differ, is_together = one != other, np.arange(2 * count) < count
    keys, pair = np.unique(
        (np.minimum(one, other) * likes.shape[1] + np.maximum(one, other))[differ], return_inverse=True
    )
    together, by_chance = (np.bincount(pair, kind[differ]) for kind in (is_together, ~is_together))
    return keys // likes.shape[1], keys % likes.shape[1], together, by_chance
