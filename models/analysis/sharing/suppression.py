"""
Cell suppression: which figures of a table to leave blank, so that no sum or difference of the rest gives a small one.

Blanking a small cell is not enough, since its column's total less the other cells gives it back. Picture each total
that is shown as a point, all those that are not shown as one more, and each blank cell as a link between its row and
its column. What can be worked out from the figures is then a sum over the links that cross between two sides of that
graph. So points are joined wherever the links between them rest on enough people, and more cells are blanked until
every link lies within one such component. Any sum that holds a small cell then holds a large one too.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse.csgraph import dijkstra

FEWEST_PEOPLE = 10
DOMINANT = 0.9  # the share of a sum that fewer people than that may make up

Cell = tuple[Hashable, Hashable]  # its row and its column, whose names differ from each other
NO_TOTAL = None


@dataclass(frozen=True)
class Shown:
    """The sums that may be shown: of cells, and of rows and columns by their names."""

    cells: dict[Cell, float]
    totals: dict[Hashable, float]


def is_few(people: np.ndarray | pd.Series | int) -> np.ndarray:
    return np.greater(people, 0) & np.less(people, FEWEST_PEOPLE)


def widely_earned(amounts: pd.Series) -> bool:
    """Whether a sum, given by person, is of ten or more, and a tenth is left without the nine who weigh most in it."""
    sizes = np.sort(np.abs(amounts.to_numpy()))
    return len(sizes) >= FEWEST_PEOPLE and bool(sizes[1 - FEWEST_PEOPLE :].sum() <= DOMINANT * sizes.sum())


def suppress(cells: Mapping[Cell, pd.Series], totals: Collection[Hashable], never: Collection[Cell] = ()) -> Shown:
    """
    `cells` has each person's amount in every cell that is not empty. `totals` names the rows and columns whose totals
    are wanted, and `never` the cells that are not.
    """
    table = _Table(cells, totals, never)
    while unsafe := table.join_components():
        if not table.blank_a_path(*unsafe[0]):
            table.withhold_a_total(*unsafe[0])
    return Shown(
        cells={cell: float(amounts.sum()) for cell, amounts in cells.items() if cell not in table.blank},
        totals={name: float(amounts.sum()) for name, amounts in table.totals.items()},
    )


class _Table:
    def __init__(self, cells: Mapping[Cell, pd.Series], totals: Collection[Hashable], never: Collection[Cell]) -> None:
        self.cells = cells
        self.blank = {cell for cell, amounts in cells.items() if cell in never or not widely_earned(amounts)}
        names = dict.fromkeys(name for cell in cells for name in cell)
        wanted = {name: self._by_person([cell for cell in cells if name in cell]) for name in names if name in totals}
        self.totals = {name: amounts for name, amounts in wanted.items() if widely_earned(amounts)}
        self.components = DisjointSet([NO_TOTAL, *names])
        for name in names:
            if name not in self.totals:
                self.components.merge(NO_TOTAL, name)

    def join_components(self) -> list[Cell]:
        """Joins those whose blank cells between them rest on enough people. Gives the blank cells that still cross."""
        while True:
            between = defaultdict(list)
            for cell in filter(self.blank.__contains__, self.cells):
                if not self.components.connected(*cell):
                    between[frozenset(self.components[name] for name in cell)].append(cell)
            safe = [cells[0] for cells in between.values() if widely_earned(self._by_person(cells))]
            if not safe:
                return [cell for cells in between.values() for cell in cells]
            for cell in safe:
                self.components.merge(*cell)

    def blank_a_path(self, row: Hashable, column: Hashable) -> bool:
        """Blanks the fewest shown cells that join the two, and of those the smallest. False if none do."""
        place = {name: at for at, component in enumerate(self.components.subsets()) for name in component}
        shown = [cell for cell in self.cells if cell not in self.blank]
        largest = max((len(self.cells[cell]) for cell in shown), default=1)
        smallest_between: dict[frozenset[int], Cell] = {}
        cost = np.zeros((self.components.n_subsets,) * 2)
        for cell in sorted(shown, key=lambda cell: len(self.cells[cell])):
            ends = place[cell[0]], place[cell[1]]
            if smallest_between.setdefault(frozenset(ends), cell) == cell:
                cost[ends] = 1 + len(self.cells[cell]) / largest
        distance, previous = dijkstra(cost, directed=False, indices=place[row], return_predecessors=True)
        at = place[column]
        if np.isinf(distance[at]):
            return False
        while at != place[row]:
            cell = smallest_between[frozenset((at, previous[at]))]
            self.blank.add(cell)
            self.components.merge(*cell)
            at = previous[at]
        return True

    def withhold_a_total(self, row: Hashable, column: Hashable) -> None:
        """The one of the fewest people, of those that are joined to either and are not yet joined to `NO_TOTAL`."""
        open_ends = [name for name in (row, column) if not self.components.connected(name, NO_TOTAL)]
        candidates = [name for name in self.totals if any(self.components.connected(name, end) for end in open_ends)]
        withheld = min(candidates, key=lambda name: len(self.totals[name]))
        del self.totals[withheld]
        self.components.merge(NO_TOTAL, withheld)

    def _by_person(self, cells: list[Cell]) -> pd.Series:
        if len(cells) == 1:
            return self.cells[cells[0]]
        return pd.concat([self.cells[cell] for cell in cells]).groupby(level=0).sum()
