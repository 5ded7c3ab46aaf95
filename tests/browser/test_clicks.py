"""What is drawn on top takes the click, by real mouse position, and a map keeps the view that it was given."""

import re

import pytest
from playwright.sync_api import expect

from models.analysis.items import similar
from models.training.stored import stored_map
from tests.browser.exploring import (
    MAP,
    choose,
    find,
    misses,
    on_map,
    open_map,
    opened_by,
    overlapping,
    passing,
    settle,
    until_address,
    wrong_nodes,
)

PANES = ("#compare-left-map", "#compare-right-map")
NODES = "all => Object.fromEntries(all.map(node => [node.dataset.set, node.querySelector('path').getAttribute('d')]))"


def view_of(page, plot):
    settle(page)
    return page.locator(f"{plot} .js-plotly-plot").evaluate("gd => tastemap.camera.zoomOf(gd)")


def test_the_graph_names_a_dozen_whole_in_any_font_and_holds_their_places(page, shared_server, run):
    open_map(page, f"{shared_server.url}?item=3")
    expect(page.locator("#graph .node").first).to_be_visible()
    assert 13 <= page.locator("#graph .node text").count() == page.locator("#graph .node").count() <= 15
    assert page.locator("#graph .tie").count() >= 6
    assert wrong_nodes(page, "#graph", run) == []

    page.add_style_tag(content=".graph { font-family: monospace }")
    page.get_by_role("button", name="Enlarge").click()
    expect(page.locator("#large-graph .node").first).to_be_visible()
    before = page.locator("#large-graph .node").evaluate_all(NODES)
    listed = len(similar.passing(run, 3, similar.EVERY)[0])
    page.get_by_role("slider", name="How closely related").press("Home")
    expect(page.locator("#large-graph .node")).to_have_count(1 + listed)
    assert before.items() <= page.locator("#large-graph .node").evaluate_all(NODES).items()
    assert wrong_nodes(page, "#large-graph", run) == []

    page.locator("#large-graph .node text").nth(1).click()
    until_address(page, large="true", nu=None)
    expect(page.locator("#nu-count")).to_have_text(re.compile("^1[2-4] of"))


@pytest.mark.parametrize("dims", [2, 3])
def test_every_named_mark_opens_itself_and_recolouring_keeps_a_scroll(page, shared_server, run, dims):
    open_map(page, f"{shared_server.url}?dims={dims}")
    assert misses(page, "#map", run, f"map-taste-{dims}") == []
    page.mouse.move(900, 660)
    page.mouse.wheel(0, -120)
    until_address(page, zoom=".+")
    zoomed = view_of(page, "#map")
    choose(page, "#colour-by", "Gender")
    expect(page.locator("#map .legend")).to_contain_text("Female")
    page.locator("#map .legend [data-set]", has_text="Female").click()
    expect(page.locator("#map .legend")).to_contain_text("Other users")
    page.locator("#map .legend [data-set]", has_text="Other users").click()
    expect(page.locator("#map .legend")).not_to_contain_text("Other users")
    assert view_of(page, "#map") == pytest.approx(zoomed, abs=0.02 if dims == 3 else 1e-3)

    page.get_by_role("tab", name="Compare").click()
    for pane, model in zip(PANES, ("taste", "deepmf"), strict=True):
        expect(page.locator(f"{pane} .label").first).to_be_visible()
        assert misses(page, pane, run, f"map-{model}-{dims}") == []
    page.locator(f"{PANES[0]}-frame").get_by_role("button", name="Zoom in").click()
    assert (zoomed := view_of(page, PANES[0]))
    choose(page, "#compare-highlight", "Male")
    expect(page.locator("#compare-legend")).to_contain_text("Other users")
    assert view_of(page, PANES[0]) == pytest.approx(zoomed, abs=0.02)
    page.get_by_label("Clear the highlight").click()
    until_address(page, highlight=None)


def test_a_search_brings_its_item_into_view_and_the_other_points_fade(page, shared_server, run):
    page.goto(f"{shared_server.url}?zoom=[90,91,90,91]&colour=users:Gender")
    expect(page.locator("#map .legend")).to_be_visible()
    find(page, run.dataset.items["name"][5])
    expect(page.locator("#map .overlay .focus")).to_be_visible()
    assert on_map(page, "frame.ranges[1] - frame.ranges[0]") < 3
    opacities = page.locator(f"{MAP} canvas").evaluate_all("all => all.map(e => e.style.opacity)")
    assert set(opacities) == {"0.25"}


def test_a_click_at_the_very_edge_leaves_the_camera_alone(page, shared_server):
    open_map(page, f"{shared_server.url}?dims=3&zoom=[0.1,-0.3,0.5,0,0,0,0,0,1]")
    before = view_of(page, "#map")
    x, y = page.locator(MAP).evaluate(
        """gd => {
            const {project, traces, box} = tastemap.frame(gd), {left, top} = gd.getBoundingClientRect();
            const {holds, grown} = tastemap.boxes;
            return traces.flatMap(({x, y, z}) => [...x].map((_, i) => project([x[i], y[i], z[i]])))
                .filter(pixel => holds(box, pixel) && !holds(grown(box, -15), pixel))
                .map(([x, y]) => [left + x, top + y])
                .find(pixel => document.elementFromPoint(...pixel)?.matches("canvas"));
        }"""
    )
    page.mouse.click(x, y)
    expect(page.locator("#map .overlay .chosen").first).to_be_attached()
    assert view_of(page, "#map") == pytest.approx(before, abs=0.01)


def test_crowded_neighbours_are_named_apart_in_an_inset_and_the_zoom_stays(page, shared_server, run):
    (x, y), reach = stored_map(run).items[3], 8 * stored_map(run).items.std()
    open_map(page, f"{shared_server.url}?zoom=[{x - reach},{x + reach},{y - reach},{y + reach}]")
    before = view_of(page, "#map")
    find(page, run.dataset.items["name"][3])
    expect(page.locator("#map .inset")).to_be_visible()
    assert view_of(page, "#map") == before
    assert page.locator("#map .label:is(.marked, .focus)").count() == 1 + passing(page)
    assert overlapping(page) == []
    boxes = [each.bounding_box() for each in page.locator("#map .inset .mark").all()]
    opened = opened_by(page, [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes])
    clicked = [run.dataset.items["name"][each["row"]] for (each,) in opened]
    assert len(clicked) >= 5 and clicked == page.locator("#map .inset .mark title").all_text_contents()
