"""A small generated shop's orders as files, and a store's maps of them written out and not trained."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from data.choices import Choices
from data.store.folders import Artifact
from models import workflows
from models.training.artifacts import NEIGHBOURS, SEGMENTS, map_name


class Line(NamedTuple):
    order_id: str
    customer_id: str
    sku: str
    quantity: int
    price: float
    date: str
    status: str = "paid"


def customer(number):
    return f"K{number:04}x"


def day_of_orders(day, orders=6, first_number=None, customers=12):
    """Each order has two lines. Customers with even numbers buy other products than those with odd ones."""
    date = str((pd.Timestamp("2024-05-01") + pd.Timedelta(days=day)).date())
    numbers = range(day * orders, (day + 1) * orders)
    first = 1000 + numbers[0] if first_number is None else first_number
    return [
        Line(str(first + place), customer(number % customers), f"p{item}", 1 + number % 3, 2.5, date)
        for place, number in enumerate(numbers)
        for item in (number % 2 * 4, number % 2 * 4 + 1 + (day + number // 2) % 3)
    ]


def days(start, stop):
    return [line for day in range(start, stop) for line in day_of_orders(day)]


def store_files(store, folder, lines, *, to=None, without=(), tables=None, **choices):
    """Imports these lines, or adds them `to` a data set. `tables` are further files, by their names."""
    files = folder / f"files-{len(list(folder.glob('files-*')))}"
    files.mkdir()
    pd.DataFrame(lines).drop(columns=list(without)).to_csv(files / "orders.csv", index=False)
    for name, table in (tables or {}).items():
        pd.DataFrame(table).to_csv(files / f"{name}.csv", index=False)
    return workflows.import_files(store, files, Choices(**choices), adding_to=to)


def current(store, id):
    return store.dataset(store.dataset_entry(id).current.key)


def stored_lines(dataset):
    """The order, the customer ("" for a guest), the product and the quantity of each line that counts, sorted."""
    lines = pd.concat([dataset.interactions, dataset.guest_lines.assign(user=-1)])
    tables = {"order": dataset.orders, "user": dataset.everyone("users"), "item": dataset.everyone("items")}
    ids = [np.append(table["id"].to_numpy(), "")[lines[name]] for name, table in tables.items()]
    return sorted(zip(*ids, lines["quantity"].tolist(), strict=True))


def as_stored(lines):
    return sorted(line[:4] for line in lines if line.status == "paid")


def revenue(dataset):
    return dataset.interactions["spend"].sum() + dataset.guest_lines["spend"].sum()


def drawn(store, version, settings=None, *, segment_of=lambda id: int(id[1:5]) % 2):
    """Its run. Each customer lies at their number, and the segments inherit no ids."""
    settings = settings or workflows.dataset_settings(store, store.dataset_of(version).id)
    run = workflows.open_run(store, version, settings)
    ids = run.dataset.users["id"]
    segment = ids.map(segment_of).to_numpy(np.int32)
    arrays = {"user_segment": segment, "item_segment": np.zeros(len(run.dataset.items), np.int32)}
    run.write(NEIGHBOURS, Artifact())
    run.write(map_name("taste", 2), Artifact({"users": ids.str[1:5].to_numpy(float)}))
    run.write(SEGMENTS, Artifact(arrays, facts={"names": [f"Given {number}" for number in range(segment.max() + 1)]}))
    return run
