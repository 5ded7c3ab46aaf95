"""A control keeps what a person gave it, and an export uses it, however late the server's replies come."""

import json
import re

from playwright.sync_api import expect

from components.state.link import Link, encode
from models.analysis.marketing import campaign_spec
from tests.browser.exploring import choose, draw_round, open_map, settle, until_address

HOLD_REPLIES = """() => {
    const send = window.fetch;
    window.late = [];
    window.fetch = async (...request) => {
        const response = await send(...request);
        if (window.late) await new Promise(resolve => late.push(resolve));
        return response;
    };
}"""


def hold_replies(page):
    page.evaluate(HOLD_REPLIES)


def deliver(page, *, go_on_holding=False):
    """Lets the replies that have been held back arrive, once there is one."""
    page.wait_for_function("late.length")
    page.evaluate("on => { late.forEach(resolve => resolve()); window.late = on ? [] : null; }", go_on_holding)


def open_view(page, server, run, **fields):
    open_map(page, f"{server.url}?{encode(Link(run=run.key, **fields))}")
    settle(page)


def test_the_slider_ends_where_it_was_let_go(page, shared_server, run):
    open_view(page, shared_server, run, selection={"kind": "item", "row": 7})
    thumb, track = page.locator("#nu-slider [role=slider]"), page.locator("#nu-slider").bounding_box()
    hold_replies(page)
    thumb.hover()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] / 2, track["y"], steps=4)
    deliver(page, go_on_holding=True)
    page.mouse.move(track["x"] - 5, track["y"], steps=4)
    page.mouse.up()
    deliver(page)
    lowest = float(thumb.get_attribute("aria-valuemin"))
    until_address(page, nu=str(lowest))
    settle(page)
    assert float(thumb.get_attribute("aria-valuenow")) == lowest
    expect(page.locator("#nu-count")).to_have_text(re.compile(r"^(\d+) of \1 "))


def test_a_typed_size_outlasts_late_replies_and_is_exported_at_once(page, shared_server, run):
    open_view(page, shared_server, run, selection=campaign_spec.start(run, [7]))
    size, figures = page.get_by_label("Audience size"), page.locator("#panel .metrics span").first
    hold_replies(page)
    size.fill("3")
    page.wait_for_function("tastemap.get('selection.size') === 3")
    size.fill("")  # no size at all, so no newer request takes the place of the one for 3
    page.wait_for_function("tastemap.component('campaign-size').props.value === ''")
    deliver(page)
    expect(figures).to_have_text("3")
    settle(page)
    expect(size).to_have_value("")

    hold_replies(page)
    size.press_sequentially("300")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export audience as CSV").click()
        deliver(page)
    assert len(download.value.path().read_text(encoding="utf-8").splitlines()) == 1 + 300
    expect(figures).to_have_text("300")
    expect(size).to_have_value("300")

    page.go_back()
    expect(size).to_have_value("3")

    page.get_by_role("button", name="Lasso items").click()
    page.get_by_role("button", name="Overview").click()
    page.locator("#map-frame [data-tool=lasso]").click()
    draw_round(page, 300, 600)
    assert json.loads(until_address(page, selection=".*outline.*")["selection"])["kind"] == "group"


def test_enter_takes_the_first_match_in_every_search_box(page, shared_server, run):
    open_view(page, shared_server, run, colour="users:Gender")
    title = page.locator("#panel .panel-title")

    def enter(box, text):
        box.fill(text)
        box.press("Enter")

    enter(page.locator("#highlight-one"), "male")
    until_address(page, highlight="Male")
    enter(page.get_by_role("textbox", name="Filter users"), "female")
    expect(title).to_have_text("Gender: Female")
    enter(page.get_by_role("textbox", name="Compare with"), "male")
    expect(title).to_have_text("Gender: Female against Gender: Male")

    name = run.dataset.items["name"][7]
    page.set_viewport_size({"width": 390, "height": 760})
    page.locator("#search").fill(name[:3])
    listed = page.get_by_role("option").first.bounding_box()
    assert listed["x"] >= 0 and listed["x"] + listed["width"] <= 390
    hold_replies(page)
    enter(page.locator("#search"), name)
    deliver(page)
    expect(title).to_have_text(name)

    rarest = run.dataset.items["name"][run.ratings.item_likes.argmin()]  # so not among the first choices
    page.get_by_role("button", name="Overview").click()
    page.get_by_role("button", name="Plan a campaign").click()
    enter(page.locator("#campaign-products"), rarest)
    expect(title).to_have_text(f"Campaign for {rarest}")


def test_a_link_to_demographics_opens_on_the_same_conclusion(page, shared_server, run):
    open_view(page, shared_server, run, sheet="demographics")
    verdict = page.locator("#split-verdict")
    choose(page, "#split-by", "Region")
    page.locator("#shading").get_by_text("Compared with everyone").click()
    expect(verdict).to_contain_text("No real difference: Region")
    until_address(page, split="Region", shade="lift")
    page.reload()
    expect(verdict).to_contain_text("No real difference: Region")
    expect(page.locator("#shading input[value=lift]")).to_be_checked()
    page.go_back()
    expect(page.locator("#shading input[value=density]")).to_be_checked()


def test_a_chip_takes_its_first_click(page, shared_server, run):
    open_view(page, shared_server, run)
    page.locator("#unsold-choice").evaluate("chip => { chip.hidden = false; }")  # all of this shop's products have sold
    page.locator("#unsold-choice label").click()
    until_address(page, unsold="true")
