from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from data.splits import RandomSplit
from models.analysis import recommend
from tests import handmade


@pytest.fixture
def small(tmp_path):
    likes = [[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [0, 1, 1, 1, 0], [0, 0, 0, 0, 1], [1, 0, 0, 0, 0]]
    similarity = [[0, 9, 1, 5, 0], [9, 0, 2, 0, 0], [1, 2, 0, 0, 0], [0] * 5, [0] * 5]
    return handmade.stored(tmp_path, handmade.dataset(likes), similarity=similarity)


def test_offers_are_summed_strengths_with_their_reasons(small):
    found = [
        (each.item, each.score, each.reasons.tolist(), each.shared, each.fans) for each in recommend.offers(small, 0, 5)
    ]
    assert found == [(3, 5, [0], 0, 3), (2, 3, [1, 0], 1, 2)]


def test_likes_that_lead_nowhere_give_no_offers(small):
    assert recommend.offers(small, 3, 5) == []


def test_a_groups_offers_count_only_those_who_have_not_had_them(small):
    items, untried = recommend.for_group(small, np.array([0, 1, 4]), 5)
    assert items.tolist() == [1, 3, 2]
    assert untried == pytest.approx([2 / 3, 1, 2 / 3])


def test_an_audience_is_ranked_and_has_not_had_the_item(small):
    users, scores = recommend.audience(small, 2)
    assert (users.tolist(), scores.tolist()) == ([0, 4], [3, 1])


def test_what_was_bought_and_sent_back_is_not_offered_again(small):
    returned = pd.DataFrame({"user": np.int32([0, 0]), "item": np.int32([2, 2]), "quantity": [4.0, -4.0]})
    lines = pd.concat([small.dataset.interactions, returned], ignore_index=True)
    run = replace(small, dataset=replace(small.dataset, interactions=lines))
    assert recommend.audience(run, 2)[0].tolist() == [4]
    assert [each.item for each in recommend.offers(run, 0, 5)] == recommend.for_group(run, [0], 5)[0].tolist() == [3]


@pytest.mark.parametrize(
    ("support", "shared", "fans", "level"), [(20, 300, 500, 2), (5, 300, 500, 1), (1, 300, 500, 0), (20, 1, 2, 0)]
)
def test_sureness_needs_agreeing_likes_and_many_users(support, shared, fans, level):
    assert recommend.Offer(0, 1.0, np.array([1]), support, shared, fans).sureness == level


def test_surer_offers_are_more_often_liked_in_held_out_data(shop, tmp_path):
    train, held = RandomSplit(0).of(shop.dataset.ratings())
    likes = train.likes.toarray()
    cosine = likes.T @ likes / np.sqrt(np.outer(train.item_likes, train.item_likes) + 1)
    run = handmade.stored(tmp_path, handmade.dataset(likes), similarity=cosine * (cosine > 0.15) - np.eye(len(cosine)))
    found = [
        (each.sureness, held.likes[user, each.item]) for user in range(600) for each in recommend.offers(run, user, 5)
    ]
    level, liked = np.array(found).T
    assert liked[level == 0].mean() < liked[level == 1].mean() < liked[level == 2].mean()


def test_offers_in_the_shop_are_new_and_of_the_users_tastes(run, shop):
    fitting = []
    for user in range(0, 1200, 12):
        items = [each.item for each in recommend.offers(run, user, 5)]
        assert not set(items) & set(run.ratings.item[run.ratings.user == user])
        fitting += list(np.isin(shop.item_taste[items], (shop.user_taste[user], shop.user_second_taste[user])))
    assert np.mean(fitting) > 0.9


def test_audiences_in_the_shop_have_not_rated_the_item_and_have_its_taste(run, shop):
    fitting = []
    for item in np.argsort(-run.ratings.item_likes)[20:120:5]:
        users = recommend.audience(run, item)[0]
        assert not set(users) & set(run.ratings.user[run.ratings.item == item])
        fitting += list((np.c_[shop.user_taste, shop.user_second_taste][users[:40]] == shop.item_taste[item]).any(1))
    assert np.mean(fitting) > 0.9
