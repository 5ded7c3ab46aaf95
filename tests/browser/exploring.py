"""What a viewer does and sees in Explore, for browser tests."""

import base64
import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

MAP = "#map .js-plotly-plot"


def open_map(page, url):
    page.goto(url)
    expect(page.locator("#map .overlay .label").first).to_be_visible()
    expect(page.locator("#panel .panel-title")).to_be_visible()


def settle(page):
    """Waits until nothing in Explore is loading and no plot is being drawn, for a few frames on end."""
    page.evaluate(
        """async () => {
            for (let calm = 0; calm < 5; ) {
                await new Promise(requestAnimationFrame);
                calm = document.querySelector("#explore [data-dash-is-loading], .dash-graph--pending") ? 0 : calm + 1;
            }
        }"""
    )


def choose(page, box, option):
    page.locator(box).click()
    page.get_by_role("option", name=option, exact=True).click()


def find(page, text):
    page.locator("#search").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#panel .panel-title")).to_contain_text(text, ignore_case=True)


def until_address(page, **wanted):
    """Waits until the address has each of these fields with a value that matches, or lacks it where that is None."""
    page.wait_for_function(
        """wanted => Object.entries(wanted).every(([name, pattern]) => {
            const value = new URLSearchParams(location.search).get(name);
            return pattern === null ? value === null : value !== null && new RegExp(`^${pattern}$`).test(value);
        })""",
        arg=wanted,
    )
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def on_map(page, expression):
    """The value of a JavaScript expression of the plot `gd` and its `frame`."""
    return page.locator(MAP).evaluate(f"gd => {{ const frame = tastemap.frame(gd); return {expression}; }}")


def lone_point(page, side):
    """Of the users or items in view and under no name, the one with the most room around it, in pixels."""
    return page.locator(MAP).evaluate(
        """(gd, side) => {
            const {project, traces} = tastemap.frame(gd), {left, top} = gd.getBoundingClientRect();
            const points = traces.filter(trace => trace.meta?.side).flatMap(({customdata, meta, x, y}) =>
                customdata.map((code, i) => {
                    const at = [x[i], y[i]], [across, down] = project(at);
                    return {row: code < 0 ? -1 - code : code, side: meta.side, at, x: left + across, y: top + down};
                }));
            const room = a => Math.min(...points.map(b => (a === b ? Infinity : Math.hypot(a.x - b.x, a.y - b.y))));
            return points
                .filter(point => point.side === side)
                .map(point => ({...point, room: room(point)}))
                .sort((a, b) => b.room - a.room)
                .find(({x, y}) => document.elementFromPoint(x, y)?.matches(".nsewdrag"));
        }""",
        side,
    )


def click_point(page, side):
    """Clicks a user or an item on the 2D map, zooming in first if all are in a crowd, and gives its row."""
    point = lone_point(page, side)
    if point["room"] < 12:
        (x, y), reach = point["at"], on_map(page, "frame.ranges[3] - frame.ranges[2]") * point["room"] / 60
        page.evaluate("zoom => tastemap.set({zoom})", [x - reach, x + reach, y - reach, y + reach])
        until_address(page, zoom=".+")
        settle(page)
        point = lone_point(page, side)
    page.mouse.move(point["x"], point["y"])
    expect(page.locator("#map .hovertext")).to_be_visible()
    page.mouse.click(point["x"], point["y"])
    until_address(page, **{side.removesuffix("s"): str(point["row"])})
    return point["row"]


def passing(page):
    return int(re.match(r"\d+", page.locator("#nu-count").inner_text())[0])


def export(page, plot, kind):
    with page.expect_download() as download:
        page.locator(f"[data-plot={plot}][data-export={kind}]").click()
    return download.value.path().read_bytes()


def inspect_png(page, png):
    """Its width, and the share of its pixels that are coloured: neither white, grey nor black."""
    return page.evaluate(
        """async text => {
            const image = await createImageBitmap(new Blob([Uint8Array.from(atob(text), each => each.charCodeAt(0))]));
            const context = new OffscreenCanvas(600, 400).getContext("2d", {willReadFrequently: true});
            context.drawImage(image, 0, 0, 600, 400);
            const {data} = context.getImageData(0, 0, 600, 400);
            let coloured = 0;
            for (let at = 0; at < data.length; at += 4) coloured += Math.abs(data[at] - data[at + 2]) > 60;
            return [image.width, coloured / (600 * 400)];
        }""",
        base64.b64encode(png).decode(),
    )
