import numpy as np
import pytest

from data.words import RATINGS
from models.evaluation import verdict
from models.evaluation.ranking import Mean

USUAL = {"mae": (0.7, 0.8), "ranking": (0.1, 0.2), "near_is_liked": (0.8, 0.6), "nearest_ten": (0.2, 0.1)}
USUAL |= {"legible_users": (0.8, 0.8), "legible_items": (0.8, 0.8), "judged_users": (900, 900)}


def judge(ncf=None, residuals=({}, {}), **metrics):
    """Each metric is given for the taste map and for DeepMF."""
    taste, deepmf = ({key: pair[side] for key, pair in (USUAL | metrics).items()} for side in (0, 1))
    models = {
        "taste": verdict.Tested("it", taste, residuals[0]),
        "deepmf": verdict.Tested("DeepMF", deepmf, residuals[1]),
    }
    return verdict.verdict(models | ({"ncf": verdict.Tested("NCF", ncf)} if ncf else {}), RATINGS)


@pytest.mark.parametrize(
    ("often", "nearest", "trusted", "sentence"),
    [
        ((0.8, 0.6), (0.2, 0.1), True, "Trust the taste map: near means liked 80% of the time, where chance is 50%."),
        ((0.6, 0.8), (0.1, 0.1), False, "Read the taste map with care: near means liked 60% of the time"),
        ((0.6, 0.8), (0.2, 0.1), False, "Trust the taste map for what lies nearest, and less for the broad layout"),
        ((0.8, 0.6), (0.1, 0.2), False, "Trust the taste map for the broad layout, and less for what lies nearest"),
        ((0.7, 0.7), (0.1, 0.2), False, "Read the taste map with care"),
        ((0.7, 0.71), (0.1, 0.1), True, "Trust the taste map: near means liked 70% of the time"),
        ((0.53, 0.7), (0.2, 0.1), False, "Trust no map of this data"),
        ((None, None), (None, None), False, "There are too few likes"),
    ],
)
def test_the_sentence_follows_the_metrics_and_recommends_no_other_map(often, nearest, trusted, sentence):
    found = judge(near_is_liked=often, nearest_ten=nearest)
    assert found.trusted == trusted
    assert found.sentence.startswith(sentence) and "DeepMF" not in found.sentence


def test_a_loss_is_told_even_when_the_map_is_trusted_and_a_draw_has_no_figures():
    assert judge(mae=(0.75, 0.72), near_is_liked=(0.634, 0.618)).details == (
        "It leads every other model on likes among the nearest ten (0.200 against 0.100 for DeepMF). "
        "It trails on rating error (0.750 against 0.720 for DeepMF). "
        "It is level with the best on how often near means liked, keeping users apart and keeping items apart."
    )


def test_a_lead_must_hold_against_every_model_that_was_run():
    alone, with_ncf = (judge(ncf, legible_users=(0.8, 0.6)).details for ncf in (None, {"legible_users": 0.9}))
    assert "keeping users apart (80% against 60% for DeepMF)" in alone.partition("It is level")[0]
    assert "It trails on keeping users apart (80% against 90% for NCF)" in with_ncf


def test_two_models_that_are_as_good_are_seldom_told_apart_on_few_users():
    rng, claims = np.random.default_rng(0), 0
    for _ in range(200):
        means = [Mean(rng.binomial(1, 0.2, 100), np.ones(100)) for _ in range(2)]
        residuals = [{"nearest_ten": each.residuals} for each in means]
        details = judge(residuals=residuals, nearest_ten=[each.value for each in means]).details
        claims += "nearest ten (" in details
    assert claims <= 8


def test_events_are_judged_by_ranking():
    assert "trails on ranking hidden likes" in judge(mae=(None, None)).details


def test_thin_evidence_is_called_rough():
    assert "rough" in judge(judged_users=(7, 7)).details


def test_there_is_no_verdict_without_the_baseline():
    assert verdict.verdict({"taste": verdict.Tested("it", {"near_is_liked": 0.9})}, RATINGS) is None
