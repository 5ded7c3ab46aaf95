import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from models.analysis.groups.groups import Outline
from models.analysis.items import similar
from models.training.stored import stored_map, stored_segments
from tests.browser.exploring import (
    MAP,
    choose,
    click_point,
    draw_round,
    export,
    find,
    on_map,
    open_map,
    overlapping,
    settle,
    until_address,
)

WITHOUT_WEBGL = """{
    const usual = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
        return kind.includes("webgl") ? null : usual.call(this, kind, ...rest);
    };
}"""


@pytest.fixture
def names(run):
    return run.dataset.items["name"]


def labels(page, kind):
    return set(page.locator(f"#map .overlay .label.{kind}").all_text_contents())


def test_the_map_fits_the_screen_and_zooming_in_names_more_items(page, shared_server, run, names):
    open_map(page, shared_server.url)
    assert page.evaluate("[document.body, document.querySelector('.view')].every(e => e.scrollHeight <= innerHeight)")
    assert on_map(page, "frame.width * frame.height") > 1366 * 768 / 2
    before = labels(page, "item")
    assert names[run.ratings.item_likes.argmax()] in before
    assert labels(page, "region") == set(stored_segments(run).names)
    assert overlapping(page) == []

    page.locator("#map .overlay .item").first.hover()
    page.mouse.wheel(0, -100)
    until_address(page, zoom=".+")
    page.locator("#map .overlay .region").first.click()
    expect(page.locator("#map .overlay .lit path")).to_be_attached()
    page.get_by_role("button", name="Zoom to what is selected").click()
    page.get_by_role("button", name="Overview").click()
    expect(page.locator("#map .overlay .lit path")).to_have_count(0)

    assert (labels(page, "item") - before) & set(names)
    assert overlapping(page) == []


def test_neighbours_are_walked_by_keyboard_and_no_point_is_redrawn(page, shared_server, run, names):
    open_map(page, shared_server.url)
    page.locator("#map-frame").press("+")
    zoom = json.loads(until_address(page, zoom=".+")["zoom"])

    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()
    find(page, names[3].upper())
    first = similar.table(run, 3, None).iloc[0]
    entry = page.locator("#neighbour-list .neighbour").first
    expect(entry).to_have_text(f"{first['name']}{first['strength']:.{similar.decimals(run)}f}{first['basis']}")

    settle(page)
    page.locator(MAP).evaluate("gd => { window.points = gd.data; }")
    entry.press("Enter")
    expect(page.locator("#panel .panel-title")).to_have_text(first["name"])
    expect(page.locator("#map .overlay .ellipse")).to_have_count(1)
    expect(page.locator("#panel")).to_be_focused()
    page.locator("#grow-graph").press("Space")
    twig = next(iter(next(iter(similar.further(run, first["row"], None).values()))))
    expect(page.locator("#map")).to_contain_text("Similar to those")
    expect(page.locator("#graph")).to_contain_text(names[twig][:20])
    assert on_map(page, "frame.ranges[1] - frame.ranges[0]") == pytest.approx(zoom[1] - zoom[0], abs=1e-3)
    assert on_map(page, "gd.data === window.points")


def test_a_link_restores_the_view_and_two_viewers_keep_their_own(new_page, shared_server, run, names):
    first, second = new_page(), new_page()
    open_map(first, shared_server.url)
    choose(first, "#colour-by", "Gender")
    choose(first, "#highlight-one", "Female")
    until_address(first, highlight="Female")
    find(first, names[5])
    expect(first.locator("#nu-count")).to_have_text(re.compile(f"^{len(similar.table(run, 5, None))} of"))
    first.get_by_role("slider", name="How closely related").press("End")
    closest = len(similar.table(run, 5, similar.nu_range(run, 5)[1]))
    expect(first.locator("#nu-count")).to_have_text(re.compile(f"^{closest} of"))
    first.get_by_role("button", name="Zoom in").click()
    zoom = json.loads(until_address(first, item="5", nu=".+", zoom=".+")["zoom"])

    open_map(second, first.url)
    expect(second.locator("#colour-by")).to_have_value("Gender")
    expect(second.locator("#map .legend")).to_contain_text("Other users")
    expect(second.locator("#nu-count")).to_have_text(first.locator("#nu-count").inner_text())
    assert on_map(second, "frame.ranges") == pytest.approx(zoom, abs=0.01)
    find(second, names[9])
    expect(first.locator("#panel .panel-title")).to_have_text(names[5])

    first.go_back()
    expect(first.locator("#panel .panel-title")).to_have_text("Who are your users?")
    first.wait_for_function(f"document.querySelector('{MAP}').layout.xaxis.autorange")
    first.go_back()
    expect(first.locator("#map .legend")).to_contain_text("Male")
    first.go_forward()
    expect(first.locator("#highlight-one")).to_have_value("Female")
    first.go_forward()
    expect(first.locator("#panel .panel-title")).to_have_text(names[5])
    expect(second.locator("#panel .panel-title")).to_have_text(names[9])


