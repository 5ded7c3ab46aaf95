"""Going back to an earlier version, and deleting."""

from dataclasses import replace

from playwright.sync_api import expect

from data.store import Store
from tests.browser.exploring import settle, until_address


def test_a_version_is_undone_and_deleting_opens_nothing_in_its_place(page, server, run):
    store = Store(server.home)
    store.save_dataset(replace(run.dataset, name="Another", like=5.0))
    store.save_dataset(replace(run.dataset, like=3.0), into=run.version)
    page.goto(f"{server.url}?view=data")
    details = page.locator("#data-details")
    expect(details).to_contain_text("A rating of 3 or more")
    settle(page)
    details.get_by_role("button", name="Undo").click()
    expect(details).to_contain_text("A rating of 4 or more")
    expect(details.get_by_role("button", name="Use this version")).to_be_visible()

    settle(page)
    details.get_by_role("button", name="Delete data set").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"“{run.dataset.name}”, with its 2 versions and 1 map")
    page.get_by_role("button", name="Delete this data set").click()
    until_address(page, run=None, view="data")
    expect(details).to_contain_text("No data set is chosen")
    expect(page.locator("#data-list")).to_contain_text("Another")
    expect(page.get_by_role("button", name="Delete")).to_have_count(0)
