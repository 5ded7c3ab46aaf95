"""
The one rule for newer lines: which of two overlapping exports' lines count, so that everything counts once.

The reader applies it to files that are given together, and an update to the stored lines and the new ones.

1. An order is known by its number, its customer and its day together, since some shops give a number more than once.
   Its customer or its day may have been corrected, if all else shows that it is the same order (`_under_new_keys`).
2. An order that the new export states again replaces the old one whole. If it is cancelled there, nothing is left.
3. New lines that only add to an order leave its old lines standing: a refund, an exchange, or the rest of an order that
   was split between two files (`_amendments`, `_split_order`).
4. A row that could not be read removes nothing. Its order is compared line by line instead (`_may_be`), and a line
   that has lost its price or its date gives way to its old copy (`_copies_of_incomplete`).
5. A line with no order number replaces one old line of the same customer, product and time (`_copies`). With no dates
   either, lines are copies only if the new export holds the whole of the old one (`_by_line`).

Lines are as `data.history.interactions` describes, with ids as codes that both sides share, and -1 for a guest, for no
order, or for an id that could not be read. A `spend` of NaN is a missing price. Three further columns are optional:
`cancelled` and `unread` mark rows that are no lines themselves, and `fingerprint` is a hash of a row's other cells.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history.interactions import hashed, is_purchase

MOST = 0.5  # the share of lines or orders that decides how two exports relate
NEARLY_ALL = 0.9
REUSED = 0.2  # with this share of its order numbers used on several days, an export numbers its orders afresh
NO_TIME = np.iinfo(np.int64).min
DAY = 86_400_000_000  # microseconds

ORDER = ["order", "user", "day"]
LINE = ["user", "item", "moment", "bought"]
AMOUNTS = ["quantity", "spend"]


@dataclass(frozen=True)
class Verdict:
    """Masks over the old and the new lines."""

    outdated: np.ndarray  # old lines that the new export has in a newer form
    cancelled: np.ndarray  # old lines that it cancels. They are outdated too
    redundant: np.ndarray  # new lines that lack a price or a date, which their old copy has


def counted(lines: pd.DataFrame, file: np.ndarray) -> np.ndarray:
    """(lines,): false for those that another file supersedes. `file` ranks each line's file, from 0 for the oldest."""
    counts = np.ones(len(lines), bool)
    for rank in np.unique(file)[1:]:
        new = np.flatnonzero(file == rank)
        for earlier in _rivals(lines, file, rank):
            old = np.flatnonzero(earlier & counts)
            verdict = compare(lines.iloc[old], lines.iloc[new])
            counts[old[verdict.outdated]] = False
            counts[new[verdict.redundant]] = False
    return counts


def _rivals(lines: pd.DataFrame, file: np.ndarray, rank: int) -> list[np.ndarray]:
    """Masks of the older lines to compare a file with. Files that share no time and no order with it are spared."""
    is_new, is_older = file == rank, file < rank
    if not {"time", "order"} & set(lines):  # then only a whole file can be told to be a copy
        return [file == each for each in np.unique(file[is_older])]
    if "time" not in lines or lines["time"][is_new].hasnans:
        return [is_older]
    time = lines["time"].to_numpy()
    touches = (time >= time[is_new].min()) & (time <= time[is_new].max())
    if "order" in lines:
        order, user = lines["order"].to_numpy(np.int64), lines["user"].to_numpy(np.int64)
        keys = pd.Index(order << 32 | (user + 1))
        touches |= keys.isin(keys[is_new & (order >= 0)])
    ranks = np.unique(file[touches & is_older])
    return [np.isin(file, ranks)] if len(ranks) else []


