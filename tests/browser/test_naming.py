"""What an editor names shows at once, in other tabs too, and a period shows on the same map."""

from playwright.sync_api import expect

from models.analysis import periods
from tests.browser.exploring import choose, draw_round, open_map, until_address


def name_it(page, action, name):
    page.locator("#panel summary", has_text=action).click()
    page.get_by_role("textbox", name="Name", exact=True).fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#panel .panel-title")).to_have_text(name)


def test_a_segment_is_renamed_and_a_lasso_is_saved_and_seen_in_a_period(new_page, server, run):
    page, other = new_page(), new_page()
    open_map(other, server.url)
    open_map(page, server.url)
    page.locator("#panel .entry .link").first.click()
    name_it(page, "Rename", "Early birds")
    for each in (page, other):
        expect(each.locator("#map .overlay .region", has_text="Early birds")).to_be_visible()

    page.get_by_role("button", name="Lasso:").click()
    draw_round(page, 5, 480)
    name_it(page, "Save as a group", "The west")
    expect(other.locator("#panel")).to_contain_text("The west")
    month = periods.covered(run, "month")[-2]
    choose(page, "#period-choice", month.label)
    expect(page.locator("#period-line")).to_contain_text("The west: ")
    expect(page.locator("#map .legend")).to_contain_text(month.name)
    until_address(page, period=month.key)

    for summary in ("Rename", "Delete"):
        page.locator("#panel summary", has_text=summary).click()
    page.get_by_role("button", name="Delete it for everyone").click()
    expect(other.locator("#panel")).not_to_contain_text("The west")
