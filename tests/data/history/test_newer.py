"""The one rule for newer lines, on lines written as “order customer product day quantity [mark]”."""

import numpy as np
import pandas as pd
import pytest

from data.history.newer import counted

MAY = ["1 1 1 1 1", "1 1 2 1 1", "2 2 1 2 1", "3 3 3 3 2", "4 1 3 4 1", "5 2 2 5 1"]
JUNE = ["6 1 1 32 1", "7 2 4 33 1", "8 3 4 34 1"]
RESTARTED = ["1 1 4 32 1", "2 2 5 33 1", "3 3 6 34 1"]


def kept(*files, without=()):
    """The lines that count, in the end."""
    texts = [text for file in files for text in file]
    rows = pd.DataFrame([[*text.split(), ""][:6] for text in texts])
    lines = rows.iloc[:, :5].astype(int).set_axis(["order", "user", "item", "time", "quantity"], axis=1)
    lines = lines.assign(
        time=pd.to_datetime(lines["time"].mask(rows[5] == "undated"), unit="D"),
        spend=(5.0 * lines["quantity"]).mask(rows[5] == "unpriced"),
        cancelled=rows[5] == "cancelled",
        unread=rows[5] == "unread",
    )
    counts = counted(lines.drop(columns=list(without)), np.repeat(range(len(files)), [len(file) for file in files]))
    return sorted(np.array(texts)[counts & ~lines["cancelled"] & ~lines["unread"]])


def less(lines, order):
    return [text for text in lines if not text.startswith(f"{order} ")]


@pytest.mark.parametrize("without", [(), ["order"], ["time"], ["order", "time"]])
def test_a_month_adds_and_the_whole_history_again_replaces(without):
    assert kept(MAY, JUNE, without=without) == kept(MAY, MAY + JUNE, without=without) == sorted(MAY + JUNE)
    assert kept(MAY, JUNE, MAY + JUNE, without=without) == sorted(MAY + JUNE)


@pytest.mark.parametrize("without", [(), ["time"]])
def test_numbers_that_begin_again_remove_nothing(without):
    assert kept(MAY, RESTARTED, without=without) == sorted(MAY + RESTARTED)
    assert kept(MAY + RESTARTED, MAY + RESTARTED, without=without) == sorted(MAY + RESTARTED)


@pytest.mark.parametrize("without", [(), ["time"]])
def test_a_cancellation_removes_its_own_order_alone(without):
    assert kept(MAY, ["3 3 3 3 2 cancelled"], without=without) == less(MAY, 3)
    assert kept(MAY, ["3 3 3 40 2 cancelled"], without=without) == less(MAY, 3)
    assert kept(MAY, ["3 9 3 3 2 cancelled"], without=without) == MAY
    assert kept(MAY, ["3 3 9 40 2 cancelled"], without=without) == MAY


@pytest.mark.parametrize("day", [1, 35])
@pytest.mark.parametrize("without", [(), ["time"], ["order"]])
def test_a_refund_or_an_exchange_leaves_the_purchase(day, without):
    for later in ([f"1 1 1 {day} -1"], [f"1 1 1 {day} -1", f"1 1 7 {day} 1"]):
        assert kept(MAY, later + JUNE, without=without) == sorted(MAY + later + JUNE)
        assert kept(MAY, later + JUNE, later + JUNE, without=without) == sorted(MAY + later + JUNE)


@pytest.mark.parametrize("edit", ["1 1 2 1 3", "1 1 7 1 1", "1 1 2 2 1"], ids=["quantity", "product", "day"])
def test_an_order_that_is_stated_again_replaces_the_old_one_whole(edit):
    assert kept(MAY, [edit, *JUNE]) == sorted([*less(MAY, 1), edit, *JUNE])


def test_a_guest_s_order_that_gained_a_customer_counts_once():
    assert kept(["1 -1 1 1 1", *JUNE], ["1 4 1 1 1"]) == ["1 4 1 1 1", *JUNE]


@pytest.mark.parametrize("row", ["1 1 -1 1 1 unread", "-1 -1 -1 1 1 unread", "1 1 2 1 1 unpriced", "1 1 2 1 1 undated"])
def test_a_row_that_could_not_be_read_leaves_its_older_copy(row):
    assert kept(MAY, [MAY[0], row, *MAY[2:]]) == MAY


def test_an_order_that_is_split_between_two_files_keeps_both_parts():
    assert kept(MAY, ["5 2 7 5 1", *JUNE]) == sorted([*MAY, "5 2 7 5 1", *JUNE])


def test_the_same_lines_under_other_numbers_count_once():
    assert len(kept(MAY, ["9" + text for text in MAY])) == len(MAY)


def test_without_dates_or_numbers_a_repeat_purchase_is_added():
    assert kept(MAY, MAY[:1], without=["order", "time"]) == sorted(MAY + MAY[:1])
