"""Each user's taste in a few numbers: the leading directions in which profiles differ."""

import numpy as np
import scipy.sparse as sp

SHRINK = 10.0  # likes added to every item before its popularity is divided out


def projection(profiles: sp.csr_array, rank: int) -> np.ndarray:
    """(items, at most rank): the singular vectors of the profiles, with long ones and popular items weighed down."""
    from sklearn.utils.extmath import randomized_svd  # slow to import, and browsing never needs it

    by_user, by_item = (profiles.sum(axis=1) + 1) ** -0.5, (profiles.sum(axis=0) + SHRINK) ** -0.5
    scaled = sp.csr_array(sp.diags_array(by_user) @ profiles @ sp.diags_array(by_item), dtype=np.float32)
    axes = randomized_svd(scaled, rank, n_oversamples=4, n_iter=3, random_state=0)[2]
    return np.ascontiguousarray((axes * by_item).T, np.float32)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1, whose products are cosines. A row of zeros stays one."""
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
