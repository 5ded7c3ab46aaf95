"""Rows in groups, as a matrix."""

import numpy as np
import scipy.sparse as sp


def membership(group: np.ndarray, groups: int) -> sp.csr_array:
    """(groups, rows), 1 where the row is in the group."""
    return sp.csr_array((np.ones(len(group), np.float32), (group, np.arange(len(group)))), (groups, len(group)))
