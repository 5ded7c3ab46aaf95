import numpy as np
import pandas as pd
import pytest

from data.samples import demo, demo_orders


@pytest.fixture(scope="module")
def default():
    return demo.shop()


def test_the_same_seed_gives_the_same_shop(default):
    assert demo.shop().dataset.key == default.dataset.key != demo.shop(seed=1).dataset.key


def test_it_is_labelled_as_generated_and_its_products_have_names_of_their_own(default):
    dataset = default.dataset
    assert dataset.generated and "generated" in dataset.name
    assert (len(dataset.users), dataset.items["name"].nunique()) == (3000, 600)


@pytest.mark.parametrize(("users", "items", "pairs"), [(20, 16, 160), (5000, 300, 5000), (400, 5000, 30_000)])
def test_any_size_has_exactly_its_pairs(monkeypatch, users, items, pairs):
    monkeypatch.setattr(demo, "BLOCK", 4000)
    shop = demo.shop(users, items, pairs, events=True)
    table = shop.dataset.pairs
    assert len(table.drop_duplicates(["user", "item"])) == len(table) == pairs
    assert table["user"].nunique() == users
    assert table["item"].nunique() == len(shop.dataset.items) == len(shop.item_taste)


def test_customers_buy_and_like_their_own_taste(default):
    pairs = default.dataset.pairs
    own = default.user_taste[pairs["user"]] == default.item_taste[pairs["item"]]
    assert own.mean() > 0.5
    assert pairs["value"][own].mean() > pairs["value"][~own].mean() + 0.5


def test_gender_and_age_follow_taste_and_region_does_not(default):
    for number, taste in enumerate(default.tastes):
        users = default.dataset.users[default.user_taste == number]
        assert (users["Gender"] == "Female").mean() == pytest.approx(taste.women, abs=0.08)
        assert users["Age"].mean() == pytest.approx(taste.age, abs=2)
    regions = pd.crosstab(default.user_taste, default.dataset.users["Region"], normalize="index")
    assert np.abs(regions - regions.mean()).max(axis=None) < 0.08


def test_the_demo_has_orders_prices_reorders_and_seasons():
    shop = demo_orders.shop()
    dataset, lines = shop.dataset, shop.dataset.interactions.query("quantity > 0")
    assert dataset.generated and dataset.kind == "events" and dataset.key == demo_orders.shop().dataset.key
    assert (lines.groupby("order")[["user", "time"]].nunique() == 1).all(axis=None)
    products = dataset.everyone("items").iloc[lines["item"]].set_index(lines.index)
    np.testing.assert_allclose(lines["spend"], lines["quantity"] * products["Price"])
    assert 0.3 < lines.duplicated(["user", "item"]).mean() < 0.6
    months = pd.crosstab(lines["time"].dt.month, products["Category"])
    assert months["Toys"][12] > 3 * months["Toys"][6] and months["Garden"][5] > 2 * months["Garden"][11]
    assert np.mean(shop.user_taste[dataset.pairs["user"]] == shop.item_taste[dataset.pairs["item"]]) > 0.5