def compare(old: pd.DataFrame, new: pd.DataFrame) -> Verdict:
    """An order that the new export states again replaces the old one whole. Other lines replace only their copy."""
    is_rated, is_dated = "rating" in old, "time" in old
    outdated, cancelled, redundant = np.zeros(len(old), bool), np.zeros(len(old), bool), np.zeros(len(new), bool)
    old, new = _keyed(old), _keyed(new)
    unread, new = new[new["unread"]], new[~new["unread"]]
    if old.empty or new.empty:
        return Verdict(outdated, cancelled, redundant)
    if is_rated:
        return Verdict(_is_in(old, new, ["user", "item", "moment"]), cancelled, redundant)

    ours, theirs = _copies_of_incomplete(old, new, is_dated)
    redundant[theirs] = True
    unread = pd.concat([unread, new.loc[theirs]])
    old, new = old.drop(ours), new.drop(theirs)

    if is_dated and _orders_were_renamed(old, new):
        old, new = old.assign(order=-1), new.assign(order=-1)
    old_orders, new_orders = old[old["order"] >= 0], new[new["order"] >= 0]
    replaced, partners = _by_order(old_orders, new_orders, unread, is_dated)
    outdated[replaced] = True
    cancelled[replaced[new["cancelled"].loc[partners].to_numpy()]] = True

    for ours, theirs in _by_line(old.drop(replaced), new, is_dated):
        outdated[ours] = True
        cancelled[ours] = new["cancelled"].loc[theirs]
    return Verdict(outdated, cancelled, redundant)


