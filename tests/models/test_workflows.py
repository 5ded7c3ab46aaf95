"""Importing adds data sets and versions, and never removes or renames one."""

from dataclasses import replace

import pytest

from data.choices import NONE, Choices
from data.history import versions
from data.reading import read_dataset
from data.store import Store
from data.store.folders import Artifact
from models import workflows
from models.training.artifacts import FIRST
from models.training.settings import Settings
from tests.tables import by_id, pairs

HEAD = "customer_id,sku,quantity,price,date\n"
MAY = "".join(f"c{user},p{item},1,5,2024-05-0{1 + item}\n" for user in range(24) for item in (user % 3, 3))
JUNE = "c0,p4,2,5,2024-06-01\nc24,p0,1,5,2024-06-02\nc24,p4,1,5,2024-06-02\n"
CUSTOMERS = "customer_id,region\n" + "".join(f"c{user},{('North', 'South')[user % 2]}\n" for user in range(25))
PRODUCTS = "sku,title\n" + "".join(f"p{item},Product {item}\n" for item in range(5))


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def read(tmp_path_factory):
    def read(orders, choices=None, **tables):
        folder = tmp_path_factory.mktemp("files")
        for name, text in (tables | {"orders": HEAD + orders}).items():
            (folder / f"{name}.csv").write_text(text)
        return replace(read_dataset(folder, choices or Choices(accept=["gap"])), name="Shop")

    return read


@pytest.fixture
def first(store, read):
    """May, with both lists and a run."""
    version = workflows.import_dataset(store, read(MAY, customers=CUSTOMERS, products=PRODUCTS)).version
    workflows.open_run(store, version, Settings())
    return store.dataset_of(version)


def test_newer_files_add_a_version_and_the_old_one_keeps_its_runs(store, read, first):
    newer = workflows.import_dataset(store, replace(read(MAY + JUNE), name="export (2)"), into=first.id)
    (entry,) = Store().datasets()
    assert (entry.id, entry.name, entry.current.key) == (first.id, "Shop", newer.version)
    assert [version.number for version in entry.versions] == [2, 1]
    assert store.run(store.runs(first.current.key)[0].key).dataset.period[1].month == 5
    assert "version 2 of “Shop”" in newer.message


def test_the_lists_are_kept_through_versions_unless_new_ones_come(store, read, first):
    def replaced(dataset):
        return store.dataset(workflows.import_dataset(store, dataset, into=first.id).version)

    june = replaced(read(JUNE))
    assert pairs(june) == {("c0", "p4"): 2, ("c24", "p0"): 1, ("c24", "p4"): 1}
    assert by_id(june.users, "region")["c0"] == "North"
    assert by_id(june.items, "name")["p0"] == "Product 0"
    both = replaced(read(MAY + JUNE))
    assert by_id(both.users, "region")["c23"] == "South"
    moved = replaced(read(MAY + JUNE, customers=CUSTOMERS.replace("region", "town")))
    assert ("town" in moved.users, "region" in moved.users, moved.items["name"][0]) == (True, False, "Product 0")
    assert "town" not in replaced(read(MAY + JUNE, Choices(users=NONE))).users


def test_the_differences_are_told_before_anything_is_stored(store, read, first):
    plan = workflows.plan_import(store, read(JUNE), into=first.id)
    told = {row[0]: row[1:] for row in versions.differences(plan.earlier, plan.dataset).to_numpy().tolist()}
    assert told["Customers"] == ["24", "2", "1 new (c24); 23 gone (c1, c2, c3, …)"]
    assert told["Spend"] == ["240", "20", "-220"]
    assert told["Dates"][:2] == ["1 May 2024 to 4 May 2024", "1 Jun 2024 to 2 Jun 2024"]
    assert "nothing from before" in versions.cautions(plan.earlier, plan.dataset)[0]
    assert "Is it the same data?" in versions.cautions(plan.earlier, read(MAY.replace("c", "k")))[0]
    assert versions.cautions(plan.earlier, read(MAY + JUNE)) == []
    assert store.datasets() == [first]


def test_a_replacement_is_undone_redone_and_followed_by_the_next(store, read, first):
    def current():
        return Store().dataset_entry(first.id).current

    june = workflows.import_dataset(store, read(JUNE), into=first.id).version
    workflows.open_run(store, june, Settings())
    store.use_version(first.current.key)
    assert (current().number, len(store.runs())) == (1, 2)
    assert store.run_facts(workflows.newest_run(store))["version"] == first.current.key
    workflows.import_dataset(store, store.dataset(june), into=first.id)
    assert current().key == june
    store.use_version(first.current.key)
    store.delete_version(june)
    assert (current().number, len(store.runs())) == (1, 1)
    workflows.import_dataset(store, read(MAY + JUNE), into=first.id)
    assert current().number == 3


