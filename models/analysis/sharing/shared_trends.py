"""The trends that may be passed around."""

import numpy as np
import pandas as pd

from data.store.runs import Run
from models.analysis import periods
from models.analysis.sharing import disclosure
from models.analysis.sharing.disclosure import FEWEST_PEOPLE, Summary
from models.analysis.trends import trends
from models.training.stored import stored_segments

DIGITS = {"everyone": 3, "segment": 2}  # of revenue, so that taking the segments from the total leaves nobody's spend


def table(run: Run, summaries: list[Summary]) -> pd.DataFrame:
    """
    `trends.table` at the usual grain, for everyone and the segments that are described, under their shared names.

    A number that rests on too few people is empty. Saved groups are left out: two may differ by one person.
    """
    grain = periods.usual_grain(run)
    names = {str(each.segment): each.name for each in summaries if each.users >= disclosure.SMALLEST_DESCRIBED}
    whole = trends.table(run, grain)
    shown = whole[(whole["kind"] == "everyone") | ((whole["kind"] == "segment") & whole["id"].isin(names))]
    shown = shown.assign(group=shown["id"].map(names).fillna(shown["group"]))
    for name in ("new", "lapsed"):
        shown[name] = shown[name].mask(shown[name].between(1, FEWEST_PEOPLE - 1).fillna(False))
    for name in shown.columns.intersection(["new", "lapsed", "orders", "revenue", "active"], sort=False):
        shown[name] = shown[name].astype(float).mask(whole["active"] < FEWEST_PEOPLE)
    if "revenue" in shown:
        rounded = [
            float(f"{value:.{DIGITS[kind]}g}") for kind, value in zip(shown["kind"], shown["revenue"], strict=True)
        ]
        shown["revenue"] = np.where(_widely_earned(run, grain, shown), rounded, np.nan)
    return shown


def _widely_earned(run: Run, grain: periods.Grain, shown: pd.DataFrame) -> list[bool]:
    events, places = (
        trends.events(run, grain),
        {each.key: place for place, each in enumerate(periods.covered(run, grain))},
    )
    segment = np.append(stored_segments(run).users, np.full(len(run.dataset.unmapped_users), -1))[events["user"]]
    everyone = events.groupby("period")["revenue"].apply(disclosure.widely_earned)
    by_segment = events.groupby([segment, "period"])["revenue"].apply(disclosure.widely_earned)
    return [
        bool(by_segment.get((int(id), places[key])) if id else everyone.get(places[key]))
        for id, key in zip(shown["id"], shown["period"], strict=True)
    ]
