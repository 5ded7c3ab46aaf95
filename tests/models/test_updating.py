"""Updates lose nothing, ask before they do harm, and can be undone."""

import errno
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

from data.choices import Choices
from data.errors import DataError
from data.questions import Question
from data.store import Store, folders
from models import labelling, workflows
from models.training.settings import Settings
from models.training.stored import stored_segments
from tests.shop_files import (
    as_stored,
    current,
    customer,
    day_of_orders,
    days,
    drawn,
    revenue,
    store_files,
    stored_lines,
)
from tests.tables import by_id

MAY = days(0, 10)
SKUS = [f"p{item}" for item in range(8)]


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def add(store, tmp_path):
    return lambda lines, **how: store_files(store, tmp_path, lines, **how)


@pytest.fixture
def shop(add):
    return add(MAY, name="Shop").version


def changed(lines, **cells):
    return [line._replace(**cells) for line in lines]


class Model:
    """The right result: for each version its orders, by number and day, and the version that it was made from."""

    def __init__(self, chance):
        self.chance, self.restarts = chance, chance.random() < 0.5
        self.orders, self.files, self.day, self.earlier, self.name = {}, [], 0, [], "Shop"

    def lines(self):
        return [line for order in self.orders.values() for line in order]

    def stated(self, lines):
        """Newer lines, which make a version."""
        self.earlier.append((self.orders, self.files, self.day))
        keys = {(line.order_id, line.date): [] for line in lines}
        for line in lines:
            keys[line.order_id, line.date].append(line)
        self.orders, self.files = self.orders | keys, [*self.files, lines]
        return lines

    def next_day(self):
        lines = day_of_orders(self.day, first_number=1 if self.restarts else None)
        self.day += 1
        return lines

    def update(self):
        sold = [order for order in self.orders.values() if order[0].status == "paid" and order[0].quantity > 0]
        order = self.chance.choice(sold)
        day_before, today = self.day, self.next_day()
        exchange = [order[0]._replace(quantity=-1), order[0]._replace(sku="p9")]
        extras = {
            "nothing": [],
            "cancellation": changed(order, status="cancelled"),
            "edit": [order[0]._replace(quantity=order[0].quantity + 1)],
            "exchange": [] if self.restarts else changed(exchange, date=today[0].date),
            "whole history": self.lines(),
        }
        self.day = day_before
        lines = self.stated(self.chance.choice(list(extras.values())) + today)
        self.day += 1
        return lines

    def replace(self):
        lines = self.stated([line for line in self.lines()[2:] if line.status == "paid"] + self.next_day())
        self.earlier[-1] = (*self.earlier[-1][:2], self.day - 1)
        self.orders, self.files = {}, []
        self.stated(lines)
        self.earlier.pop()
        return lines

    def undo(self):
        self.orders, self.files, self.day = self.earlier.pop()


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_changes_gives_what_a_plain_model_does(store, add, tmp_path, seed):
    model = Model(random.Random(seed))
    id = add(model.stated([line for _ in range(5) for line in model.next_day()]), name="Shop").version
    model.earlier.clear()
    labelling.rename_segment(store, drawn(store, id), 1, "Odd ones")
    expected = {}
    for step in range(9):
        act = model.chance.choice(["update"] * 4 + ["again", "replace", "undo", "undo", "rename"])
        if act == "update":
            add(model.update(), to=id)
        elif act == "again":
            assert add(model.chance.choice(model.files), to=id).holder
        elif act == "replace":
            other = Store(tmp_path / f"other-{step}")
            files = other.dataset(store_files(other, tmp_path, model.replace()).version)
            workflows.import_dataset(store, files, into=id)
        elif act == "undo" and model.earlier:
            model.undo()
            workflows.undo(store, id)
        elif act == "rename":
            store.rename_dataset(id, model.name + "!")
            model.name += "!"
        (entry,) = store.datasets()
        expected[entry.current.key] = as_stored(model.lines())
        assert (entry.name, stored_lines(current(store, id))) == (model.name, expected[entry.current.key]), act
    assert stored_segments(drawn(store, entry.current.key)).names == ["Given 0", "Odd ones"]
    for version in model.chance.sample(sorted(expected), len(expected)):  # each still opens, whichever others go
        assert stored_lines(Store().dataset(version)) == expected[version]
        store.delete_version(version)


