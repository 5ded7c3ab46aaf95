"""Three sentences that a board could read: how the last period went, who came and went, and which segment moved."""

import pandas as pd

from data.history.calendar import Period
from data.store.runs import Run
from data.words import count, percent, words_for
from models.analysis import periods, sales
from models.analysis.trends import growth, trends
from models.analysis.trends.growth import Growth
from models.training.stored import stored_segments

SLIGHT = 0.03  # a smaller change that chance explains is "about the same"


def sentences(run: Run, table: pd.DataFrame) -> list[str]:
    """
    From `trends.table` at the usual grain, or as much of it as may be shared. Only whole periods are spoken of, so
    there are none without two of those.
    """
    whole = periods.whole(run, periods.usual_grain(run))[-2:]
    if len(whole) < 2 or not (business := _business(run, table, *whole)):
        return []
    return list(filter(None, [business, _turnover(run, table, whole[1]), _segments(run, table, *whole)]))


def _figures(table: pd.DataFrame, kind: str, period: Period) -> pd.Series:
    """Those that are known of everyone, or of the guests."""
    rows = table[(table["kind"] == kind) & (table["period"] == period.key)]
    return rows.iloc[0].dropna() if len(rows) else pd.Series()


def _business(run: Run, table: pd.DataFrame, earlier: Period, last: Period) -> str:
    before, now = _figures(table, "everyone", earlier), _figures(table, "everyone", last)
    if "revenue" in now and before.get("revenue", 0) > 0:
        change = _against(growth.of_shop(run, earlier, last, "revenue"), earlier)
        return f"Revenue in {_spoken(last)} was {sales.money(run, float(now['revenue']))}, {change}."
    if "active" not in now or "active" not in before:
        return ""
    users = count(int(now["active"]), words_for(run.dataset.kind).user)
    change = _against(growth.of_shop(run, earlier, last, "active"), earlier, less="fewer", daily=False)
    return f"In {_spoken(last)}, {users} were active, {change}."


def _against(grown: Growth, earlier: Period, *, less: str = "less", daily: bool = True) -> str:
    """Such as "37% more than in Oct 2011". `daily` says that the measure adds up over days, as money does."""
    change, when = grown.change or 0, f"in {_spoken(earlier)}"

    def by(share: float) -> str:
        return f"{percent(abs(share))} {'more' if share > 0 else less}"

    if abs(change) < 0.005 or (abs(change) < SLIGHT and not grown.direction):
        return f"about the same as {when}"
    if not grown.direction_in_total:
        return f"{by(change)} than {when}, which is within chance"
    are_as_long = grown.days[0] == grown.days[1]
    days = "" if are_as_long else f" ({grown.days[1]} trading days against {grown.days[0]})"
    if not grown.direction_in_matched_days:
        if abs(grown.change_in_matched_days) < SLIGHT:
            return f"like for like the same as {when}{days or ' (allowing for its weekdays)'}"
        return f"{by(change)} than {when}, but like for like that is within chance{days}"
    if daily and not are_as_long and grown.daily_change is not None:
        return f"{by(change)} than {when}, which is {by(grown.daily_change)} a day{days}"
    return f"{by(change)} than {when}{days}"


def _turnover(run: Run, table: pd.DataFrame, last: Period) -> str:
    now, guests = _figures(table, "everyone", last), _figures(table, "guests", last)
    words = words_for(run.dataset.kind)
    told = []
    if "active" in now and ("revenue" in now or (run.ratings.events and "orders" in now)):
        orders = int(now.get("orders", 0) - guests.get("orders", 0))
        did = f"placed {count(orders, 'order')}" if run.ratings.events and "orders" in now else "were active"
        by_guests = f", and guests placed {int(guests['orders']):,} more" if guests.get("orders") else ""
        if by_guests and "revenue" in guests:
            by_guests += f", for {sales.money(run, float(guests['revenue']))}"
        told.append(f"{count(int(now['active']), words.user)} {did}{by_guests}.")
    changes = [f"{int(now['new']):,} of the {words.users} were new"] if "new" in now else []
    if "lapsed" in now:
        away = f"{int(now['lapsed']):,} lapsed after {trends.lapse_days(run)} days away"
        changes.append(away if now["lapsed"] else "nobody lapsed")
    if changes:
        sentence = ", and ".join(changes)
        told.append(f"{sentence[0].upper()}{sentence[1:]}.")
    return " ".join(told)


def _segments(run: Run, table: pd.DataFrame, earlier: Period, last: Period) -> str:
    both_periods = table[(table["kind"] == "segment") & table["period"].isin([earlier.key, last.key])]
    known = both_periods.dropna(subset="active").groupby("id").filter(lambda rows: len(rows) == 2)
    names = dict(zip(known["id"].astype(int), known["group"], strict=True))
    grown = growth.of_groups(run, earlier, last, "active", stored_segments(run).users)
    users = words_for(run.dataset.kind).users
    told = []
    for direction, verb in ((1, "rose"), (-1, "fell")):
        if moved := [segment for segment in names if grown[segment].direction == direction]:
            most = max(moved, key=lambda segment: abs(grown[segment].after - grown[segment].before))
            before, after = grown[most].before, grown[most].after
            told.append(f"{verb} most in {names[most]}, from {before:,.0f} to {after:,.0f}")
    if told:
        return f"Active {users} {', and '.join(told)}."
    if any(each.direction for each in grown):  # one that may not be shared
        return ""
    return "Like for like, no segment grew or shrank by more than chance."


def _spoken(period: Period) -> str:
    return period.name.replace("Week", "the week")
