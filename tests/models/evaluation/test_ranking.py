import numpy as np
import pytest

from data.history.splits import RandomSplit
from models.embeddings.embedding import Embedding
from models.evaluation import ranking
from models.evaluation.ranking import Ranking
from models.neighbours.lists import Neighbours
from tests.planted import ITEM_TASTE, USER_TASTE, from_rows, with_tastes

TRAIN = from_rows([[5, None, None, None], [5, 5, 5, None], [5, 5, None, 1]])
HELD = from_rows([[None, 2, 5, None], [None] * 4, [None] * 4])
SECOND = 1 / np.log2(3)


def on_a_line(users, items):
    users, items = (np.column_stack([x, np.zeros(len(x))]) for x in (users, items))
    return Embedding("deepmf", users, items, 0 * users, 0 * items)


def test_what_a_user_has_had_is_skipped_and_only_hidden_likes_count():
    assert Ranking(TRAIN, HELD).of_popularity() == pytest.approx(SECOND)


def test_lists_rank_by_the_strengths_of_the_users_likes():
    index = np.array([[2, 1], [3, -1], [-1, -1], [-1, -1]])
    assert Ranking(TRAIN, HELD).of_lists(Neighbours(index, np.array([[2.0, 1], [9, 0], [0, 0], [0, 0]]))) == 1


def test_a_map_ranks_by_distance_or_by_its_own_rule():
    embedding = on_a_line([1, 0, 0], [1, 2, 4, 3])
    assert Ranking(TRAIN, HELD).of_distance(embedding) == pytest.approx(0.5)
    assert Ranking(TRAIN, HELD).of_predictions(embedding) == 1


@pytest.mark.parametrize(("user", "share"), [(3, 1), (0, 0), (2, 0.5)])
def test_near_is_liked_sets_a_hidden_like_against_what_the_user_never_had(user, share):
    assert Ranking(TRAIN, HELD).near_is_liked(on_a_line([user, 0, 0], [3, 3, 3, 1])) == share


def test_a_map_of_popularity_alone_scores_little_above_chance():
    fame = np.geomspace(0.2, 0.01, 100)
    train, held = RandomSplit(0).divide(
        from_rows(np.where(np.random.default_rng(0).random((2000, 100)) < fame, 5, np.nan))
    )
    assert Ranking(train, held).near_is_liked(on_a_line([0] * 2000, 1 / fame)) == pytest.approx(0.5, abs=0.04)


def test_nothing_held_out_gives_no_figure():
    nothing = Ranking(TRAIN, HELD.where(HELD.value < 3))
    assert nothing.of_popularity() is None
    assert nothing.near_is_liked(on_a_line([0] * 3, [0] * 4)) is None


def test_a_sample_of_users_is_counted_and_estimates_the_whole(monkeypatch):
    train, held = RandomSplit(0).divide(with_tastes())
    embedding = on_a_line(USER_TASTE, ITEM_TASTE)
    whole = Ranking(train, held)
    monkeypatch.setattr(ranking, "MOST_SCORES", 1)
    monkeypatch.setattr(ranking, "FEWEST_USERS", 60)
    sampled = Ranking(train, held)
    assert sampled.counts == whole.counts | {"judged_users": 60}
    assert sampled.near_is_liked(embedding) == pytest.approx(whole.near_is_liked(embedding), abs=0.03)
