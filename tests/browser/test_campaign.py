"""A campaign and the overdue customers, through the page of the generated shop with orders."""

import json

from playwright.sync_api import expect

from data.samples import demo_orders
from models.analysis.groups import groups
from models.analysis.marketing import campaign_spec
from tests import forecasting
from tests.browser.exploring import draw_round, open_map, table, until_address


def test_a_campaign_is_planned_and_the_overdue_are_listed(page, serve, tmp_path):
    run = forecasting.forecast_run(tmp_path / "orders", demo_orders.shop(users=600, items=120).dataset)
    title, ids = page.locator("#panel .panel-title"), run.dataset.users["id"]
    open_map(page, serve(tmp_path / "orders").url)
    page.get_by_role("button", name="Overdue customers").click()
    expect(title).to_have_text("Overdue customers")
    assert table(page, "Export with offers")["id"].tolist() == ids[groups.overdue(run)["user"]].tolist()

    page.get_by_role("button", name="Overview").click()
    page.get_by_role("button", name="Plan a campaign").click()
    name = run.dataset.items["name"][7]
    page.get_by_role("textbox", name="Products").fill(name)
    page.get_by_role("option", name=name, exact=True).click()
    expect(title).to_have_text(f"Campaign for {name}")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Lasso products").click()
    draw_round(page, 200, 300)
    expect(title).to_contain_text("products")
    page.get_by_label("Audience size").fill("30")
    until_address(page, selection='.*"size":30.*')
    page.get_by_text("New buyers only").click()
    until_address(page, selection='.*"new_only":true.*')
    page.locator("#panel label", has_text="10%").click()
    spec = json.loads(until_address(page, selection='.*"control":0.1.*')["selection"])

    page.reload()
    expect(page.locator("#map .overlay")).to_contain_text("Its audience")
    audience = table(page, "Export audience")
    assert audience["id"].tolist() == ids[campaign_spec.plan(run, spec).audience["user"]].tolist()
    assert (len(audience), (audience["mailing"] == "control").sum()) == (30, 3)
