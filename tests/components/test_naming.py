"""Names, saved groups, periods and versions, as the panels and the links see them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from components.answers import filters, overview
from components.explore import notices, period
from components.figures.map import map_figure
from components.reports import report
from components.state.address import arrive
from components.state.link import Link, encode, in_newer_run
from data.errors import DataError
from data.store import Store
from models import labelling
from models.analysis import periods
from models.analysis.groups import groups
from models.analysis.groups.facets import SEGMENT
from models.analysis.groups.groups import Filters
from models.analysis.selection import ItemSelection
from models.training import artifacts
from models.training.stored import stored_map, stored_segments
from server.services import Services
from tests import handmade
from tests.components.figures.test_map import legend
from tests.exporting import exported
from tests.models.analysis.test_trends import planted, stored
from tests.panels import marks, panel, selecting, text

WEST = groups.Outline(outline=[[-5, -5], [5, -5], [5, 5], [-5, 5]])


@pytest.fixture
def shop_run(tmp_path):
    return stored(tmp_path, planted())


def test_a_new_name_shows_everywhere_and_older_links_still_open(shop_run, tmp_path):
    store, found = Store(tmp_path), stored_segments(shop_run)
    links = [{"filters": {SEGMENT: [label], "Club": ["In"]}} for label in (found.given_names[0], found.ids[0])]
    labelling.rename_segment(store, shop_run, 0, "  Early   birds ")
    run = store.run(shop_run.key)
    shown = [
        overview.panel(run),
        filters.options(run, "", []),
        map_figure(run, stored_map(run)),
        report.page(run),
    ]
    assert all("Early birds" in text(each) for each in shown)
    assert exported(run, "members", selecting({"segment": 0}))["segment"].iat[0] == "Early birds"
    for group in links:
        link, problem = arrive(Services(store), encode(Link(run=run.key, selection=selecting(group))))
        assert (link.selection.group.name(run), problem) == ("Taste segment: Early birds, Club: In", None)
        assert link.selection.group.mask(run).sum() == 60
    labelling.rename_segment(store, run, 0, "")
    assert stored_segments(store.run(run.key)).names == found.given_names


def test_no_two_names_are_alike(shop_run, tmp_path):
    store = Store(tmp_path)
    labelling.save_group(store, shop_run, WEST, "West")
    run = store.run(shop_run.key)
    for name in ("west", stored_segments(run).names[1].upper(), "x" * 61):
        with pytest.raises(DataError):
            labelling.rename_segment(store, run, 0, name)
    assert not store.run(run.key).segment_names


def test_a_saved_group_can_be_compared_with_and_says_when_it_is_gone(shop_run, tmp_path):
    store = Store(tmp_path)
    id = labelling.save_group(store, shop_run, WEST, "West")
    run = store.run(shop_run.key)
    assert '"label": "West"' in text(filters.options(run, "", []))
    assert Filters(filters={groups.SAVED: [id], "Club": ["In"]}).mask(run).sum() == 60
    assert "Rename" in text(panel(run, selecting({"saved": id}), edit=True))
    assert "Rename" not in text(panel(run, selecting({"saved": id})))
    labelling.delete_group(store, run, id)
    assert "has been deleted" in text(panel(store.run(run.key), selecting({"saved": id})))


def test_a_period_colours_counts_and_lights_those_who_were_active(shop_run):
    run, lines = shop_run, planted()
    march, then = periods.named(run, "2024-03"), lines[lines["time"].dt.month == 3]
    figure = map_figure(run, stored_map(run), period=march)
    assert legend(figure)[:2] == [f"Customers  {then['user'].nunique()}", f"Products  {then['item'].nunique()}"]
    first = selecting({"segment": 0})
    assert period.line(run, march, first).endswith("60 of 120 active · 60 orders · 1,800 net revenue")
    assert marks(run, first, period=march)["groups"][0]["rows"] == list(range(60))
    buyers = then["user"][then["item"] == 9]
    assert period.line(run, march, ItemSelection(row=9)).startswith(f"{len(buyers)} customers bought")


def test_an_older_version_says_so_and_its_view_is_found_by_id_in_the_newest(tmp_path):
    old = handmade.islands(tmp_path, [40, 30])
    store, data = Store(tmp_path), old.dataset
    newer = replace(
        data,
        items=data.items.assign(id=np.roll(data.items["id"], 1)),
        users=data.users.assign(id=pd.Series(range(70)).astype(str)),
    )
    store.save_dataset(newer, into=store.dataset_of(old.version).id)
    new = handmade.stored(tmp_path, newer)
    assert "This is version 1" in text(notices.notice(Services(store), old))
    assert not notices.notice(Services(store), new)
    link = in_newer_run(
        Link(run=old.key, selection={"kind": "item", "row": 3}, zoom=[0, 1, 0, 1], tab="fans"), old, new
    )
    assert link == Link(run=new.key, selection={"kind": "item", "row": 4}, tab="fans")
    assert in_newer_run(Link(selection={"kind": "user", "row": 3}), old, new).selection is None
    assert in_newer_run(Link(selection=selecting(WEST)), old, new).selection is None


def test_names_survive_a_better_method(shop_run, tmp_path, monkeypatch):
    store = Store(tmp_path)
    labelling.rename_segment(store, shop_run, 0, "Early birds")
    monkeypatch.setattr(artifacts, "method_version", lambda: {"model taste": 99})
    newer = handmade.stored(tmp_path, shop_run.dataset)
    assert newer.key != shop_run.key and stored_segments(newer).names[0] == "Early birds"


def test_explore_and_the_report_say_when_the_data_shows_no_tastes(tmp_path):
    run = handmade.stored(tmp_path, handmade.dataset(np.random.default_rng(0).random((200, 30)) < 0.3))
    assert "shows no tastes" in text(overview.panel(run)) and "shows no tastes" in report.page(run)
