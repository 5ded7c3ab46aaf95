import numpy as np
import pytest

from data.history.splits import RandomSplit
from data.reading import read_dataset
from models.embeddings import published
from models.evaluation.map_metrics import mae, unpacking
from models.training.context import Fitter
from models.training.settings import Settings
from tests.planted import ITEM_TASTE, USER_TASTE, with_tastes


def test_the_distance_is_the_rating_so_favourites_lie_farthest():
    ratings = with_tastes()
    embedding = published.fit(ratings, published.PublishedConfig(), dims=2, seed=0)
    distances = np.linalg.norm(embedding.users[ratings.user] - embedding.items[ratings.item], axis=1)
    own = USER_TASTE[ratings.user] == ITEM_TASTE[ratings.item]

    assert embedding.predict(ratings.user, ratings.item) == pytest.approx(distances.clip(1, 5))
    assert distances[own].mean() == pytest.approx(4.5, abs=0.2)
    assert distances[~own].mean() == pytest.approx(1.5, abs=0.2)
    assert (embedding.user_spread > 0).all()


@pytest.mark.parametrize(("name", "papers"), [("ml-100k", 0.7355), ("ml-1m", 0.6927)])
def test_it_is_as_accurate_as_in_the_paper_and_more_unpacked_than_deepmf(real_data, name, papers):
    train, held = RandomSplit(0).divide(read_dataset(real_data / name).ratings())
    ours, baseline = (Fitter(train, Settings()).embedding(model, 2) for model in ("published", "deepmf"))

    for embedding in (ours, baseline):
        assert mae(embedding.predict(held.user, held.item), held.value) <= papers + 0.01
    assert unpacking(ours.users) > unpacking(baseline.users)
    assert unpacking(ours.items) > unpacking(baseline.items)
