"""How far to trust the taste map, in plain words that follow from the metrics."""

from dataclasses import dataclass

import pandas as pd

from data.words import Words
from models.training.study_names import DRAWN, SPOKEN

MEANINGFUL = 0.55  # where chance is 0.5
LEVEL, LEVEL_OFTEN, LEVEL_NEAREST = 0.005, 0.02, 0.1  # metrics that are closer than this, in proportion, are a draw
OUTCOMES = {1: "wins", 0: "is level", -1: "loses"}
FEW_USERS = 50


@dataclass(frozen=True)
class Verdict:
    trusted: bool
    sentence: str
    details: str


def verdict(metrics: pd.DataFrame, words: Words) -> Verdict | None:
    """`metrics` has a row for each model that has been tested. None until the taste map and DeepMF have."""
    if not {"taste", "deepmf"} <= set(metrics.index):
        return None
    trusted, sentence = _nearness(metrics[["near_is_liked", "nearest_ten"]].filter(DRAWN, axis=0).dropna(), words)
    accuracy = (
        _contest(f"ranking hidden {words.pairs}", metrics["ranking"], ".3f")
        if metrics["mae"].isna().all()
        else _contest("rating error", metrics["mae"], ".3f", lowest=True)
    )
    nearest = _contest(f"{words.pairs} among the nearest ten", metrics["nearest_ten"].filter(DRAWN), ".3f")
    apart = _contest("keeping points apart", metrics["legible"].filter(DRAWN), ".0%")
    details = f"The taste map {'; it '.join(filter(None, [nearest, accuracy, apart]))}."
    if 0 < metrics.at["taste", "judged_users"] < FEW_USERS:
        details += f" Fewer than {FEW_USERS} {words.users} had a {words.pair} to test on, so these metrics are rough."
    return Verdict(trusted, sentence, details)


def _nearness(maps: pd.DataFrame, words: Words) -> tuple[bool, str]:
    """The other maps are a yardstick, never the advice: their distances are not meant to be read this way."""
    if "taste" not in maps.index or len(maps) < 2:
        return False, f"There are too few {words.pairs} to test the taste map."
    rival = str(maps["near_is_liked"].drop("taste").idxmax())
    (ours, our_ten), (theirs, their_ten) = maps.loc[["taste", rival]].to_numpy()
    often = f"near means {words.liked} {ours:.0%} of the time"
    if ours < MEANINGFUL:
        return False, f"Trust no map of this data: on the taste map {often}, and chance is 50%."
    leads = _lead(ours, theirs, LEVEL_OFTEN), _lead(our_ten, their_ten, LEVEL_NEAREST)
    advice = {
        (-1, 1): "Trust the taste map for what lies nearest, and less for the broad layout",
        (1, -1): "Trust the taste map for the broad layout, and less for what lies nearest",
    }.get(leads, "Trust the taste map" if min(leads) >= 0 else "Read the taste map with care")
    against = f"against {theirs:.0%} for" if leads[0] else "as for"
    return min(leads) >= 0, f"{advice}: {often}, {against} {SPOKEN[rival]}."


def _lead(ours: float, theirs: float, margin: float) -> int:
    """1 where ours is the larger and -1 where theirs is, unless they differ by less than this proportion."""
    return 0 if abs(ours - theirs) <= margin * max(ours, theirs) else 1 if ours > theirs else -1


def _contest(task: str, metrics: pd.Series, spec: str, *, lowest: bool = False) -> str:
    """How the taste map does against the best of the others."""
    metrics = metrics.dropna()
    if "taste" not in metrics or len(metrics) < 2:
        return ""
    others = metrics.drop("taste")
    rival = str(others.idxmin() if lowest else others.idxmax())
    ours, theirs = metrics["taste"], metrics[rival]
    outcome = OUTCOMES[_lead(ours, theirs, LEVEL) * (-1 if lowest else 1)]
    return f"{outcome} on {task} ({ours:{spec}} against {theirs:{spec}} for {SPOKEN[rival]})"
