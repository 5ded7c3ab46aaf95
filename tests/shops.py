"""Generated shops with dates, orders and guests, whose segments are given rather than found."""

from dataclasses import replace

import numpy as np
import pandas as pd

from data.history import interactions
from data.history.dataset import assemble
from models.segments import mixture
from models.training.artifacts import SEGMENTS
from tests import handmade

COLUMNS = ["user", "item", "time", "order", "quantity", "spend"]
GUEST = -1


def lines_of(rows):
    """From tuples of `COLUMNS`."""
    return pd.DataFrame(rows, columns=COLUMNS).astype({"time": "datetime64[us]", "quantity": float, "spend": float})


def steady(users, first, last, orders_a_day, *, weekdays=(1,) * 7, guests=0.0, items=12, seed=0):
    """Orders of one line each, at a constant rate times the weight of their weekday. A share of them are guests'."""
    rng, days = np.random.default_rng(seed), pd.date_range(first, last)
    time = days.repeat(rng.poisson(orders_a_day * np.take(weekdays, days.day_of_week)))
    count = len(time)
    user = np.where(rng.random(count) < guests, GUEST, rng.integers(users, size=count))
    columns = [user, rng.integers(items, size=count), time, np.arange(count), 1.0, rng.integers(5, 50, count) * 1.0]
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def dataset(lines, users=None, **facts):
    """Ids are the numbers in `lines`. `users` are further columns of their table."""
    lines = lines.astype(dict.fromkeys({"user", "item", "order"} & set(lines), "int32"))

    def table(column):
        ids = pd.Series(range(lines[column].max() + 1), dtype="str") if column in lines else pd.Series(dtype="str")
        return pd.DataFrame({"id": ids, "name": ids})

    own = interactions.arranged({name: each.to_numpy() for name, each in lines[lines["user"] != GUEST].items()})
    guests = lines[lines["user"] == GUEST].drop(columns="user")
    facts = {"name": "Generated", "kind": "events", "like": 1.0, "orders": table("order")[["id"]]} | facts
    return assemble(table("user").assign(**users or {}), table("item"), own, guest_lines=guests, **facts)


def run_of(home, lines, segment_of=lambda ids: ids % 3, users=None, **facts):
    """`segment_of` takes the users' ids, as numbers."""
    data = dataset(lines, users, **facts)
    run = handmade.stored(home, data)
    segment = np.asarray(segment_of(run.dataset.users["id"].astype(int).to_numpy()))
    return segmented(run, segment, np.zeros(len(data.items), int), [f"S{at}" for at in range(segment.max() + 1)])


def segmented(run, users, items, names):
    """The run, with its users and items in these segments in place of those that were found."""
    found, count = run.read(SEGMENTS), len(names)
    facts = {"names": names, "ids": names, "colours": list(range(count)), "tasteless": count == 1}
    facts |= {"sentences": [""] * count, "terms": [[]] * count, "covers": [None] * count, "loose": [False] * count}
    arrays = {
        "user_segment": users,
        "item_segment": items,
        "tastes": mixture.tastes_of(run.ratings.likes, users, count),
    }
    run._loaded[SEGMENTS] = replace(found, arrays=arrays, facts=facts)
    return run
