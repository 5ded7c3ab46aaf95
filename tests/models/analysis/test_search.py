import pytest

from models.analysis.items.search import search
from tests.tiny import tiny_run

TITLES = [
    "Godfather: Part II, The (1974)",
    "Godfather, The (1972)",
    "Amélie (2001)",
    "Schindler's List (1993)",
    "Theatre of Blood (1973)",
    "Heat (1995)",
    "Straße <b>& (co",
    "千と千尋",
]


@pytest.fixture(scope="module")
def films():
    """Earlier titles have more likes."""
    likes = [(user, item) for item in range(len(TITLES)) for user in range(len(TITLES) - item)]
    return tiny_run(items={"name": TITLES, "id": [f"F-0{n}" for n in range(len(TITLES))]}, likes=likes)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("the godfather", [1, 0]),
        ("GODF", [0, 1]),
        ("1974 godfather", [0]),
        ("amelie", [2]),
        ("Amélie", [2]),
        ("schindlers", [3]),
        ("heat", [5, 4]),
        ("strasse <b>& (", [6]),
        ("千尋", [7]),
        ("f-03", [3]),
        ("casablanca", []),
        (" .* ", []),
    ],
)
def test_items_are_found_as_people_type_them(films, query, rows):
    assert search(films, "items", query) == rows


def test_an_exact_id_comes_first_among_thousands_that_contain_it():
    crowd = tiny_run(likes=[(user, 0) for user in range(30_000)] + [(user, 1) for user in range(2, 30_000)])
    assert search(crowd, "users", "1", limit=3) == [1, 10, 11]


@pytest.mark.parametrize("query", ["User 196", "user  196 ", "Customer 196"])
def test_one_with_no_name_is_found_as_the_page_calls_it(query):
    crowd = tiny_run(likes=[(user, 0) for user in range(2000)] + [(1960, 1)])
    assert search(crowd, "users", query)[0] == 196
    assert search(crowd, "items", query) == []
