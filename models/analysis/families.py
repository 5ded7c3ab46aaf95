"""How an item's neighbours are related to each other, and a layout in which their families show."""

import numpy as np

from data.runs import Run
from models.analysis import similar
from models.analysis.cache import per_run
from models.artifacts import NEIGHBOURS
from models.neighbours.lists import Neighbours

TIES = 2  # of each neighbour to the others: with all of them the graph would be a blur
SPOKE_LENGTH, SPOKE_PULL = 1.3, 0.08  # from the centre, where the strongest tie has 0.6 and 1
SPACING, STEPS = 0.25, 100


def strengths(run: Run, rows: np.ndarray) -> np.ndarray:
    """(rows, rows): each pair's strength in either one's list, whichever is greater."""
    lists = Neighbours.from_artifact(run.read(NEIGHBOURS))
    listed = ((lists.index[rows, :, None] == rows) * lists.strength[rows, :, None]).sum(axis=1)
    return np.maximum(listed, listed.T).astype(float)


def ties(strength: np.ndarray) -> np.ndarray:
    """`strengths`, keeping only the pairs that are among the strongest few of either end."""
    kept = np.argsort(np.argsort(-strength, axis=1, kind="stable"), axis=1) < TIES
    return np.where(kept | kept.T, strength, 0)


def layout(run: Run, row: int, count: int) -> np.ndarray:
    """
    Places from -1 to 1 for the item and then at least `count` of its neighbours, the same whatever the count. Those
    that show at first are laid out alone and fill the square. The others then settle round them.
    """
    near = _opening_layout(run, row)
    return near if count < len(near) else _whole_layout(run, row)


@per_run
def _opening_layout(run: Run, row: int) -> np.ndarray:
    near = _stress_layout(strengths(run, similar.passing(run, row, None)[0]))
    near = near @ np.linalg.svd(near - near.mean(axis=0))[2].T  # the longer way lies across
    return ((2 * near - near.min(axis=0) - near.max(axis=0)) / np.maximum(np.ptp(near, axis=0), 1e-9)).clip(-1, 1)


@per_run
def _whole_layout(run: Run, row: int) -> np.ndarray:
    rows = similar.passing(run, row, similar.EVERY)[0]
    return _spring_layout(strengths(run, rows), _opening_layout(run, row)).clip(-1, 1)


def _stress_layout(strength: np.ndarray) -> np.ndarray:
    """Kamada and Kawai's layout of a centre and its neighbours. Its even spacing leaves room for names."""
    import networkx as nx  # kept out of the start-up

    tied = _pulls(strength)
    lengths = np.pad(np.where(tied > 0, 1.6 - tied, 0), (1, 0), constant_values=SPOKE_LENGTH)
    np.fill_diagonal(lengths, 0)
    graph = nx.from_numpy_array(lengths)
    order = list(nx.dfs_preorder_nodes(graph.subgraph(range(1, len(graph)))))  # families side by side
    angles = np.linspace(0, 2 * np.pi, len(order), endpoint=False)
    start = {0: np.zeros(2)} | dict(zip(order, np.c_[np.cos(angles), np.sin(angles)], strict=True))
    return np.array(list(nx.kamada_kawai_layout(graph, pos=start).values()))


def _spring_layout(strength: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Fruchterman and Reingold's layout of the same, which can keep the first points `fixed`."""
    import networkx as nx

    pulls = np.pad(_pulls(strength), (1, 0), constant_values=SPOKE_PULL)
    np.fill_diagonal(pulls, 0)
    start = dict(enumerate([*fixed, *np.random.default_rng(0).uniform(-1, 1, (len(pulls) - len(fixed), 2))]))
    settings = {"k": SPACING, "pos": start, "fixed": range(len(fixed)), "iterations": STEPS, "seed": 0}
    return np.array(list(nx.spring_layout(nx.from_numpy_array(pulls), **settings).values()))


def _pulls(strength: np.ndarray) -> np.ndarray:
    """From 0 for no tie to 1 for the strongest."""
    return np.sqrt(ties(strength).clip(0) / strength.max(initial=1e-9))
