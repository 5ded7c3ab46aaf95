"""Going back to an earlier version, deleting, and erasing a customer."""

from dataclasses import replace

from playwright.sync_api import expect

from data.store import Store
from tests.browser.exploring import open_map, settle, until_address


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


def test_a_customer_is_erased_from_their_panel_and_another_s_link_still_leads_to_them(page, server, run):
    users = run.dataset.users
    open_map(page, f"{server.url}?run={run.key}&user=3")
    page.get_by_text("Erase this").click()
    page.get_by_role("button", name="for good").click()
    expect(page.get_by_text("Erased 1")).to_be_visible()
    assert Store(server.home).run(run.key).dataset.users["id"].tolist() == users["id"].drop(3).tolist()
    open_map(page, f"{server.url}?run={run.key}&user=7")
    expect(page.locator("#panel .panel-title")).to_contain_text(users["name"][7])
