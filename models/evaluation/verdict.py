"""How far to trust the taste map, in plain words that follow from the metrics. Only leads beyond noise are claimed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from data.words import Words

MEANINGFUL = 0.55  # of near means liked, where chance is 0.5
STANDARD_ERRORS = 2.5  # that a lead must reach
FEW_USERS = 50


@dataclass(frozen=True)
class Verdict:
    trusted: bool
    sentence: str
    details: str


@dataclass(frozen=True, eq=False)
class Tested:
    """
    One model's results. `residuals` has, for each metric that is a mean over users, every user's part in its sampling
    error. All models are tested on the same users, so these can be set against each other.
    """

    spoken: str  # its name within a sentence
    metrics: Mapping[str, float | None]
    residuals: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Metric:
    """A difference under `margin`, plus `relative_margin` of its size, may come from the seed, or does not matter."""

    key: str
    task: str  # a template for `Words.fill`
    spec: str
    margin: float = 0.0
    relative_margin: float = 0.0
    lower_is_better: bool = False

    def lead(self, ours: float, theirs: float, standard_error: float = 0.0) -> int:
        """1 where ours is better beyond noise, -1 where theirs is, and otherwise 0."""
        slight = self.margin + self.relative_margin * max(ours, theirs)
        if abs(ours - theirs) <= max(slight, STANDARD_ERRORS * standard_error):
            return 0
        return 1 if (ours < theirs) == self.lower_is_better else -1


NEARNESS = Metric("near_is_liked", "how often near means {liked}", ".0%", margin=0.02)
NEAREST_TEN = Metric("nearest_ten", "{pairs} among the nearest ten", ".3f", relative_margin=0.1)
RANKING = Metric("ranking", "ranking hidden {pairs}", ".3f", relative_margin=0.05)
ERROR = Metric("mae", "rating error", ".3f", relative_margin=0.005, lower_is_better=True)
USERS_APART = Metric("legible_users", "keeping {users} apart", ".0%", margin=0.03)
ITEMS_APART = Metric("legible_items", "keeping {items} apart", ".0%", margin=0.03)


@dataclass(frozen=True)
class _Standing:
    """The taste map's, against its strongest rival: 1 if it leads all others, -1 if any leads it, and otherwise 0."""

    lead: int
    ours: str
    against: str


def verdict(models: Mapping[str, Tested], words: Words) -> Verdict | None:
    """Among all the models that have been tested. None until the taste map and DeepMF have."""
    if not {"taste", "deepmf"} <= set(models):
        return None
    taste = models["taste"].metrics
    accuracy = RANKING if taste.get("mae") is None else ERROR
    metrics = (NEARNESS, NEAREST_TEN, accuracy, USERS_APART, ITEMS_APART)
    standings = {metric: found for metric in metrics if (found := _standing(metric, models))}
    trusted, sentence = _advice(standings, taste.get(NEARNESS.key), words)
    details = _details(standings, words)
    if 0 < (taste.get("judged_users") or 0) < FEW_USERS:
        details += f" Fewer than {FEW_USERS} {words.users} had a {words.pair} to test on, so these metrics are rough."
    return Verdict(trusted, sentence, details)


def _standing(metric: Metric, models: Mapping[str, Tested]) -> _Standing | None:
    scores = {name: score for name, each in models.items() if (score := each.metrics.get(metric.key)) is not None}
    if "taste" not in scores or len(scores) < 2:
        return None
    ours = scores.pop("taste")
    best_first = sorted(scores, key=scores.__getitem__, reverse=not metric.lower_is_better)
    leads = {
        name: metric.lead(ours, scores[name], _standard_error(metric, models["taste"], models[name]))
        for name in best_first
    }
    rival = min(leads, key=leads.__getitem__)
    against = f"{scores[rival]:{metric.spec}} for {models[rival].spoken}"
    return _Standing(leads[rival], format(ours, metric.spec), against)


def _standard_error(metric: Metric, first: Tested, second: Tested) -> float:
    """Of the difference between two models, from the choice of hidden likes. 0 where it is not known."""
    if metric.key not in first.residuals or metric.key not in second.residuals:
        return 0.0
    return float(np.linalg.norm(first.residuals[metric.key] - second.residuals[metric.key]))


def _advice(standings: Mapping[Metric, _Standing], nearness: float | None, words: Words) -> tuple[bool, str]:
    """The other maps are a yardstick, never the advice: their distances are not meant to be read this way."""
    if nearness is None or NEARNESS not in standings or NEAREST_TEN not in standings:
        return False, f"There are too few {words.pairs} to test the taste map."
    often = f"near means {words.liked} {nearness:.0%} of the time, where chance is 50%"
    if nearness < MEANINGFUL:
        return False, f"Trust no map of this data: on the taste map {often}."
    leads = standings[NEARNESS].lead, standings[NEAREST_TEN].lead
    if min(leads) >= 0:
        return True, f"Trust the taste map: {often}."
    advice = {
        (-1, 1): "Trust the taste map for what lies nearest, and less for the broad layout",
        (1, -1): "Trust the taste map for the broad layout, and less for what lies nearest",
    }.get(leads, "Read the taste map with care")
    return False, f"{advice}: {often}."


def _details(standings: Mapping[Metric, _Standing], words: Words) -> str:
    """Where it leads and where it trails, with the figures. A draw has none, since they would be read as a lead."""
    sentences = []
    for lead, opening in (
        (1, "It leads every other model on"),
        (-1, "It trails on"),
        (0, "It is level with the best on"),
    ):
        tasks = [
            words.fill(metric.task) + (f" ({found.ours} against {found.against})" if lead else "")
            for metric, found in standings.items()
            if found.lead == lead
        ]
        if tasks:
            sentences.append(f"{opening} {_listed(tasks)}.")
    return " ".join(sentences)


def _listed(parts: list[str]) -> str:
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last
