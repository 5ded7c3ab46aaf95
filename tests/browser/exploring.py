"""What a viewer does and sees in Explore, for browser tests."""

import base64
import io
import re
from itertools import combinations
from urllib.parse import parse_qs, urlsplit

import pandas as pd
from playwright.sync_api import expect

from data.words import calm, short_title

MAP = "#map .js-plotly-plot"


def open_map(page, url):
    page.goto(url)
    expect(page.locator("#map .overlay .label").first).to_be_visible()
    expect(page.locator("#panel .panel-title")).to_be_visible()


def settle(page):
    """Waits until nothing in view is loading and no plot is being drawn, for a few frames on end."""
    page.evaluate(
        """async () => {
            for (let calm = 0; calm < 5; ) {
                await new Promise(requestAnimationFrame);
                calm = document.querySelector(".shown [data-dash-is-loading], .dash-graph--pending") ? 0 : calm + 1;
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
            const points = traces.flatMap(({customdata, meta, x, y}) =>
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
    expect(page.locator(".map-tip")).to_be_visible()
    page.mouse.click(point["x"], point["y"])
    until_address(page, **{side.removesuffix("s"): str(point["row"])})
    return point["row"]


def opened_by(page, pixels):
    """What a real click on each pixel selects. The selection is noted and not made, so that the page stays as it is."""
    page.evaluate("() => { window.usual = tastemap.set; tastemap.set = ({selection}) => opened.push(selection); }")
    found = []
    for pixel in pixels:
        page.evaluate("window.opened = []")
        page.mouse.click(*pixel)
        found.append(page.evaluate("opened.filter(Boolean)"))
    page.evaluate("() => { tastemap.set = usual; }")
    return found


def misses(page, plot, run, artifact):
    """Clicks each item's name on a map, and its mark where the model put it. Gives those that opened something else."""
    settle(page)
    at, names = run.read(artifact).arrays["items"], run.dataset.items["name"]
    named = page.locator(f"{plot} .label:is(.item, .marked, .focus)").evaluate_all(
        """(all, at) => all.map(label => {
            const gd = label.closest(".js-plotly-plot"), {left, top} = gd.getBoundingClientRect();
            const {row} = JSON.parse(label.dataset.set).selection, box = label.getBoundingClientRect();
            const [x, y] = tastemap.frame(gd).project(at[row]);
            return [row, label.textContent, [box.x + box.width / 2, box.y + box.height / 2], [left + x, top + y]];
        })""",
        at.tolist(),
    )
    assert len(named) >= 2
    assert [text for _, text, *_ in named] == [short_title(names[row]) for row, *_ in named]
    wanted = [(row, pixel) for row, _, *pixels in named for pixel in pixels]
    found = zip(wanted, opened_by(page, [pixel for _, pixel in wanted]), strict=True)
    return [(names[row], opened) for (row, _), opened in found if opened != [{"kind": "item", "row": row}]]


def wrong_nodes(page, graph, run):
    """Clicks each name and mark in a graph. Gives the names that are cut, overlap, or open something else."""
    settle(page)
    frame, names = page.locator(graph).bounding_box(), run.dataset.items["name"]
    nodes = page.locator(f"{graph} .node:has(text)").evaluate_all(
        """all => all.map(node => [node.querySelector("text").textContent,
            ...["text", "path"].map(part => node.querySelector(part).getBoundingClientRect().toJSON())])"""
    )
    wrong = [a[0] for a, b in combinations(nodes, 2) if overlap(a[1], b[1])]
    wrong += [
        text for text, box, _ in nodes if box["left"] < frame["x"] - 2 or box["right"] > frame["x"] + frame["width"] + 2
    ]
    clicks = [
        (text, (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)) for text, *boxes in nodes for box in boxes
    ]
    found = zip(clicks, opened_by(page, [pixel for _, pixel in clicks]), strict=True)
    return wrong + [text for (text, _), opened in found if [calm(names[each["row"]]) for each in opened] != [text]]


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) > 1


def overlapping(page):
    """The pairs of texts on Explore's map that overlap."""
    texts = page.locator("#map .overlay text").evaluate_all(
        "all => all.map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"
    )
    return [(one, other) for (one, a), (other, b) in combinations(texts, 2) if overlap(a, b)]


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
            for (let at = 0; at < data.length; at += 4) {
                const channels = data.subarray(at, at + 3);
                coloured += Math.max(...channels) - Math.min(...channels) > 60;
            }
            return [image.width, coloured / (600 * 400)];
        }""",
        base64.b64encode(png).decode(),
    )


def draw_round(page, left, right):
    box = page.locator("#map-frame").bounding_box()
    top, bottom = box["y"] + 2, box["y"] + box["height"] - 2
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in ((right, top), (right, bottom), (left, bottom)):
        page.mouse.move(*corner, steps=3)
    page.mouse.up()


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def table(page, label, kind="CSV"):
    file = io.BytesIO(saved(page, page.get_by_role("button", name=f"{label} as {kind}")).path().read_bytes())
    return pd.read_csv(file) if kind == "CSV" else pd.read_excel(file, engine="calamine")
