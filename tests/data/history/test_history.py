"""Lines are kept one by one, and pairs, revenue and splits follow from them."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data.errors import DataError
from data.history import interactions
from data.history.dataset import assemble
from data.history.splits import DateSplit, RandomSplit
from data.reading import read_dataset, summary
from data.store import Store
from models import workflows
from models.analysis import sales
from models.training.settings import Settings
from tests.tables import pairs

ORDERS = """invoice,customer,sku,quantity,price,date
1,ann,mug,2,5,2024-01-10
1,ann,pot,1,20,2024-01-10
2,bob,pot,1,20,2024-01-15
3,bob,jug,1,8,2024-02-01
4,ann,pot,-2,20,2024-03-01
5,cy,mug,-1,5,2024-03-02
6,ann,mug,3,4,2024-06-10
7,bob,mug,1,4,2024-06-11
8,di,pot,1,20,2024-06-12
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "orders.csv").write_text(ORDERS)
    version = Store().save_dataset(read_dataset(tmp_path / "orders.csv"))
    return workflows.open_run(Store(), version, Settings())


def raw_revenue(rows, customer, quantity, price):
    return (rows[quantity] * rows[price]).groupby(rows[customer]).sum()


def revenue(run):
    return dict(zip(run.dataset.users["id"], sales.ledger(run, "users")["revenue"], strict=True))


def test_every_line_comes_back_from_the_store(run):
    dataset, lines = run.dataset, run.dataset.interactions
    tables = {"order": dataset.orders, "user": dataset.everyone("users"), "item": dataset.everyone("items")}
    ids = [table["id"].take(lines[name]) for name, table in tables.items()]
    stored = zip(*ids, lines["quantity"], lines["spend"] / lines["quantity"], lines["time"], strict=True)
    raw = pd.read_csv(io.StringIO(ORDERS), dtype={"invoice": str}, parse_dates=["date"])
    assert sorted(stored) == sorted(raw.itertuples(index=False, name=None))


def test_revenue_is_the_net_of_all_of_a_customers_lines(run):
    raw = raw_revenue(pd.read_csv(io.StringIO(ORDERS)), "customer", "quantity", "price")
    assert revenue(run) == raw.drop("cy").to_dict() == {"ann": 2, "bob": 32, "di": 20}
    facts = summary.as_json(run.dataset)
    assert (facts["spend"], facts["spend_off_map"]) == (raw.sum(), raw["cy"])


def test_what_was_sent_back_is_no_like_but_has_been_had(run):
    ann, pot = list(run.dataset.users["id"]).index("ann"), list(run.dataset.items["id"]).index("pot")
    assert ("ann", "pot") not in pairs(run.dataset)
    assert (run.ratings.likes[ann, pot], run.had[ann, pot], run.had.nnz) == (0, 1, len(run.ratings) + 1)


def test_pairs_follow_from_any_period_alone(run):
    january, june = run.dataset.pairs_between(until="2024-02-01"), run.dataset.pairs_between("2024-06-01")
    assert (list(january["value"]), list(january["spend"])) == ([2, 1, 1], [10, 20, 20])
    assert (sorted(june["value"]), june["last"].min()) == ([1, 1, 3], pd.Timestamp("2024-06-10"))
    assert run.dataset.pairs_between("2030-01-01").empty


def test_a_split_by_date_trains_on_nothing_after_its_cut(run):
    train, held = DateSplit("2024-02-15").apply(run.dataset)
    users, items = run.dataset.users["id"].to_numpy(), run.dataset.items["id"].to_numpy()
    named = [set(zip(users[each.user], items[each.item], strict=True)) for each in (train, held)]
    assert named[0] == {("ann", "mug"), ("ann", "pot"), ("bob", "pot"), ("bob", "jug")}
    assert named[1] == {("ann", "mug"), ("bob", "mug")}


def test_a_split_by_date_needs_dates(tmp_path):
    (tmp_path / "pairs.csv").write_text("user,item\na,x\na,y\nb,x\n")
    with pytest.raises(DataError, match="has no dates"):
        DateSplit("2024-01-01").apply(read_dataset(tmp_path / "pairs.csv"))


def test_a_random_split_hides_its_share_and_follows_its_seed(shop):
    train, held = RandomSplit(seed=1, share=0.3).apply(shop.dataset)
    assert len(held) / len(shop.dataset.pairs) == pytest.approx(0.3, abs=0.01)
    assert not train.seen.multiply(held.seen).nnz
    assert (RandomSplit(1, 0.3).apply(shop.dataset)[1].seen != held.seen).nnz == 0
    assert (RandomSplit(2, 0.3).apply(shop.dataset)[1].seen != held.seen).nnz > 0


LINE = st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(-2, 3), st.integers(0, 5))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(LINE, min_size=1, max_size=20), st.booleans())
def test_pairs_are_what_pandas_makes_of_the_lines_and_no_money_is_lost(rows, fee):
    raw = pd.DataFrame(rows, columns=["user", "item", "quantity", "day"]).astype({"user": "int32", "item": "int32"})
    raw = raw.assign(quantity=raw.quantity * 1.0, spend=raw.quantity * 2.5, time=pd.to_datetime(raw.day, unit="D"))
    table = pd.DataFrame({"id": list("0123"), "name": list("0123")})
    lines = interactions.arranged({name: column.to_numpy() for name, column in raw.items()})
    dataset = assemble(table, table, lines, fees=("1",) * fee, name="", kind="events", like=1)
    net = raw[(raw["item"] != 1) | (not fee)].groupby(["user", "item"]).quantity.sum()
    assert pairs(dataset) == {(str(user), str(item)): value for (user, item), value in net[net > 0].items()}
    assert set(dataset.users["id"]) == {user for user, _ in pairs(dataset)}
    spent = np.bincount(dataset.interactions["user"], dataset.interactions["spend"], 4)
    expected = np.bincount(raw["user"], raw["spend"], 4)
    assert list(spent) == list(expected[dataset.everyone("users")["id"].astype(int)])


def test_online_retail_agrees_with_its_raw_rows(real_data):
    path = real_data / "online-retail" / "online-retail.csv.gz"
    run = workflows.open_run(Store(), Store().save_dataset(read_dataset(path)), Settings())
    raw = raw_revenue(pd.read_csv(path, dtype={"CustomerID": "Int64"}), "CustomerID", "Quantity", "UnitPrice")
    ours = revenue(run)
    assert ours == pytest.approx({id: raw[int(id)] for id in ours}, abs=0.005)
    assert ours["15098"] == pytest.approx(649.50)
    assert summary.as_json(run.dataset)["spend"] == pytest.approx(raw.sum(), abs=0.005)
    place = list(run.dataset.users["id"]).index("14299"), list(run.dataset.items["id"]).index("22423")
    assert (run.ratings.likes[place], run.had[place]) == (0, 1)
