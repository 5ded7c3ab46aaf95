import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from data.samples import demo
from data.store import Store
from models.analysis.customers import forecast_status, offers
from models.analysis.items import baskets
from models.analysis.marketing import campaigns
from models.forecast import affinity, network, product_features, training, windows
from models.forecast.config import ForecastConfig, StoppedConfig, WindowConfig
from models.forecast.fitted import Forecast
from models.training.artifacts import FORECAST, NEIGHBOURS
from models.training.context import FitContext
from tests import handmade
from tests.forecasting import CUT, forecast_run, shuffled, with_lines
from tests.serving import ROOT

DAY = pd.Timedelta(days=1)


def everything(run):
    return forecast_status.forecast(run).chances(*map(np.arange, run.ratings.shape))


def test_chances_come_true_at_every_level(past, future):
    chance, bought = everything(past), np.zeros(past.ratings.shape)
    bought[future["user"], future["item"]] = 1
    for low, high in ((0, 0.01), (0.01, 0.05), (0.05, 0.2), (0.2, 1)):
        band = (chance >= low) & (chance < high)
        assert bought[band].sum() > 100
        assert chance[band].sum() / bought[band].sum() == pytest.approx(1, abs=0.25)


def test_it_knows_who_comes_back_and_what_they_spend(past, future):
    forecast = forecast_status.forecast(past)
    came = np.isin(np.arange(len(forecast.ordering)), future["user"])
    assert forecast.since == CUT
    assert roc_auc_score(came, forecast.ordering) > 0.8
    assert forecast.ordering.sum() == pytest.approx(came.sum(), rel=0.15)
    assert forecast.spend.sum() == pytest.approx(future["spend"].sum(), rel=0.2)
    assert (everything(past) <= forecast.ordering[:, None]).all()


def test_a_large_shop_is_forecast_in_parts_as_well_as_whole(past, tmp_path):
    run = forecast_run(tmp_path, past.dataset, ForecastConfig(largest_part=len(past.dataset.interactions) * 2 // 3))
    whole, parted = forecast_status.forecast(past), forecast_status.forecast(run)
    assert np.corrcoef(everything(run).ravel(), everything(past).ravel())[0, 1] > 0.95
    assert np.corrcoef(parted.own_value, whole.own_value)[0, 1] > 0.99
    assert everything(run).sum() == pytest.approx(everything(past).sum(), rel=0.1)


def test_the_shortlist_finds_the_likeliest_new_products(past):
    forecast, users = forecast_status.forecast(past), np.arange(200)
    exact = everything(past)[users] * (past.had[users].toarray() == 0) * ~forecast.stopped
    items, chances = forecast.best_new(users, 5)
    np.testing.assert_allclose(chances, np.take_along_axis(exact, items, 1), rtol=1e-3)
    assert np.mean(items[:, 0] == exact.argmax(1)) > 0.97


def personal(run):
    """The chances of everyone's first offer, against what activity and popularity alone would give the best-seller."""
    chance = everything(run)
    return chance.max(1).sum() / chance.sum(0).max()


def test_shuffled_purchases_give_no_reason_no_basket_and_no_high_chance(past, tmp_path):
    run = forecast_run(tmp_path, shuffled(past.dataset))
    run.read(NEIGHBOURS).facts.update(catalogue={}, method="default")  # as trained lists have; older ones pass whole
    sales = run.ratings.item_likes
    assert personal(run) < 1.15 and personal(past) > 3
    assert sum((offers.for_customer(run, user)["because"] >= 0).sum() for user in range(40)) <= 2
    assert sum(len(baskets.together(run, item)) for item in np.argsort(-sales)[:40]) <= 2


def test_a_periods_signals_know_nothing_of_what_followed(past):
    history, seen = windows.history_of(past.dataset), []
    fitted = FitContext(past).whole.likeness

    def fit_likeness(ratings):
        seen.append(len(ratings))
        return fitted

    config = ForecastConfig(windows={"periods": 1}, products={"steps": 10}, ensemble=1)
    training.fit(past.dataset, fit_likeness, config)
    assert seen == [len(history.first), len(history.between(0, history.days - 30).first)]


def test_a_yearly_renewal_is_expected_as_often_as_it_came(past, tmp_path):
    """Each October, four in five of a product's buyers buy it again. No period that is learned from has an October."""
    rng, members = np.random.default_rng(0), np.arange(300)
    first_day = CUT - pd.to_timedelta(730 - rng.integers(5, 25, len(members)), "D")
    renewed = rng.random(len(members)) < 0.8
    item = len(past.dataset.everyone("items"))
    yearly = pd.DataFrame(
        {"user": np.r_[members, members[renewed]], "time": first_day.append(first_day[renewed] + 365 * DAY)}
    ).assign(item=item, order=-1, quantity=1.0, spend=50.0)
    listed = pd.concat([past.dataset.everyone("items"), pd.DataFrame({"id": ["pass"], "name": ["Season pass"]})])
    lines = pd.concat([past.dataset.interactions, yearly]).astype(past.dataset.interactions.dtypes)
    dataset = with_lines(replace(past.dataset, items=listed.reset_index(drop=True), unmapped_items=listed[:0]), lines)
    run = forecast_run(tmp_path, dataset, ForecastConfig(windows={"periods": 2}, products={"steps": 200}))
    row = np.flatnonzero(run.dataset.items["id"] == "pass")
    chances = forecast_status.forecast(run).chances(members, row)[:, 0]
    assert chances[renewed].mean() == pytest.approx(0.8, abs=0.07) and chances[~renewed].mean() < 0.1
    assert (offers.for_customers(run, members[renewed], 3)["item"] == row[0]).sum() > 0.9 * renewed.sum()


def test_a_product_has_stopped_when_its_usual_sales_are_missed():
    steady, withdrawn, slow = np.arange(200), np.arange(160), np.array([20, 90, 160])
    days = np.r_[steady, withdrawn, slow]
    likes = np.eye(3, dtype=bool).repeat([200, 160, 3], axis=0)
    found = product_features.stopped(
        windows.history_of(handmade.dataset(likes, last=CUT + pd.to_timedelta(days, "D"))), StoppedConfig()
    )
    assert list(found) == [False, True, False]


def test_a_mistyped_year_does_not_move_the_present(past):
    lines = past.dataset.interactions.copy()
    lines.loc[lines.query("quantity > 0").index[[0, 50]], "time"] = pd.to_datetime(["2052-03-01", "1970-01-01"])
    found = windows.history_of(with_lines(past.dataset, lines))
    assert (found.start, found.date(found.days)) == (demo.FIRST_DAY, CUT)


def test_a_refund_is_taken_from_its_purchase(past):
    kept = past.dataset.pairs
    assert windows.history_of(past.dataset).spend.sum(dtype=float) == pytest.approx(kept["spend"].sum(), rel=1e-5)


def quarterly(dataset):
    lines = dataset.interactions
    return with_lines(dataset, lines.assign(time=lines["time"].dt.to_period("Q").dt.start_time))


def bursts(_):
    lines = demo.shop(users=300, items=64).dataset.interactions
    return replace(
        demo.shop(users=300, items=64).dataset,
        interactions=lines.assign(time=lines.groupby("user")["time"].transform("first")),
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: with_lines(data, data.interactions.drop(columns="time")), "The data has no dates"),
        (lambda data: with_lines(data, data.interactions[data.interactions["time"] >= CUT - 40 * DAY]), "40 days"),
        (lambda data: with_lines(data, data.interactions.drop_duplicates("user")), "Too few customers came back"),
        (lambda data: replace(data, has_history=False), "without its history"),
        (quarterly, "more than a month apart"),
        (bursts, "100% of likes came on their user's first day"),
    ],
)
def test_it_says_why_it_cannot_forecast(past, change, reason):
    with pytest.raises(windows.NoForecast, match=reason):
        windows.choose(change(past.dataset), None, WindowConfig())


