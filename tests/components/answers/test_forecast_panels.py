import numpy as np
import pandas as pd
import pytest

from components.answers import campaign
from components.answers import item as item_answer
from components.figures import colours
from components.reports.evidence.forecast import BACK_TEST
from data.samples import demo_orders
from models.analysis.customers import forecast_status, habits, offers
from models.analysis.evidence import backtest_results
from models.analysis.groups import groups
from models.analysis.groups.groups import Filters
from models.analysis.marketing import campaign_spec
from models.analysis.selection import ItemSelection, UserSelection
from models.training.stored import stored_map
from tests import forecasting, handmade
from tests.exporting import exported
from tests.panels import lit, panel, selecting, text


@pytest.fixture(scope="module")
def shop_run(tmp_path_factory):
    return forecasting.forecast_run(tmp_path_factory.mktemp("orders"), demo_orders.shop(users=600, items=120).dataset)


def test_a_campaign_takes_products_categories_and_a_lasso_together(shop_run):
    run, items = shop_run, shop_run.dataset.items
    category, square = items["Category"][0], [[0, 0], [0.3, 0], [0.3, 0.3], [0, 0.3]]
    spec = campaign_spec.start(run, [50]).changed(labels=[["Category", category]], area={"outline": square})
    wanted = (items.index == 50) | (items["Category"] == category) | (stored_map(run).items < 0.3).all(axis=1)
    assert sorted(campaign_spec.products(run, spec)) == np.flatnonzero(wanted).tolist()
    assert category in text(campaign.choices(run, category[:4].lower(), []))


def test_a_campaigns_panel_map_and_export_agree(shop_run):
    run, hit = shop_run, int(shop_run.ratings.item_likes.argmax())
    spec = campaign_spec.start(run, [hit], new_only=True).changed(size=40, control=0.2)
    table, shown = exported(run, "audience", spec), text(panel(run, spec))
    assert table["id"].tolist() == run.dataset.users["id"][lit(run, spec)["Its audience"]].tolist()
    assert table["mailing"].value_counts().to_dict() == {"mail": 32, "control": 8}
    assert not run.had[lit(run, spec)["Its audience"]][:, [hit]].nnz
    assert f'"{table["chance"].sum():.{int(table["chance"].sum() < 10)}f}"' in shown
    assert all(words in shown for words in ("revenue expected", "£", "not sales that a mailing would cause"))


def test_without_dates_no_chance_is_claimed(tmp_path):
    run = handmade.stored(tmp_path, handmade.dataset(np.tri(6)), similarity=1 - np.eye(6))
    panels = [
        panel(run, campaign_spec.start(run, [3])),
        panel(run, UserSelection(row=1)),
        item_answer.sections(run, 3),
    ]
    assert all("no chance is given" in text(each) and "expected" not in text(each) for each in panels)
    assert "chance" not in {
        *exported(run, "offers", UserSelection(row=1)),
        *exported(run, "prospects", ItemSelection(row=3)),
    }


def test_a_product_that_has_stopped_selling_is_marked(shop_run):
    spec = campaign_spec.start(shop_run, [int(np.flatnonzero(forecast_status.stopped(shop_run))[0])])
    assert "No longer selling" in text(panel(shop_run, spec))


def test_a_customers_offers_are_split_and_each_has_its_reason_on_the_panel_and_the_map(shop_run):
    run, user = shop_run, int(habits.table(shop_run)["expected_spend"].argmax())
    found, shown = offers.for_customer(run, user, 4), text(panel(run, UserSelection(row=user)))
    assert all(words in shown for words in ("Due again", "New to them", "chance of returning", *found["reason"]))
    on_map, had = lit(run, {"kind": "user", "row": user}), set(run.had[[user]].indices)
    assert set(on_map["Due again"]) <= had and not set(on_map["New to them"]) & had


def test_overdue_customers_are_listed_and_exported_with_an_offer(shop_run):
    run, late = shop_run, habits.overdue(shop_run)
    table = exported(run, "overdue")
    assert len(late) and table["id"].tolist() == run.dataset.users["id"][late["user"]].tolist()
    assert table["offer name"].tolist() == run.dataset.items["name"][late["item"]].tolist()
    assert table["offer name"][0] in text(panel(run, selecting(groups.Overdue())))


def test_customers_are_filtered_and_coloured_by_how_they_buy(shop_run):
    run, lines = shop_run, shop_run.dataset.interactions.query("quantity > 0")
    away = (run.dataset.period[1].normalize() - lines.groupby("user")["time"].max().dt.normalize()) / pd.Timedelta(
        days=1
    )
    recent = Filters(filters={"Days since the last order": ["Under 30"]}).members(run)
    assert recent.tolist() == away.index[away < 30].tolist()
    assert all(
        colours.chosen(run, f"users:{title}") for title in ("Spend", "Number of orders", "Chance of returning, in %")
    )


def test_what_shares_an_order_is_counted_from_the_lines(shop_run):
    run, lines = shop_run, shop_run.dataset.interactions.query("quantity > 0")
    item = next(
        row for row in np.argsort(-run.ratings.item_likes) if len(exported(run, "bought-with", ItemSelection(row=row)))
    )
    other = lit(run, {"kind": "item", "row": item}, tab="basket")["Bought with it"][0]
    both = len(set(lines["order"][lines["item"] == item]) & set(lines["order"][lines["item"] == other]))
    assert exported(run, "bought-with", ItemSelection(row=item))["count"][0] == both
    assert f'"{both}"' in text(item_answer.bought_with(run, item))


def test_compare_sets_the_back_test_beside_the_rules(run):
    found, outcome = backtest_results.stored_results(run), BACK_TEST.find(run, 2)
    assert outcome.summary.startswith(found.verdict.sentence)
    assert outcome.table.frame.drop(columns="method").count().sum() == len(found.scores)
    assert {trace["name"] for trace in outcome.charts["gains"]["data"]} >= {"Forecast", "At random"}
