import base64
import io
import re

import numpy as np
import pandas as pd
import pytest

from components.answers import demographics, filters, group, overview
from components.answers import item as item_answer
from components.figures import small_maps
from components.reports import report
from data.export import spreadsheets
from models.analysis.groups import crosstabs
from models.analysis.groups.groups import Filters
from models.analysis.marketing import campaign_spec
from models.analysis.selection import UserSelection
from models.core.attributes import attributes
from models.embeddings.embedding import Embedding
from models.training.stored import stored_segments
from tests import handmade
from tests.exporting import exported
from tests.panels import panel, selecting, text

WOMEN, MEN = (Filters(filters={"Gender": [gender]}) for gender in ("Female", "Male"))


def segment_of(run, category):
    return next({"segment": at} for at, name in enumerate(stored_segments(run).names) if category in name)


def test_a_segments_panel_says_who_is_in_it_and_what_does_not_differ(run):
    shown = text(panel(run, selecting(segment_of(run, "Gaming"))))
    for words in ('"Male"', "Age under 40", "No real difference in: Region.", "revenue per user", "last purchase"):
        assert words in shown


def test_groups_that_differ_only_by_chance_are_said_not_to(run):
    first, second = ({"filters": {"Region": [label]}} for label in attributes(run, "users")["Region"].labels[:2])
    assert "No real difference in what they like" in text(panel(run, selecting(first, second)))
    assert "No real difference in what they like" not in text(panel(run, selecting(WOMEN, MEN)))
    assert crosstabs.verdict(run, "Region").startswith("No real difference")
    assert crosstabs.verdict(run, "Gender").startswith("Gender goes with taste")


@pytest.mark.parametrize(
    ("selection", "advice"),
    [
        (selecting({"outline": [[900, 900], [901, 900], [900, 901]]}), "No users here"),
        (selecting({"segment": 99}), "No users here"),
        (selecting(WOMEN, WOMEN), "These are the same users"),
        (selecting(WOMEN, {"filters": {"Gender": ["?"]}}), "Too few users"),
    ],
)
def test_groups_that_cannot_be_compared_say_what_to_do(run, selection, advice):
    assert advice in text(panel(run, selection))


def test_an_items_panel_counts_its_ratings_and_describes_its_fans(run):
    skincare = np.flatnonzero(run.dataset.items["Category"] == "Skincare")
    item = skincare[run.ratings.item_likes[skincare].argmax()]
    values, shown = run.ratings.value[run.ratings.item == item], text(item_answer.sections(run, item))
    for words in (f'"{len(values)}"', f'"{values.mean():.2f}"', f"{(values >= 4).sum()} fans", '"Female"'):
        assert words in shown


def test_small_maps_shade_each_group_where_it_lives(tmp_path):
    run = handmade.islands(tmp_path, [100, 60], users={"Side": pd.Categorical(["West"] * 100 + ["<b>East"] * 60)})
    figure = small_maps.small_maps(run, attributes(run, "users")["Side"], lift=False, even=False)
    shades = [np.frombuffer(base64.b64decode(each["z"]["bdata"]), "<f4") for each in figure["data"] if "z" in each]
    west = [shade.reshape(56, 56)[:, :28].sum() / shade.sum() for shade in shades]
    assert west == pytest.approx([1, 0], abs=0.01)
    assert figure["layout"]["annotations"][-1]["text"] == "<b>&lt;b&gt;East</b>  60 customers"


def test_exports_have_the_original_ids_and_every_member(run):
    users = run.dataset.users
    table = exported(run, "members", selecting(WOMEN, MEN))
    assert table["id"].tolist() == [*users["id"][WOMEN.mask(run)], *users["id"][MEN.mask(run)]]
    assert (table["group"] == "Gender: " + table["Gender"].astype(str)).all()
    assert table["revenue"].sum() == pytest.approx(run.dataset.pairs["spend"].sum())


@pytest.mark.parametrize("dims", [2, 3])
def test_coordinates_are_those_of_the_map(run, dims):
    embedding = Embedding.from_artifact(run.read(f"map-taste-{dims}"))
    table = pd.read_csv(io.BytesIO(spreadsheets.csv(exported(run, "coordinates", dims=dims))))
    assert table["id"].tolist() == [*run.dataset.users["id"], *run.dataset.items["id"]]
    assert table[list("xyz"[:dims])].to_numpy() == pytest.approx(np.r_[embedding.users, embedding.items], abs=1e-4)


def test_a_customers_export_holds_their_own_revenue_and_dates(tmp_path):
    dates = pd.to_datetime(["2024-01-01", "2024-02-02", "2024-03-03"])
    run = handmade.stored(tmp_path, handmade.dataset([[1, 1], [1, 0]], spend=[5.0, 7.0, 100.0], last=dates))
    table = exported(run, "likes", UserSelection(row=0))
    assert (table["revenue"].tolist(), table["last purchase"].tolist()) == ([5, 7], list(dates[:2]))


def test_every_value_can_be_filtered_by_and_a_title_names_its_column(tmp_path):
    towns = pd.Categorical([f"Town {row // 2}" for row in range(600)])
    run = handmade.islands(tmp_path, [300, 300], users={"Lives in": towns, "Born in": towns})
    assert "Town 99" not in text(filters.options(run, "", []))
    assert '"Town 99"' in text(filters.options(run, "tow 99", []))
    lives, born = ({"filters": {title: ["Town 99"]}} for title in ("Lives in", "Born in"))
    shown = text(panel(run, selecting(lives, born)))
    assert "Lives in: Town 99 against Born in: Town 99" in shown and '"label": "Town 99"' in shown


def test_purchases_are_spoken_of_as_such_and_money_has_its_period_and_currency(tmp_path):
    run = handmade.islands(tmp_path, [40, 30], spend=20.0, last=pd.Timestamp("2024-05-06"))
    run.dataset.summary["currency"] = "£"
    both = selecting({"segment": 0}, {"segment": 1})
    priced = [
        overview.sheet(run),
        group.sheet(run, both),
        panel(run, UserSelection(row=1)),
        item_answer.sections(run, 1),
    ]
    priced.append(panel(run, selecting({"segment": 0})))
    assert all("£" in text(each) and "May 2024" in text(each) for each in priced)
    said = re.sub(
        r'"(id|className|data-set|data-lasso)": ".*?[^\\]"|"items":|Items like',
        "",
        text([priced, overview.panel(run)]),
    )
    assert not re.findall(r"(?i)\b(users?|items?|likes|liked|fans?)\b", said)


def bare(home):
    return handmade.stored(home, handmade.dataset(np.eye(2)))


def awkward(home):
    """Lists, gaps, and columns named like ours."""
    users = {"Tags": [["a", "b"], None, []] * 20, "segment": pd.Categorical(["x", None, "y"] * 20), "likes": np.nan}
    return handmade.islands(home, [40, 20], users=users, spend=0.0, last=pd.NaT)


@pytest.mark.parametrize("make", [bare, awkward])
def test_every_panel_copes_with_odd_data(tmp_path, make):
    run, both = make(tmp_path), selecting({"segment": 0}, {"segment": 1})
    panels = [overview.panel(run), overview.sheet(run), demographics.sheet(run), group.sheet(run, both)]
    panels += [
        panel(run, UserSelection(row=1)),
        item_answer.sections(run, 1),
        panel(run, both),
        item_answer.bought_with(run, 1),
        panel(run, campaign_spec.start(run, [1])),
    ]
    assert not re.search(r"\b(nan|NaT|inf)\b", text(panels))
    assert "Taste segments" in report.page(run)