def test_a_stale_link_says_what_happened(page, shared_server):
    page.goto(f"{shared_server.url}?run=0123456789abcdef&item=4")
    expect(page.locator("#notice")).to_contain_text("no longer stored")
    expect(page.locator("#data-view")).to_be_visible()


def test_a_lasso_sends_its_outline_and_a_click_after_filtering_finds_its_own_point(page, shared_server, run):
    open_map(page, f"{shared_server.url}?colour=users:Gender&highlight=Male")
    page.get_by_role("button", name="Lasso:").click()
    draw_round(page, 5, 480)
    group = json.loads(until_address(page, selection=".+")["selection"])["group"]
    points = stored_map(run).users
    left, right = on_map(page, "frame.ranges")[:2]
    inside = points[:, 0] < left + (right - left) * 480 / on_map(page, "frame.width")
    assert Outline(**group).members(run).tolist() == np.flatnonzero(inside).tolist()
    expect(page.locator("#panel")).to_contain_text(f"{inside.sum():,}")
    page.get_by_role("button", name="Compare with a lasso").click()
    draw_round(page, 480, 915)
    expect(page.locator("#panel .panel-title")).to_have_text("First lasso against Second lasso")
    expect(page.locator("#panel .sides .metrics > :first-child").first).to_have_text(f"{inside.sum():,}")
    expect(page.locator("#map .outline")).to_have_attribute("d", re.compile("M.*M"))

    page.locator("#toolbar label", has_text="Items").click()
    expect(page.locator("#map .legend")).not_to_contain_text("Items")
    row = click_point(page, "users")
    expect(page.locator("#panel .panel-title")).to_contain_text(run.dataset.users["name"].iat[row])


def test_without_webgl_the_map_draws_and_exports_as_shapes(page, shared_server, run, names):
    page.add_init_script(WITHOUT_WEBGL)
    open_map(page, shared_server.url)
    assert page.locator("#map .scatterlayer .point").count() == sum(run.ratings.shape)
    row = click_point(page, "items")
    expect(page.locator("#map .overlay .focus")).to_be_visible()

    picture = ElementTree.fromstring(export(page, "map", "svg"))
    text = " ".join(picture.itertext())
    assert all(words in text for words in (f"Taste map of {run.dataset.name}", names[row], "users", "Similar items"))
    outside = re.search(r"outside this view: (\d+)", text)
    drawn = len(picture.findall(".//{*}path[@class='point']"))
    assert drawn + (int(outside[1]) if outside else 0) == sum(run.ratings.shape)

    page.locator("#dimensions").get_by_text("3D").click()
    expect(page.locator("#map-message")).to_contain_text("3D needs WebGL")


def test_components_hear_once_of_what_shows_and_never_of_dashs_own_queue(page, shared_server, names):
    open_map(page, shared_server.url)
    heard = page.evaluate(
        """async () => {
            const [store] = dash_stores;
            let times = 0;
            store.subscribe(() => times++);
            await store.dispatch({type: "Callbacks.Completed", payload: 1});
            const ofQueue = times;
            await tastemap.set({selection: {kind: "item", row: 5}, tab: "fans"});
            return [ofQueue, times];
        }"""
    )
    assert heard == [0, 1]
    expect(page.locator("#panel .panel-title")).to_have_text(names[5])
