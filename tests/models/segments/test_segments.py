from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score

from data.samples import demo
from data.store import Store
from models import labelling
from models.analysis.groups import contrasts
from models.core import catalogue, likeness
from models.segments import mixture, terms
from models.training.stored import assign_segments, stored_segments
from tests import handmade


@pytest.fixture(scope="module")
def shop():
    """At full size. In a small one, users run out of their first taste's items, and the second looks as strong."""
    return demo.shop()


@pytest.fixture(scope="module")
def run(shop, tmp_path_factory):
    return handmade.stored(tmp_path_factory.mktemp("segments"), shop.dataset)


@pytest.fixture
def planted(run, shop):
    """For each segment, the planted taste that most of its users have."""
    found = stored_segments(run)
    return [np.bincount(shop.user_taste[found.users == each]).argmax() for each in range(len(found.names))]


def test_the_planted_tastes_are_the_segments(run, shop, planted):
    found = stored_segments(run)
    assert sorted(planted) == list(range(len(shop.tastes)))
    assert np.mean(np.take(planted, found.users) == shop.user_taste) > 0.85
    assert np.mean(np.take(planted, found.items) == shop.item_taste) > 0.9
    assert list(found.sizes) == sorted(found.sizes, reverse=True)


def test_segments_are_named_after_their_planted_categories(run, shop, planted):
    for name, taste in zip(stored_segments(run).names, planted, strict=True):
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
    assert len(stored_segments(handmade.islands(tmp_path, sizes)).names) == count


def test_two_users_at_one_spot_are_one_segment_without_items(tmp_path):
    found = stored_segments(handmade.stored(tmp_path, handmade.dataset(np.eye(2))))
    assert (len(found.names), found.users.tolist(), found.items.tolist()) == (1, [0, 0], [-1, -1])


def names(tmp_path, **items):
    return stored_segments(handmade.islands(tmp_path, [90, 60], each=6, items=items)).names


def test_names_come_from_shared_phrases_where_there_are_only_titles(tmp_path):
    looks = ["RED", "OWL", "TARTAN", "PLAIN", "FLORAL", "STRIPY"]
    bottles = [f"{look} HOT WATER BOTTLE" for look in looks]
    bags = [f"{size} BAG {look}" for size in ("JUMBO", "LUNCH") for look in looks[:3]]
    assert names(tmp_path, name=bottles + bags) == ["Hot Water Bottle", "Bag"]


def test_years_tell_segments_of_one_category_apart(tmp_path):
    genre = pd.Categorical(["Drama"] * 12)
    years = [1941.0, 1944, 1948, 1952, 1955, 1958, *[1999.0] * 6]
    assert names(tmp_path, Genre=genre, Year=years) == ["Favourites of the 1940s–50s", "Favourites of 1999"]


def test_a_name_says_how_much_it_covers(tmp_path):
    hearts = [f"{look} heart" for look in ("Wicker", "Zinc", "Slate", "Wooden", "Felt", "Glass")]
    run = handmade.islands(tmp_path, [90, 60], each=6, items={"name": hearts + [letter * 50 for letter in "AEIOUY"]})
    found = stored_segments(run)
    assert (found.names, found.covers) == (["Heart", "Niche Picks"], [pytest.approx((1, 0)), None])


@pytest.mark.parametrize(
    ("title", "phrase"),
    [
        ("Pour une tasse rouge {}1", "Tasse"),
        ("Set of 3 large bags {}9", "Bags"),
        ("Für die große Küche {}-7", "Küche"),
        ("Набор для чая {}2", "Чая"),
        ("{}5 陶瓷茶杯", "陶瓷茶杯"),
        ("FRZN PZZS {}0", None),
    ],
)
def test_phrases_hold_no_filler_and_no_code_in_any_language(title, phrase):
    items = pd.DataFrame({"id": [*"123"], "name": [title.format(letter) for letter in "abc"]})
    assert [term.text for term in terms.phrases(items)] == ([phrase] if phrase else [])


def test_labels_that_mean_nothing_alone_are_no_names():
    labels = ["69", "Private", "S100205", "FRZN MEAT", "BBQ DVD", "SOFT DRINKS", "DVD", "Café", "緑茶"]
    assert [label for label in labels if terms.is_plain(label)] == ["SOFT DRINKS", "DVD", "Café", "緑茶"]


