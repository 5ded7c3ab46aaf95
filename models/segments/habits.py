"""Names for segments that no kind of product sets apart, from how their members buy or rate."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history.dataset import Dataset
from data.history.ratings import Ratings
from data.words import words_for

CLEAR = 0.03  # how far from the middle a segment's mean rank must lie, on a scale of 0 to 1
SURE = 4.0  # and in standard errors


@dataclass(frozen=True)
class Habit:
    """Names and what they mean, for those who rank high on a measure and for those who rank low."""

    high: tuple[str, str]
    low: tuple[str, str]


HABITS = {
    "breadth": Habit(
        ("A Bit of Everything", "{like} more different {items}"), ("Few {Items}", "{like} fewer different {items}")
    ),
    "popularity": Habit(
        ("Popular Picks", "keep closer to the most popular {items}"), ("Niche Picks", "go for less popular {items}")
    ),
    "spend": Habit(("Big Spenders", "spend more"), ("Light Spenders", "spend less")),
    "price": Habit(("Premium Picks", "choose dearer {items}"), ("Low Prices", "choose cheaper {items}")),
    "quantity": Habit(("Bulk Buyers", "take more of each {item}"), ("Small Amounts", "take less of each {item}")),
    "recency": Habit(("Lately Active", "were last active later"), ("Gone Quiet", "were last active earlier")),
    "rating": Habit(("Generous Raters", "rate higher"), ("Hard to Please", "rate lower")),
}


def names(dataset: Dataset, ratings: Ratings, segment: np.ndarray) -> list[list[tuple[str, str]]]:
    """For each segment, the names that it could bear, the clearest first, each with a sentence that explains it."""
    words, ranks = words_for(dataset.kind), _measures(dataset, ratings).rank(pct=True) - 0.5
    by_segment = ranks.groupby(segment)
    means, errors = by_segment.mean(), ranks.std() / np.sqrt(by_segment.count())
    found = []
    for number in range(segment.max() + 1):
        mean = means.reindex([number]).iloc[0]
        clear = mean[(mean.abs() >= CLEAR) & (mean.abs() >= SURE * errors.reindex([number]).iloc[0])]
        ranked = clear.sort_values(key=abs, ascending=False)
        single = [HABITS[str(name)].high if rank > 0 else HABITS[str(name)].low for name, rank in ranked.items()]
        double = [(f"{single[0][0]}, {name}", f"{single[0][1]} and {meaning}") for name, meaning in single[1:]]
        options = [*single[:1], *double, *single[1:]]
        found.append([(words.fill(name), words.fill(f"They {meaning} than most.")) for name, meaning in options])
    return found


def _measures(dataset: Dataset, ratings: Ratings) -> pd.DataFrame:
    """A row for each user, and a column for each of the `HABITS` that the data can tell."""
    pairs = dataset.pairs
    user = pairs["user"].to_numpy()
    per_pair = pd.DataFrame({"popularity": np.log1p(ratings.item_likes)[pairs["item"].to_numpy()]})
    per_pair["quantity" if ratings.events else "rating"] = np.log(pairs["value"]) if ratings.events else pairs["value"]
    if ratings.events and "spend" in pairs:
        per_pair["price"] = np.log1p((pairs["spend"] / pairs["value"]).clip(lower=0))
    measures = per_pair.groupby(user).mean().reindex(range(ratings.shape[0]))
    measures["breadth"] = ratings.user_likes
    if "spend" in pairs:
        measures["spend"] = pairs["spend"].groupby(user).sum()
    if "last" in pairs:
        measures["recency"] = pairs["last"].groupby(user).max()
    return measures
