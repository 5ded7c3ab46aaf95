"""A small generated shop, whose lines the tests write out in many ways."""

import numpy as np
import pandas as pd
import pytest

from data.reading import summary

NAMES = ["Teapot", "Mug", "Tray", "Kettle", "Spoon", "Jar", "Cosy"]


def generated():
    rng = np.random.default_rng(0)
    lines = [
        (1001 + order, line, order % 9, item, rng.integers(1, 5))
        for order in range(30)
        for line, item in enumerate(rng.permutation(7)[: 1 + order % 3], 1)
    ]
    table = pd.DataFrame(lines, columns=["order", "line", "person", "item", "qty"])
    table["price"], table["first"] = 4.5 + 3 * table["item"], table["line"] == 1
    table["total"], table["name"] = table["price"] * table["qty"], np.take(NAMES, table["item"])
    table["whole"] = table.groupby("order")["total"].transform("sum")
    table["day"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(table["order"] - 1001, "D")
    return table.assign(sku="S" + table["item"].astype(str), mail="c" + table["person"].astype(str) + "@example.com")


L = generated()
PAID, OFF = L["total"].sum(), L["item"] % 3 * 0.1
NET = L["total"] * (1 - OFF)


def once(values):
    return pd.Series(values, L.index).astype(str).where(L["first"], "")


def csv(columns, rows=slice(None), sep=","):
    return pd.DataFrame(columns, L.index)[rows].to_csv(index=False, sep=sep)


def facts(dataset):
    found = summary.as_json(dataset)
    return found["users"], found["items"], pytest.approx(found.get("spend"), abs=0.011)


PLAIN = {"Order ID": L["order"], "Customer": L["mail"], "SKU": L["sku"], "Date": L["day"], "Qty": L["qty"]}
PRICED = PLAIN | {"Unit price": L["price"]}
SHOPIFY = {
    "Name": "#" + L["order"].astype(str), "Email": once(L["mail"]), "Financial Status": once("paid"),
    "Currency": once("CAD"), "Total": once(L["whole"] + 5), "Shipping": once(5), "Created at": L["day"],
    "Lineitem quantity": L["qty"], "Lineitem name": L["name"], "Lineitem price": L["price"],
    "Lineitem sku": L["sku"].mask(L["item"] == 2, ""), "Billing Name": once("Buyer " + L["person"].astype(str)),
}  # fmt: skip
