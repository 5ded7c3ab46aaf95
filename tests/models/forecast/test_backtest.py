import numpy as np
import pandas as pd
import pytest

from data.words import PURCHASES
from models.analysis.evidence import backtest_results
from models.evaluation import backtest
from models.forecast import windows
from models.training import forecast_builder, pipeline
from models.training.artifacts import BACKTEST
from models.training.settings import Settings
from tests import handmade
from tests.forecasting import CUT, with_lines

HIDDEN = CUT - pd.Timedelta(days=30)


@pytest.fixture(scope="module")
def tested(past):
    pipeline.build(past, [BACKTEST])
    return past


def test_nothing_after_the_cut_reaches_the_forecast_or_its_signals(tested):
    """Later lines get other customers, products and prices, and some send back all of an earlier pair."""
    dataset, rng = tested.dataset, np.random.default_rng(0)
    lines = dataset.interactions
    earlier, later = lines[lines["time"] < HIDDEN], lines[lines["time"] >= HIDDEN]
    later = later.assign(
        user=rng.permutation(later["user"]), item=rng.permutation(later["item"]), spend=later["spend"] * 9
    )
    refunds = earlier.query("user < 20").assign(time=HIDDEN, quantity=-99.0, spend=-9999.0)
    other = with_lines(dataset, pd.concat([earlier, later, refunds]))
    assert len(other.users) < len(dataset.users)

    found = forecast_builder.hold(other, windows.history_of(other), Settings())
    stored = backtest.Backtest.from_artifact(tested.read(BACKTEST))
    assert (found.bought != stored.bought).nnz > 1000
    ours, theirs = (each.forecast.to_artifact().arrays for each in (found, stored))
    assert {"items-bought next.data", "items-catalogue factors"} < set(ours)
    for name, array in ours.items():
        np.testing.assert_array_equal(array, theirs[name], name)


def test_it_beats_the_rules_on_the_generated_shop(tested):
    found = backtest_results.stored_results(tested)
    scores = found.scores.set_index(["measure", "method"])
    assert found.days == "1 Sep 2025 to 30 Sep 2025" and found.verdict.trusted
    assert scores.loc["offers", "score"].index.tolist() == ["Forecast", "Buy it again", "Best-sellers", "At random"]
    assert scores.loc["audience", "score"].index.tolist() == ["Forecast", "Past buyers", "Best customers", "At random"]
    assert scores.at[("new_offers", "Best-sellers"), "lead"] == 1
    assert found.calibration["expected"].sum() == pytest.approx(found.calibration["came"].sum(), rel=0.2)


def test_a_campaign_has_its_own_gains_where_it_had_buyers_enough(tested):
    own, pooled = backtest_results.gains(tested, range(0, 160, 16)), backtest_results.gains(tested, [], new_only=True)
    assert own.own and not pooled.own
    curves = own.curves.pivot(index="mailed", columns="method", values="reached")
    assert (curves.iloc[0] == 0).all() and (curves.iloc[-1] == 1).all() and (curves.diff().dropna() >= 0).all(axis=None)
    assert curves.at[0.1, "Forecast"] > curves.at[0.1, "Best customers"] > curves.at[0.1, "At random"]
    assert "Past buyers" not in set(pooled.curves["method"])


def test_a_lead_within_luck_is_no_lead():
    ours, luck = np.random.default_rng(1).random((2, 1000))
    found = backtest._scores(
        "offers", {backtest.FORECAST: ours, "luck": luck, "better": luck + 0.2, "worse": luck - 0.2}
    )
    assert dict(zip(found["method"], found["lead"], strict=True)) == {
        "Forecast": 0,
        "luck": 0,
        "better": -1,
        "worse": 1,
    }


def test_the_verdict_says_where_the_forecast_loses():
    rows = [("a", "Offers", "Forecast", 0.3, 0), ("a", "Offers", "Buy it again", 0.4, -1), ("a", "Offers", "x", 0, 1)]
    scores = pd.DataFrame(rows, columns=["measure", "title", "method", "score", "lead"])
    found = backtest_results.verdict(scores, {"campaigns": 2, "expected": 9, "came": 7, "held": 1}, "May", PURCHASES)
    assert not found.trusted
    assert found.sentence == "Tested on May, the forecast beats no simple rule, and loses on offers."
    assert "“Buy it again” did better, at 0.400 against our 0.300" in found.details


def test_too_short_a_history_is_not_tested(past, tmp_path):
    lines = past.dataset.interactions
    run = handmade.stored(tmp_path, with_lines(past.dataset, lines[lines["time"] >= CUT - pd.Timedelta(days=60)]))
    assert backtest_results.stored_results(run) is None
    pipeline.build(run, [BACKTEST])
    assert (
        "too little to test on" in backtest_results.stored_results(run).reason
        and backtest_results.gains(run, [0]) is None
    )
