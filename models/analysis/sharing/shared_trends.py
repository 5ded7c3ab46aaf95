"""The revenue and the trends that may be passed around. No sum or difference of them rests on fewer than ten people."""

import numpy as np
import pandas as pd

from data.history.orders import GUEST
from data.store.runs import Run
from models.analysis import periods, sales
from models.analysis.sharing import suppression
from models.analysis.sharing.suppression import FEWEST_PEOPLE, Shown, is_few
from models.analysis.trends import trends
from models.core.cache import per_run
from models.training.stored import stored_segments

SMALLEST_DESCRIBED = 20  # users, below which a segment has only its name and size
REST = -1  # the row of the guests and of the customers outside the segments that are described
UNDATED = "undated"  # the column of whatever is in no period
NEGLIGIBLE = 0.01  # of a period's revenue


@per_run
def revenue(run: Run) -> Shown:
    """Rows are the segments' numbers and `REST`, and columns the keys of the periods at the usual grain."""
    if not sales.has_money(run):
        return Shown({}, {})
    orders, segments = sales.orders(run).table, stored_segments(run)
    row_of_user = pd.Series(np.where(segments.sizes[segments.users] >= SMALLEST_DESCRIBED, segments.users, REST))
    row = row_of_user.reindex(orders["user"], fill_value=REST).to_numpy()
    column = np.full(len(orders), UNDATED, object)
    for period in periods.covered(run, periods.usual_grain(run)):
        column[periods.orders_in(run, period).index] = period.key
    by_person = orders["revenue"].groupby([row, column, orders["person"].to_numpy()]).sum()
    cells = {cell: amounts.droplevel([0, 1]) for cell, amounts in by_person.groupby(level=[0, 1])}

    # A few people outside the segments are left out of the totals, rather than have a segment blanked to cover them.
    column_sizes = by_person.abs().groupby(level=1).sum()
    for key, size in column_sizes.items():
        rest = cells.get((REST, key))
        if rest is not None and not suppression.widely_earned(rest) and rest.abs().sum() < NEGLIGIBLE * size:
            del cells[REST, key]
    totals = {name for cell in cells for name in cell} - {UNDATED}
    return suppression.suppress(cells, totals, never={cell for cell in cells if UNDATED in cell})


def rest_title(run: Run) -> str:
    """What to call the row `REST`."""
    return "Guests and others" if len(run.dataset.guest_lines) else "Others"


def table(run: Run, names: dict[int, str]) -> pd.DataFrame:
    """
    Like `trends.table` at the usual grain, for everyone, the segments that are described, under these shared `names`,
    and the kind "rest". A figure that may not be shown is empty.

    Only everyone has `new` and `lapsed`. Orders are left out, and so are saved groups: two may differ by one person.
    """
    whole, sizes = trends.table(run, periods.usual_grain(run)), stored_segments(run).sizes
    may_show_total, may_show_segment = _showable_counts(run)
    everyone = whole[whole["kind"] == "everyone"]
    active, new, lapsed = (everyone[name].astype(float) for name in trends.HEAD_COUNTS)
    inactive = sizes[sizes >= FEWEST_PEOPLE].sum() - active
    blank = everyone[["period", "start", "partial"]].assign(active=np.nan)
    everyone = everyone.drop(columns="orders").assign(
        active=active.where(may_show_total),
        new=new.mask(is_few(new) | is_few(active - new)),
        lapsed=lapsed.mask(is_few(lapsed) | is_few(inactive - lapsed)),
    )
    rows = {}
    for segment in np.flatnonzero(sizes >= SMALLEST_DESCRIBED).tolist():
        own = whole[(whole["kind"] == "segment") & (whole["id"] == str(segment))]["active"].to_numpy(float)
        shown = np.where(may_show_segment[:, segment], own, np.nan)
        rows[segment] = blank.assign(group=names[segment], kind="segment", id=str(segment), active=shown)
    if sales.has_money(run):
        sums = revenue(run)
        if any(row == REST for row, _ in sums.cells):
            rows[REST] = blank.assign(group=rest_title(run), kind="rest", id="")
        everyone["revenue"] = [sums.totals.get(key, np.nan) for key in blank["period"]]
        for row, part in rows.items():
            part["revenue"] = [sums.cells.get((row, key), np.nan) for key in blank["period"]]
    return pd.concat([everyone, *rows.values()], ignore_index=True).round({"revenue": 2})


def _showable_counts(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """
    Whether the number of active users may be shown: (periods,) for everyone, and (periods, segments).

    A segment's size is shown, so its count tells of its active members and of its inactive ones alike. The smaller of
    the two is what it exposes. Everyone less the segments that are shown exposes the sum of that over the others.
    """
    grain, segments = periods.usual_grain(run), stored_segments(run)
    events = trends.by_user(run, grain)
    events = events[(events["active"] > 0) & (events["user"] != GUEST)]
    off_the_map = len(segments.names)
    segment = pd.Series(segments.users).reindex(events["user"], fill_value=off_the_map).to_numpy()
    active = np.zeros((len(periods.covered(run, grain)), off_the_map + 1), int)
    np.add.at(active, (events["period"].to_numpy(), segment), 1)

    sizes = np.append(segments.sizes, 0)
    exposed = np.where(sizes >= FEWEST_PEOPLE, np.minimum(active, sizes - active), active)
    is_shown = (sizes >= SMALLEST_DESCRIBED) & (active >= FEWEST_PEOPLE) & ~is_few(exposed)
    may_show_total = active.sum(axis=1) >= FEWEST_PEOPLE
    for period in np.flatnonzero(is_few((exposed * ~is_shown).sum(axis=1))):
        covers = np.flatnonzero(is_shown[period] & (exposed[period] > 0))
        if len(covers):
            is_shown[period, covers[active[period, covers].argmin()]] = False
        else:
            may_show_total[period] = False
    return may_show_total, is_shown[:, :off_the_map]
