"""Totals agree with the lines and with each other, and periods are compared like with like."""

import numpy as np
import pandas as pd
import pytest

from components.explore import period as period_control
from data.history import orders
from models.analysis import periods, sales
from models.analysis.customers import habits, reasons
from models.analysis.items import baskets
from models.analysis.trends import changes, headlines, trends
from tests import shops
from tests.shops import GUEST


def opening(run):
    return headlines.sentences(run, trends.table(run, "month"))


@pytest.fixture(scope="module")
def books():
    """With guests, refunds, and a customer who sends back all that they bought."""
    lines = shops.steady(300, "2024-01-01", "2024-04-30", 30, guests=0.25)
    refunds = lines[::40].assign(time=lambda each: each["time"] + pd.Timedelta(days=9), quantity=-1.0)
    refunds = refunds[refunds["time"] < "2024-05-01"].assign(spend=lambda each: -each["spend"])
    regretted = shops.lines_of([(300, 1, "2024-03-05", 9000, 1, 70), (300, 1, "2024-04-02", 9000, -1, -65)])
    return pd.concat([lines, refunds, regretted], ignore_index=True)


@pytest.fixture(scope="module")
def run(books, tmp_path_factory):
    return shops.run_of(tmp_path_factory.mktemp("books"), books)


def test_trends_and_the_period_control_give_the_totals_of_the_lines(run, books):
    table, month = trends.table(run, "month"), books["time"].dt.strftime("%Y-%m")
    everyone = table[table["kind"] == "everyone"].set_index("period")
    for key, lines in books.groupby(month):
        bought = lines[lines["quantity"] > 0]
        customers, placed = bought["user"][bought["user"] != GUEST].nunique(), bought["order"].nunique()
        revenue, guests = lines["spend"].sum(), lines["spend"][lines["user"] == GUEST].sum()
        assert everyone.loc[key, ["active", "orders", "revenue"]].tolist() == [customers, placed, revenue]
        remark = " (1 not on the map)" if key == "2024-03" else ""
        assert period_control.line(run, periods.named(run, key), None) == (
            f"{customers} customers active{remark} · {placed:,} orders · {revenue:,.0f} net revenue, "
            f"{guests:,.0f} of it from guests"
        )
    parts = table[table["kind"] != "everyone"].groupby("period")[["orders", "revenue"]].sum()
    assert parts.to_numpy().tolist() == everyone[["orders", "revenue"]].to_numpy().tolist()


def test_products_sales_include_guests_and_customers_totals_say_what_they_leave_out(run, books):
    by_item = books.groupby("item")["spend"].sum()
    assert sales.ledger(run, "items")["revenue"].tolist() == by_item.tolist()
    guests = books[books["user"] == GUEST]
    assert sales.ledger(run, "users")["revenue"].sum() == books["spend"].sum() - guests["spend"].sum() - 5
    assert f"leaves out {guests['spend'].sum():,.0f} from guests and 5.00 from customers who kept" in sales.scope(run)
    assert f"includes {guests['spend'][guests['item'] == 3].sum():,.0f} from guests" in sales.scope(run, 3)


def test_data_stored_without_its_guests_says_so(tmp_path):
    run = shops.run_of(tmp_path, shops.steady(50, "2024-01-01", "2024-01-31", 5), has_guests=False)
    assert sales.WITHOUT_GUESTS in sales.scope(run) and trends.caveats(run) == [sales.WITHOUT_GUESTS]


def test_guests_orders_show_what_is_bought_together(tmp_path):
    lines = shops.steady(100, "2024-01-01", "2024-01-31", 20)
    pairs = [(GUEST, item, "2024-01-10", 5000 + order, 1, 5) for order in range(40) for item in (0, 7)]
    found = baskets.together(shops.run_of(tmp_path, pd.concat([lines, shops.lines_of(pairs)])), 0)
    assert found[["item", "count"]].to_numpy().tolist() == [[7, 40]]


def test_an_order_counts_once_and_a_number_that_is_used_again_twice():
    rows = [(0, 0, "2024-05-01", 3, 1, 5), (0, 1, "2024-05-03", 3, 1, 6), (0, 1, "2024-05-09", 3, -1, -6)]
    rows += [(0, 0, "2024-06-02", 3, 1, 7), (1, 0, "2024-06-02", 3, 1, 8), (1, 2, "2024-06-04", 4, 1, 2)]
    table = orders.from_dataset(shops.dataset(shops.lines_of(rows), fees=("2",))).table
    assert table["placed"].tolist() == [True, False, False, True, True, False]
    assert table["revenue"].tolist() == [5, 6, -6, 7, 8, 2]


def test_without_numbers_guests_lines_are_one_order_only_if_they_share_a_moment():
    times = ["2024-05-01 10:00", "2024-05-01 10:00", "2024-05-01 11:00", "2024-05-02 00:00", "2024-05-02 00:00"]
    rows = [(user, item, time, 0, 1, 5) for user in (0, GUEST) for item, time in enumerate(times)]
    table = orders.from_dataset(shops.dataset(shops.lines_of(rows).drop(columns="order"))).table
    assert table.groupby("user")["placed"].sum().to_dict() == {GUEST: 4, 0: 2}


def test_a_line_with_neither_a_customer_nor_a_price_is_no_order():
    rows = [(0, 0, "2024-05-01", 0, 1, 0), (GUEST, 0, "2024-05-01", 1, 30, 0), (GUEST, 0, "2024-05-01", 2, 1, 5)]
    assert orders.from_dataset(shops.dataset(shops.lines_of(rows))).table["placed"].tolist() == [False, True, True]


