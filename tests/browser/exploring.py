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


def choose(page, box, option):
    page.locator(box).click()
    page.get_by_role("option", name=option, exact=True).click()


def find(page, text):
    page.locator("#search").fill(text)
    expect(page.get_by_role("option").first).to_contain_text(text, ignore_case=True)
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
    """The row and the pixel of the user or item that stands farthest from all other points, and under no name."""
    return page.locator(MAP).evaluate(
        """(gd, side) => {
            const {project, traces} = tastemap.frame(gd), {left, top} = gd.getBoundingClientRect();
            const points = traces.filter(trace => trace.meta?.side).flatMap(({customdata, meta, x, y}) =>
                customdata.map((code, i) => {
                    const [across, down] = project([x[i], y[i]]);
                    return {row: code < 0 ? -1 - code : code, side: meta.side, x: left + across, y: top + down};
                }));
            const room = a => Math.min(...points.map(b => (a === b ? Infinity : Math.hypot(a.x - b.x, a.y - b.y))));
            return points
                .filter(point => point.side === side && document.elementFromPoint(point.x, point.y)?.matches(".nsewdrag"))
                .map(point => ({...point, room: room(point)}))
                .sort((a, b) => b.room - a.room)[0];
        }""",
        side,
    )


def click_point(page, side):
    """Clicks a user or an item on the 2D map, and gives its row."""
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
