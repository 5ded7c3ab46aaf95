import numpy as np
import pandas as pd
import pytest

from models.analysis import contrasts, segments
from tests import handmade


@pytest.fixture
def planted(run, shop):
    """For each segment, the planted taste that most of its users have."""
    found = segments.of(run)
    return [np.bincount(shop.user_taste[found.users == each]).argmax() for each in range(len(found.names))]


def test_the_planted_tastes_are_the_segments(run, shop, planted):
    found = segments.of(run)
    assert sorted(planted) == list(range(len(shop.tastes)))
    assert np.mean(np.take(planted, found.users) == shop.user_taste) > 0.85
    assert np.mean(np.take(planted, found.items) == shop.item_taste) > 0.9
    assert list(found.sizes) == sorted(found.sizes, reverse=True)


def test_segments_are_named_after_their_planted_categories(run, shop, planted):
    for name, taste in zip(segments.of(run).names, planted, strict=True):
        assert set(name.split(" & ")) == set(shop.tastes[taste].categories)


def test_a_segments_favourites_are_its_planted_products(run, shop, planted):
    for contrast, taste in zip(contrasts.of_segments(run), planted, strict=True):
        assert [shop.item_taste[each.row] for each in contrast.favourites[0][:8]] == [taste] * 8
        kinds = [each.label for each in contrast.kinds if each.more]
        assert set(kinds[:2]) == set(shop.tastes[taste].categories)


def test_planted_demographics_are_reported_and_an_unrelated_one_is_not(run, shop, planted):
    for contrast, taste in zip(contrasts.of_segments(run), np.take(shop.tastes, planted), strict=True):
        commoner = {each.label for found in contrast.traits.values() for each in found if each.real and each.more}
        if abs(taste.women - 0.5) > 0.25:
            assert commoner & {"Female", "Male"} == {"Female" if taste.women > 0.5 else "Male"}
        if abs(taste.age - 40) > 10:
            assert commoner & {"Under 40", "40 and over"} == {"Under 40" if taste.age < 40 else "40 and over"}
        assert not any(each.real for each in contrast.traits["Region"])


def test_the_segments_revenues_add_up_to_the_shops(run, shop):
    revenues = [contrast.sales[0].revenue for contrast in contrasts.of_segments(run)]
    assert sum(revenues) == pytest.approx(shop.dataset.pairs["spend"].sum())


@pytest.mark.parametrize(("sizes", "count"), [([200], 1), ([120, 80], 2), ([90, 70, 50, 30], 4), ([40] * 14, 10)])
def test_the_number_of_segments_follows_the_data(tmp_path, sizes, count):
    assert len(segments.of(handmade.islands(tmp_path, sizes)).names) == count


def test_two_users_at_one_spot_are_one_segment_without_items(tmp_path):
    found = segments.of(handmade.stored(tmp_path, handmade.dataset(np.eye(2))))
    assert (len(found.names), found.users.tolist(), found.items.tolist()) == (1, [0, 0], [-1, -1])


def names(tmp_path, **items):
    return segments.of(handmade.islands(tmp_path, [90, 60], each=6, items=items)).names


def test_names_come_from_shared_phrases_where_there_are_only_titles(tmp_path):
    looks = ["RED", "OWL", "TARTAN", "PLAIN", "FLORAL", "STRIPY"]
    bottles = [f"{look} HOT WATER BOTTLE" for look in looks]
    bags = [f"{size} BAG {look}" for size in ("JUMBO", "LUNCH") for look in looks[:3]]
    assert names(tmp_path, name=bottles + bags) == ["Hot Water Bottle", "Jumbo Bag & Lunch Bag"]


def test_years_tell_segments_of_one_category_apart(tmp_path):
    genre = pd.Categorical(["Drama"] * 12)
    years = [1941.0, 1944, 1948, 1952, 1955, 1958, *[1999.0] * 6]
    assert names(tmp_path, Genre=genre, Year=years) == ["Favourites of 1940s–50s", "Favourites of 1999"]


def test_no_name_is_part_of_another(tmp_path):
    years = [1999.0] * 3 + [2000.0] * 3 + [1999.0] * 6
    first, second = segments.of(
        handmade.islands(tmp_path, [90, 60, 50], each=6, items={"Year": years + [1950.0] * 6})
    ).names[:2]
    assert (first, second) == ("Favourites of 1999–2000", "Items like i6 & i7")


def test_names_fall_back_on_examples_and_then_on_ids(tmp_path):
    titles = ["Godfather, The (1972)", "Fargo (1996)", *"ABCD", "Alien: Covenant", "X" * 40, *"EFGH"]
    assert names(tmp_path, name=titles) == ["Godfather & Fargo", "Alien & E"]
    assert names(tmp_path / "ids") == ["Items like i0 & i1", "Items like i6 & i7"]
