import json

import numpy as np
import pandas as pd

from components.explore.search import matches
from data.store import Store
from models import labelling
from models.analysis.groups.groups import Filters
from tests import handmade


def first(run, query):
    return json.loads(matches(run, query)[0]["items"][0]["value"])


def test_every_name_on_the_page_is_the_first_match_for_itself(tmp_path):
    items = {
        "name": ["Night owls lamp", *(f"Thing {row}" for row in range(1, 16))],
        "Department": pd.Categorical(["Drinks"] * 8 + ["Home"] * 8),
        "Shelf": pd.Categorical(np.repeat(["Juice", "Soft drinks", "Rugs", "Beds"], 4)),
    }
    users = {"Club": pd.Categorical(["Gold", "Silver"] * 35)}
    run, store = handmade.islands(tmp_path, [40, 30], users=users, items=items), Store(tmp_path)
    labelling.rename_segment(store, run, 1, "Night owls")
    saved = labelling.save_group(store, run, Filters(filters={"Club": ["Gold"]}), "Spring mailing")
    run = store.run(run.key)
    assert first(run, "night owls")["group"] == {"segment": 1}
    assert first(run, "night") == {"kind": "item", "row": 0}
    assert first(run, "spring")["group"] == {"saved": saved}
    assert first(run, "silver")["group"] == {"filters": {"Club": ["Silver"]}}
    assert first(run, "Customer u19") == {"kind": "user", "row": 19}
    assert first(run, "soft drinks") == {"kind": "item", "row": 4}
    assert [section["group"] for section in matches(run, "drinks")][-2:] == ["Shelf: Soft drinks", "Department: Drinks"]
    assert matches(run, " & ") == []
