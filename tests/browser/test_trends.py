"""Trends, and the way from each finding to the map."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.exploring import choose, settle, until_address


def test_trends_agree_with_the_lines_export_and_lead_to_the_map(page, shared_server, shop):
    lines = shop.dataset.interactions
    december = lines[lines["time"] >= "2025-12"]
    page.goto(f"{shared_server.url}?view=trends")
    expect(page.locator(".trends p").first).to_contain_text(f"{december['user'].nunique():,} users")
    expect(page.locator(".trends h2").first).to_contain_text(f"was {december['spend'].sum():,.0f}")

    page.get_by_role("button", name="Active users").click()
    expect(page.locator(".trends h3").first).to_have_text("Active users by month")
    settle(page)
    with page.expect_download() as saved:
        page.get_by_role("button", name="All measures as CSV").click()
    table = pd.read_csv(saved.value.path()).query("kind == 'everyone'")
    assert table["revenue"].sum().round() == lines["spend"].sum().round()
    with page.expect_download() as picture:
        page.locator("[data-plot=trends-by-group][data-export=png]").click()
    assert picture.value.path().read_bytes().startswith(b"\x89PNG")

    choose(page, "#trends-first", "Jan 2024")
    expect(page.locator(".trends-changes")).to_contain_text("grew")
    settle(page)
    name = (segment := page.locator(".trends-changes .link").first).inner_text()
    segment.click()
    until_address(page, view=None, period="2025-12", selection=".*segment.*")
    expect(page.locator("#panel .panel-title")).to_contain_text(name)

    page.go_back()
    until_address(page, view="trends", measure="active")
    settle(page)
    page.locator("#trends-overall").scroll_into_view_if_needed()
    bar = page.locator("#trends-overall .point path").last.bounding_box()
    page.mouse.click(bar["x"] + bar["width"] / 2, bar["y"] + bar["height"] / 2)
    until_address(page, view=None, period="2025-12", selection=None)
