"""Whether a map that was carried on to newer data still fits it."""

from dataclasses import dataclass

from data.store.runs import Run
from data.words import words_for
from models.training.stored import stored_map

LEAST_KEPT = 0.9  # of the map's lead over chance when it was drawn
MOST_NEW = 0.5  # of the likes


@dataclass(frozen=True)
class Freshness:
    fits: bool
    sentence: str


def assess(run: Run) -> Freshness | None:
    """None for a map that was drawn from this very data."""
    weights, words = stored_map(run).weights, words_for(run.dataset.kind)
    if "nearness" not in weights:
        return None
    now, then = float(weights["nearness"]), float(weights["drawn_nearness"])
    new = 1 - float(weights["drawn_likes"]) / max(run.ratings.likes.nnz, 1)
    if new > MOST_NEW:
        return Freshness(False, f"{new:.0%} of the {words.pairs} came in after this map was drawn.")
    fits = now - 0.5 >= LEAST_KEPT * (then - 0.5)
    verdict = "The map still fits" if fits else "The map no longer fits well"
    nearer = words.fill("what a {user} {liked} lies nearer to them than another {item}")
    return Freshness(fits, f"{verdict}: {nearer} {now:.0%} of the time, against {then:.0%} when it was drawn.")