def _keyed(lines: pd.DataFrame) -> pd.DataFrame:
    """With every column that the rule looks at, and indexed by position."""
    defaults = {"order": -1, "quantity": 0.0, "spend": 0.0, "cancelled": False, "unread": False, "fingerprint": 0}
    keyed = {name: lines[name].to_numpy() if name in lines else default for name, default in defaults.items()}
    keyed |= {side: lines[side].to_numpy() for side in ("user", "item")}
    moment = np.full(len(lines), NO_TIME)
    if "time" in lines:
        moment = lines["time"].to_numpy("datetime64[us]").view(np.int64)
    bought = is_purchase(lines.fillna({"quantity": 1.0, "spend": 0.0}))
    return pd.DataFrame(keyed | {"moment": moment, "day": moment // DAY, "bought": bought})


def _copies_of_incomplete(old: pd.DataFrame, new: pd.DataFrame, is_dated: bool) -> tuple[np.ndarray, np.ndarray]:
    """The old lines that have the price or the date which their new copy lacks, and those copies."""
    live = new[~new["cancelled"]]
    old = old[~old["cancelled"] & ~old["unread"]]
    unpriced = _paired(old[old["spend"].notna()], live[live["spend"].isna()], ["order", *LINE])
    if not is_dated:
        return unpriced
    old, live = old.drop(unpriced[0]), live.drop(unpriced[1])
    dated, undated = old[old["moment"] != NO_TIME], live[live["moment"] == NO_TIME]
    if len(undated):
        dated = dated[~_is_in(dated, live, ["order", *LINE])]
    ours, theirs = _paired(dated, undated, ["order", "user", "item", *AMOUNTS])
    return np.r_[unpriced[0], ours], np.r_[unpriced[1], theirs]


def _orders_were_renamed(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether the days that both cover have the same lines under other numbers, as when a spreadsheet rounds them."""
    inside = new[(new["day"] < old["day"].max()) & (new["day"] >= old["day"].min()) & (new["user"] >= 0)]
    inside = inside[~inside["cancelled"]]
    if inside["user"].nunique() < 3:
        return False
    renamed = _is_in(inside, old, [*LINE, *AMOUNTS]) & ~_is_in(inside, old, ORDER)
    return bool(renamed.mean() > MOST)


def _by_order(
    old: pd.DataFrame, new: pd.DataFrame, unread: pd.DataFrame, is_dated: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The old lines whose order is stated again, and for each a line of the new form."""
    shared, candidates = old[old["order"].isin(new["order"])], new[new["order"].isin(old["order"])]
    if shared.empty:
        return np.zeros(0, int), np.zeros(0, int)
    if not is_dated and not _numbers_agree(shared, candidates):
        return _paired(shared, candidates[candidates["cancelled"]], ["order", *LINE])
    shared = _under_new_keys(shared, candidates, is_dated and _numbers_run_on(old, new))
    shared = shared[_is_in(shared, candidates, ORDER)]

    adds_to_it = _amendments(shared, candidates) | _is_in(shared, _split_order(old, new), ORDER)
    is_in_doubt = adds_to_it | _may_be(shared, unread) | _cancels_another(shared, candidates)
    whole = shared[~is_in_doubt]
    forms = candidates.sort_values("cancelled").drop_duplicates(ORDER)
    partners = whole[ORDER].merge(forms[ORDER].reset_index(), how="left", on=ORDER)["index"].to_numpy(int)

    unclaimed = candidates.drop(_paired(whole, candidates, [*ORDER, "item", "bought"])[1])
    copies = _paired(shared[adds_to_it], unclaimed, [*ORDER, "item", "moment", *AMOUNTS])
    edits = _paired_closest(shared[is_in_doubt & ~adds_to_it], unclaimed, [*ORDER, "item", "bought"])
    return np.r_[whole.index, copies[0], edits[0]], np.r_[partners, copies[1], edits[1]]


def _numbers_agree(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Without dates, a number means the same order in both if such orders mostly have the same products."""
    is_exchange = _is_in(new, new[~new["bought"]], ["order"])
    old, new = old[old["bought"]], new[~is_exchange]
    old = old[_is_in(old, new, ["order", "user"])]
    if old["order"].nunique() < 2:  # too few to tell by their products
        return new["order"].nunique() < 2 or bool(_is_in(old, new, ["order", "user", "item"]).all())
    return bool(_is_in(old, new, ["order", "user", "item"]).mean() > MOST)


def _numbers_run_on(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether each number is given only once. Some shops and tills begin again every day, month or year."""
    before, now = (lines.loc[lines["bought"] & ~lines["cancelled"], ORDER].drop_duplicates() for lines in (old, new))
    if any(len(orders) and orders["order"].duplicated().mean() > REUSED for orders in (before, now)):
        return False
    elsewhere = now["order"].isin(before["order"]).to_numpy() & ~_is_in(now, before, ORDER)
    has_other_customer = elsewhere & ~_is_in(now, before, ["order", "user"]) & ~_is_in(now, before, ["order", "day"])
    return not has_other_customer.any() and elsewhere.sum() < MOST * max(min(len(before), len(now)), 1)


def _under_new_keys(old: pd.DataFrame, new: pd.DataFrame, numbers_run_on: bool) -> pd.DataFrame:
    """The old lines, with the customer and the day that their order has now, where either was corrected."""
    lost, found = old[~_is_in(old, new, ORDER)], new[~_is_in(new, old, ORDER)]
    if lost.empty or found.empty:
        return old
    sides = ("", "_now")
    alike = lost.merge(found, on=["order", "moment", "day", "item"], suffixes=sides).assign(
        day_now=lambda at: at["day"]
    )
    has_clock = (alike["moment"] != NO_TIME) & (alike["moment"] % DAY != 0)
    moves = [alike[has_clock | (alike["user"] < 0) | (alike["user_now"] < 0)]]
    if numbers_run_on:
        is_exchange = _is_in(found, found[~found["bought"]], ORDER)
        is_first_day = lost["day"] == old.groupby("order")["day"].transform("min").loc[lost.index]
        before, now = lost[is_first_day].drop_duplicates(ORDER), found[~is_exchange].drop_duplicates(ORDER)
        moves.append(before.merge(now, on=["order", "user"], suffixes=sides).assign(user_now=lambda at: at["user"]))
    table = pd.concat([each[[*ORDER, "user_now", "day_now"]] for each in moves]).drop_duplicates(ORDER)
    place = pd.Index(_hashed(table, ORDER)).get_indexer(pd.Index(_hashed(old, ORDER)))
    now = {name: np.append(table[f"{name}_now"], 0)[place] for name in ("user", "day")}
    return old.assign(**{name: np.where(place >= 0, values, old[name]) for name, values in now.items()})


def _amendments(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """(old,): whether the new lines of its order are a refund or an exchange, which leaves the purchase standing."""
    product = [*ORDER, "item"]
    purchases, returns = new[new["bought"] | new["cancelled"]], new[~new["bought"]]
    exchanges = returns[_is_in(returns, old[old["bought"]], product) & ~_is_in(returns, purchases, product)]
    only_returns = ~_is_in(old, purchases, ORDER) & _is_in(old, old[old["bought"]], ORDER)
    return only_returns | _is_in(old, exchanges, ORDER)


def _split_order(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The lines of an order that ends one export and begins the next, with no product in both."""
    last, first = old[old["moment"] == old["moment"].max()], new[new["moment"] == new["moment"].min()]
    last, first = last[last["order"] == last["order"].max()], first[first["order"] == first["order"].min()]
    goes_on = new["order"].nunique() > 1 and not first["cancelled"].any()
    if goes_on and not _is_in(first, last, ["item"]).any():
        return first[_is_in(first, last, [*ORDER, "moment"])]
    return first[:0]


def _cancels_another(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """(old,): whether the new export only cancels under its number, but products that the order never had."""
    cancelled = new[new["cancelled"]]
    strangers = cancelled[~_is_in(cancelled, old, [*ORDER, "item"]) & (cancelled["item"] >= 0)]
    return _is_in(old, strangers, ORDER) & ~_is_in(old, new[~new["cancelled"]], ORDER)


def _may_be(old: pd.DataFrame, unread: pd.DataFrame) -> np.ndarray:
    """(old,): whether it agrees with a row that could not be read, in all the ids that are known of that row."""
    ids, found = ["order", "user", "item"], np.zeros(len(old), bool)
    for known, rows in unread.groupby([unread[name] >= 0 for name in ids]):
        keys = [name for name, is_known in zip(ids, known, strict=True) if is_known]
        found |= _is_in(old, rows, keys) if keys else True
    return found


def _by_line(old: pd.DataFrame, new: pd.DataFrame, is_dated: bool) -> list[tuple[np.ndarray, np.ndarray]]:
    """Old lines and their new copies, where either has no order number."""
    loose_old, loose_new = old["order"] < 0, new["order"] < 0
    if not (loose_old.any() or loose_new.any()):
        return []
    if not is_dated:  # nothing tells a repeat purchase from a copy, unless the new export is the whole of the old
        old = old if loose_new.all() else old[loose_old]
        copies, edits = _paired(old, new, [*LINE, *AMOUNTS]), _paired_closest(old, new, LINE)
        is_whole = len(copies[0]) >= MOST * len(old) and len(edits[0]) >= NEARLY_ALL * len(old)
        return [edits if is_whole else _paired_closest(old, new[new["cancelled"]], LINE)]
    old = old[old["moment"].between(new["moment"].min(), new["moment"].max())]
    loose_old = old["order"] < 0
    first = _copies(old[loose_old], new)
    return [first, _copies(old[~loose_old], new[loose_new].drop(first[1], errors="ignore"))]


def _copies(old: pd.DataFrame, new: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Lines of the same customer, product and time. Guests are many people, so theirs must agree in all, and mostly."""
    ours, theirs = _paired_closest(old[old["user"] >= 0], new, [*LINE, "fingerprint"])
    old, new = old[old["user"] < 0], new[new["user"] < 0]
    guests = _paired(old, new, [*LINE, *AMOUNTS, "fingerprint"])
    shared_period = new["moment"].between(old["moment"].min(), old["moment"].max())
    if len(guests[0]) < MOST * min(len(old), shared_period.sum()):
        return ours, theirs
    return np.r_[ours, guests[0]], np.r_[theirs, guests[1]]


def _paired_closest(old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """As `_paired`, with exact copies paired first."""
    ours, theirs = _paired(old, new, [*keys, *AMOUNTS])
    more = _paired(old.drop(ours), new.drop(theirs), keys)
    return np.r_[ours, more[0]], np.r_[theirs, more[1]]


def _paired(old: pd.DataFrame, new: pd.DataFrame, keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The index labels of lines that agree in these columns, one old line for one new line."""
    if old.empty or new.empty:
        return np.zeros(0, int), np.zeros(0, int)
    before, now = (pd.DataFrame({"key": _hashed(lines, keys), "line": lines.index}) for lines in (old, new))
    before, now = (each.assign(turn=each.groupby("key").cumcount()) for each in (before, now))
    both = before.merge(now, on=["key", "turn"])
    return both["line_x"].to_numpy(int), both["line_y"].to_numpy(int)


def _is_in(lines: pd.DataFrame, others: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    """(lines,): whether any of the others agrees with it in these columns."""
    if lines.empty or others.empty:
        return np.zeros(len(lines), bool)
    return np.array(pd.Index(_hashed(lines, keys)).isin(_hashed(others, keys)))


def _hashed(lines: pd.DataFrame, keys: Sequence[str]) -> np.ndarray:
    columns = {name: lines[name].to_numpy(float if name in AMOUNTS else np.int64) for name in keys}
    return hashed(pd.DataFrame(columns, copy=False)).to_numpy()
