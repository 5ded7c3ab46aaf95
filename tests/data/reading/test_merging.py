"""Repeated pairs, periods and exclusions, and the account of every row."""

import pytest

from data.errors import DataError
from data.questions import Question
from data.reading import summary
from tests.tables import pairs, skipped

ORDERS = """customer,sku,description,quantity,price,date
ann,1,Mug,2,5,2024-01-10
ann,1,Mug,3,4,2024-02-10 18:00
ann,1,Mug,-1,4,2024-03-10
ann,2,Pot,1,20,2024-01-10
ann,2,Pot,-1,20,2024-01-20
ann,P,Postage,1,3,2024-01-10
bob,2,Pot,1,20,2024-02-10
,2,Pot,1,20,2024-02-10
NULL,1,Mug,1,5,2024-02-10
cy,1,mug (damaged),500,2,2024-03-01
"""


def test_quantities_add_up_and_returns_subtract(read):
    dataset = read(ORDERS)
    assert pairs(dataset) == {("ann", "1"): 4, ("bob", "2"): 1, ("cy", "1"): 500}
    assert pairs(dataset, "spend")["ann", "1"] == 18
    assert str(pairs(dataset, "last")["ann", "1"]) == "2024-02-10 18:00:00"
    assert list(dataset.items["name"]) == ["Mug", "Pot"]


def test_the_summary_accounts_for_every_row(read):
    dataset = read(ORDERS)
    facts = summary.as_json(dataset)
    assert [facts[name] for name in ("rows_read", "interactions", "rows_merged", "rows_skipped")] == [10, 3, 7, 0]
    assert (facts["guest_rows"], facts["guest_spend"], facts["spend"]) == (2, 25, 1041)
    assert dataset.everyone("items")["id"][dataset.guest_lines["item"]].tolist() == ["1", "2"]
    fewer = read(ORDERS, until="2024-02-29")
    assert "2 skipped: after 2024-02-29 (table.csv, lines 4, 11)" in summary.as_text(fewer)


def test_the_latest_rating_wins_by_date_and_else_by_line(read):
    rows = ["a,x,5,2024-03-01", "a,x,1,2024-01-01", "b,y,2,2024-01-01", "b,y,3,2024-01-01", "b,y,4,"]
    text = "\n".join(["user,item,rating,date", *rows])
    assert pairs(read(text)) == {("a", "x"): 5, ("b", "y"): 3}
    assert pairs(read(text, date="none")) == {("a", "x"): 1, ("b", "y"): 4}


def test_a_refund_subtracts_where_there_are_no_quantities(read):
    dataset = read("customer,product,amount\na,x,10\na,x,-10\na,y,5\na,y,-2\nb,x,10\n")
    assert pairs(dataset, "spend") == {("a", "y"): 3, ("b", "x"): 10}


def test_a_period_includes_both_its_days(read):
    assert pairs(read(ORDERS, since="2024-02-10", until="2024-02-10")) == {("ann", "1"): 3, ("bob", "2"): 1}


def test_exclusions_take_ids_or_names(read):
    dataset = read(ORDERS, exclude_items=["postage"], exclude_users=["cy"])
    assert pairs(dataset) == {("ann", "1"): 4, ("bob", "2"): 1}
    assert skipped(dataset)["excluded product"] == [7]


@pytest.mark.parametrize(
    ("choices", "advice"),
    [
        ({"exclude_items": ["Postge"]}, "called “Postge”"),
        ({"since": "2030-01-01"}, "No row .* before 2030-01-01"),
        ({"since": "10/02/2024"}, "Write it as"),
        ({"since": "2024-01-01", "date": "none"}, "no dates"),
        ({"encoding": "klingon"}, "klingon"),
    ],
)
def test_a_choice_that_cannot_apply_is_refused(read, choices, advice):
    with pytest.raises(DataError, match=advice):
        read(ORDERS, **choices)


def test_an_orders_total_is_not_taken_for_that_of_each_line(read):
    rows = "1,a,x,30\n1,a,y,30\n2,b,x,12\n2,b,y,12\n"
    with pytest.raises(Question, match="--order-total-column total"):
        read("order,customer,product,total\n" + rows)
    assert read("order,customer,product,total\n" + rows, order_total="total").pairs["spend"].tolist() == [15, 15, 6, 6]
    assert read("order,customer,product,line total\n" + rows).pairs["spend"].sum() == 84


def test_orders_that_fell_through_are_no_purchases_and_a_return_still_subtracts(read):
    orders = """Order,Customer,SKU,Quantity,Financial Status
1,ann,A,3,paid
2,ann,B,1,Cancelled
2,,C,1,
3,bob,B,1,partially_refunded
4,bob,A,1,wc-failed
5,ann,A,1,refunded
6,ann,A,-1,refunded
"""
    assert pairs(read(orders)) == {("ann", "A"): 3, ("bob", "B"): 1}
    assert len(pairs(read(orders, ignore=["Financial Status"]))) == 5
