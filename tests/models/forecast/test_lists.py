from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from models.analysis.customers import forecast_status, habits, offers
from models.analysis.items import baskets
from models.analysis.marketing import campaigns
from models.forecast.config import SearchConfig
from tests.forecasting import CUT


@pytest.fixture(scope="module")
def purchases(past):
    users, items = past.ratings.shape
    return past.dataset.interactions.query("quantity > 0 and user < @users and item < @items", local_dict=locals())


@pytest.fixture(scope="module")
def hit(past):
    return int(forecast_status.forecast(past).pool(1)[0])


def test_nothing_is_offered_that_has_stopped_or_was_sent_back(past):
    found = offers.for_customers(past, np.arange(past.ratings.shape[0]), 20)
    at = found["user"].to_numpy(), found["item"].to_numpy()
    assert forecast_status.stopped(past).any() and not forecast_status.stopped(past)[found["item"]].any()
    assert past.had.nnz > past.ratings.seen.nnz
    assert (past.had[at] == past.ratings.seen[at]).all()
    assert (past.had[at] == (found["kind"] == offers.DUE)).all()
    assert found.groupby("user")["chance"].is_monotonic_decreasing.all()


def test_reasons_agree_with_the_rows(past, purchases):
    user = int(purchases["user"].mode()[0])
    found = offers.for_customer(past, user, 3)
    assert list(found["kind"]) == [offers.DUE] * 3 + [offers.NEW] * 3
    days = purchases[(purchases["user"] == user) & (purchases["item"] == found["item"][0])]["time"].unique()
    gap = round((days.max() - days.min()).days / (len(days) - 1))
    assert found["reason"][0].startswith(f"Bought {len(days)} times, about every {gap} days")
    new = pd.concat(offers.for_customer(past, user) for user in range(20)).query("because >= 0").iloc[0]
    fans = past.dataset.pairs.groupby("item")["user"].agg(set)
    assert new["user"] in fans[new["because"]]
    assert new["reason"].startswith(f"{len(fans[new['because']] & fans[new['item']]) / len(fans[new['because']]):.0%} ")


def test_a_groups_offers_are_those_with_the_most_new_buyers_to_expect(past):
    users, forecast = np.arange(0, 600, 2), forecast_status.forecast(past)
    expected = (forecast.chances(users, np.arange(past.ratings.shape[1])) * (1 - past.had[users].toarray())).sum(0)
    found = offers.for_group(past, users, 3)
    assert list(found["item"]) == list(np.argsort(-expected * ~forecast.stopped)[:3])
    np.testing.assert_allclose(found["buyers"], expected[found["item"]], rtol=1e-3)
    assert offers.for_group(past, users[:0]).empty


def test_campaigns_for_whole_categories_bring_what_they_promise(past, future):
    totals, held = np.zeros((2, 2)), []
    for items in past.dataset.items.groupby("Category").indices.values():
        campaign = campaigns.plan(past, items, 200)
        lines = future[future["item"].isin(items) & future["user"].isin(campaign.audience["user"])]
        totals += [
            [campaign.buyers.expected, campaign.revenue.expected],
            [lines["user"].nunique(), lines["spend"].sum()],
        ]
        held.append(campaign.buyers.low <= lines["user"].nunique() <= campaign.buyers.high)
    np.testing.assert_allclose(totals[0], totals[1], rtol=0.2)
    assert np.mean(held) >= 0.7


def test_one_products_audience_has_the_forecasts_chances(past, hit):
    audience = campaigns.plan(past, [hit], 50).audience
    chances = forecast_status.forecast(past).chances(np.arange(past.ratings.shape[0]), np.array([hit]))[:, 0]
    np.testing.assert_allclose(audience["chance"], np.sort(chances)[::-1][:50], rtol=1e-3)


def test_a_sample_stands_in_for_very_many_products(past):
    exact = forecast_status.forecast(past)
    sampled = replace(exact, search=SearchConfig(campaign_cells=1))
    ours, theirs = (np.sort(next(each.prospects([np.arange(120)])).chance)[-300:].sum() for each in (sampled, exact))
    assert ours != theirs and ours == pytest.approx(theirs, rel=0.05)


def test_new_buyers_have_had_none_of_the_products_not_even_to_send_back(past):
    returned = (past.had - past.ratings.seen).tocoo()
    campaign = campaigns.plan(past, [returned.col[0], 5], 10**6, new_only=True)
    had = past.had[:, [returned.col[0], 5]].sum(axis=1) > 0
    assert had[returned.row[0]] and not had[campaign.audience["user"]].any()
    assert campaign.eligible == (~had).sum() == len(campaign.audience)


def test_the_control_group_is_seeded_and_spread_over_the_audience(past, hit):
    first, again, other = (campaigns.plan(past, [hit], 500, control=0.2, seed=seed).audience for seed in (0, 0, 1))
    assert first.equals(again) and not first["control"].equals(other["control"])
    assert first["control"].sum() == 100 and 35 < first["control"][:250].sum() < 65


def test_the_customers_table_agrees_with_the_rows(past, purchases):
    table, by_user = habits.table(past), purchases.groupby("user")
    days = by_user["time"].agg(["min", "max", "nunique"])
    np.testing.assert_allclose(table["spend"], past.dataset.interactions.groupby("user")["spend"].sum()[: len(table)])
    assert list(table["orders"]) == list(by_user["order"].nunique())
    assert list(table["days_since"]) == list((CUT - days["max"]).dt.days - 1)
    gaps = (days["max"] - days["min"]).dt.days / (days["nunique"] - 1)
    np.testing.assert_allclose(table["rhythm"], gaps.where(days["nunique"] >= 3))


def test_overdue_customers_are_valuable_late_and_have_an_offer(past):
    table, found = habits.table(past), habits.overdue(past)
    assert len(found) > 10 and found["spend"].is_monotonic_decreasing
    assert (found["days_since"] > 2 * found["rhythm"]).all() and found["spend"].min() >= table["spend"].quantile(0.75)
    assert (found["item"] >= 0).all()
    assert list(habits.overdue(past, found["user"][:2].to_numpy())["user"]) == list(found["user"][:2])
    assert habits.overdue(past, np.array([], int)).empty


def test_the_planted_companion_is_in_the_same_order_with_its_count_and_lift(past, purchases):
    ids = past.dataset.items["id"].str[1:].astype(int) - 1
    item = int(past.ratings.item_likes[:16].argmax())
    found, orders = baskets.together(past, item).iloc[0], purchases.groupby("item")["order"].agg(set)
    assert ids[found["item"]] == ids[item] + 16
    assert found["count"] == len(orders[item] & orders[found["item"]])
    chance = len(orders[item]) * len(orders[found["item"]]) / purchases["order"].nunique()
    assert found["lift"] == pytest.approx(found["count"] / chance)
