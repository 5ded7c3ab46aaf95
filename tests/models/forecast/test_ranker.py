"""Offers and audiences for data that cannot be forecast, and for products that have never sold."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from data.history import interactions
from data.history.dataset import assemble
from models.analysis.customers import forecast_status, offers
from models.analysis.marketing import campaigns
from models.forecast.config import ForecastConfig, LaunchConfig, SearchConfig
from models.training import launches
from tests import handmade
from tests.forecasting import CUT, forecast_run

USERS, WORDS = 400, ["tea", "wool", "garden", "bicycle"]
SOLD, UNSOLD = 120, 120  # how many products have sold, and the row of a tea that has not
USER_TASTE, ITEM_TASTE = np.arange(USERS) % 4, np.arange(SOLD + 2) % 4
QUICK = ForecastConfig(ranker={"folds": 3, "fewest_misses": 6000, "network": {"hidden": 4, "steps": 200}})


def shop(user, item, columns=None, **lines):
    names = [f"{WORDS[taste]} {row}" for row, taste in enumerate(ITEM_TASTE)]
    users = pd.DataFrame({"id": np.arange(USERS), "name": np.arange(USERS)}).astype("str")
    items = pd.DataFrame({"id": [f"p{row}" for row in range(len(names))], "name": names} | (columns or {}))
    found = {"user": np.int32(user), "item": np.int32(item), "quantity": np.ones(len(user))} | lines
    return assemble(users, items, interactions.arranged(found), name="Thin", kind="events", like=1.0)


def purchases():
    """Everyone buys two products of their taste, too few for buyers alone to tell what goes together."""
    user = np.arange(USERS).repeat(2)
    first = np.arange(USERS) // 4 % 30
    second = (first + np.random.default_rng(0).integers(1, 30, USERS)) % 30
    return user, 4 * np.c_[first, second].ravel() + USER_TASTE[user]


@pytest.fixture(scope="module")
def thin(tmp_path_factory):
    return forecast_run(tmp_path_factory.mktemp("thin"), shop(*purchases()), QUICK)


def test_everyone_gets_offers_of_their_taste_and_no_chance_is_claimed(thin):
    found = offers.for_customers(thin, np.arange(USERS), 10)
    assert forecast_status.status(thin).sentence.startswith("The data has no dates. Lists have the likeliest first")
    assert len(found) == 10 * USERS and found["chance"].isna().all() and (found["kind"] == offers.NEW).all()
    assert np.mean(ITEM_TASTE[found["item"]] == USER_TASTE[found["user"]]) > 0.95
    assert not thin.had[found["user"].to_numpy(), found["item"].to_numpy()].any()


def test_an_unsold_product_has_an_audience_and_is_not_offered(thin):
    campaign = campaigns.plan(thin, [UNSOLD], 80)
    assert np.mean(USER_TASTE[campaign.audience["user"]] == 0) > 0.95 and campaign.buyers is None
    assert thin.dataset.sold[offers.for_customers(thin, np.arange(USERS), 200)["item"]].all()
    assert not forecast_status.stopped(thin).any()


def test_a_large_shop_also_offers_what_lies_outside_its_pool(thin):
    everything, users = forecast_status.ranker(thin), np.arange(USERS)
    pooled = replace(everything, search=SearchConfig(pool_cells=1, smallest_pool=4))
    items, chances = pooled.best_new(users, 3)
    assert (
        np.mean(ITEM_TASTE[items] == USER_TASTE[:, None]) > 0.9 and not thin.had[users.repeat(3), items.ravel()].any()
    )
    np.testing.assert_allclose(chances, np.take_along_axis(everything.chances(users, np.arange(SOLD)), items, 1), 1e-3)


def test_past_buyers_lead_an_audience(thin):
    buyers = thin.ratings.fans[[0]].indices
    assert set(campaigns.plan(thin, [0], len(buyers)).audience["user"]) == set(buyers)


def test_an_idea_has_the_audience_of_what_it_is_like(thin):
    found = offers.idea_audience(thin, np.arange(1, 60, 4), np.linspace(1, 0.8, 15), 50)
    assert len(found) == 50 and (USER_TASTE[found["user"]] == 1).all()
    assert offers.idea_audience(thin, np.empty(0, int), np.empty(0), 50).empty


def test_where_nothing_tells_tastes_apart_the_best_sellers_are_offered(tmp_path):
    user = np.arange(USERS).repeat(2)
    item = np.r_[np.arange(SOLD), np.random.default_rng(0).geometric(0.25, len(user) - SOLD) - 1]
    run = forecast_run(tmp_path, shop(user, np.random.default_rng(0).permutation(item)), QUICK)
    found = offers.for_customers(run, np.arange(USERS), 1, new_only=True)
    assert np.mean(found["item"] <= 2) > 0.95


def test_in_a_short_history_what_is_bought_every_week_is_due_again(tmp_path):
    user, item = purchases()
    regulars = np.arange(40).repeat(3)
    ages = np.r_[np.full(len(user), 25), np.tile([18, 11, 4], 40)]
    time = (CUT - pd.to_timedelta(ages, "D")).to_numpy()
    run = forecast_run(tmp_path, shop(np.r_[user, regulars], np.r_[item, item[2 * regulars]], time=time), QUICK)
    found = offers.for_customers(run, np.arange(USERS), 1)
    assert forecast_status.forecast(run) is None and len(found) == USERS
    assert list(found["item"][:40]) == list(item[:80:2]) and (found["kind"][:40] == offers.DUE).all()
    assert offers.for_customer(run, 0)["reason"][0].startswith("Bought 4 times, about every 7 days")


def test_until_the_forecast_is_made_the_neighbours_lead_and_best_sellers_follow(tmp_path):
    likes = np.array([[1, 0, 0, 0], [0, 1, 1, 1], [0, 0, 1, 0], [0, 0, 1, 1]])
    run = handmade.stored(tmp_path, handmade.dataset(likes), similarity=np.eye(4, k=1) * [0, 1, 0, 0])
    assert list(offers.for_customers(run, np.array([0]), 5, new_only=True)["item"]) == [1, 2, 3]


def test_what_is_out_of_stock_makes_way_for_the_next_offer(thin):
    before = offers.for_customers(thin, np.array([0]), 6)["item"]
    stock = pd.DataFrame({"id": thin.dataset.items["id"][before[:1]], "available": pd.array([False])})
    newer = replace(thin.dataset, stock=stock)
    for run in (replace(thin, dataset=newer), replace(thin, current_dataset=lambda: newer)):
        assert list(offers.for_customer(run, 0)["item"]) == list(before[1:])
        assert before[0] not in set(offers.for_group(run, np.array([0]))["item"])


def test_a_launch_date_tells_a_new_product_from_dead_stock(tmp_path):
    user, item = purchases()
    launched = CUT - pd.to_timedelta(np.r_[np.full(SOLD, 400), 10, 400], "D")
    columns = {"angelegt": launched, "geändert": pd.DatetimeIndex([CUT] * len(launched))}
    time = (CUT - pd.to_timedelta(1 + np.arange(len(user)) % 20, "D")).to_numpy()
    run = forecast_run(tmp_path, shop(user, item, columns, time=time), QUICK)
    found = offers.for_customers(run, np.arange(USERS), 30)
    assert UNSOLD + 1 not in set(found["item"])
    assert np.mean(USER_TASTE[found["user"][found["item"] == UNSOLD]] == 0) > 0.9


def test_a_product_is_new_for_90_days_after_an_update_first_lists_it(thin):
    def version(day, *added):
        user, item = purchases()
        dataset = shop(user, item, time=np.full(len(user), (CUT + pd.Timedelta(days=day)).to_datetime64()))
        return replace(dataset, items=pd.concat([dataset.items, pd.DataFrame({"id": added})], ignore_index=True))

    def new_in(latest, *earlier):
        run = replace(thin, dataset=latest, earlier_datasets=lambda: iter(earlier))
        return list(latest.items["id"][launches.new_products(run, LaunchConfig())])

    first, second = version(0), version(30, "launch")
    assert new_in(first) == [] and new_in(second, first) == ["launch"]
    assert new_in(version(60, "launch"), second, first) == ["launch"]
    assert new_in(version(130, "launch"), second, first) == []
    assert new_in(version(30, *(f"dead stock {number}" for number in range(40))), first) == []