def test_a_segment_that_no_words_set_apart_is_named_for_how_it_buys(tmp_path):
    likes = np.repeat([[1] * 8 + [0] * 3, [0] * 8 + [1] * 3], 60, axis=0)
    found = stored_segments(handmade.stored(tmp_path, handmade.dataset(likes)))
    assert (found.names[found.users[0]], found.names[found.users[-1]]) == ("A Bit of Everything", "Few Products")


def test_segments_that_differ_only_in_ids_are_numbered(tmp_path):
    assert stored_segments(handmade.islands(tmp_path, [60, 60])).names == ["Segment 1", "Segment 2"]


def test_a_category_in_codes_is_the_last_resort_and_never_stands_bare(tmp_path):
    items = {"aisle": pd.Categorical(["A101"] * 6 + ["A202"] * 6)}
    found = stored_segments(handmade.islands(tmp_path, [60, 60], each=6, items=items))
    assert sorted(found.names) == ["Aisle A101", "Aisle A202"]


def test_a_sentence_gives_the_true_shares(tmp_path):
    likes = np.repeat([[1, 1, 1, 0, 0, 0, 1], [0, 0, 0, 1, 1, 1, 1]], [90, 60], axis=0)
    items = {"name": [*"ABCDEFG"], "Aisle": pd.Categorical(["Tea"] * 3 + ["Soap"] * 4)}
    found = stored_segments(handmade.stored(tmp_path, handmade.dataset(likes, items=items)))
    assert found.names == ["Tea", "Soap"]
    assert (
        found.sentences[1]
        == "100% of their purchases are of such products as “D” and “E”, against 25% of everyone else's."
    )


def test_shuffled_purchases_show_no_tastes(tmp_path, run):
    likes = np.zeros(run.ratings.shape)
    likes[run.ratings.user, np.random.default_rng(0).permutation(run.ratings.item)] = 1
    found = stored_segments(handmade.stored(tmp_path, handmade.dataset(likes)))
    assert found.tasteless and found.names == ["All customers"] and "no tastes" in found.sentences[0]
    assert not stored_segments(run).tasteless


def test_the_catalogue_finds_the_tastes_of_a_shop_with_few_purchases(shop):
    whole, rng = shop.dataset.ratings(), np.random.default_rng(0)
    few = whole.where(rng.random(len(whole)) < 0.12)
    shuffled = replace(few, item=rng.permutation(few.item))

    def segments(ratings):
        found = likeness.fit(ratings, catalogue.describe(shop.dataset.items), likeness.LikenessConfig())
        return mixture.fit(ratings, mixture.MixtureConfig(), seed=0, likeness=found).segment

    assert adjusted_rand_score(segments(few), shop.user_taste) > 0.35
    assert not segments(shuffled).any()


def test_segments_come_back_with_another_seed_and_a_twentieth_of_the_pairs_dropped(run):
    ratings, config = run.ratings, mixture.MixtureConfig()
    again = mixture.fit(ratings.where(np.random.default_rng(0).random(len(ratings)) > 0.05), config, seed=1)
    assert adjusted_rand_score(again.segment, stored_segments(run).users) > 0.9
    assert not any(stored_segments(run).loose)


def test_segments_that_lump_unrelated_small_groups_are_loose_and_the_large_ones_are_not():
    island = np.repeat(np.arange(42), [300, 300, *[20] * 40])
    likes = (island[:, None] == np.arange(42).repeat(10)) & (np.random.default_rng(0).random((len(island), 420)) < 0.7)
    found = mixture.fit(handmade.dataset(likes).ratings(), mixture.MixtureConfig(), seed=0)
    assert not found.loose[found.segment[[0, 300]]].any()
    assert found.loose.sum() >= 3


def test_any_likes_are_assigned_by_the_stored_tastes(tmp_path):
    run = handmade.islands(tmp_path, [90, 60], each=3)
    likes = sp.csr_array(np.array([[0, 0, 0, 1, 0, 0], [1, 1, 0, 0, 0, 1], [0] * 6]))
    assert assign_segments(run, likes).tolist() == [1, 0, -1]


def test_an_editors_name_is_shown_by_id(tmp_path):
    run = handmade.islands(tmp_path, [60, 60])
    labelling.rename_segment(store := Store(tmp_path), run, 1, "Regulars")
    run = store.run(run.key)
    assert stored_segments(run).names == ["Segment 1", "Regulars"]
    assert stored_segments(run).given_names == ["Segment 1", "Segment 2"]
