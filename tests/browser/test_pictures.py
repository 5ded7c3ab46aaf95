"""Saved pictures show what the screen does, by their pixels."""

import base64
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from components.figures import style
from components.figures.colours import region_colours
from models.training.stored import stored_map, stored_segments
from tests.browser.exploring import MAP, export, inspect_png, open_map, settle, until_address

COLOURS_AT = """async ([source, width, pixels]) => {
    const image = Object.assign(new Image(), {src: source});
    await image.decode();
    const height = Math.round((width * image.height) / image.width);
    const context = new OffscreenCanvas(width, height).getContext("2d", {willReadFrequently: true});
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, width, height);
    const colours = pixels.map(([x, y]) => [...context.getImageData(x, y, 1, 1).data.subarray(0, 3)]);
    return {colours, shape: image.width / image.height};
}"""


def colours_at(page, picture, kind, width, pixels):
    """(pixels, 3) of a picture that is drawn this wide, and its width over its height."""
    source = f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"
    found = page.evaluate(COLOURS_AT, [source, width, pixels])
    return np.array(found["colours"]), found["shape"]


@pytest.mark.parametrize("dims", [2, 3])
def test_a_selected_segment_keeps_its_colour_and_the_rest_fades_on_screen_and_slide(page, shared_server, run, dims):
    open_map(page, f"{shared_server.url}?dims={dims}")
    page.evaluate("tastemap.set({selection: {kind: 'group', group: {segment: 1}, versus: null}})")
    expect(page.locator("#map .lit path").first).to_be_attached()
    settle(page)
    width, on_screen, on_slide = page.locator(MAP).evaluate(
        """(gd, users) => {
            const frames = [tastemap.frame(gd), tastemap.slide(gd).frame];
            users = users.filter(at => frames.every(({box, project}) => tastemap.boxes.holds(box, project(at))));
            return [frames[0].width, ...frames.map(({project}) => users.map(project))];
        }""",
        stored_map(run, dims=dims).users[stored_segments(run).users <= 1].tolist(),
    )
    screen = colours_at(page, page.locator(MAP).screenshot(), "png", width, on_screen)[0]
    selected = np.abs(screen - style.channels(region_colours(run)[1])).max(axis=1) < 30
    faded = screen.min(axis=1) > 150
    assert selected.sum() > 0.7 * stored_segments(run).sizes[1]
    assert faded.sum() > 0.7 * stored_segments(run).sizes[0]

    for kind, media in (("png", "png"), ("svg", "svg+xml")):
        picture = export(page, "map", kind)
        saved, shape = colours_at(page, picture, media, 1280, on_slide)
        assert shape == pytest.approx(16 / 9)
        for points in (selected, faded):
            assert np.mean(np.abs(saved - screen)[points].max(axis=1) < 45) > 0.85
    text = " ".join(ElementTree.fromstring(picture).itertext())
    assert all(words in text for words in ("The axes mean nothing", "Coloured by segment", "% of users"))


def test_the_enlarged_graph_is_what_is_saved_and_once_closed_stays_closed(page, shared_server):
    open_map(page, f"{shared_server.url}?item=3&large=true")
    expect(page.locator("#large-graph .node").first).to_be_visible()
    picture = ElementTree.fromstring(export(page, "map", "svg"))
    assert len(picture.findall(".//{*}g[@class='node']")) == page.locator("#large-graph .node").count()
    assert not picture.findall(".//{*}path[@class='point']")
    assert inspect_png(page, export(page, "map", "png"))[0] == 3200

    page.keyboard.press("Escape")
    until_address(page, large=None, item="3")
    page.get_by_role("button", name="Enlarge").click()
    until_address(page, large="true")
    page.get_by_role("button", name="Overview").click()
    page.locator("#map .overlay .item").first.click()
    expect(page.locator("#graph .node").first).to_be_visible()
    until_address(page, large=None)
    expect(page.locator("#enlarged")).to_be_hidden()
