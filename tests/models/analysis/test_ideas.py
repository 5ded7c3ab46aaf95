"""A small shop with names, from training to what the page says of a link, an unsold product and an idea."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from benchmarks.update import trained
from data.history.dataset import assemble
from data.history.splits import RandomSplit
from data.store import Store
from models.analysis.items import basis, ideas, similar
from models.core import tensors
from models.evaluation.catalogue_gain import measure_gain
from models.evaluation.ranking import Ranking
from models.neighbours.dgn import DGNConfig
from models.training import pipeline
from models.training.artifacts import NEIGHBOURS
from models.training.context import Fitter
from models.training.registry import UNTRAINED
from models.training.settings import Settings
from models.training.stored import stored_map
from models.workflows import open_run
from tests.planted import KINDS, small_shop

RATINGS, TABLE, KIND = small_shop()
UNSOLD = np.flatnonzero(RATINGS.item_likes == 0)
CLOSED_FORM = Settings(methods={"default": DGNConfig(**UNTRAINED)})


def dataset(ratings=RATINGS, items=TABLE):
    ids = [f"u{row}" for row in range(ratings.shape[0])]
    lines = pd.DataFrame({"user": ratings.user, "item": ratings.item, "quantity": 1.0})
    return assemble(pd.DataFrame({"id": ids, "name": ids}), items, lines, name="Small", kind="events", like=1.0)


def with_lists(folder, data):
    store = Store(folder)
    run = open_run(store, store.save_dataset(data), CLOSED_FORM)
    pipeline.build(run, [NEIGHBOURS])
    return run


def kinds_around(run, points):
    """The commonest kind among the nine sold products that lie nearest to each point."""
    nearest = np.argsort(cdist(points, stored_map(run).items[: UNSOLD[0]]), axis=1)[:, :9]
    return [np.bincount(kinds).argmax() for kinds in KIND[nearest]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("small")


@pytest.fixture(scope="module")
def named(folder):
    return trained(folder, dataset())[0]


def test_an_unsold_product_lies_with_its_kind_and_has_neighbours_by_name(named):
    assert kinds_around(named, stored_map(named).items[UNSOLD]) == KIND[UNSOLD].tolist()
    for row in UNSOLD:
        found = similar.table(named, row, None)
        assert len(found) >= 10 and (KIND[found["row"]] == KIND[row]).all() and not found["both"].any()
        assert "similar name" in set(found["basis"]) <= {"similar name", "their look-alikes share buyers"}


def test_an_idea_lands_with_its_kind(named):
    for kind, word in enumerate(KINDS):
        idea = ideas.place(named, f"Giant {word.upper()}s")
        assert (KIND[idea.similar["row"][:10]] == kind).all()
        assert kinds_around(named, idea.position[None]) == [kind]


@pytest.mark.parametrize("name", ["", "xqzv", "茶杯", "<b>"])
def test_an_idea_that_is_like_nothing_says_so(named, name):
    idea = ideas.place(named, name, {"brand": "A"}, 5.0)
    assert idea.similar.empty and idea.position is None and idea.reason.startswith("No product is like it")


def test_categories_alone_explain_links_and_describe_ideas(tmp_path):
    items = TABLE.assign(name=TABLE["id"], product_type=pd.Categorical(np.take(KINDS, KIND)))
    run = with_lists(tmp_path, dataset(items=items))
    assert basis.columns_used(run) == ["product_type"]
    assert ideas.choices(run) == {"product_type": sorted(KINDS)}
    assert set(similar.table(run, UNSOLD[0], None)["basis"]) == {"same product type"}


def test_a_link_by_buyers_counts_them(tmp_path):
    ratings = small_shop(users=6000, items=60, unsold=6)[0]
    run = with_lists(tmp_path, dataset(ratings, TABLE[:60].assign(name=TABLE["id"])))
    first = similar.table(run, 0, None).iloc[0]
    shared = len(set(ratings.user[ratings.item == 0]) & set(ratings.user[ratings.item == first["row"]]))
    assert first["basis"] == f"bought by {shared} of the same customers"


def test_shuffled_purchases_list_next_to_nothing_and_say_why(tmp_path):
    run = with_lists(tmp_path, dataset(replace(RATINGS, user=np.random.default_rng(0).permutation(RATINGS.user))))
    listed = np.array([len(similar.table(run, row, similar.EVERY)) for row in range(100)])
    assert listed.mean() < 0.3
    assert "no more in common than chance" in similar.why_none(run, listed.argmin())
    assert "No names or categories tell" in ideas.place(run, "red teapot").reason


def test_an_update_places_a_new_product_without_tensorflow(named, folder, monkeypatch):
    monkeypatch.setattr(tensors, "load", lambda: pytest.fail("TensorFlow was asked for"))
    launch = pd.DataFrame({"id": ["new"], "name": ["purple candle"]})
    run = trained(folder, dataset(items=pd.concat([TABLE, launch], ignore_index=True)), named, incremental=True)[0]
    items = stored_map(run).items
    assert np.array_equal(items[:-1], stored_map(named).items)
    assert kinds_around(run, items[-1:]) == [KINDS.index("candle")]


def test_the_study_finds_what_the_names_add():
    train, held = RandomSplit(0).divide(RATINGS)
    fitter = Fitter(train, Settings(), TABLE)
    without, with_names = (
        (each.neighbours(), each.embedding("taste", 2)) for each in (fitter.without_catalogue(), fitter)
    )
    gain = measure_gain(Ranking(train, held), without, with_names).set_index(["measure", "items"])
    assert len(gain) == 4 and (gain["with"] - gain["without"] > 2 * gain["error"])[:, "all"].all()
    same = measure_gain(Ranking(train, held), without, without)
    assert (same["with"] == same["without"]).all() and not same["error"].any()
