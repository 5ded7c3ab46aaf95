from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from models.core import catalogue, likeness
from models.core.catalogue import LETTERS, PRICE, WORDS, describe, look_alikes, product_table
from models.core.likeness import LikenessConfig
from tests import handmade
from tests.planted import from_rows, small_shop

RATINGS, TABLE, KIND = small_shop()


def table(names=None, **columns):
    ids = [f"p{row}" for row in range(len(names or next(iter(columns.values()))))]
    return pd.DataFrame({"id": ids, "name": names or ids} | columns)


def closest(items):
    features = describe(items).features
    return look_alikes(features, features, 1, itself=np.arange(len(items)))[0][:, 0].tolist()


def fitted(ratings=RATINGS, items=TABLE, **config):
    return likeness.fit(ratings, describe(items), LikenessConfig(**config))


@pytest.mark.parametrize(
    "names",
    [
        ["RED TEAPOT", "Teapots, blue", "garden spade", "Spade (small)"],
        ["Crème brûlée", "CREME fraiche", "Straße", "STRASSE"],
        ["Kaffeetasse", "Teetasse", "Gartenschlauch", "Wasserschlauch"],
        ["красная чашка", "ЧАШКИ синие", "лопата садовая", "большая лопата"],
        ["红色茶杯", "蓝色茶杯", "花园铲子", "小铲子"],
        ["लाल किताब", "नीली किताब", "बड़ा चम्मच", "छोटा चम्मच"],
        ["แก้วกาแฟสีแดง", "แก้วกาแฟ", "พลั่วทำสวน", "พลั่วเล็ก"],
        ["ﾏｸﾞｶｯﾌﾟ", "赤いマグカップ", "빨간가방", "작은가방"],
    ],
)
def test_names_are_alike_in_any_script(names):
    assert closest(table(names)) == [1, 0, 3, 2]


@pytest.mark.parametrize(
    "values", [pd.Categorical(["a", "a", "b", "b"]), [["x", "y"], ["y"], ["z"], ["z", "w"]], [1.0, 1.1, 80, 90]]
)
def test_categories_lists_and_numbers_are_read(values):
    items = pd.concat([table(other=values), table(other=values)], ignore_index=True)
    features = describe(items).features
    cosines = (features @ features.T).toarray()
    assert cosines[0, 4] == pytest.approx(1) and cosines[0, 3] == 0


def test_ids_and_dates_describe_nothing():
    items = table(["p0", "p1", "Tea · p2", "Tea · p3"], added=pd.to_datetime(["2024-01-01"] * 2 + ["2025-01-01"] * 2))
    assert describe(items).is_empty


def test_a_product_outside_the_catalogue_is_described_as_one_inside():
    described = describe(TABLE)
    assert abs(described.features_for(TABLE[5:9]) - described.features[5:9]).max() < 1e-6


def test_a_bounded_search_still_finds_look_alikes_with_their_true_cosines(monkeypatch):
    monkeypatch.setattr(catalogue, "SEARCHED", 1)
    features, rows = describe(TABLE[["id", "name"]]).features, np.arange(len(TABLE))
    index, cosine = look_alikes(features, features, 3, itself=rows)
    assert (KIND[index] == KIND[:, None]).mean() > 0.9 and (index != rows[:, None]).all()
    np.testing.assert_allclose(cosine, np.take_along_axis((features @ features.T).toarray(), index, 1), atol=1e-6)


def test_the_price_is_the_listed_one_or_else_the_first_that_was_paid():
    likes, days = np.ones((2, 2)), pd.to_datetime(["2024-03-01", "2024-01-01", "2024-02-01", "2024-04-01"])
    lines = {"spend": [9.0, 4.0, 6.0, 5.0], "last": days}
    assert product_table(handmade.dataset(likes, **lines))[PRICE].tolist() == [6, 4]
    assert product_table(handmade.dataset(likes, items={"Precio": [1.5, 2.5]}, **lines))[PRICE].tolist() == [1.5, 2.5]


def test_only_the_fields_that_the_purchases_bear_out_count():
    found = fitted()
    assert set(found.to_artifact().facts["catalogue"]) == {WORDS, LETTERS}
    assert found.lift > 2


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_names_or_purchases_count_for_nothing(seed):
    rng = np.random.default_rng(seed)
    assert fitted(items=TABLE.assign(name=rng.permutation(TABLE["name"]))) is None
    assert fitted(replace(RATINGS, user=rng.permutation(RATINGS.user))) is None


@pytest.mark.parametrize("landmarks", [60, 2500])
def test_every_product_is_most_like_sold_ones_of_its_own_kind(landmarks):
    index = fitted(landmarks=landmarks).similar[0][:, :10]
    assert (KIND[index] == KIND[:, None]).mean() > 0.97
    assert (RATINGS.item_likes[index] > 0).all() and (index != np.arange(len(index))[:, None]).all()


def test_buyers_outweigh_the_catalogue_as_they_come():
    few, many = (fitted(small_shop(users)[0]).fan_share for users in (900, 30_000))
    assert few[:-12].max() < 0.5 < 0.85 < many[:-12].min()
    assert not many[-12:].any()


def test_where_nobody_bought_twice_the_names_are_taken_on_trust():
    once = RATINGS.where(np.r_[True, np.diff(RATINGS.user) > 0])
    index = fitted(once, TABLE[["id", "name"]]).similar[0][:, :3]
    assert (KIND[index] == KIND[:, None]).mean() > 0.9


@pytest.mark.parametrize("seed", range(40))
def test_any_tiny_shop_gives_a_sound_likeness_or_none(seed):
    rng = np.random.default_rng(seed)
    grid = rng.choice([np.nan, 1, 5], rng.integers(1, 8, 2), p=rng.dirichlet(np.ones(3)))
    items = table(list(rng.choice(["red cup", "blue cup", "spade", "", "?"], grid.shape[1])))
    if found := fitted(from_rows(grid), items):
        assert np.isfinite(found.factors).all() and np.isfinite(found.similar[1]).all()
        assert 0 <= found.trust < 1