def test_one_large_order_is_no_trend_and_hides_none(tmp_path):
    lines, large = (
        shops.steady(900, "2024-01-01", "2024-03-31", 40),
        shops.lines_of([(0, 0, "2024-03-05", 9000, 1, 1e5)]),
    )
    risen = lines[(lines["time"] >= "2024-03") | (lines["order"] % 2 == 0)]
    told = [opening(shops.run_of(tmp_path / str(len(each)), pd.concat([each, large])))[0] for each in (lines, risen)]
    assert ["within chance" in sentence for sentence in told] == [True, False]


def test_a_customers_orders_and_last_purchase_are_the_same_everywhere(tmp_path):
    rows = [(50, 0, ("2024-01-10", "2024-01-20")[order % 2], 1000 + order, 1, 5) for order in range(17)]
    rows += [(50, 1, "2024-01-25", 2000, 1, 5), (50, 1, "2024-01-26", 2000, -1, -5), (50, 2, "2042-01-01", 2001, 1, 5)]
    run = shops.run_of(tmp_path, pd.concat([shops.steady(50, "2024-01-01", "2024-01-31", 20), shops.lines_of(rows)]))
    assert reasons.for_reorders(run, 50, np.array([0])) == ["Bought 17 times, last 11 days before the data ends"]
    assert sales.ledger(run, "users").at[50, "last"] == pd.Timestamp("2024-01-25")
    assert habits.table(run).loc[50, ["orders", "days_since"]].tolist() == [19, 6]


@pytest.mark.parametrize("weekdays", [(1,) * 7, (1, 1, 1, 1, 1, 5, 0)])
def test_a_steady_shop_shows_no_change(tmp_path, weekdays):
    lines = shops.steady(40_000, "2022-12-01", "2023-02-28", 1500, weekdays=weekdays)
    run = shops.run_of(tmp_path, lines)
    for keys in (["2022-12", "2023-01"], ["2023-01", "2023-02"]):
        compared = periods.comparison(run, keys)
        assert not changes.by_segment(run, compared)["change"].any() and changes.by_item(run, compared).empty
    assert changes.by_segment(run, compared)["by_calendar"].any()
    assert "like for like the same as in Jan 2023" in opening(run)[0]
    assert opening(run)[2] == "Like for like, no segment grew or shrank by more than chance."


def test_subscriptions_do_not_grow_in_a_short_month(tmp_path):
    billed = [pd.Timestamp("2022-12-01") + pd.Timedelta(days=user % 31) for user in range(1550)]
    rows = [
        (user, 0, day + pd.DateOffset(months=month), 0, 1, 9) for month in range(3) for user, day in enumerate(billed)
    ]
    run = shops.run_of(tmp_path, shops.lines_of(rows).drop(columns="order"))
    assert opening(run)[0] == "Revenue in Feb 2023 was 13,950, about the same as in Jan 2023."


def test_a_real_fall_in_a_short_month_is_told_by_the_day_too(tmp_path):
    lines = shops.steady(3000, "2022-12-01", "2023-02-28", 100).assign(spend=10.0)
    lines = lines[(lines["time"] < "2023-02-01") | (lines["order"] % 2 == 0)]
    january, february = (lines["spend"][lines["time"].dt.month == month].sum() for month in (1, 2))
    assert opening(shops.run_of(tmp_path, lines))[0].endswith(
        f"{1 - february / january:.0%} less than in Jan 2023, which is {1 - february / 28 / (january / 31):.0%} less "
        "a day (28 trading days against 31)."
    )


def test_stray_dates_change_no_period_and_are_accounted_for(tmp_path):
    lines = shops.steady(300, "2024-01-01", "2024-04-09", 30)
    days = ["2024-04-20", "2024-04-30", "2024-05-06", "2024-05-20", "2024-05-31", "2024-06-03", "2042-01-05"]
    strays = shops.lines_of([(user, 0, day, 9000 + user, 1, 20) for user, day in enumerate(days)])
    clean, run = (shops.run_of(tmp_path / str(len(each)), each) for each in (lines, pd.concat([lines, strays])))
    pd.testing.assert_frame_equal(trends.table(run, "month"), trends.table(clean, "month"))
    assert opening(run) == opening(clean) and trends.caveats(clean) == []
    assert "leave out 7 orders and 140 of revenue" in trends.caveats(run)[0]


def test_a_skipped_month_is_no_rise(tmp_path):
    lines = shops.steady(300, "2024-01-01", "2024-06-30", 30)
    lines = lines[~lines["time"].between("2024-04-10", "2024-05-31")]
    run = shops.run_of(tmp_path, lines, summary={"earlier_dates": ["2024-01-01", "2024-04-09"]})
    assert "in Jun 2024" in opening(run)[0] and "in Mar 2024" in opening(run)[0]
    assert any(words in opening(run)[0] for words in ("the same", "within chance"))
    assert "nothing from 10 Apr 2024 to 31 May 2024" in trends.caveats(run)[0]
    update = periods.comparison(run, [periods.UPDATE])
    assert (update.first.name, update.second.name) == ("Mar 2024", "Jun 2024")
    assert trends.table(run, "month").query("period == '2024-06'")["lapsed"].isna().all()
