import numpy as np
import pandas as pd
import pytest

from models.core.attributes import attributes
from tests.tiny import tiny_run


def sizes(title, **columns):
    found = attributes(tiny_run(users=columns), "users")[title]
    return list(zip(found.labels, found.sizes.tolist(), strict=True))


def test_categories_come_largest_first_and_a_missing_value_has_no_label():
    assert sizes("Home town", home_town=pd.Categorical(["Ayr", "Ely", "Ely", None])) == [("Ely", 2), ("Ayr", 1)]


def test_ages_are_banded_and_split_at_forty():
    ages = [17, 18, 24.5, 39, 40, 70, np.nan]
    assert sizes("Age", Age=ages) == [("Under 18", 1), ("18–24", 2), ("35–44", 2), ("55 and over", 1)]
    assert sizes("Age, under and over 40", Age=ages) == [("Under 40", 4), ("40 and over", 2)]


def test_ages_known_as_bands_are_split_between_two_bands():
    bands = ["Under 18", "35-44", "45-49", "56+"]
    assert sizes("Age, under and over 45", Age=pd.Categorical(bands, bands, True)) == [
        ("Under 45", 2),
        ("45 and over", 2),
    ]


def test_a_row_with_a_list_is_in_each_of_its_groups():
    genres = attributes(tiny_run(items={"Genres": [["War", "Drama"], ["Drama", "Drama"], [], None]}), "items")["Genres"]
    assert genres.labels == ["Drama", "War"]
    assert genres.counts(np.array([0, 1, 2])).tolist() == [2, 1]
    assert genres.mask(["War", "Western"]).tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(100.0),
        np.linspace(0, 1e-6, 100),
        np.geomspace(0.01, 1e9, 100),
        np.r_[np.zeros(90), np.arange(1, 11)],
        np.r_[np.full(90, 0.5), np.linspace(1, 2, 10)],
        np.linspace(-5, 5, 100),
    ],
)
def test_bands_hold_every_number_once_and_in_order(numbers):
    found = attributes(tiny_run(users={"Spend": numbers}), "users")["Spend"]
    assert 2 <= len(found.labels) <= 5
    assert np.concatenate([found.rows(label) for label in found.labels]).tolist() == list(range(100))


def test_dates_are_grouped_by_month():
    joined = pd.to_datetime(["2020-01-05", "2020-01-20", "2020-06-01", None])
    assert sizes("Joined", Joined=joined) == [("2020-01", 2), ("2020-06", 1)]


def test_columns_that_make_no_groups_are_not_offered():
    columns = {
        "Email": pd.Categorical([f"{n}@example.com" for n in range(200)]),
        "Country": pd.Categorical(["Peru"] * 200),
        "Age": np.full(200, np.nan),
        "Joined": pd.to_datetime([None] * 200),
    }
    assert list(attributes(tiny_run(users=columns), "users")) == ["Products bought"]
