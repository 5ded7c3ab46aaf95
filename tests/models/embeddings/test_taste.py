"""What the default map promises beyond the contract of all maps, on a generated shop."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks import rings
from benchmarks.stability import agreement
from data.history.splits import RandomSplit
from data.samples import demo
from models.core import biases
from models.embeddings import variational
from models.embeddings.embedding import Embedding
from models.embeddings.taste import TasteConfig
from models.evaluation.map_metrics import rmse
from models.training.artifacts import map_name
from models.training.context import Fitter
from models.training.settings import Settings
from models.training.stored import stored_segments


@pytest.fixture(scope="module", params=[2, 3])
def embedding(run, request):
    return Embedding.from_artifact(run.read(map_name("taste", request.param)))


@pytest.fixture(scope="module")
def held_out(shop):
    train, held = RandomSplit(0).divide(shop.dataset.ratings())
    return train, held, Fitter(train, Settings(seed=1), shop.dataset.items).embedding("taste", 2)


def test_users_lie_among_the_items_of_their_own_taste(embedding, shop):
    nearest = cdist(embedding.users, embedding.items).argmin(axis=1)
    assert (shop.item_taste[nearest] == shop.user_taste).mean() > 0.85


def test_near_means_liked_for_ratings_that_it_never_saw(held_out):
    _, held, embedding = held_out
    distance = np.linalg.norm(embedding.users[held.user] - embedding.items[held.item], axis=1)
    assert np.corrcoef(distance, held.value)[0, 1] < -0.3


def test_distance_predicts_better_than_biases_alone(held_out):
    train, held, embedding = held_out
    plain = biases.fit(train, train.value, biases.BiasesConfig())
    alone = rmse(plain.user[held.user] + plain.item[held.item], held.value)
    assert rmse(embedding.predict(held.user, held.item), held.value) < 0.95 * alone


def test_users_lie_beside_users_of_their_own_segment(embedding, run):
    segment, nearest = (
        stored_segments(run).users,
        np.argsort(cdist(embedding.users, embedding.users), axis=1)[:, 1:11],
    )
    assert (segment[nearest] == segment[:, None]).mean() > 0.85


def test_the_ring_holds_the_place_from_the_other_half_of_a_strangers_likes(shop):
    coverage = rings.of_strangers(shop.dataset.ratings(), strangers=400)
    assert coverage["held"] == pytest.approx(coverage["stated"], abs=0.1)
    assert coverage["radius"] < 0.5


def test_points_beyond_the_joint_fit_are_placed_with_their_own_taste(shop):
    settings = Settings(models={"taste": TasteConfig(most_users=500, most_items=150)})
    embedding = Fitter(shop.dataset.ratings(), settings).embedding("taste", 2)
    nearest = cdist(embedding.users, embedding.items).argmin(axis=1)
    assert (shop.item_taste[nearest] == shop.user_taste).mean() > 0.85
    beside = np.argsort(cdist(embedding.items, embedding.items), axis=1)[:, 1]
    assert (shop.item_taste[beside] == shop.item_taste).mean() > 0.95


def test_another_seed_and_less_data_give_the_same_regions_in_the_same_places(held_out, run):
    whole = Embedding.from_artifact(run.read(map_name("taste", 2)))
    assert agreement(whole.items, held_out[2].items) > 0.8


def test_items_with_hardly_any_likes_lie_with_their_own_kind_and_not_with_each_other():
    shop = demo.shop(users=800, items=240, seed=3)
    ratings = shop.dataset.ratings()
    rare = np.arange(ratings.shape[1]) % 5 == 0
    by_its_own_kind = shop.user_taste[ratings.user] == shop.item_taste[ratings.item]
    kept = ~rare[ratings.item]
    for item in np.flatnonzero(rare):
        kept[np.flatnonzero((ratings.item == item) & by_its_own_kind)[:2]] = True
    items = Fitter(ratings.where(kept), Settings()).embedding("taste", 2).items
    nearest = np.argsort(cdist(items[rare], items), axis=1)[:, 1:6]
    assert (shop.item_taste[nearest] == shop.item_taste[rare, None]).mean() > 0.8
    assert rare[nearest].mean() < 0.5


def test_a_fit_that_was_warmed_is_not_compiled_again(shop, monkeypatch):
    traced, among_items = [], variational._among_items
    monkeypatch.setattr(variational, "_among_items", lambda *given: traced.append(1) or among_items(*given))
    config = TasteConfig(most_users=700, most_items=200, joint={"steps": 7})
    fitter = Fitter(shop.dataset.ratings(), Settings(models={"taste": config}))
    fitter.warm_taste_map(2)
    before = len(traced)
    fitter.embedding("taste", 2)
    assert len(traced) == before > 0
