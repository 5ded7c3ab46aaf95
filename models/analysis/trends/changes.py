"""What changed between two periods, or since the last version. Only what chance does not explain is called a change."""

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from data.store.runs import Run
from models.analysis import periods, significance
from models.analysis.groups import moves
from models.analysis.groups.differences import FEWEST, is_marked
from models.analysis.periods import Comparison
from models.analysis.trends import growth
from models.training.stored import stored_segments

VERDICTS = {1: "up", -1: "down", 0: "within chance"}


def table(run: Run, compared: Comparison) -> pd.DataFrame:
    """All of it, to take away: `about`, `id`, `name`, `before`, `after` and `change`."""
    names = np.array(stored_segments(run).names, object)
    segments, moved, items = by_segment(run, compared), moves.counted(run, compared), by_item(run, compared)
    routes = names[moved["from"]] + " → " + names[moved["to"]]
    verdicts = segments["change"].map(VERDICTS).mask(segments["by_calendar"], "like for like, within chance")
    parts = [
        segments.assign(about="segment", change=verdicts),
        pd.DataFrame({"about": "move", "name": routes, "after": moved["users"]}),
        items.assign(
            about="item", id=run.dataset.items["id"].array[items["row"]], change=items["change"].map(VERDICTS)
        ),
    ]
    whole = pd.concat(parts, ignore_index=True)[["about", "id", "name", "before", "after", "change"]]
    return whole.astype({"before": "Int64"})


def by_segment(run: Run, compared: Comparison) -> pd.DataFrame:
    """
    A row for each segment: `name`, `before`, `after`, and `change`: 1 or -1 if it grew or shrank beyond chance.
    `by_calendar` marks a difference that the periods' lengths or weekdays may explain.

    The counts are of its active members between periods, and of all its members after an update.
    """
    segments = stored_segments(run)
    if compared.update:
        found = _by_membership(*moves.memberships(run, compared), len(segments.names)).assign(by_calendar=False)
    else:
        grown = growth.of_groups(run, compared.first, compared.second, "active", segments.users)
        rows = [
            (int(each.before), int(each.after), each.direction, each.direction != each.direction_in_total)
            for each in grown
        ]
        found = pd.DataFrame(rows, columns=["before", "after", "change", "by_calendar"])
    return pd.DataFrame({"name": segments.names}).join(found)


def _by_membership(old: np.ndarray, new: np.ndarray, segments: int) -> pd.DataFrame:
    """
    Those who came are tested against those who went. Nearly every segment gains some of an update's new customers, so
    to have grown it must also gain more than its share of them.
    """

    def count(labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels[labels >= 0], minlength=segments)

    before, after, stayed = count(old), count(new), count(old[old == new])
    came, went = after - stayed, before - stayed
    log_p = significance.pairs_differ(came - went, came + went)

    share, arrivals = before / max(before.sum(), 1), after.sum() - before.sum()
    from_other_segments = count(new[(old >= 0) & (old != new)])
    variance = abs(arrivals) * share * (1 - share) + from_other_segments + went
    beyond_share = (after - before - arrivals * share) / np.sqrt(variance + 1)
    log_p = np.where(after > before, np.maximum(log_p, np.log(2) + log_ndtr(-beyond_share)), log_p)

    change = np.sign(after - before) * significance.real(log_p, segments)
    return pd.DataFrame({"before": before, "after": after, "change": change})


def by_item(run: Run, compared: Comparison) -> pd.DataFrame:
    """
    The items whose buyers rose or fell, clearest first: `row`, `name`, `before`, `after` and `change`.

    Their share of all purchases must move the same way, or a busy or a long month would lift the whole catalogue.
    """
    before, after = periods.buyers(run, compared.first), periods.buyers(run, compared.second)
    all_before, all_after = max(before.sum(), 1), max(after.sum(), 1)
    rows = np.flatnonzero(before + after >= FEWEST)
    before, after = before[rows], after[rows]

    change = np.sign(after - before)
    share_agrees = change == np.sign(after / all_after - before / all_before)
    log_p = significance.counts_differ(before, all_before, after, all_after)
    real = share_agrees & is_marked(before, after) & significance.real(log_p, len(rows))

    names = run.dataset.items["name"].array[rows]
    found = pd.DataFrame({"row": rows, "name": names, "before": before, "after": after, "change": change})
    return found[real].iloc[np.argsort(log_p[real], kind="stable")].reset_index(drop=True)
