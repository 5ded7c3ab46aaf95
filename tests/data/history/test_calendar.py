"""The first and last day, the gaps and the periods of generated shops."""

import numpy as np
import pandas as pd
import pytest

from data.history import calendar


def lines(first, last, rate, *, seed=0, closed=()):
    """Visits at this daily rate, but for the `closed` weekdays."""
    rng, days = np.random.default_rng(seed), pd.date_range(first, last)
    days = days[~days.day_of_week.isin(closed)]
    time = days.repeat(rng.poisson(rate, len(days)))
    return pd.DataFrame({"user": rng.integers(10**6, size=len(time)), "time": time})


def orders_on(*days, size=1):
    return pd.DataFrame({"user": np.arange(len(days)), "time": pd.to_datetime(days)}).loc[
        np.arange(len(days)).repeat(size)
    ]


def labels(found):
    return [each.label for each in found.periods("month")]


PRE_ORDERS = ("2024-04-12", "2024-04-19", "2024-04-30", "2024-05-02", "2024-05-20", "2024-06-03")


@pytest.mark.parametrize(
    "strays",
    [
        orders_on("2042-03-01"),
        orders_on(*PRE_ORDERS, size=40),
        orders_on("1970-01-01", "2042-03-01", *PRE_ORDERS),
        orders_on(*["2024-06-01"] * 150),
        orders_on(*pd.date_range("2024-04-10", periods=6)),
        orders_on(*["1970-01-01"] * 200),
    ],
)
def test_stray_dates_move_neither_end(strays):
    found = calendar.from_lines(pd.concat([lines("2024-01-01", "2024-04-09", 40), strays]))
    assert (found.first, found.last, found.gaps) == (pd.Timestamp("2024-01-01"), pd.Timestamp("2024-04-09"), ())
    assert labels(found) == ["Jan 2024", "Feb 2024", "Mar 2024", "Apr 2024 (part)"]
    assert not found.holds(strays["time"].to_numpy()).any()


@pytest.mark.parametrize("rate", [0.2, 0.5, 2, 30])
def test_a_steady_shop_of_any_size_has_no_strays_and_no_gaps(rate):
    for seed in range(15):
        shop = lines("2024-01-01", "2024-12-31", rate, seed=seed, closed=[5, 6] * (seed % 2))
        found = calendar.from_lines(shop)
        assert found.holds(shop["time"].to_numpy()).all() and not found.gaps


def test_a_missing_file_is_a_gap_and_a_holiday_is_not():
    parts = [("2024-01-01", "2024-02-09"), ("2024-04-01", "2024-05-20"), ("2024-05-30", "2024-06-30")]
    found = calendar.from_lines(pd.concat(lines(*days, 40) for days in parts))
    assert [gap.days for gap in found.gaps] == ["10 Feb 2024 to 31 Mar 2024"] and found.longest_silence == 51
    assert labels(found) == ["Jan 2024", "Feb 2024 (part)", "Mar 2024 (no data)", "Apr 2024", "May 2024", "Jun 2024"]
    assert len(found.trading_days_in(found.periods("month")[4])) == 31 - 9


def test_a_week_after_a_long_gap_is_not_stray():
    shop = pd.concat([lines("2022-01-01", "2023-12-31", 40), lines("2024-04-01", "2024-04-07", 40)])
    assert calendar.from_lines(shop).last == pd.Timestamp("2024-04-07")


def test_monthly_dates_have_no_gaps_and_one_trading_day_each():
    found = calendar.from_lines(orders_on(*pd.date_range("2024-01-01", periods=12, freq="MS").repeat(50)))
    assert (found.last, found.gaps, len(found.trading_days)) == (pd.Timestamp("2024-12-01"), (), 12)


def test_matched_days_have_the_same_weekdays():
    found = calendar.from_lines(lines("2023-01-01", "2023-03-31", 40, closed=[6]))
    january, february = found.matched_days(*found.periods("month")[:2])
    assert len(january) == 24 and sorted(january.day_of_week) == sorted(february.day_of_week)
