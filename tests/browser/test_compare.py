import pandas as pd
from playwright.sync_api import expect

from tests.browser.exploring import choose, export, inspect_png, open_map, settle, until_address

PANES = ("#compare-left", "#compare-right")


def open_compare(page, url):
    page.goto(f"{url}?view=compare")
    for pane in PANES:
        expect(page.locator(f"{pane}-map .overlay .label").first).to_be_visible()


def saved_table(page, name):
    with page.expect_download() as download:
        page.locator(f"#compare-{name}").get_by_role("button", name="as CSV").click()
    return pd.read_csv(download.value.path())


def click_outermost_point(page, pane):
    x, y = page.locator(f"{pane}-map .js-plotly-plot").evaluate(
        """gd => {
            const {project, traces} = tastemap.frame(gd), {left, top} = gd.getBoundingClientRect();
            return traces.filter(trace => trace.meta?.side)
                .flatMap(({x, y}) => [...x].map((_, i) => project([x[i], y[i]])))
                .map(([x, y]) => [left + x, top + y])
                .filter(at => document.elementFromPoint(...at)?.matches(".nsewdrag"))
                .sort((a, b) => a[0] - b[0])[0];
        }"""
    )
    page.mouse.move(x, y)
    expect(page.locator(".map-tip")).to_be_visible()
    page.mouse.click(x, y)


def test_two_maps_share_their_colouring_and_selection_and_export(page, shared_server):
    open_compare(page, shared_server.url)
    expect(page.locator("#compare-verdict h2")).to_contain_text("Trust the taste map")
    expect(page.locator("#compare-left-metrics")).to_contain_text("Kept apart")
    expect(page.locator("#compare-left-metrics")).to_contain_text("Unpacking, users")

    click_outermost_point(page, "#compare-right")
    left, right = (page.locator(f"{pane}-map .label.focus") for pane in PANES)
    expect(right).to_be_visible()
    expect(left).to_have_text(right.text_content())
    page.get_by_role("button", name="Clear the selection").click()
    expect(left).to_have_count(0)

    choose(page, "#compare-colour", "Gender")
    expect(page.locator("#compare-legend")).to_contain_text("Users by Gender")
    settle(page)
    assert b">Female" in export(page, "compare-right-map", "svg")
    width, coloured = inspect_png(page, export(page, "compare-right-map", "png"))
    assert width >= 2400 and coloured > 0.002
    assert {"Taste map", "DeepMF"} <= set(saved_table(page, "models")["Model"])

    page.locator("#compare-dims").get_by_text("3D").click()
    expect(page.locator("#compare-models")).to_contain_text("In 3 dimensions")
    for pane in PANES:
        expect(page.locator(f"{pane}-map .gl-container canvas:not(.gl-canvas)")).to_be_attached()


def test_what_is_missing_runs_on_request_and_is_stored(page, server):
    open_compare(page, server.url)
    page.get_by_role("button", name="Make the lists").click()
    expect(page.locator("#compare-lists")).to_contain_text("On its way")
    expect(page.locator("#compare-lists h3")).to_have_text(
        ["DGN, default", "Closed form", "DGN, as published", "Cosine"]
    )

    name = page.locator("#compare-lists li .link").nth(3).inner_text()
    page.locator("#compare-lists-item").fill(name)
    page.get_by_role("option", name=name, exact=True).click()
    expect(page.locator("#compare-lists .compare-summary")).to_have_text(f"Similar to {name}")
    until_address(page, item=r"\d+")
    choose(page, "#compare-lists-methods", "JMSD")
    expect(page.locator("#compare-lists h3")).to_have_count(5)
    page.keyboard.press("Escape")
    assert saved_table(page, "lists")["method"].nunique() == 5

    page.reload()
    expect(page.locator("#compare-lists .compare-summary")).to_have_text(f"Similar to {name}")
    page.locator("#compare-middle-message button, #compare-middle-reading:has-text('Farther')").click()
    expect(page.locator("#compare-middle-reading")).to_contain_text("Farther means rated higher")
    expect(page.locator("#compare-middle-metrics")).to_contain_text("% vs DeepMF")


def test_compare_asks_nothing_of_the_server_until_it_is_shown(page, shared_server):
    asked = []
    page.on("request", lambda request: asked.append(request.post_data or ""))
    open_map(page, f"{shared_server.url}?item=3")
    assert not any("compare-" in body for body in asked)
