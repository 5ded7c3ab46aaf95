"""
`format-3` is a generated shop as format 3 stored it: an import and three daily updates, with guests, a cancelled order,
a product that is left out and a customer who was erased. Never write it anew.
"""

import shutil
from pathlib import Path

import pytest

from data.store import Store
from models import workflows
from models.analysis.groups import saved_groups
from models.training.artifacts import FIRST
from models.training.stored import stored_segments
from tests.panels import panel
from tests.shop_files import current, customer, day_of_orders, revenue, store_files

DRAWN, PRUNED, LAST = "c93ebd69a38ed613", "372769a346f15e5a", "040de781817605b2"


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(Path(__file__).with_name("format-3"), tmp_path / "home"))


@pytest.mark.parametrize(("key", "lines", "money"), [(DRAWN, 408, 2280), (PRUNED, 421, 2365), (LAST, 457, 2560)])
def test_each_version_opens_with_its_lines_and_its_guests(store, key, lines, money):
    dataset = store.run(key).dataset
    assert dataset.key == store.version_facts(store.run(key).version)["content"]
    assert (len(dataset.interactions), revenue(dataset), len(dataset.users)) == (lines, money, 39)
    assert (dataset.declined.sum(), dataset.unavailable.sum(), list(dataset.left_out_items["id"])) == (5, 1, ["p3"])


def test_names_and_groups_are_kept(store):
    run = store.run(LAST)
    ((id, name),) = saved_groups.names(run).items()
    assert (name, saved_groups.mask(run, id).sum()) == ("Northerners", 20)
    assert "Gardeners" in str(panel(run, None))


def test_a_pruned_map_is_rebuilt_with_its_names(store):
    run = store.run(PRUNED)
    workflows.train(store, run, FIRST)
    assert stored_segments(run).names == ["Gardeners", "Kitchen"]


def test_an_update_and_its_undo_go_on_from_it_and_keep_the_erased_out(store, tmp_path):
    (entry,) = store.datasets()
    store_files(store, tmp_path, day_of_orders(28, orders=10, customers=40), to=entry.id, accept=["gap"])
    assert customer(3) not in current(store, entry.id).known("users")["id"].tolist()
    assert "back at version 4" in workflows.undo(store, entry.id)
