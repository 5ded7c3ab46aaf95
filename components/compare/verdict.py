"""Which map to trust, in plain words that follow from the figures."""

from dataclasses import dataclass

import pandas as pd

from models.experiments.names import DRAWN, SPOKEN

MEANINGFUL = 0.55  # where chance is 0.5
LEVEL = 0.01  # closer figures than this, in proportion, are a draw
FEW_USERS = 50


@dataclass(frozen=True)
class Verdict:
    trusted: str | None  # the model whose map reads best, if any reads at all
    sentence: str
    details: list[str]


def verdict(figures: pd.DataFrame) -> Verdict | None:
    """`figures` has a row for each model that has been tested. None until the taste map and DeepMF have."""
    if not {"taste", "deepmf"} <= set(figures.index):
        return None
    trusted, sentence = _nearness(figures["near_is_liked"].filter(DRAWN).dropna())
    accuracy = (
        _contest("finding hidden likes (NDCG@10)", figures["ranking"], ".3f")
        if figures["mae"].isna().all()
        else _contest("rating error (MAE)", figures["mae"], ".3f", lowest=True)
    )
    details = [accuracy, _contest("keeping points apart", figures["legible"].filter(DRAWN), ".0%")]
    users = int(figures.at["taste", "judged_users"])
    if 0 < users < FEW_USERS:
        details.append(f"Only {users} users had a like to test on, so these figures are rough.")
    return Verdict(trusted, sentence, [detail for detail in details if detail])


def _nearness(shares: pd.Series) -> tuple[str | None, str]:
    if "taste" not in shares or len(shares) < 2:
        return None, "There are too few likes to test which map to trust."
    ours, rival = shares["taste"], str(shares.drop("taste").idxmax())
    theirs, name = shares[rival], SPOKEN[rival]
    best = f"near means liked {max(ours, theirs):.0%} of the time"
    if max(ours, theirs) < MEANINGFUL:
        return None, f"Trust no map of this data: on the best, {best}, and chance is 50%."
    if abs(ours - theirs) < LEVEL:
        return "taste", f"Trust the taste map and {name} alike: on both, {best}."
    if ours > theirs:
        return "taste", f"Trust the taste map: {best}, against {theirs:.0%} for {name}."
    return rival, f"The taste map loses here, so trust {name}: {best}, against {ours:.0%}."


def _contest(task: str, figures: pd.Series, spec: str, *, lowest: bool = False) -> str:
    """How the taste map does against the best of the others."""
    figures = figures.dropna()
    if "taste" not in figures or len(figures) < 2:
        return ""
    others = figures.drop("taste")
    rival = str(others.idxmin() if lowest else others.idxmax())
    ours, theirs = figures["taste"], figures[rival]
    level = abs(ours - theirs) <= LEVEL / 2 * max(ours, theirs)
    outcome = "is level" if level else "wins" if (ours < theirs) == lowest else "loses"
    return f"The taste map {outcome} on {task}: {ours:{spec}}, against {theirs:{spec}} for {SPOKEN[rival]}."