def test_what_is_already_stored_says_so_and_renames_nothing(store, read, first):
    workflows.import_dataset(store, read(MAY + JUNE), name="Other")
    before = store.datasets()
    again = [
        workflows.import_dataset(store, read(MAY, customers=CUSTOMERS, products=PRODUCTS), name="New"),
        workflows.import_dataset(store, read(MAY), into=first.id, name="New"),
    ]
    assert {each.message for each in again} == {"This data is already stored, as “Shop”. Nothing is added or renamed."}
    assert [(each.name, each.versions) for each in store.datasets()] == [(each.name, each.versions) for each in before]


def test_an_id_outlives_its_first_version_and_is_not_given_twice(store, read, first):
    original = store.dataset(first.id)
    workflows.import_dataset(store, read(MAY + JUNE), into=first.id, name="Renamed")
    store.delete_version(first.id)
    workflows.import_dataset(store, original)
    assert {entry.name: entry.id == first.id for entry in store.datasets()} == {"Renamed": True, "Shop": False}


def test_deleting_names_all_that_goes_and_removes_it(store, read, first):
    workflows.open_run(store, workflows.import_dataset(store, read(JUNE), into=first.id).version, Settings())
    store.rename_dataset(first.id, "Spring")
    assert workflows.contents(store, store.dataset_entry(first.id)) == "“Spring”, with its 2 versions and 2 maps"
    store.delete_dataset(first.id)
    assert not [path for path in store.home.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_the_stamp_changes_with_every_change_and_only_then(store, read, first):
    stamps = [store.stamp()]
    for change in (
        lambda: workflows.import_dataset(store, read(JUNE), into=first.id),
        lambda: store.rename_dataset(first.id, "Spring"),
        lambda: store.use_version(first.id),
        lambda: store.delete_run(store.runs()[0].key),
    ):
        change()
        stamps += [store.stamp(), store.stamp()]
    assert len(set(stamps)) == 5


def finish(run):
    for name in FIRST:
        run.write(name, Artifact())
    return run


def test_an_update_carries_the_map_on_until_it_is_redrawn(store, read, first):
    old = finish(workflows.open_run(store, first.id, Settings(seed=3)))
    version = workflows.import_dataset(store, read(JUNE), into=first.id, adding=True).version
    settings = workflows.dataset_settings(store, first.id)
    incremental = finish(workflows.open_run(store, version, settings))
    assert (incremental.incremental, incremental.parent().key, len(incremental.dataset.users)) == (True, old.key, 25)
    assert workflows.import_dataset(store, read(JUNE), into=first.id, adding=True).holder.current.key == version
    redrawn = workflows.open_run(store, version, settings, redraw=True)
    assert (redrawn.incremental, redrawn.parent().key) == (False, incremental.key)
    assert workflows.open_run(store, version, settings).key == redrawn.key
    assert workflows.open_run(store, version, Settings(seed=4)).parent() is None
    store.delete_version(first.id)
    assert store.run(incremental.key).parent() is None


def test_a_replacement_is_drawn_anew_but_follows_the_old_map(store, read, first):
    old = finish(workflows.open_run(store, first.id, Settings()))
    run = workflows.open_run(store, workflows.import_dataset(store, read(JUNE), into=first.id).version, Settings())
    assert (run.incremental, run.parent().key) == (False, old.key)
    assert workflows.open_run(store, run.version, Settings(), redraw=True).key == run.key


def test_an_update_can_be_drawn_anew_at_once(store, read, first):
    old = finish(workflows.open_run(store, first.id, Settings()))
    version = workflows.import_dataset(store, read(JUNE), into=first.id, adding=True).version
    run = workflows.open_run(store, version, Settings(), redraw=True)
    assert (run.incremental, run.parent().key) == (False, old.key)


def test_the_whole_history_again_is_no_new_version(store, read, first):
    dearer = JUNE.replace(",5,", ",7,")
    added = workflows.import_dataset(store, read(dearer), into=first.id, adding=True)
    strays = "In the totals but in no month, being dated far from the rest: 3 lines."
    assert added.message == f"These files bring 3 lines and make version 2 of “Shop”. {strays}"
    assert workflows.import_dataset(store, read(MAY + dearer), into=first.id, adding=True).version == added.version
