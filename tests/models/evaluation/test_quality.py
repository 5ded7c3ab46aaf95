import numpy as np
import pytest

from models.evaluation import quality
from tests.planted import from_rows, with_tastes


def test_q_worked_out_by_hand():
    ratings = from_rows([[5, 4, None], [None, 2, 3], [1, None, None], [None, 5, None]])
    # The z-scores are (0, 1, -1), (1, 0, -1) and (-1, 1, 0), which 2, 2 and 2 users agree with: half, so not most.
    scores = np.array([[9, 2, 1], [7, 9, 3], [0, 5, 9]], float)
    q_user, q_item = quality.Quality(ratings).measure({"method": lambda items: scores[items]})["method"]
    assert q_user.tolist() == [0.5, 0.5, 0, 0]
    assert q_item.tolist() == [0, 0, 0, 0]


def test_q_equals_the_papers_definition_written_out():
    ratings = with_tastes()
    dense, scores = ratings.matrix(ratings.value).toarray(), np.random.default_rng(0).gamma(1, size=(48, 48))
    q_user, q_item = quality.Quality(ratings).measure({"method": lambda items: scores[items]})["method"]
    for place, nu in enumerate(quality.NU):
        agreeing = []
        for item in range(48):
            others = np.delete(scores[item], item)
            z = (others - others.mean()) / others.std()
            agreeing.append((np.delete(dense, item, 1) @ np.where(abs(z) >= nu, z, 0) > 0).sum())
        assert q_user[place] == pytest.approx(sum(agreeing) / dense.size, abs=1e-3)
        assert q_item[place] == pytest.approx(np.mean(np.array(agreeing) > len(dense) / 2))


def test_large_data_is_sampled_and_says_by_how_much(monkeypatch):
    ratings = with_tastes()
    assert quality.Quality(ratings).counts == {"q_users": 160, "q_items": 48}
    monkeypatch.setattr(quality, "MOST_ITEMS", 10)
    monkeypatch.setattr(quality, "MOST_RATINGS", len(ratings) // 2 + 1)
    assert quality.Quality(ratings).counts == {"q_users": 80, "q_items": 10}
