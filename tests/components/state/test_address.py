import numpy as np
import pytest

from components.state.address import DELETED, LACKING, PARTLY, arrive
from components.state.link import Link, encode
from data.store import Store
from models import workflows
from server.services import Services
from tests import handmade


def test_an_address_without_a_run_opens_the_newest(services, run):
    assert arrive(services, "") == (Link(run=run.key), None)


def test_a_link_that_fits_is_kept_whole(services, run):
    group = {"kind": "group", "group": {"filters": {"Gender": ["Female"]}}, "versus": {"segment": 0}}
    link = Link(run=run.key, selection=group, colour="users:Gender", highlight="Male", dims=3)
    assert arrive(services, encode(link)) == (link, None)


def test_an_older_link_to_the_counts_of_purchases_still_opens(tmp_path):
    run = handmade.stored(tmp_path, handmade.dataset(np.tri(4)))
    group = {"kind": "group", "group": {"filters": {"Number of likes": ["1"]}}, "versus": None}
    link, problem = arrive(
        Services(Store(tmp_path)), encode(Link(run=run.key, colour="items:Popularity (likes)", selection=group))
    )
    assert (link.colour, link.selection.group.to_json(), problem) == (
        "items:Number of buyers",
        {"filters": {"Products bought": ["1"]}},
        None,
    )


@pytest.mark.parametrize("key", ["0123456789abcdef", "../x"])
def test_a_link_to_a_missing_run_leads_to_the_data_sets(services, key):
    link, problem = arrive(services, f"run={key}&item=3")
    assert link == Link(view="data")
    assert "no longer stored" in problem


@pytest.mark.parametrize(
    "stale",
    [
        {"selection": {"kind": "item", "row": 10**6}},
        {"selection": {"kind": "group", "group": {"segment": 99}, "versus": None}},
        {"selection": {"kind": "group", "group": {"filters": {"Shoe size": ["9"]}}, "versus": None}},
        {"sheet": "comparison"},
        {"split": "Shoe size"},
        {"methods": ["astrology"]},
        {"colour": "users:Shoe size", "highlight": "9"},
    ],
)
def test_what_the_run_lacks_is_left_out_with_a_message(services, run, stale):
    assert arrive(services, encode(Link(run=run.key, dims=3, **stale))) == (Link(run=run.key, dims=3), LACKING)


@pytest.mark.parametrize("group", [{"saved": "0badf00d"}, {"filters": {"Saved group": ["0badf00d"]}}])
def test_a_link_to_a_deleted_group_says_so(services, run, group):
    link = Link(run=run.key, selection={"kind": "group", "group": {"segment": 0}, "versus": group})
    assert arrive(services, encode(link)) == (Link(run=run.key), DELETED)


def test_only_a_link_that_was_cut_short_is_blamed_on_its_sender(services, run):
    assert arrive(services, f'run={run.key}&selection={{"kind":"gro') == (Link(run=run.key), PARTLY)


def test_a_link_to_a_user_outlasts_the_erasure_of_others(tmp_path):
    before, store = handmade.islands(tmp_path, [40, 30]), Store(tmp_path)
    workflows.erase(store, store.dataset_of(before.version).id, ["u3", "u20"])
    services = Services(store)
    run = services.run(before.key)
    link, problem = arrive(services, f"run={run.key}&user=9")
    assert (link.selection.name(run), problem) == ("u9", None)
    assert encode(link, run) == f"run={run.key}&user=9"
    assert arrive(services, f"run={run.key}&user=20") == (Link(run=run.key), LACKING)
