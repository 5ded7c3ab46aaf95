import numpy as np
import pytest

from data.words import amount, clipped, percents, short_title, words_for


def test_the_words_follow_the_kind_of_data():
    template = "{Users} who {liked} this {item}"
    assert words_for("events").fill(template) == "Customers who bought this product"
    assert words_for("ratings").fill(template) == "Users who liked this item"


@pytest.mark.parametrize(
    ("number", "currency", "text"),
    [
        (1200.4, None, "1,200"),
        (np.float32(-5), "£", "-£5.00"),
        (60, "£", "£60"),
        (1200, "GBP", "1,200 GBP"),
        (2.5e8, "zł", "250M zł"),
    ],
)
def test_money_has_its_currency_where_one_is_known(number, currency, text):
    assert amount(number, currency) == text


@pytest.mark.parametrize(
    ("title", "short"),
    [
        ("Godfather, The (1972)", "The Godfather"),
        ("RED LUNCH BOX", "Red lunch box"),
        ("ABBA", "ABBA"),
        ("(500)", "(500)"),
        ("Dr. Strangelove or: How I Learned to Stop Worrying (1963)", "Dr. Strangelove or: How I Learned…"),
    ],
)
def test_a_short_title_keeps_whole_words(title, short):
    assert short_title(title) == short


def test_text_without_spaces_is_clipped_too():
    assert clipped("x" * 50, 10) == "x" * 9 + "…"


@pytest.mark.parametrize(
    ("shares", "texts"),
    [((0.62, 0.28), ("62%", "28%")), ((0.024, 0.016), ("2.4%", "1.6%")), ((0.003, 0.002), ("0.30%", "0.20%"))],
)
def test_two_shares_that_differ_are_written_differently(shares, texts):
    assert percents(*shares) == texts