def test_an_older_export_revives_no_cancelled_order_and_no_refund(store, add, shop):
    refund = MAY[2]._replace(quantity=-1)
    add([*changed(MAY[:2], status="cancelled"), refund, *days(10, 11)], to=shop)
    told = add(MAY[:40], to=shop).message
    assert stored_lines(current(store, shop)) == as_stored([*MAY[2:], refund, *days(10, 11)])
    assert "cancelled since these files were made: 2 lines" in told


@pytest.mark.parametrize("harm", [{"customer_id": "1.23457E+11"}, {"sku": "1.23457E+11"}, {"price": None}])
def test_rows_that_cannot_be_read_leave_their_stored_copies(store, add, shop, harm):
    again = [line._replace(**harm) if number % 4 == 0 else line for number, line in enumerate(MAY)]
    told = add(again + days(10, 11), to=shop).message
    assert revenue(current(store, shop)) == sum(line.quantity * line.price for line in days(0, 11))
    assert "30" in told


@pytest.mark.parametrize(
    ("answer", "lines"),
    [
        ("loss", MAY[::2]),
        ("loss", changed(MAY, price=0.25)),
        ("loss", changed(days(10, 12), price=None)),
        ("loss", changed(MAY[:60], status="cancelled")),
        ("strangers", [line._replace(customer_id=f"9{line.customer_id}") for line in days(10, 12)]),
        ("no-dates", changed(days(10, 11), date="")),
        ("gap", days(11, 12)),
    ],
)
def test_an_update_that_would_do_harm_asks_and_a_flag_answers(store, add, shop, answer, lines):
    with pytest.raises(Question, match=f"--accept {answer}"):
        add(lines, to=shop)
    assert len(store.dataset_entry(shop).versions) == 1
    assert add(lines, to=shop, accept=[answer]).version != shop


def test_ids_that_lost_their_zeros_are_asked_about_and_restored(store, add):
    def numbered(lines, form):
        return [line._replace(customer_id=form.format(1 + int(line.customer_id[1:5]))) for line in lines]

    id = add(numbered(MAY, "{:05}")).version
    with pytest.raises(Question, match="leading zeros"):
        add(numbered(days(10, 12), "{}"), to=id)
    add(numbered(days(10, 12), "{}"), to=id, accept=["same-ids"])
    assert stored_lines(current(store, id)) == as_stored(numbered(days(0, 12), "{:05}"))


def test_without_dates_or_numbers_a_new_purchase_adds_and_the_same_file_does_not(store, add):
    bare = {"without": ["order_id", "date"]}
    id = add(MAY, **bare).version
    for _ in range(2):
        add(MAY[:1], to=id, **bare)
    assert len(current(store, id).interactions) == len(MAY) + 1


def test_attributes_merge_by_value(store, add):
    products = {"sku": SKUS, "size": ["S", "M", "42", "44"] * 2, "tags": ["a|b", "b|c"] * 4}
    id = add(MAY, tables={"products": products}).version
    newer = {"sku": ["p0", "p4", "p1", "p6"], "size": [38, 40, 40, 38], "tags": ["d", "d", "a", ""]}
    add(days(10, 11), to=id, tables={"products": newer}, items="products.csv")
    items = Store().dataset(store.dataset_entry(id).current.key).items
    assert [by_id(items, "size")[sku] for sku in ("p0", "p5", "p2")] == ["38", "M", "42"]
    assert [list(by_id(items, "tags")[sku]) for sku in ("p0", "p5", "p6")] == [["d"], ["b", "c"], ["a", "b"]]


def test_a_version_that_only_loses_rows_keeps_everyone_else_s_attributes(store, add):
    people = {"customer_id": [customer(number) for number in range(12)], "region": ["North", "South"] * 6}
    id = add(MAY, tables={"customers": people}).version
    revised = workflows.revise(store, id, Choices(exclude_users=[customer(0)]))
    stored = Store().dataset(revised.version)
    assert (store.version_facts(revised.version)["base"], stored.key) == (id, revised.dataset.key)
    assert by_id(stored.users, "region")[customer(1)] == "South"
    assert workflows.revise(store, id, Choices(exclude_users=[customer(0)])).holder


