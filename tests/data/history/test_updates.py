"""Newer files are added so that an order counts once, in its newest form."""

import numpy as np
import pytest

from data.choices import Choices
from data.errors import DataError
from data.history.updates import Update
from data.reading import read_dataset
from tests.tables import pairs

HEAD = "order_id,customer_id,sku,quantity,price,date,status"
MAY = [f"{order},c{order % 5},p{item},1,5,2024-05-{order + 10},paid" for order in range(10) for item in (order % 3, 3)]
JUNE = [f"{order},c{order % 7},p{item},2,5,2024-06-{order},paid" for order in range(10, 22) for item in (order % 2, 4)]


@pytest.fixture
def read(tmp_path_factory):
    def read(lines, without=(), **how):
        kept = [place for place, name in enumerate(HEAD.split(",")) if name not in without]
        path = tmp_path_factory.mktemp("files") / "orders.csv"
        path.write_text("\n".join(",".join(np.array(line.split(","))[kept]) for line in [HEAD, *lines]))
        return read_dataset(path, **how)

    return read


def appended(earlier, files):
    return Update(earlier, files).dataset


def spend(dataset):
    return dataset.interactions["spend"].sum()


@pytest.mark.parametrize("without", [(), ("order_id",), ("date",)])
@pytest.mark.parametrize("newer", [JUNE, MAY + JUNE, MAY[-6:] + JUNE], ids=["a month", "everything", "an overlap"])
def test_it_equals_one_import_of_everything_and_a_second_time_changes_nothing(read, newer, without):
    once = appended(read(MAY, without), read(newer, without))
    assert once.interactions.equals(read(MAY + JUNE, without).interactions)
    assert appended(once, read(newer, without)).key == once.key


def test_an_order_that_changed_loses_its_old_lines(read):
    updated = appended(read(MAY), read(["9,c4,p2,3,5,2024-05-20,paid", *JUNE]))
    assert spend(updated) == spend(read(MAY + JUNE)) - 10 + 15
    assert updated.summary["update"]["lines_replaced"] == 2


def test_a_later_refund_alone_nets_its_order_once(read):
    newer = read(["9,c4,p0,-1,5,2024-06-01,paid", *JUNE])
    updated = appended(read(MAY), newer)
    assert spend(updated) == spend(read(MAY + JUNE)) - 5
    assert pairs(updated)["c4", "p3"] == 2
    assert appended(updated, newer).key == updated.key


def test_files_that_each_number_their_orders_from_one_lose_nothing(read):
    renumbered = [f"{int(line[:2]) - 10}{line[2:]}" for line in JUNE]
    assert spend(appended(read(MAY), read(renumbered))) == spend(read(MAY + JUNE))


def test_the_latest_rating_wins_and_the_threshold_stays(tmp_path):
    rows = [f"u{user},i{item},{1 + (user + item) % 5},2024-05-01" for user in range(8) for item in range(5)]
    files = {"may": rows, "june": [row.replace(",1,", ",2,").replace("-05-", "-06-") for row in rows[:15]]}
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(["user,item,rating,date", *lines]))
    may = read_dataset(tmp_path / "may")
    updated = appended(may, read_dataset(tmp_path / "june"))
    assert (pairs(updated)["u0", "i0"], pairs(updated)["u5", "i0"], updated.like) == (2, 1, may.like)
    assert (len(updated.pairs), len(updated.interactions)) == (40, 55)


@pytest.mark.parametrize(("column", "words"), [("price", "prices"), ("quantity", "quantities")])
def test_files_that_lack_what_the_totals_need_are_refused(read, column, words):
    with pytest.raises(DataError, match=f"Only the stored data has {words}"):
        appended(read(MAY), read(JUNE, [column]))


@pytest.mark.parametrize("others", [[], JUNE], ids=["alone", "in a month"])
def test_an_order_that_was_cancelled_since_is_removed(read, others):
    earlier = read(MAY)
    cancelled = [line.replace("paid", "cancelled") for line in MAY[-2:]]
    updated = appended(earlier, read(cancelled + others, following=earlier.summary))
    assert spend(updated) == spend(read(MAY[:-2] + others))


def test_one_order_is_read_as_the_earlier_files_were(tmp_path):
    def read(text, choices=None, **how):
        (tmp_path / "day.csv").write_text(text)
        return read_dataset(tmp_path / "day.csv", choices or Choices(), **how)

    head = "who;what;stars;when\n"
    history = head + "a;x;1;13/01/2024\na;y;5;14/01/2024\nb;x;4;15/01/2024\nb;z;2;15/01/2024\n"
    earlier = read(history, Choices(user="who", item="what", like=5, exclude_items=["z"], until="2024-01-31"))
    updated = appended(earlier, read(head + "b;y;3;01/02/2024\n", following=earlier.summary))
    assert (pairs(updated)["b", "y"], updated.like, updated.dates[1]) == (3, 5, "2024-02-01")
    with pytest.raises(DataError, match="lacks columns that the earlier files had: what, when, who"):
        read("user,item,stars\nb,y,3\n", following=earlier.summary)
