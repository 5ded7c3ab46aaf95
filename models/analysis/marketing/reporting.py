"""A saved campaign's result in plain words, for its panel, for Trends and for the command line."""

import pandas as pd

from data.store.runs import Run
from data.words import amount, day, percent, words_for
from models.analysis import sales
from models.analysis.marketing import control_groups
from models.analysis.marketing.saved_campaigns import Outcome, Record, Result, Status, Verdict
from models.forecast.intervals import Range

HEADLINES = {
    Status.WAITING: "Still running",
    Status.RUNNING: "Still running",
    Status.INCOMPLETE: "Days are missing",
    Status.UNDATED: "No result",
    Verdict.MORE: "It worked",
    Verdict.FEWER: "The mailed did worse",
    Verdict.SAME: "Little or no effect",
    Verdict.TOO_FEW: "Too few to tell",
    Verdict.NO_CONTROL: "No control group",
}


def days(record: Record) -> str:
    """Empty where the data has no dates."""
    if record.since is None or record.until is None:
        return ""
    return f"{day(pd.Timestamp(record.since))} to {day(pd.Timestamp(record.until))}"


def headline(result: Result) -> str:
    return HEADLINES[result.verdict or result.status]


def explanation(run: Run, result: Result) -> str:
    """The sentences that follow the headline."""
    if result.status == Status.INCOMPLETE:
        return "The data lacks some of its days. Add the file that has them."
    if result.data_until is None or result.record.until is None:
        return "The data has no dates, so it cannot tell who came afterwards."
    if result.verdict is None:
        last = pd.Timestamp(result.record.until)
        return f"The data ends on {day(result.data_until)}. Add data up to {day(last)} to see how it did."
    lift, mailed, control = result.lift, result.mailed, result.control
    if not (lift and mailed and control):
        return "There is nobody to compare the mailed with, so nothing shows what the mailing caused."
    words = words_for(run.dataset.kind)
    rates = f"{rate(mailed)} of the mailed {words.liked}, against {rate(control)} of those held back."
    low, high = (round(end * mailed.customers) for end in (lift.low, lift.high))
    sure = f"with {percent(control_groups.CONFIDENCE)} confidence"
    return f"{rates} The mailing brought between {_gain(low)} and {_gain(high)} {words.fans}, {sure}."


def rate(outcome: Outcome) -> str:
    """Such as "12% (33 of 270)"."""
    return f"{percent(outcome.rate)} ({outcome.buyers:,} of {outcome.customers:,})"


def points(lift: Range) -> str:
    """Such as "+2.2 points (−13.7 to +10.4)"."""
    middle, low, high = (f"{100 * each:+.1f}".replace("-", "−") for each in (lift.expected, lift.low, lift.high))
    return f"{middle} points ({low} to {high})"


def expected_buyers(buyers: Range) -> tuple[str, str]:
    """The number, with a decimal only while it is small, and its range."""
    middle = f"{buyers.expected:.1f}" if buyers.expected < 10 else f"{buyers.expected:,.0f}"
    return middle, f"{buyers.low:,.0f} to {buyers.high:,.0f}"


def expected_revenue(run: Run, revenue: Range) -> tuple[str, str]:
    """The amount in its currency, and its range without."""
    return sales.money(run, round(revenue.expected)), f"{amount(round(revenue.low))} to {amount(round(revenue.high))}"


def _gain(buyers: int) -> str:
    return f"{-buyers:,} fewer" if buyers < 0 else f"{buyers:,} more"
