"""Three sentences that a board could read: how the last period went, who came and went, and which segment moved."""

import pandas as pd

from data.store.runs import Run
from data.words import count, percent, words_for
from models.analysis import periods, sales
from models.analysis.periods import Period
from models.analysis.trends import changes, trends


def sentences(run: Run, table: pd.DataFrame) -> list[str]:
    """
    From `trends.table` at the usual grain, or as much of it as may be shared. Only whole periods are spoken of, so
    there are none without two of those.
    """
    whole = [each for each in periods.covered(run, periods.usual_grain(run)) if not each.partial][-2:]
    everyone = table[table["kind"] == "everyone"].dropna(subset="active").set_index("period")
    if len(whole) < 2 or not all(each.key in everyone.index for each in whole):
        return []
    before, now = (everyone.loc[each.key].dropna() for each in whole)
    return [_business(run, *whole, before=before, now=now), _turnover(run, now), _segments(run, table, *whole)]


def _business(run: Run, earlier: Period, last: Period, *, before: pd.Series, now: pd.Series) -> str:
    words, when = words_for(run.dataset.kind), last.name.replace("Week", "the week")
    users, than = count(int(now["active"]), words.user), earlier.name.replace("Week", "the week")
    did = f"placed {count(int(now['orders']), 'order')}" if run.ratings.events else "were active"
    if "revenue" in now and before.get("revenue", 0) > 0:
        change = _change(before["revenue"], now["revenue"])
        return f"In {when}, {users} {did} and spent {sales.money(run, float(now['revenue']))}, {change} in {than}."
    return f"In {when}, {users} {did}; their number was {_change(before['active'], now['active'])} in {than}."


def _turnover(run: Run, now: pd.Series) -> str:
    new = f"{int(now['new']):,} of them were new" if "new" in now else "Few of them were new"
    if "lapsed" not in now:
        return f"{new}, as far as so short a history can tell."
    if not now["lapsed"]:
        return f"{new}, and nobody lapsed."
    return f"{new}, while {int(now['lapsed']):,} lapsed after {trends.lapse_days(run)} days away."


def _segments(run: Run, table: pd.DataFrame, earlier: Period, last: Period) -> str:
    shown = table[(table["kind"] == "segment") & table["period"].isin([earlier.key, last.key])].dropna(subset="active")
    names = shown.groupby("id")["group"].agg(["first", "size"]).query("size == 2")["first"].rename(index=int)
    found = changes.of_segments(run, periods.Comparison(earlier, last)).loc[names.index].assign(name=names)
    real = found[found["change"] != 0].assign(gap=lambda each: each["after"] - each["before"]).sort_values("gap")
    users = words_for(run.dataset.kind).users
    told = [
        f"{row['name']} {verb} most, from {row['before']:,} to {row['after']:,} active {users}"
        for verb, side in (("grew", real[real["gap"] > 0][-1:]), ("shrank", real[real["gap"] < 0][:1]))
        for _, row in side.iterrows()
    ]
    return f"{'; '.join(told)}." if told else "No segment grew or shrank by more than chance."


def _change(before: float, now: float) -> str:
    share = now / before - 1 if before else 0
    return (
        "about the same as" if abs(share) < 0.005 else f"{percent(abs(share))} {'more' if share > 0 else 'less'} than"
    )
