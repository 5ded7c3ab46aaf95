import pandas as pd
import pytest

from components.compare.verdict import verdict


def judge(taste, deepmf, **columns):
    usual = {
        "mae": [0.7, 0.8],
        "ranking": [0.1, 0.2],
        "nearest_ten": [0.2, 0.1],
        "legible": [0.8, 0.8],
        "judged_users": 900,
    }
    return verdict(pd.DataFrame(usual | {"near_is_liked": [taste, deepmf]} | columns, ["taste", "deepmf"], dtype=float))


@pytest.mark.parametrize(
    ("often", "nearest", "trusted", "sentence"),
    [
        ((0.8, 0.6), (0.2, 0.1), "taste", "Trust the taste map: near means liked 80% of the time, against 60% for"),
        ((0.6, 0.8), (0.1, 0.1), "deepmf", "The taste map loses here, so trust DeepMF: on it near means liked 80%"),
        ((0.6, 0.8), (0.2, 0.1), None, "No map wins outright: trust the taste map for what lies nearest, and DeepMF"),
        ((0.8, 0.6), (0.1, 0.2), None, "No map wins outright: trust DeepMF for what lies nearest, and the taste map"),
        ((0.7, 0.7), (0.2, 0.1), "taste", "Trust the taste map: near means liked 70% of the time, as for DeepMF, and"),
        ((0.7, 0.7), (0.1, 0.2), "deepmf", "The taste map loses here"),
        ((0.702, 0.7), (0.1, 0.1), "taste", "Trust the taste map and DeepMF alike"),
        ((0.53, 0.48), (0.2, 0.1), None, "Trust no map of this data"),
        ((None, None), (None, None), None, "There are too few likes"),
    ],
)
def test_the_sentence_follows_the_figures(often, nearest, trusted, sentence):
    found = judge(*often, nearest_ten=nearest)
    assert found.trusted == trusted
    assert found.sentence.startswith(sentence)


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
    assert verdict(pd.DataFrame({"near_is_liked": [0.9]}, ["taste"])) is None