def test_a_note_on_stock_renames_no_product_and_one_day_sets_no_price(store, tmp_path):
    def add(lines, **how):
        pd.DataFrame(lines).rename(columns={"status": "description"}).to_csv(tmp_path / "orders.csv", index=False)
        return workflows.import_files(store, tmp_path / "orders.csv", Choices(), **how).version

    id = add([line._replace(status=f"Product {line.sku}") for line in MAY])
    note, sale = days(10, 11)[:2]
    add(
        [note._replace(order_id="7", customer_id="", price=0, status="damaged"), sale._replace(price=9, status="New")],
        adding_to=id,
    )
    items = current(store, id).items.set_index("id").loc[[note.sku, sale.sku]]
    assert items[["name", "price"]].to_numpy().tolist() == [["Product p0", 2.5], ["New", 2.5]]


def test_what_is_left_out_is_so_by_id_for_the_whole_history_and_can_come_back(store, add):
    def catalogue(name):
        return {"products": {"sku": SKUS, "title": [name, *"BCDEFGH"]}}

    id = add(MAY, tables=catalogue("Holder"), exclude_items=["Holder"]).version
    add(days(10, 11), to=id, tables=catalogue("Small holder"), exclude_users=[customer(11)], fees=["p4"])
    dataset = current(store, id)
    kept = [line for line in days(0, 11) if line.sku != "p0" and line.customer_id != customer(11)]
    assert (stored_lines(dataset), dataset.fees) == (as_stored(kept), ("p4",))
    workflows.revise(store, id, Choices(include_items=["Small holder"], include_users=[customer(11)], not_fees=["p4"]))
    add(days(11, 12), to=id)
    assert (stored_lines(current(store, id)), current(store, id).fees) == (as_stored(days(0, 12)), ())
    with pytest.raises(DataError, match="Nothing here is called “nobody”"):
        workflows.revise(store, id, Choices(exclude_users=["nobody"]))


def test_the_newest_consent_counts_and_an_older_file_does_not_lift_it(store, add):
    def answering(answer):
        ids = [customer(number) for number in range(12)]
        return {"customers": {"customer_id": ids, "accepts_marketing": [answer, "yes", "no"] * 4}}

    id = add(MAY, tables=answering("yes")).version
    add(days(10, 11), to=id, tables=answering("no"))
    add(days(11, 12), to=id)
    add(MAY[:30], to=id, tables=answering("yes"))
    assert current(store, id).declined.sum() == 8


def test_data_that_was_stored_without_its_guests_gains_them_when_those_days_come_again(store, add, shop):
    store.save_dataset(replace(store.dataset(shop), has_guests=False, like=2.0), into=shop)
    add(days(10, 11), to=shop)
    assert not current(store, shop).has_guests
    add([*MAY, MAY[0]._replace(order_id="7", customer_id="")], to=shop)
    assert (current(store, shop).has_guests, len(current(store, shop).guest_lines)) == (True, 1)


def test_two_updates_at_once_take_turns(store, shop, tmp_path):
    def update(day):
        (folder := tmp_path / str(day)).mkdir()
        return store_files(Store(), folder, days(day, day + 1), to=shop, accept=["gap"]).message

    with ThreadPoolExecutor() as pool:
        told = sorted(pool.map(update, (10, 11)))
    assert ("version 2" in told[0], "version 3" in told[1]) == (True, True)
    assert stored_lines(current(store, shop)) == as_stored(days(0, 12))


def test_an_update_that_equals_another_data_set_is_a_version_of_its_own(store, add, shop):
    other = add(days(0, 11), name="Other").version
    add(days(10, 11), to=shop)
    assert current(store, shop).key == other
    assert {entry.name: len(entry.versions) for entry in store.datasets()} == {"Shop": 2, "Other": 1}


def test_undo_goes_to_the_parent_and_never_to_a_rejected_file(store, add, shop):
    add(changed(days(10, 11), quantity=99), to=shop)
    workflows.undo(store, shop)
    add(days(10, 11), to=shop)
    assert "back at version 1" in workflows.undo(store, shop)
    with pytest.raises(DataError, match="nothing to undo"):
        workflows.undo(store, shop)


def test_updates_store_only_their_changes_and_older_maps_make_way(store, add, shop, tmp_path):
    drawn(store, shop)
    runs = [drawn(store, add(days(day, day + 1), to=shop).version) for day in range(10, 19)]
    assert [len(run.artifacts()) for run in runs] == [0] * 7 + [3, 3]
    assert store.run(runs[3].key).parent().version == shop
    bases = [store.version_facts(run.version)["base"] for run in runs]
    assert bases == [shop, *(run.version for run in runs[:6]), shop, runs[7].version]
    for run in runs[6:8]:
        store.delete_version(run.version)
    assert stored_lines(Store().dataset(runs[-1].version)) == as_stored(days(0, 19))


