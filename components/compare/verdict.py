"""Which map to trust, in plain words that follow from the figures."""

from dataclasses import dataclass

import pandas as pd

from models.evaluation.names import DRAWN, SPOKEN

MEANINGFUL = 0.55  # where chance is 0.5
LEVEL, LEVEL_OFTEN, LEVEL_NEAREST = 0.005, 0.02, 0.1  # figures that are closer than this, in proportion, are a draw
OUTCOMES = {1: "wins", 0: "is level", -1: "loses"}
FEW_USERS = 50


@dataclass(frozen=True)
class Verdict:
    trusted: str | None  # the model whose map reads best, if any reads at all
    sentence: str
    details: str


def verdict(figures: pd.DataFrame) -> Verdict | None:
    """`figures` has a row for each model that has been tested. None until the taste map and DeepMF have."""
    if not {"taste", "deepmf"} <= set(figures.index):
        return None
    trusted, sentence = _nearness(figures[["near_is_liked", "nearest_ten"]].filter(DRAWN, axis=0).dropna())
    accuracy = (
        _contest("ranking hidden likes", figures["ranking"], ".3f")
        if figures["mae"].isna().all()
        else _contest("rating error", figures["mae"], ".3f", lowest=True)
    )
    nearest = _contest("likes among the nearest ten", figures["nearest_ten"].filter(DRAWN), ".3f")
    contests = filter(
        None, [nearest, accuracy, _contest("keeping points apart", figures["legible"].filter(DRAWN), ".0%")]
    )
    details = f"The taste map {'; it '.join(contests)}."
    users = int(figures.at["taste", "judged_users"])
    if 0 < users < FEW_USERS:
        details += f" Only {users} users had a like to test on, so these figures are rough."
    return Verdict(trusted, sentence, details)


def _nearness(maps: pd.DataFrame) -> tuple[str | None, str]:
    """How often near means liked decides, unless the likes among the nearest ten tell another story."""
    if "taste" not in maps.index or len(maps) < 2:
        return None, "There are too few likes to test which map to trust."
    rival = str(maps["near_is_liked"].drop("taste").idxmax())
    (ours, our_ten), (theirs, their_ten) = maps.loc[["taste", rival]].to_numpy()
    name, often = SPOKEN[rival], f"near means liked {ours:.0%} of the time"
    overall, nearby = _lead(ours, theirs, LEVEL_OFTEN), _lead(our_ten, their_ten, LEVEL_NEAREST)
    if max(ours, theirs) < MEANINGFUL:
        return None, f"Trust no map of this data: on the taste map {often}, and chance is 50%."
    if overall * nearby < 0:
        wide, close = (SPOKEN["taste"], name)[::overall]
        return None, f"No map wins outright: trust {close} for what lies nearest, and {wide} for the broad layout."
    if overall + nearby < 0:
        return rival, f"The taste map loses here, so trust {name}: on it near means liked {theirs:.0%} of the time."
    if overall > 0:
        return "taste", f"Trust the taste map: {often}, against {theirs:.0%} for {name}."
    if nearby > 0:
        return "taste", f"Trust the taste map: {often}, as for {name}, and more of the nearest items are liked."
    return "taste", f"Trust the taste map and {name} alike: on both, {often}."


def _lead(ours: float, theirs: float, margin: float) -> int:
    """1 where ours is the larger and -1 where theirs is, unless they differ by less than this proportion."""
    return 0 if abs(ours - theirs) <= margin * max(ours, theirs) else 1 if ours > theirs else -1


def _contest(task: str, figures: pd.Series, spec: str, *, lowest: bool = False) -> str:
    """How the taste map does against the best of the others."""
    figures = figures.dropna()
    if "taste" not in figures or len(figures) < 2:
        return ""
    others = figures.drop("taste")
    rival = str(others.idxmin() if lowest else others.idxmax())
    ours, theirs = figures["taste"], figures[rival]
    outcome = OUTCOMES[_lead(ours, theirs, LEVEL) * (-1 if lowest else 1)]
    return f"{outcome} on {task} ({ours:{spec}} against {theirs:{spec}} for {SPOKEN[rival]})"
