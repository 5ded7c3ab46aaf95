"""The panels of a product that has never sold, and of one that is only an idea."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from components.answers import item
from components.explore import neighbours
from data.store import Store
from models.analysis.items import similar
from models.analysis.marketing.idea import IdeaSelection
from models.analysis.selection import ItemSelection
from models.training import pipeline
from models.training.artifacts import FIRST
from models.training.settings import Settings
from models.training.stored import stored_map
from models.workflows import open_run
from tests import handmade
from tests.panels import lit, marks, panel, text

FAMILIES = ["teapot", "spade", "pillow"]
EACH, USERS = 20, 300
UNSOLD, UNLIKE = len(FAMILIES) * EACH, len(FAMILIES) * EACH + 1


@pytest.fixture(scope="module")
def shop_run(tmp_path_factory):
    """Each customer buys a few products of one family. The last two products have never sold."""
    names = [f"{family} {row}" for family in FAMILIES for row in range(EACH)] + ["spade deluxe", "xyzzy"]
    family_of_item = np.r_[np.repeat(np.arange(len(FAMILIES)), EACH), -1, -1]
    in_family = (np.arange(USERS) % len(FAMILIES))[:, None] == family_of_item
    data = handmade.dataset(in_family & (np.random.default_rng(0).random(in_family.shape) < 0.2), items={"name": names})
    data = replace(data, stock=pd.DataFrame({"id": ["i0"], "available": pd.array([False], "boolean")}))
    store = Store(tmp_path_factory.mktemp("catalogue"))
    run = open_run(store, store.save_dataset(data), Settings())
    pipeline.build(run, FIRST)
    return run


def test_a_product_with_no_sale_has_look_alikes_and_an_audience(shop_run):
    run, selection = shop_run, ItemSelection(row=UNSOLD)
    assert "Not sold yet" in text(panel(run, selection))
    assert "out of stock" in text(panel(run, ItemSelection(row=0)))
    listed = similar.table(run, UNSOLD, None)
    assert listed["name"].str.startswith("spade").all() and "similar name" in text(neighbours.ranked(run, listed))
    assert {row % 3 for row in lit(run, selection, tab="fans")["Likeliest new buyers"]} == {1}
    assert not re.search(r"\b(nan|NaT|inf)\b", text([item.sections(run, UNSOLD), item.bought_with(run, UNSOLD)]))


def test_only_a_product_that_has_sold_has_a_ring(shop_run):
    sold, unsold = (marks(shop_run, ItemSelection(row=row))["focus"]["spread"] for row in (1, UNSOLD))
    assert all(sold) and not any(unsold)


def test_a_product_like_no_other_lists_nothing_and_says_why(shop_run):
    assert "nothing in the catalogue is like it" in text(neighbours.why_none(shop_run, UNLIKE))


def test_an_idea_lands_among_its_like_and_their_buyers(shop_run):
    run, idea = shop_run, IdeaSelection(name="Goose feather pillow")
    nearest = np.linalg.norm(stored_map(run).items[:UNSOLD] - marks(run, idea)["focus"]["at"], axis=1).argmin()
    assert run.dataset.items["name"][nearest].startswith("pillow")
    assert {row % 3 for row in lit(run, idea)["Likeliest buyers"]} == {2}
    assert all(words in text(panel(run, idea)) for words in ("What it is like", "similar name", "Who would buy it"))


def test_an_idea_like_nothing_is_not_placed(shop_run):
    idea = IdeaSelection(name="qqq")
    assert "It cannot be placed" in text(panel(shop_run, idea))
    assert marks(shop_run, idea) == marks(shop_run, IdeaSelection()) == {}


def test_only_an_editor_is_invited_to_try_an_idea_or_to_erase(shop_run):
    for selection, control in ((None, "Try an idea"), ({"kind": "user", "row": 0}, "Erase")):
        assert control in text(panel(shop_run, selection, edit=True))
        assert control not in text(panel(shop_run, selection))
