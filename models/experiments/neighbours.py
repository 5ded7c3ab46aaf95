"""Experiments on the methods that list similar items."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from data.folders import Part
from data.ratings import Ratings
from models.experiments.names import UNITS
from models.measures.quality import NU, Quality
from models.measures.ranking import Ranking
from models.neighbours import knn
from models.neighbours.lists import Neighbours
from models.neighbours.similarity import Rows, Similarity, lists_of
from models.progress import Tick, span

if TYPE_CHECKING:
    from models.bench import Bench

NETWORKS = ("default", "published")


def recommendations(bench: "Bench", tick: Tick) -> Part:
    """The held-out ranking of the lists that this run shows, and of offering everyone the best-sellers."""
    if bench.settings.dgn == "default":
        lists = bench.train.neighbours(tick)
    else:
        lists = _network(bench, "published", bench.train.ratings, bench.settings.hidden, tick).lists()
    ranking = Ranking(bench.train.ratings, bench.held)
    return Part(facts={"ranking": ranking.of_lists(lists), "best_sellers": ranking.of_popularity()} | ranking.counts)


def baselines(bench: "Bench", tick: Tick) -> Part:
    """The table `quality` has a row for each method and ν."""
    ratings = bench.train.ratings
    tests = _Tests(bench)
    networks = _networks(bench, ratings, bench.settings.hidden, span(tick, 0, 0.6))
    tables = [tests.of_networks(networks), tests.of_baselines(knn.fit(ratings), span(tick, 0.6, 0.9))]
    return Part(tables={"quality": pd.concat(tables, ignore_index=True)}, facts=tests.counts)


def hidden_units(bench: "Bench", tick: Tick) -> Part:
    """The table `quality` has a row for each number of hidden units, network and ν."""
    tests, tables = _Tests(bench), []
    for place, hidden in enumerate(UNITS):
        stretch = span(tick, place / len(UNITS), (place + 1) / len(UNITS))
        tables.append(tests.of_networks(_networks(bench, bench.train.ratings, hidden, stretch)).assign(hidden=hidden))
    return Part(tables={"quality": pd.concat(tables, ignore_index=True)}, facts=tests.counts)


def method_lists(bench: "Bench", tick: Tick) -> Part:
    """Every method's lists, from all ratings. Read them with `stored_lists`."""
    ratings = bench.whole.ratings
    found = {
        "default": bench.whole.neighbours(span(tick, 0, 0.2)),
        "published": _network(bench, "published", ratings, bench.settings.hidden, span(tick, 0.2, 0.7)).lists(),
        **lists_of(_rows(knn.fit(ratings)), ratings.item_likes, span(tick, 0.7, 1)),
    }
    parts = {method: lists.to_part() for method, lists in found.items()}
    return Part({f"{method}-{name}": array for method, part in parts.items() for name, array in part.arrays.items()})


def stored_lists(part: Part, method: str) -> Neighbours:
    return Neighbours(part.arrays[f"{method}-index"], part.arrays[f"{method}-strength"])


class _Tests:
    """Q on the training ratings, as in the paper, and beside it the ranking of held-out likes."""

    def __init__(self, bench: "Bench") -> None:
        self.quality, self.ranking = Quality(bench.train.ratings), Ranking(bench.train.ratings, bench.held)
        self.counts = self.quality.counts | self.ranking.counts

    def of_networks(self, methods: Mapping[str, Similarity]) -> pd.DataFrame:
        return self._table(methods, {name: method.lists() for name, method in methods.items()})

    def of_baselines(self, methods: Mapping[str, Similarity], tick: Tick) -> pd.DataFrame:
        return self._table(methods, lists_of(_rows(methods), self.ranking.train.item_likes, tick))

    def _table(self, methods: Mapping[str, Similarity], lists: Mapping[str, Neighbours]) -> pd.DataFrame:
        tables = []
        for name, (q_user, q_item) in self.quality.of(_rows(methods)).items():
            ranking = np.full(len(NU), self.ranking.of_lists(lists[name]), float)
            columns = {"method": name, "nu": NU, "q_user": q_user, "q_item": q_item, "ranking": ranking}
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables)


def _rows(methods: Mapping[str, Similarity]) -> dict[str, Rows]:
    return {name: method.rows for name, method in methods.items()}


def _networks(bench: "Bench", ratings: Ratings, hidden: int, tick: Tick) -> dict[str, Similarity]:
    stretches = span(tick, 0, 0.3), span(tick, 0.3, 1)
    return {name: _network(bench, name, ratings, hidden, part) for name, part in zip(NETWORKS, stretches, strict=True)}


def _network(bench: "Bench", name: str, ratings: Ratings, hidden: int, tick: Tick) -> Similarity:
    from models.neighbours import dgn, published

    fit = dgn.fit if name == "default" else published.fit
    return fit(ratings, hidden=hidden, seed=bench.settings.seed, tick=tick)