def test_dated_ratings_are_forecast_and_nothing_rated_is_offered(tmp_path):
    shop = demo.shop(users=600, items=96)
    run = forecast_run(tmp_path, shop.dataset)
    found = offers.for_customers(run, np.arange(600), 3)
    assert len(found) == 1800 and found["chance"].between(0, 1, inclusive="neither").all()
    assert not run.had[found["user"].to_numpy(), found["item"].to_numpy()].any()
    taste = shop.item_taste[found["item"]]
    assert np.mean((taste == shop.user_taste[found["user"]]) | (taste == shop.user_second_taste[found["user"]])) > 0.7


def test_asking_needs_neither_tensorflow_nor_scikit_learn(past):
    program = f"""
import sys
from pathlib import Path
from data.store import Store
from models.analysis.customers import offers
from models.analysis.evidence import backtest_results
from models.analysis.marketing import campaigns
run = Store(Path({str(past.folder.parents[1])!r})).run({past.key!r})
assert len(offers.for_customer(run, 0)) and campaigns.plan(run, [0], 10).buyers
assert not {{"tensorflow", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


def test_a_stored_forecast_answers_as_it_did_once_a_signal_is_added(past, monkeypatch):
    stored = past.read(FORECAST)
    assert len(stored.facts["features"]["users"]) == stored.arrays["user_inputs"].shape[1]
    assert len(stored.facts["features"]["items"]) == stored.arrays["item_inputs"].shape[1]
    monkeypatch.setattr(affinity, "SIGNALS", (("owned", "something new"), *affinity.SIGNALS))
    found = Forecast.from_artifact(stored).chances(*map(np.arange, past.ratings.shape))
    np.testing.assert_array_equal(found, everything(past))


def test_a_forecast_of_format_2_gives_the_chances_that_it_gave(tmp_path):
    run = Store(shutil.copytree(ROOT / "tests/data/store/format-2", tmp_path / "old")).run("c33923fe0fa3900b")
    assert "signals" not in run.read(FORECAST).facts
    assert everything(run).sum() == pytest.approx(467.075, rel=1e-4)
    assert len(offers.for_customer(run, 0)) and campaigns.plan(run, [0], 10).buyers


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
@pytest.mark.parametrize("hidden", [0, 4])
def test_the_networks_gradients_agree_with_finite_differences(loss, hidden):
    rng, step = np.random.default_rng(0), 1e-6
    parameters, inputs = rng.normal(0, 0.3, (5 + 2, hidden + 1)), rng.normal(size=(40, 5))
    offset, target = rng.normal(0, 0.5, 40), rng.integers(0, 2, 40)

    def mean_loss(at):
        fitted = network.Network(*network.unpacked(at), inputs.min(0), inputs.max(0))
        return network.losses(fitted(inputs) + offset, target, loss).mean()

    nudges = step * np.eye(parameters.size).reshape(-1, *parameters.shape)
    expected = [(mean_loss(parameters + nudge) - mean_loss(parameters - nudge)) / (2 * step) for nudge in nudges]
    found = network.gradients(parameters, inputs, offset, target, loss)
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-7)
    assert np.abs(found).max() > 0.01
