import tracemalloc

import numpy as np
import pytest

from data.history.ratings import Ratings
from data.history.splits import RandomSplit
from models.core import blocks
from models.evaluation.quality import Quality
from models.evaluation.ranking import Ranking
from models.neighbours import knn
from models.neighbours.lists import Similarity, standardised

SCORES = np.array([[9, 1, 3, 0], [2, 9, -1, 5], [1, 1, 1, 1], [4, 3, 2, 9]], float)


def test_lists_leave_out_the_item_itself_what_is_not_similar_and_items_with_few_likes(monkeypatch):
    monkeypatch.setattr(blocks, "CELLS", 8)
    lists = Similarity(lambda items: SCORES[items], np.array([3, 3, 2, 3])).lists()
    assert [lists.listed(item)[0].tolist() for item in range(4)] == [[2, 1], [3, 0], [], [0, 1, 2]]
    assert lists.listed(1)[1].tolist() == [5, 2]


def test_z_scores_leave_out_the_item_itself_and_a_flat_row_scores_nothing():
    scores = standardised(SCORES[2:], np.array([2, 3]))
    assert scores == pytest.approx(np.array([[0, 0, 0, 0], [1.5**0.5, 0, -(1.5**0.5), 0]]))


def test_baselines_and_measures_hold_no_dense_matrix(monkeypatch):
    monkeypatch.setattr(blocks, "CELLS", 2**17)
    side = 4000
    user, item = np.divmod(np.random.default_rng(0).choice(side**2, 4 * side, replace=False), side)
    train, held = RandomSplit(0).divide(Ratings(user, item, np.ones(len(user), np.float32), (side, side), 1, True))
    method = knn.fit(train, knn.KNNConfig(measure="jmsd"))

    tracemalloc.start()
    Ranking(train, held).of_lists(method.lists())
    Quality(train).measure({"jmsd": method.rows})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < side**2 * 4 / 3
