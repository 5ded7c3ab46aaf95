"""A campaign from its plan to its result, and the overdue customers, through the page of the generated shop."""

import json

from playwright.sync_api import expect

from data.samples import demo_orders
from data.store import Store
from models import workflows
from models.analysis.groups import groups
from models.analysis.marketing import campaign_spec
from models.analysis.marketing.campaign_spec import CampaignSpec
from models.training.stored import stored_segments
from tests import forecasting
from tests.browser.exploring import draw_round, open_map, settle, table, until_address
from tests.serving import wait_for


def test_a_campaign_is_planned_saved_and_reported_on_and_the_overdue_are_listed(page, serve, tmp_path):
    whole, home = demo_orders.shop(users=600, items=120).dataset, tmp_path / "orders"
    past = forecasting.with_lines(whole, whole.interactions[whole.interactions["time"] < forecasting.CUT])
    run = forecasting.forecast_run(home, past)
    title, panel, ids = page.locator("#panel .panel-title"), page.locator("#panel"), run.dataset.users["id"]
    open_map(page, serve(home).url)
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
    page.get_by_role("textbox", name="Choose among").click()
    page.get_by_role("option", name=stored_segments(run).names[0], exact=True).click()
    page.keyboard.press("Escape")
    page.get_by_label("Audience size").fill("30")
    page.locator("#panel label", has_text="10%").click()
    expect(panel).to_contain_text("27 mailed, 3 held back")
    spec = CampaignSpec(**json.loads(until_address(page, selection='.*"control":0.1.*')["selection"]))
    planned = campaign_spec.plan(run, spec).audience["user"]
    assert (stored_segments(run).users[planned] == 0).all()

    page.reload()
    expect(page.locator("#map .overlay")).to_contain_text("Its audience")
    assert table(page, "Export audience")["id"].tolist() == ids[planned].tolist()
    unwilling = {"name": "list.csv", "mimeType": "text/csv", "buffer": f"id\n{ids[planned[0]]}\n".encode()}
    panel.locator("input[type=file]").set_input_files(unwilling)
    expect(panel).to_contain_text("Left out: 1 customer who may not be contacted")
    audience = table(page, "Export audience")
    assert audience["id"][:29].tolist() == ids[planned[1:]].tolist()

    page.get_by_text("Save this campaign").click()
    field = page.get_by_label("Campaign name")

    def name_is_taken_in():  # the upload above redraws the panel once more, at a moment that cannot be foreseen
        field.fill("<b>Autumn")
        settle(page)
        return field.evaluate("input => tastemap.component(input.id)?.props.value") == "<b>Autumn"

    wait_for(name_is_taken_in, "Dash to hold the name")
    field.press("Enter")
    expect(title).to_have_text("<b>Autumn")
    expect(panel).to_contain_text("Still running")

    store = Store(home)
    workflows.import_dataset(store, whole, into=store.dataset_of(run.version).id)
    page.reload()
    expect(panel).to_contain_text("Too few to tell")
    assert table(page, "Export audience")[["id", "mailing"]].equals(audience[["id", "mailing"]])
    page.get_by_role("tab", name="Trends").click()
    expect(page.locator(".campaign-results")).to_contain_text("1 Oct 2025 to 30 Oct 2025")
    assert table(page, "All campaigns")[["mailed", "control", "status"]].to_numpy().tolist() == [[27, 3, "finished"]]
