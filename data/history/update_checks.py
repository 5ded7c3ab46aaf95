"""What an update asks before it would do harm. Each question is answered by a value of the choice `accept`."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from data.errors import DataError
from data.history import interactions
from data.history.dataset import SIDES, Dataset, Side
from data.history.updates import Update
from data.questions import Question, Questions
from data.words import count, day, words_for

ANSWERS = ("loss", "strangers", "same-ids", "new-ids", "no-dates", "gap", "repeats")

FEW_LINES, MANY_LINES = 3, 20
LOSS_OF_ALL = 0.01  # of the stored lines or money, which a few corrections may take off unasked
LOSS_OF_RESTATED = 0.1  # of the lines or money that the files state again, which many corrections may take off
MOST_CANCELLED = 0.25  # of the stored lines
MOST_UNDATED = 0.01  # of the new lines, beyond the share that the stored ones have
BY_CHANCE = 0.001  # below this, it is no chance that none of the files' ids is known
MONTH = 28  # days. Monthly data has gaps of this and up to three more


def checked(earlier: Dataset, files: Dataset) -> Update:
    """The update, unless there are questions that the files' choices do not answer."""
    update, accepted = Update(earlier, files), _accepted(files)
    checks = {"loss": _loss, "strangers": _strangers, "no-dates": _no_dates, "gap": _gap, "repeats": _repeats}
    texts = {
        answer: check(update) for answer, check in checks.items() if answer not in accepted and not update.is_repeat
    }
    if questions := [Question(text, "accept", {"Add them anyway": answer}) for answer, text in texts.items() if text]:
        raise Questions(questions)
    return update


def remarks(update: Update) -> list[str]:
    """What the update does that the user may not expect, and that needs no answer."""
    found = []
    if update.is_repeat:
        found.append("These lines were added before, so they are not added again.")
    if revived := int(update.revived.sum()):
        found.append(f"Left out, having been cancelled since these files were made: {count(revived, 'line')}.")
    if spared := int(update.verdict.redundant.sum()):
        found.append(f"Kept as stored, since these files lack the price or the date: {count(spared, 'line')}.")
    calendar, times = update.dataset.calendar, update.added.get("time", pd.Series()).dropna()
    if calendar and len(times) and (strays := int((~calendar.holds(times.to_numpy())).sum())):
        found.append(f"In the totals but in no month, being dated far from the rest: {count(strays, 'line')}.")
    return found


def with_stored_zeros(earlier: Dataset, files: Dataset) -> Dataset:
    """The files, with the leading zeros that a spreadsheet has taken off their ids, if the user says that it has."""
    accepted = _accepted(files)
    lost = {side: _lost_zeros(earlier.known(side)["id"], files.known(side)["id"]) for side in SIDES}
    if "new-ids" in accepted or not any(lost.values()):
        return files
    if "same-ids" not in accepted:
        side = max(SIDES, key=lambda side: len(lost[side]))
        given, stored = next(iter(lost[side].items()))
        noun = getattr(words_for(earlier.kind), side)
        text = (
            f"{len(lost[side]):,} of the ids of {noun} differ from stored ones only in their leading zeros, as "
            f"“{given}” does from “{stored}”. Spreadsheets take those off. Are they the same {noun}?"
        )
        raise Questions([Question(text, "accept", {"Yes, the same": "same-ids", "No, they are new": "new-ids"})])

    def restored(table: pd.DataFrame, **ids: dict[str, str]) -> pd.DataFrame:
        return table.assign(**{name: table[name].map(ids[name]).astype("str").fillna(table[name]) for name in ids})

    users, items, orders = lost["users"], lost["items"], _lost_zeros(earlier.orders["id"], files.orders["id"])
    tables = {
        f"{part}{side}": restored(getattr(files, f"{part}{side}"), id=lost[side], name=lost[side])
        for side in SIDES
        for part in ("", "unmapped_", "left_out_")
    }
    tables |= {
        name: restored(getattr(files, name), user=users, item=items, order=orders) for name in ("cancelled", "unread")
    }
    tables |= {"contacts": restored(files.contacts, id=users), "stock": restored(files.stock, id=items)}
    fees = tuple(items.get(id, id) for id in files.fees)
    return replace(files, fees=fees, orders=restored(files.orders, id=orders), **tables)  # type: ignore[arg-type]


def _accepted(files: Dataset) -> Collection[str]:
    accepted = files.summary.get("choices", {}).get("accept") or ()
    if unknown := sorted(set(accepted) - set(ANSWERS)):
        raise DataError(f"There is no question “{unknown[0]}” to accept. Choose from: {', '.join(ANSWERS)}.")
    return accepted


def _lost_zeros(stored: pd.Series, given: pd.Series) -> dict[str, str]:
    """For each new id that is a stored one but for leading zeros, that stored id."""
    unknown = given[~given.isin(stored) & given.str.fullmatch(r"\d+")]
    if unknown.empty:
        return {}
    absent = stored[~stored.isin(given) & stored.str.fullmatch(r"\d+")]
    by_number = dict(zip(absent.str.lstrip("0"), absent, strict=True))
    return {id: by_number.pop(id.lstrip("0")) for id in unknown if id.lstrip("0") in by_number}


