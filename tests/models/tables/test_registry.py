"""What holds for every declared table, and the tables of a product's buyers and a group's members in a period."""

import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from data.errors import NotFound
from data.export import spreadsheets
from data.history import interactions
from data.history.dataset import assemble
from data.sources.own_output import RECEIPT, is_output
from data.store import Store
from models import outreach
from models.analysis import periods
from models.analysis.groups.groups import Filters, GroupSelection, Segment
from models.analysis.marketing import campaign_spec, campaigns
from models.analysis.marketing.saved_campaigns import SavedCampaign
from models.analysis.selection import ItemSelection, UserSelection
from models.tables import files, registry
from tests import handmade
from tests.exporting import export, exported
from tests.panels import lit

NEED_MORE_DATA = ("trends-", "compare-", "who-buys-what")
EARLIER_HEADINGS = {
    "users.csv": '"id","x","y","likes","name"',
    "items.csv": '"id","x","y","z","x_spread"',
    "neighbours.csv": '"item","neighbour","score"',
    "rule.csv": '"slope","reach","lowest","highest"',
    "predictions.csv": '"user","item","prediction"',
    "a.csv": '"user","item","chance","kind","user_name","item_name"',
    "b.csv": '"campaign","user","chance","revenue","had","control","user_name"',
    "c.csv": '"user","segment","chance","expected_spend","spend","orders"',
}


def bare(home):
    return handmade.stored(home, handmade.dataset(np.tri(3)), similarity=1 - np.eye(3))


def awkward(home):
    """Lists, gaps, and columns named like ours."""
    users = {"Tags": [["a", "b"], None, []] * 20, "segment": pd.Categorical(["x", None, "y"] * 20), "revenue": np.nan}
    return handmade.islands(home, [40, 20], users=users, spend=0.0, last=pd.NaT)


def every_export(run):
    """With a selection of the kind that each is about."""
    store = Store(run.folder.parents[1])
    (id,) = outreach.save_campaigns(store, run, {"First": campaigns.plan(run, [1], 20, control=0.2)})
    run = store.run(run.key)
    groups = GroupSelection(group=Segment(segment=0), versus=Segment(segment=1))
    selections = [
        groups,
        UserSelection(row=1),
        ItemSelection(row=1),
        campaign_spec.start(run, [1]),
        SavedCampaign(id=id),
    ]
    for name, table in registry.ON_PAGE.items():
        if not name.startswith(NEED_MORE_DATA):
            yield export(
                run, name, next((each for each in selections if table.of and isinstance(each, table.of)), None)
            )


@pytest.mark.parametrize("make", [bare, awkward])
def test_every_table_copes_with_odd_data_and_speaks_of_purchases_as_such(tmp_path, make):
    made = list(every_export(make(tmp_path)))
    for each in made:
        assert len(pd.read_csv(io.BytesIO(spreadsheets.csv(each.rows)))) == len(each.rows)
        assert spreadsheets.xlsx(each.rows).startswith(b"PK")
        assert not re.findall(r"(?i)\b(users?|items?|likes|liked|fans?)(?:\b|_)", " ".join([each.title, *each.rows]))
    assert len({spreadsheets.file_name(each.title, "csv") for each in made}) == len(made) > 15


def test_a_table_refuses_another_kind_of_selection(tmp_path):
    with pytest.raises(NotFound, match="selection has changed"):
        export(bare(tmp_path), "fans", UserSelection(row=0))


def test_output_of_this_release_and_of_earlier_ones_is_known_without_its_receipt(run, tmp_path):
    now, earlier = tmp_path / "now", tmp_path / "earlier"
    pairs = pd.DataFrame({"user": ["a"], "item": ["b"]})
    files.write_map(files.map_folder(now, predicting=True), run, "map-taste-2", pairs)
    options = {"top": 1, "new_only": False, "planned": {"First": campaigns.plan(run, [1], 5)}}
    for name in registry.IN_FILES.keys() - registry.map_files():
        files.write_table(files.table_file(now / f"my {name}.csv", name), run, **options)
    (now / RECEIPT).unlink()
    earlier.mkdir()
    for name, heading in EARLIER_HEADINGS.items():
        (earlier / name).write_text(f"{heading}\n")
    written = [*now.iterdir(), *earlier.iterdir()]
    assert len(written) == len(registry.IN_FILES) + len(EARLIER_HEADINGS)
    assert all(is_output(path, registry.headings()) for path in written)
    assert not is_output(shutil.copy(now / "users.csv", tmp_path / "shops.csv"), registry.headings())


@pytest.fixture
def two_months(tmp_path):
    """u0 buys i0 in both months, u1 and a guest in January, and u2 in February. u3 buys i1 daily, and u0 once."""
    days = pd.date_range("2024-01-01", "2024-02-29")
    lines = [(0, 0, days[3], 5), (0, 0, days[40], 7), (1, 0, days[4], 11), (2, 0, days[50], 13), (0, 1, days[9], 100)]
    lines = pd.DataFrame([*lines, *((3, 1, day, 1) for day in days)], columns=["user", "item", "time", "spend"])
    lines = lines.astype({"user": np.int32, "item": np.int32, "spend": float})
    guests = lines[:1].drop(columns="user").assign(spend=20.0)
    labels = handmade.dataset(np.ones((4, 2)))
    arranged = interactions.arranged({name: column.to_numpy() for name, column in lines.items()})
    return handmade.stored(
        tmp_path,
        assemble(labels.users, labels.items, arranged, guest_lines=guests, name="Shop", kind="events", like=1.0),
    )


def test_buyers_come_with_what_they_spent_on_the_product_and_follow_the_period(two_months):
    run, item = two_months, ItemSelection(row=0)
    whole, february = exported(run, "fans", item), export(run, "fans", item, period="2024-02")
    assert export(run, "fans", item).notes == [
        "These buyers spent 36.00 on it. Its revenue of 56.00 also has 20.00 from guests."
    ]
    assert whole["revenue from this product"].tolist() == [12, 11, 13]
    assert whole["revenue from all products, whole period"].tolist() == [112, 11, 13]
    assert february.rows[["id", "revenue from this product, Feb 2024"]].to_numpy().tolist() == [["u0", 7], ["u2", 13]]
    assert spreadsheets.file_name(february.title, "csv") == "buyers-i0-feb-2024.csv"


def test_members_follow_the_period_as_the_map_does(two_months):
    run, everyone = two_months, GroupSelection(group=Filters(filters={}))
    (on_map,) = lit(run, everyone, period=periods.named(run, "2024-02")).values()
    assert exported(run, "members", everyone, period="2024-02")["id"].tolist() == ["u0", "u2", "u3"]
    assert list(on_map) == [0, 2, 3]


def test_who_buys_what_lists_a_planted_difference(tmp_path):
    run = handmade.islands(tmp_path, [60, 40], users={"Coast": pd.Categorical(["West"] * 60 + ["East"] * 40)})
    table = exported(run, "who-buys-what", split="Coast").query("group == 'East' and share == 1")
    assert table["share for everyone"].tolist() == [0.4]
