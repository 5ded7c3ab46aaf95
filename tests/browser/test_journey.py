"""The whole path, as a manager takes it the first time."""

import re

from playwright.sync_api import expect

from data.store import Store
from tests.browser.exploring import choose, click_point, export, inspect_png, on_map, passing


def assert_is_a_picture(page, plot):
    width, coloured = inspect_png(page, export(page, plot, "png"))
    assert width >= 2400
    assert coloured > 0.001


def test_from_an_untrained_data_set_to_a_saved_picture(page, serve, shop, tmp_path):
    store = Store(tmp_path / "fresh")
    store.save_dataset(shop.dataset)
    page.goto(serve(store.home).url)
    page.get_by_role("button", name="Open Data").click()
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#map .overlay .region").first).to_be_visible()
    expect(page.locator("#showing")).to_contain_text("Generated data")

    choose(page, "#colour-by", "Gender")
    expect(page.locator("#map .legend")).to_contain_text("Female")

    row = click_point(page, "items")
    expect(page.locator("#panel .panel-title")).to_have_text(shop.dataset.items["name"].iat[row])
    expect(page.locator("#graph .node").nth(12)).to_be_visible()
    expect(page.locator("#map .overlay")).to_contain_text("Similar items")
    assert_is_a_picture(page, "graph")

    page.get_by_role("slider", name="How closely related").press("End")
    expect(page.locator("#nu-count")).to_have_text(re.compile(r"^\d of"))
    expect(page.locator("#neighbour-list .neighbour")).to_have_count(passing(page))
    assert passing(page) < 10

    page.locator("#dimensions").get_by_text("3D").click()
    expect(page.locator("#map .overlay .ellipse")).to_have_count(3)
    page.locator("#map-frame").press("Escape")
    expect(page.locator("#map .overlay .ellipse")).to_have_count(0)
    assert on_map(page, "frame.dims") == 3
    assert_is_a_picture(page, "map")

    page.get_by_role("tab", name="Compare").click()
    page.locator("#compare-dims").get_by_text("2D").click()
    for side in ("left", "right"):
        expect(page.locator(f"#compare-{side}-metrics")).to_contain_text("MAE")
        expect(page.locator(f"#compare-{side}-map .label").first).to_be_visible()
    expect(page.locator("#compare-legend")).to_contain_text("Female")
    assert_is_a_picture(page, "compare-right-map")