@pytest.mark.parametrize("disk_is_full", [False, True])
def test_a_deleted_version_is_gone_though_a_later_one_rested_on_it(store, add, monkeypatch, disk_is_full):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    people = {"customer_id": [customer(number) for number in range(12)], "income": ["high", "low"] * 6}
    first = add(MAY, tables={"customers": people}).version
    without_incomes = replace(store.dataset(first), users=store.dataset(first).users[["id", "name"]])
    second = store.save_dataset(replace(without_incomes, unmapped_users=without_incomes.users[:0]), into=first)
    assert store.version_facts(second)["base"] == first
    with monkeypatch.context() as patch:
        if disk_is_full:
            patch.setattr(folders, "_fill", refuse)
        store.delete_version(first)
        assert [each.key for each in store.dataset_entry(first).versions] == [second]
    assert stored_lines(Store().dataset(second)) == as_stored(MAY)
    assert not any("income" in pd.read_parquet(path) for path in store.home.rglob("users.parquet"))


def test_a_pruned_map_and_a_missing_forecast_are_queued_when_they_are_looked_at(store, add, shop):
    from server.services import Services

    jobs, _ = Services(store).jobs, drawn(store, shop)
    pruned, _, last = [drawn(store, add(days(day, day + 1), to=shop).version) for day in range(10, 13)]
    for run in (last, pruned):
        jobs.supply(run.key)
    assert {job.run: job.is_first_map for job in jobs.queue.jobs()} == {pruned.key: True, last.key: False}
    jobs.cancel(jobs.find(last.key, "forecast").id)
    jobs.supply(last.key)
    assert jobs.find(last.key, "forecast") is None


def test_a_trial_of_other_settings_keeps_the_names_and_does_not_take_over(store, add, shop):
    labelling.rename_segment(store, drawn(store, shop, Settings(seed=2)), 0, "Even ones")
    trial = drawn(store, shop, Settings(seed=7), segment_of=lambda id: 1 - int(id[1:5]) % 2)
    assert stored_segments(trial).names == ["Given 0", "Even ones"]
    assert drawn(store, add(days(10, 11), to=shop).version).settings["seed"] == 2
    workflows.keep_settings(store, trial.key)
    assert workflows.dataset_settings(store, shop, hidden=50, like=None) == Settings(seed=7, hidden=50)


def test_a_name_that_finds_no_segment_is_told_and_comes_back(store, add, shop, tmp_path):
    labelling.rename_segment(store, drawn(store, shop), 0, "Even ones")
    elsewhere = Store(tmp_path / "elsewhere")
    wrong = [line._replace(customer_id=line.customer_id.replace("K", "Z")) for line in MAY]
    files = elsewhere.dataset(store_files(elsewhere, tmp_path, wrong).version)
    run = drawn(store, workflows.import_dataset(store, files, into=shop).version)
    assert (run.segment_names, list(labelling.lost_names(run).values())) == ({}, ["Even ones"])
    files = elsewhere.dataset(store_files(elsewhere, tmp_path, days(0, 12)).version)
    run = drawn(store, workflows.import_dataset(store, files, into=shop).version)
    assert (stored_segments(run).names[0], labelling.lost_names(run)) == ("Even ones", {})


@pytest.mark.parametrize("text", ['{"a": {"name": "Ours", "memb', "[]", '{"a": 3}'])
def test_a_damaged_record_is_kept_and_told_of(store, shop, text):
    run = drawn(store, shop)
    store.label(shop, "groups", "a", {"name": "Ours", "members": []})
    (store.home / "records" / f"{shop}-groups.json").write_text(text)
    assert (store.run(run.key).saved_groups, store.run(run.key).damaged_records) == ({}, ["groups"])
    store.label(shop, "groups", "b", {"name": "New", "members": []})
    (kept,) = (store.home / "records").glob("*.damaged")
    (warning,) = workflows.damage_warnings(store, shop)
    assert (kept.read_text(), kept.name in warning, list(store.run(run.key).saved_groups)) == (text, True, ["b"])
