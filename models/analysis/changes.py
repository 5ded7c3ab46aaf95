"""What changed between two periods, or since the last version. Only what chance does not explain is called a change."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import bdtr, log_ndtr

from data.runs import Run
from data.words import day
from models.analysis import periods, segments, significance
from models.analysis.differences import FEWEST, SLIGHT
from models.analysis.periods import DAY, Grain, Period

UPDATE = "update"
"""In place of two periods' keys: since the version that this one follows."""


@dataclass(frozen=True)
class Comparison:
    """Two stretches that are fair to compare. If `update`, the second is what the newest files added."""

    first: Period
    second: Period
    update: bool = False


def comparison(run: Run, keys: list[str]) -> Comparison | None:
    """Of two periods, in either order, or of `[UPDATE]`. None if the run has no such."""
    if keys == [UPDATE]:
        return _since_update(run)
    found = [period for key in keys if (period := periods.named(run, key))]
    if len(set(found)) != 2:
        return None
    first, second = sorted(found, key=lambda period: period.start)
    return Comparison(*_like_for_like(first, second))


def usual_keys(run: Run, grain: Grain) -> list[str]:
    return [UPDATE] if _since_update(run) else last_two(run, grain)


def last_two(run: Run, grain: Grain) -> list[str]:
    """The keys of the last two periods, whole ones if there are enough."""
    shown = periods.of(run, grain)
    whole = [each for each in shown if not each.partial]
    return [each.key for each in (whole if len(whole) > 1 else shown)[-2:]]


def table(run: Run, compared: Comparison) -> pd.DataFrame:
    """All of it, to take away: `about`, `id`, `name`, `before`, `after` and `change`."""
    names, moved, items = np.array(segments.of(run).names, object), moves(run, compared), of_items(run, compared)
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
    found = segments.of(run)
    if compared.update:
        old, new = _memberships(run, compared)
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


def moves(run: Run, compared: Comparison) -> pd.DataFrame:
    """A row for each pair of segments that anyone moved between, largest first: `from`, `to` and `users`."""
    old, new = _memberships(run, compared)
    moved = pd.DataFrame({"from": old, "to": new})[(old != new) & (old >= 0) & (new >= 0)]
    return moved.value_counts().rename("users").reset_index()


def movers(run: Run, compared: Comparison, source: int, target: int) -> np.ndarray:
    """(users,): who went from the one segment to the other."""
    old, new = _memberships(run, compared)
    return (old == source) & (new == target)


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


def _like_for_like(first: Period, second: Period) -> tuple[Period, Period]:
    """A part period meets as many days of the other: its first days, or its last where the data begins late."""
    if not (first.partial or second.partial):
        return first, second
    length = min(each.end - each.start for each in (first, second))
    if second.partial:
        return _stretch(first.start, first.start + length), _stretch(second.start, second.start + length)
    return _stretch(first.end - length, first.end), _stretch(second.end - length, second.end)


def _stretch(start: pd.Timestamp, end: pd.Timestamp) -> Period:
    """Named by its days, or as the month that it is."""
    period = Period("", "", start, end)
    is_month = start.is_month_start and end == start + pd.offsets.MonthBegin()
    return replace(period, name=f"{start:%b %Y}" if is_month else day(start) if end - start == DAY else period.days)


def _since_update(run: Run) -> Comparison | None:
    """The days that this version adds, against as long a time before them."""
    since, span = run.dataset.summary.get("earlier_dates"), run.dataset.period
    if not (since and span and periods.has_any(run)):
        return None
    cut, end = pd.Timestamp(since[1]) + DAY, span[1].normalize() + DAY
    months = periods.of(run, "month")[-2:]
    if not span[0] < cut < end:
        return None
    if len(months) == 2 and not any(each.partial for each in months) and abs(months[1].start - cut) <= 3 * DAY:
        return Comparison(months[0], months[1], update=True)
    length = min(end - cut, cut - span[0].normalize())
    return Comparison(_stretch(cut - length, cut), _stretch(end - length, end), update=True)


def _memberships(run: Run, compared: Comparison) -> tuple[np.ndarray, np.ndarray]:
    """
    Each user's segment at the end of either stretch, or -1 before their first like.

    Where the map was carried on, these are the segments that each version shows. Otherwise today's segments are
    applied to the history up to each date, so that a border that was redrawn moves nobody.
    """
    found = segments.of(run)
    base = run.base() if compared.update and run.carried else None
    if base and base.version != run.version and set(segments.of(base).ids) <= set(found.ids):
        places = pd.Index(base.dataset.users["id"]).get_indexer(run.dataset.users["id"])
        numbers = np.array([found.ids.index(id) for id in segments.of(base).ids])
        return np.where(places >= 0, numbers[segments.of(base).users[places]], -1), found.users
    old, new = (
        segments.assign(run, run.dataset.ratings(run.settings["like"], run.dataset.pairs_between(until=each.end)).likes)
        for each in (compared.first, compared.second)
    )
    if compared.update:  # so that the sizes are those that Explore shows
        return np.where(old == new, found.users, old), found.users
    return old, new
