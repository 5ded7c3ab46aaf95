import pandas as pd
import pytest

from data.words import RATINGS
from models.analysis.evidence.verdict import verdict


def judge(taste, deepmf, **columns):
    usual = {
        "mae": [0.7, 0.8],
        "ranking": [0.1, 0.2],
        "nearest_ten": [0.2, 0.1],
        "legible": [0.8, 0.8],
        "judged_users": 900,
    }
    return verdict(
        pd.DataFrame(usual | {"near_is_liked": [taste, deepmf]} | columns, ["taste", "deepmf"], dtype=float), RATINGS
    )


@pytest.mark.parametrize(
    ("often", "nearest", "trusted", "sentence"),
    [
        ((0.8, 0.6), (0.2, 0.1), True, "Trust the taste map: near means liked 80% of the time, against 60% for"),
        ((0.6, 0.8), (0.1, 0.1), False, "Read the taste map with care: near means liked 60% of the time, against 80%"),
        ((0.6, 0.8), (0.2, 0.1), False, "Trust the taste map for what lies nearest, and less for the broad layout"),
        ((0.8, 0.6), (0.1, 0.2), False, "Trust the taste map for the broad layout, and less for what lies nearest"),
        ((0.7, 0.7), (0.2, 0.1), True, "Trust the taste map: near means liked 70% of the time, as for DeepMF"),
        ((0.7, 0.7), (0.1, 0.2), False, "Read the taste map with care"),
        ((0.702, 0.7), (0.1, 0.1), True, "Trust the taste map: near means liked 70% of the time, as for DeepMF"),
        ((0.53, 0.7), (0.2, 0.1), False, "Trust no map of this data"),
        ((None, None), (None, None), False, "There are too few likes"),
    ],
)
def test_the_sentence_follows_the_metrics_and_recommends_no_other_map(often, nearest, trusted, sentence):
    found = judge(*often, nearest_ten=nearest)
    assert found.trusted == trusted
    assert found.sentence.startswith(sentence)
    assert "DeepMF" not in found.sentence.partition(":")[0]


def test_a_loss_is_told_even_when_the_map_is_trusted():
    assert judge(0.8, 0.6, mae=[0.75, 0.72]).details == (
        "The taste map wins on likes among the nearest ten (0.200 against 0.100 for DeepMF); "
        "it loses on rating error (0.750 against 0.720 for DeepMF); "
        "it is level on keeping points apart (80% against 80% for DeepMF)."
    )
    assert "wins on rating error" in judge(0.8, 0.6).details


def test_events_are_judged_by_ranking():
    assert "loses on ranking hidden likes" in judge(0.8, 0.6, mae=None).details


def test_thin_evidence_is_called_rough():
    assert "rough" in judge(0.8, 0.6, judged_users=7).details


def test_there_is_no_verdict_without_the_baseline():
    assert verdict(pd.DataFrame({"near_is_liked": [0.9]}, ["taste"]), RATINGS) is None
