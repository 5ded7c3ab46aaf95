"""The draw of the control group, and the verdicts on campaigns whose effects are planted."""

import numpy as np
import pandas as pd
import pytest

from models.analysis.marketing import control_groups
from models.analysis.marketing.saved_campaigns import Outcome, Record, Result, Status, Verdict

IDS = pd.Series([f"C{number}" for number in range(2000)])
CAMPAIGNS = 400


def drawn(ids=IDS, percent=10, seed=0):
    return control_groups.draw(ids, ["P1"], percent=percent, seed=seed)


def judged(mailed, control):
    record = Record(name="", since=None, until=None, items=[], members=[], control=["C"], buyers=None, revenue=None)
    return Result(record, Status.FINISHED, mailed=mailed, control=control)


def simulated(size, base, lift):
    """Chances fall along the ranking, around `base`, and the mailing adds `lift` to each."""
    rng, chance = np.random.default_rng(size), base * np.linspace(1.8, 0.2, size)
    for seed in range(CAMPAIGNS):
        held = drawn(IDS[:size], seed=seed)
        bought = rng.random(size) < chance + lift * ~held
        yield judged(*(Outcome(side.sum(), bought[side].sum(), None) for side in (~held, held)))


@pytest.mark.parametrize("percent", [1, 10, 15, 20, 50])
def test_the_share_is_held_back_all_along_the_ranking(percent):
    held = np.cumsum(drawn(percent=percent))
    assert held[299] == 3 * percent
    assert np.abs(held - np.arange(1, len(IDS) + 1) * percent / 100).max() < 1.01


def test_the_draw_mostly_outlasts_a_shift_in_the_ranking_but_not_another_seed():
    held = set(IDS[drawn()])
    assert len(held & set(IDS[1:][drawn(IDS[1:])])) > 0.75 * len(held)
    assert len(held & set(IDS[drawn(seed=1)])) < 0.2 * len(held)


def test_the_last_of_a_short_list_are_held_back_no_more_often_than_others():
    assert np.mean([drawn(IDS[:12], seed=seed)[10:].mean() for seed in range(300)]) == pytest.approx(0.1, abs=0.04)


@pytest.mark.parametrize(("size", "base"), [(300, 0.12), (1000, 0.4)])
def test_where_nothing_was_mailed_at_most_one_in_twenty_is_a_success(size, base):
    verdicts = [result.verdict for result in simulated(size, base, 0)]
    assert verdicts.count(Verdict.MORE) <= CAMPAIGNS / 20 and verdicts.count(Verdict.FEWER) <= CAMPAIGNS / 20


@pytest.mark.parametrize(("size", "base", "lift"), [(300, 0.12, 0.05), (1000, 0.05, 0.1)])
def test_the_interval_holds_a_planted_lift_as_often_as_it_claims(size, base, lift):
    held = np.mean([result.lift.low <= lift <= result.lift.high for result in simulated(size, base, lift)])
    assert held == pytest.approx(control_groups.CONFIDENCE, abs=0.03)


def test_the_smallest_effect_is_found_four_times_in_five():
    lift = control_groups.smallest_lift(0.12, 270, 30)
    found = np.mean([result.verdict == Verdict.MORE for result in simulated(300, 0.12, lift)])
    assert found == pytest.approx(control_groups.POWER, abs=0.07)
    assert control_groups.smallest_lift(0.12, 2700, 300) < lift / 2
    assert control_groups.smallest_lift(0.9, 9, 1) is None


@pytest.mark.parametrize(
    ("mailed", "control", "verdict"),
    [
        ((270, 35), (30, 3), Verdict.TOO_FEW),
        ((270, 120), (30, 3), Verdict.MORE),
        ((270, 10), (30, 12), Verdict.FEWER),
        ((270, 0), (30, 1), Verdict.TOO_FEW),
        ((9000, 2700), (1000, 300), Verdict.SAME),
        ((270, 35), (0, 0), Verdict.TOO_FEW),
    ],
)
def test_verdicts(mailed, control, verdict):
    assert judged(Outcome(*mailed, None), Outcome(*control, None)).verdict == verdict
