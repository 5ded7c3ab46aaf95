"""The manager's questions, asked through the page of the generated shop."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from models.analysis.customers import offers
from models.analysis.marketing import campaign_spec
from models.analysis.sharing import disclosure
from models.training.stored import stored_segments
from tests.browser.exploring import choose, export, inspect_png, open_map, saved, table, until_address


def title(page):
    return page.locator("#panel .panel-title")


def add_filter(page, field, option):
    """By keyboard alone."""
    box = page.get_by_role("textbox", name=field, exact=True)
    box.press_sequentially(option)
    box.press("Enter")
    expect(title(page)).to_contain_text(option.removeprefix("Age "))
    expect(page.get_by_role("textbox", name="Compare with")).to_have_value("")
    page.keyboard.press("Escape")


def from_menu(page, entry):
    page.get_by_role("button", name="More", exact=True).click()
    return page.get_by_role("menuitem", name=entry)


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_what_kinds_of_customers_do_we_have(page, shared_server, run):
    found = stored_segments(run)
    open_map(page, shared_server.url)
    page.get_by_role("button", name="Table of segments").click()
    expect(page.locator(".segment-name .link")).to_have_text(found.names)
    assert table(page, "Export table")["users"].tolist() == found.sizes.tolist()

    page.locator(".segments").get_by_role("button", name=found.names[1]).click()
    expect(title(page)).to_have_text(found.names[1])
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("#panel")).to_contain_text("No real difference in:")
    expect(page.locator("#panel")).to_contain_text("What to offer them")
    assert table(page, "Export users", "Excel")["id"].tolist() == run.dataset.users["id"][found.users == 1].tolist()

    from_menu(page, "Demographics side by side").click()
    expect(page.locator("#split-verdict")).to_contain_text("Gender goes with taste")
    choose(page, "#split-by", "Region")
    expect(page.locator("#split-verdict")).to_contain_text("No real difference")
    page.get_by_role("switch", name="Evenly spread").check()
    expect(page.locator("#split-maps")).to_contain_text("The axes are evenly spread")
    expect(page.locator("#small-maps .heatmaplayer image")).to_have_count(run.dataset.users["Region"].nunique())
    width, coloured = inspect_png(page, export(page, "small-maps", "png"))
    assert width >= 2400
    assert coloured > 0.005


def test_two_viewers_compare_groups_and_a_click_after_filtering_finds_its_item(new_page, shared_server, run):
    users, (page, other) = run.dataset.users, (new_page(), new_page())
    open_map(page, shared_server.url)
    open_map(other, shared_server.url)
    add_filter(page, "Filter users", "Female")
    add_filter(other, "Filter users", "Male")
    add_filter(page, "Group", "Age 18–24")
    add_filter(page, "Compare with", "Male")
    add_filter(page, "Compare with", "Age 40 and over")
    expect(title(page)).to_have_text("Gender: Female, Age: 18–24 against Gender: Male, Age: 40 and over")
    women, men = (users["Gender"] == "Female") & (users["Age"] < 25), (users["Gender"] == "Male") & (users["Age"] >= 40)
    expect(page.locator("#panel .sides .metrics > :first-child")).to_have_text([str(women.sum()), str(men.sum())])

    page.get_by_role("button", name="Side by side").click()
    until_address(page, sheet="comparison")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.go_forward()
    page.reload()
    expect(page.locator(".columns > .section").first).to_contain_text("Skincare")
    expect(page.locator(".columns > .section").last).to_contain_text("Tools")
    assert set(table(page, "Export differences")["group"]) == {
        "Gender: Female, Age: 18–24",
        "Gender: Male, Age: 40 and over",
    }
    favourite = page.locator(".columns .link").first
    name = favourite.inner_text()
    favourite.click()
    expect(title(page)).to_have_text(name)
    assert run.dataset.items["name"][int(until_address(page, item=r"\d+")["item"])] == name
    page.go_back()
    expect(title(page)).to_contain_text("against")

    expect(title(other)).to_have_text("Gender: Male")
    assert len(table(other, "Export users")) == (users["Gender"] == "Male").sum()


def test_who_buys_this_and_what_do_we_offer_them(page, server, run):
    item, ids = int(np.argmax(run.ratings.item_likes)), run.dataset.users["id"]
    audience = campaign_spec.plan(run, campaign_spec.start(run, [item])).audience["user"]
    open_map(page, f"{server.url}?item={item}")
    page.get_by_role("tab", name="Fans and audience").click()
    until_address(page, tab="fans")
    page.reload()
    expect(page.locator("#panel")).to_contain_text(f"{run.ratings.item_likes[item]} fans")
    assert table(page, "Export audience")["id"].tolist() == ids[audience].tolist()
    page.get_by_role("button", name="Plan a campaign").click()
    expect(page.locator("#gains .legend")).to_contain_text("At random")

    page.locator("#panel").get_by_role("button", name=ids[audience[0]]).click()
    offered = run.dataset.items["name"][offers.for_customer(run, audience[0], 4)["item"]].tolist()
    expect(page.locator(".offers .link")).to_have_text(offered)
    expect(page.locator(".offers small").first).to_contain_text("iked")
    expect(page.locator("#map .overlay")).to_contain_text("New to them")
    assert table(page, "Export more")["name"][:4].tolist() == offered

    similar = page.locator("#similar-users .link").first
    name = similar.inner_text()
    similar.click()
    expect(title(page)).to_have_text(name)


def test_how_do_i_show_my_team(new_page, shared_server, run, tmp_path):
    page, names = new_page(), run.dataset.items["name"]
    open_map(page, shared_server.url)
    coordinates = pd.read_csv(saved(page, from_menu(page, "Coordinates as CSV")).path())
    assert len(coordinates) == sum(run.ratings.shape)
    saved(page, from_menu(page, "Save a report")).save_as(tmp_path / "report.html")

    reader = new_page(offline=True)
    reader.set_content((tmp_path / "report.html").read_text(encoding="utf-8"))
    expect(reader.locator("tbody th")).to_have_text(stored_segments(run).names)
    expect(reader.locator("#map .overlay .label").first).to_be_visible()
    item = int(np.argmax(run.ratings.item_likes))
    neighbours = names[disclosure.neighbours(run, item)[:10]].tolist()
    reader.locator("#search").fill(run.dataset.items["id"][item])
    expect(reader.locator("#list button").first).to_have_text(names[item])
    reader.locator("#search").fill(f"{names[item][:2]}’{names[item][2:]}!".upper())
    reader.locator("#list button").first.click()
    expect(reader.locator("#list button")).to_have_text(neighbours)
    reader.locator("#list button").first.click()
    expect(reader.locator("#heading")).to_have_text(neighbours[0])
    expect(reader.locator("#map .overlay")).to_contain_text("Similar items")
