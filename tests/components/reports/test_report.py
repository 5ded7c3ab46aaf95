import json
import re

import numpy as np
import pandas as pd
import pytest

from components.reports import report
from models.analysis.sharing import disclosure
from models.training.stored import stored_segments
from tests import handmade, shops


def content(run):
    """The page without its scripts, and the data that they draw."""
    page, data = re.match(
        r'(.*)<script id="data" type="application/json">(.*?)</script>', report.page(run), re.S
    ).groups()
    return page, json.loads(data)


def test_it_holds_the_segments_and_the_neighbours_but_no_user(run):
    page, data = content(run)
    assert all(name.replace("&", "&amp;") in page for name in stored_segments(run).names)
    closest = run.read("neighbours").arrays["index"][run.ratings.item_likes.argmax(), 0]
    assert data["ids"][data["neighbours"][0][0]] == run.dataset.items["id"][closest]
    assert not set(re.findall(r"\w+", page + json.dumps(data))) & set(run.dataset.users["id"])
    assert {trace["meta"]["side"] for trace in data["figure"]["data"] if "customdata" in trace} == {"items"}


def planted(home, likes, segment, names, *, users=None, items=None, at=None, **pairs):
    """Every item is every other's neighbour, and lies in the segment of its first buyer."""
    count = np.shape(likes)[1]
    data = handmade.dataset(likes, users, items, **pairs)
    run = handmade.stored(home, data, at, np.c_[np.arange(count), np.arange(count)], 1 - np.eye(count))
    return shops.segmented(run, np.array(segment), np.array(segment)[np.argmax(likes, axis=0)], names)


def blocks(*sizes):
    """Groups of users of these sizes, each of which buys two items of its own, and each user's group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group[:, None] == np.arange(len(sizes)).repeat(2), group


def test_three_buyers_leave_no_product_position_segment_or_count(tmp_path):
    likes, group = blocks(40, 23, 3)
    names = ["Mug", "Cup", "Rake", "Hoe", "Pregnancy test", "Engraved bracelet"]
    page, data = content(planted(tmp_path, likes, group, ["Mug", "Rake", "Pregnancy"], items={"name": names}))
    assert not re.search("Pregnancy|Engraved", page + json.dumps(data))
    assert data["names"] == names[:4] and data["at"] == [[row, row] for row in range(4)]
    assert "63 customers and 4 products" in page
    assert re.findall(r'data-segment="(\d)"', page) == ["0", "1"]


@pytest.mark.parametrize(("shared", "linked"), [(9, [1]), (10, [1, 2])])
def test_a_link_takes_ten_people_who_bought_both(tmp_path, shared, linked):
    likes, group = blocks(40, 20)
    likes[:shared, 2] = True
    assert sorted(content(planted(tmp_path, likes, group, ["A", "B"]))[1]["neighbours"][0]) == linked


@pytest.mark.parametrize(("buyers", "shown"), [(9, False), (10, True)])
def test_a_segment_is_named_and_described_only_by_what_ten_of_it_bought(tmp_path, buyers, shown):
    likes, group = blocks(400, 20)
    likes = np.c_[likes, (np.arange(420) >= 420 - buyers)[:, None].repeat(3, axis=1)]
    items = {"name": ["Wig stand", "Cup", "Rake", "Hoe", "Red wig", "Red wig XL", "Red wig XS"]}
    items["Aisle"] = pd.Categorical(["Home"] * 4 + ["Oncology"] * 3)
    page, data = content(planted(tmp_path, likes, group, ["Cup", "Rake & Red Wig"], items=items))
    assert all((words in page + json.dumps(data)) == shown for words in ("Red Wig", "Oncology"))
    assert ("Segment 2" in page) != shown


def test_shares_count_no_handful_of_people(tmp_path):
    likes, group = blocks(200, 30, 15)
    clubs = ["Chess"] * 200 + ["Rowing"] * 27 + ["Chess"] * 3 + ["Fencing"] * 15
    page = content(planted(tmp_path, likes, group, list("ABC"), users={"Club": pd.Categorical(clubs)}))[0]
    assert "More often Chess" in page and "More often Rowing" in page
    assert not re.search("% Chess|% Rowing|Fencing", page)


def test_money_and_dates_are_given_only_where_ten_people_make_them_up(tmp_path):
    likes, group = blocks(200, 30, 30, 15)
    spend = np.r_[[4.0] * 200, [111.0] * 9, [0.0] * 21, 30_000, [1.0] * 29, [77.0] * 15]
    last = pd.to_datetime(["2024-01-05"] * 190 + ["2024-03-01"] * 10 + ["2024-02-06"] * 9 + [None] * 66)
    page = content(planted(tmp_path, likes, group, list("ABCD"), spend=spend.repeat(2), last=last.repeat(2)))[0]
    assert "1,600" in page and "5 Jan 2024" in page
    assert not re.search("1,998|60,058|2,310|6 Feb", page)


def test_a_lone_user_changes_neither_the_shading_nor_its_frame(tmp_path):
    likes, group = blocks(100)
    figures = [
        content(planted(tmp_path / str(far), likes, group, ["A"], at=np.r_[np.zeros((99, 2)), [[far, far]]]))[1][
            "figure"
        ]
        for far in (1, 50)
    ]
    assert np.max(figures[0]["data"][0]["z"]) == 9
    assert figures[0]["data"] == figures[1]["data"]


def test_with_fewer_than_ten_people_there_is_nothing_to_share(tmp_path):
    page, data = content(planted(tmp_path, *blocks(9), ["Mug"]))
    assert "too little data" in page and "9 customers" not in page
    assert data["names"] == data["figure"]["data"] == []


def test_names_stay_text(tmp_path):
    names = [f"</script><img src=x{row}>" for row in range(16)]
    page, data = content(handmade.islands(tmp_path, [60, 40], items={"name": names}))
    assert data["names"] == names
    assert "<img" not in page
    assert "&lt;img" in page


@pytest.mark.parametrize(("others", "compared"), [(3, False), (12, True)])
def test_a_name_is_set_against_the_others_only_if_ten_bought_such_products(tmp_path, others, compared):
    likes = np.repeat(np.eye(2, dtype=bool), [100, 80], axis=0).repeat(6, axis=1)
    likes[:others, 6] = True
    names = [
        f"{colour} {thing}" for thing in ("mug", "rake") for colour in ["Red", "Blue", "Green", "Pink", "Grey", "Tan"]
    ]
    run = handmade.stored(tmp_path, handmade.dataset(likes, items={"name": names}))
    sentence = next(each.sentence for each in disclosure.summaries(run) if "Rake" in each.name)
    assert sentence.startswith("100% of their purchases") and ("everyone else" in sentence) == compared
