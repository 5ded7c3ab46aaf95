import json
import re

import numpy as np
import pandas as pd

from components import reports
from models.analysis import segments
from tests import handmade


def content(run):
    """The page without its scripts, and the data that they draw."""
    page, data = re.match(
        r'(.*)<script id="data" type="application/json">(.*?)</script>', reports.page(run), re.S
    ).groups()
    return page, json.loads(data)


def test_it_holds_the_segments_and_the_neighbours_but_no_user(run):
    page, data = content(run)
    assert all(name.replace("&", "&amp;") in page for name in segments.of(run).names)
    assert data["neighbours"][0] == run.read("neighbours").arrays["index"][0, :10].tolist()
    assert not set(re.findall(r"\w+", page + json.dumps(data))) & set(run.dataset.users["id"])
    assert {trace["meta"]["side"] for trace in data["figure"]["data"] if "customdata" in trace} == {"items"}


def test_small_segments_and_rare_attributes_are_left_out(tmp_path):
    clubs = ["Chess"] * 200 + ["Rowing"] * 9 + ["Chess"] * 21 + ["Fencing"] * 15
    spend = np.repeat([1.0, 2.0, 77.0], np.array([200, 30, 15]) * 8)
    run = handmade.islands(tmp_path, [200, 30, 15], users={"Club": pd.Categorical(clubs)}, spend=spend)
    assert segments.of(run).sizes.tolist() == [200, 30, 15]
    page = content(run)[0]
    assert "100% Chess" in page
    assert "1,600" in page
    assert not re.search("Rowing|Fencing|9,240", page)


def test_a_lone_user_leaves_no_shading(tmp_path):
    users = np.r_[np.zeros((99, 2)), [[10, 10]]]
    run = handmade.stored(tmp_path, handmade.dataset(np.ones((100, 3))), users)
    shading = np.array(content(run)[1]["figure"]["data"][0]["z"])
    assert shading[:10, :10].any()
    assert not shading[10:, 10:].any()


def test_names_stay_text(tmp_path):
    names = [f"</script><img src=x{row}>" for row in range(16)]
    page, data = content(handmade.islands(tmp_path, [60, 40], items={"name": names}))
    assert data["names"] == names
    assert "<img" not in page
    assert "&lt;img" in page
