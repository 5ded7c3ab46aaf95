"""What changed between two periods, or since the last version. Only what chance does not explain is called a change."""

import numpy as np
import pandas as pd
from scipy.special import bdtr, log_ndtr

from data.store.runs import Run
from models.analysis import periods, significance
from models.analysis.groups.differences import FEWEST, SLIGHT
from models.analysis.groups.moves import counted, memberships
from models.analysis.periods import Comparison
from models.training.stored import stored_segments


def table(run: Run, compared: Comparison) -> pd.DataFrame:
    """All of it, to take away: `about`, `id`, `name`, `before`, `after` and `change`."""
    names, moved, items = (
        np.array(stored_segments(run).names, object),
        counted(run, compared),
        of_items(run, compared),
    )
    parts = [
        of_segments(run, compared).assign(about="segment"),
        pd.DataFrame(
            {"about": "move", "name": names[moved["from"]] + " → " + names[moved["to"]], "after": moved["users"]}
        ),
        items.assign(about="item", id=run.dataset.items["id"].array[items["row"]]),
    ]
    whole = pd.concat(parts, ignore_index=True)[["about", "id", "name", "before", "after", "change"]]
    verdicts = whole["change"].map({1: "up", -1: "down", 0: "within chance"})
    return whole.astype({"before": "Int64"}).assign(change=verdicts)


def of_segments(run: Run, compared: Comparison) -> pd.DataFrame:
    """
    A row for each segment: `before`, `after`, and `change`, which is 1 or -1 if it grew or shrank beyond chance.

    Those who came are tested against those who went: its active members between periods, and all its members after an
    update. Then nearly every segment gains some, so to have grown it must also gain more than its share.
    """
    found = stored_segments(run)
    if compared.update:
        old, new = memberships(run, compared)
    else:
        old, new = (np.where(periods.active(run, each), found.users, -1) for each in (compared.first, compared.second))

    def count(labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels[labels >= 0], minlength=len(found.names))

    before, after, stayed = count(old), count(new), count(old[old == new])
    came, went = after - stayed, before - stayed
    log_p = np.log(2 * bdtr(np.minimum(came, went), came + went, 0.5) + 1e-300)
    if compared.update:
        share, arrivals = before / max(before.sum(), 1), after.sum() - before.sum()
        variance = abs(arrivals) * share * (1 - share) + count(new[(old >= 0) & (old != new)]) + went
        score = (after - before - arrivals * share) / np.sqrt(variance + 1)
        log_p = np.where(after > before, np.maximum(log_p, np.log(2) + log_ndtr(-score)), log_p)
    change = np.sign(after - before) * significance.real(log_p, len(before))
    return pd.DataFrame({"name": found.names, "before": before, "after": after, "change": change})


def of_items(run: Run, compared: Comparison) -> pd.DataFrame:
    """
    The items whose buyers rose or fell, clearest first: `row`, `name`, `before`, `after` and `change`.

    Their share of all purchases must move the same way, or a busy month would lift the whole catalogue.
    """
    before, after = periods.buyers(run, compared.first), periods.buyers(run, compared.second)
    rows = np.flatnonzero(before + after >= FEWEST)
    totals, before, after = (max(before.sum(), 1), max(after.sum(), 1)), before[rows], after[rows]
    shares = before / totals[0], after / totals[1]
    log_p = significance.counts_differ(before, totals[0], after, totals[1])
    marked = (np.sign(after - before) == np.sign(shares[1] - shares[0])) & (
        np.maximum(before, after) > SLIGHT * np.minimum(before, after)
    )
    names = run.dataset.items["name"].array[rows]
    table = pd.DataFrame(
        {"row": rows, "name": names, "before": before, "after": after, "change": np.sign(after - before)}
    )
    real = marked & significance.real(log_p, len(rows))
    return table[real].iloc[np.argsort(log_p[real], kind="stable")].reset_index(drop=True)