def _loss(update: Update) -> str | None:
    """Purchases that would go without being cancelled, a mass of cancellations, or new lines with no prices."""
    old, added, verdict = update.old, update.added, update.verdict
    if "rating" in old:
        return None
    if (cancelled := int(verdict.cancelled.sum())) >= max(MANY_LINES, MOST_CANCELLED * len(old)):
        return f"These files cancel {cancelled:,} of the {len(old):,} stored lines."
    if "spend" in old and old["spend"].any():
        is_free = added["spend"].fillna(0) == 0
        if is_free.sum() >= max(FEW_LINES, (0.5 + (old["spend"] == 0).mean()) * len(added)):
            return f"{is_free.sum():,} of these {len(added):,} lines have no price, so their money would be missing."

    bought = interactions.is_purchase(old)
    restated = old[bought & verdict.outdated & ~verdict.cancelled]
    added = added.fillna({"spend": 0.0})
    for measure in ("spend", None) if "spend" in old else (None,):
        before, after = (_by_visit(lines, measure) for lines in (restated, added[interactions.is_purchase(added)]))
        drops = (before - after.reindex(before.index, fill_value=0)).round(6)
        lost, places = drops.sum(), (drops > 0).sum()
        whole = old[measure][bought].sum() if measure else bought.sum()
        is_much = places >= FEW_LINES and lost > LOSS_OF_ALL * whole
        if is_much or (places >= MANY_LINES and lost > LOSS_OF_RESTATED * before.sum()):
            what = f"{lost:,.2f} of their {before.sum():,.2f} in revenue" if measure else count(int(lost), "line")
            return f"These files state stored purchases again with less in them: {what} would vanish."
    return None


def _by_visit(lines: pd.DataFrame, measure: str | None) -> pd.Series:
    """The money or the number of lines, for each order, or without one for each customer's moment."""
    is_loose = lines["order"] < 0
    keys = [lines["order"], *(lines[name].where(is_loose) for name in ("user", "time") if name in lines)]
    visits = interactions.hashed(pd.concat(keys, axis=1).astype({"user": float})).to_numpy()
    return (lines[measure] if measure else pd.Series(1, lines.index)).groupby(visits).sum()


def _strangers(update: Update) -> str | None:
    """A quiet day may have only new customers, so the shop's own rate of newcomers decides."""
    given = {side: update.new[side.removesuffix("s")] for side in SIDES}
    ids = {side: np.unique(rows[rows >= 0]) for side, rows in given.items()}
    unknown = [side for side in SIDES if len(ids[side]) and not _is_stored(update, side, ids[side]).any()]
    unlikely = [side for side in unknown if _share_new(update.old, side) ** (len(ids[side]) / 2) < BY_CHANCE]
    if not unlikely and len(unknown) < len(SIDES):
        return None
    nouns = " and ".join(getattr(words_for(update.earlier.kind), side) for side in unlikely or unknown)
    return f"None of these files' {nouns} has an id that is stored in “{update.earlier.name}”. Is it the same data?"


def _is_stored(update: Update, side: Side, rows: np.ndarray) -> pd.Series:
    return update.tables[side]["id"].iloc[rows].isin(update.earlier.known(side)["id"])


def _share_new(lines: pd.DataFrame, side: Side) -> float:
    """The share of the stored visits that were a customer's first, or of the lines that were a product's first."""
    if side == "items":
        return lines["item"].nunique() / len(lines)
    visits = lines.loc[lines["user"] >= 0, [name for name in ("user", "order", "time") if name in lines]]
    return visits["user"].nunique() / max(interactions.hashed(visits).nunique(), 1)


def _no_dates(update: Update) -> str | None:
    if "time" not in update.old or update.added.empty:
        return None
    undated = update.added["time"].isna()
    if undated.mean() <= update.old["time"].isna().mean() + MOST_UNDATED:
        return None
    lack = f"{undated.sum():,} of these {len(undated):,} lines have no date"
    lack = "Only the stored data has dates" if undated.all() else lack
    return f"{lack}. Lines without one count in the totals, but in no month and in no forecast."


def _gap(update: Update) -> str | None:
    """Stray dates in the files, such as pre-orders, leave no gap."""
    ours, theirs = update.earlier.calendar, update.files.calendar
    if ours is None or theirs is None or ours.first == ours.last:
        return None
    new_days = pd.DatetimeIndex(theirs.visits.index[theirs.visits > 0])
    days = new_days.union(pd.DatetimeIndex(update.old["time"].dropna().unique()).normalize().unique())
    before, after = days[:-1], days[1:]
    is_new = (after.isin(new_days) & (after > ours.last)) | (before.isin(new_days) & (before < ours.first))
    silences, usual = np.where(is_new, (after - before).days - 1, 0), ours.longest_silence
    if (longest := silences.max()) <= usual + (3 if usual + 1 >= MONTH else 0):
        return None
    return (
        f"Nothing would be stored between {day(before[silences.argmax()])} and {day(after[silences.argmax()])}. "
        f"That is {count(longest, 'day')}, and the longest gap so far is {count(usual, 'day')}. Is a file missing?"
    )


def _repeats(update: Update) -> str | None:
    """Without dates or order numbers, only the user knows whether many familiar lines are copies."""
    old, added = update.old, update.added
    if "time" in old or "rating" in old or (added["order"] >= 0).any() or update.verdict.outdated.any():
        return None
    familiar = interactions.hashed(added.fillna({"spend": 0.0})).isin(interactions.hashed(old))
    if familiar.sum() < max(MANY_LINES, len(added) / 2):
        return None
    return (
        f"{familiar.sum():,} of these {len(added):,} lines are just like stored ones. With no dates or order numbers, "
        "they would count as new purchases. If they are copies, give only the new lines, or the whole history."
    )
