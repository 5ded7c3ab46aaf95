"""A manager's own files, from the upload to the map."""

import numpy as np
import pytest
from playwright.sync_api import expect

from data.samples import demo
from data.store import Store
from tests.browser.exploring import MAP, choose, settle
from tests.data.reading.orders import PLAIN, L, csv
from tests.tables import delimited, workbook


def upload(page, button, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()])


@pytest.fixture
def exports():
    """A generated shop's orders as a European spreadsheet saves them, with postage on top, and its customer list."""
    shop = demo.shop(users=300, items=64, events=True).dataset
    users, items = (getattr(shop, f"{side}s").take(shop.pairs[side]) for side in ("user", "item"))
    days = shop.pairs["last"].dt.strftime("%d.%m.%Y")
    prices = items["Price"].astype(str).str.replace(".", ",")
    lines = [*zip(users["id"], items["id"], items["name"], shop.pairs["value"].astype(int), prices, days, strict=True)]
    lines += [(user, "POST", "Postage", 1, "3,50", "30.06.2025") for user in shop.users["id"]]
    orders = [["Orders"], ["Customer No", "SKU", "Product name", "Qty", "Price", "Date"], *lines]
    customers = [["Customer No", "Region"], *shop.users[["id", "Region"]].to_numpy().tolist()]
    return {"orders.csv": delimited(orders, ";").encode("cp1252"), "customers.xlsx": workbook(List=customers)}


def test_an_order_export_and_a_customer_workbook_become_a_map_coloured_by_region(page, server, exports):
    page.goto(f"{server.url}?view=data")
    upload(page, "Choose files", exports)
    preview = page.locator("#preview")
    expect(preview).to_contain_text("300 of 300 customers were found in customers.xlsx")
    expect(preview.get_by_role("textbox", name="Quantity")).to_have_value("Qty")

    expect(preview).to_contain_text("count towards revenue only: Postage")
    preview.get_by_role("textbox", name="Fees").press("Backspace")
    expect(preview).not_to_contain_text("Set aside as fees")
    preview.get_by_role("textbox", name="Products to leave out").fill("Post")
    page.get_by_role("option", name="Postage").click()
    expect(preview.get_by_role("row", name="300 excluded product")).to_be_visible()
    preview.get_by_label("To", exact=True).click()
    page.get_by_role("button", name="15 December 2025").click()
    expect(preview).to_contain_text("after 2025-12-15")
    preview.get_by_role("textbox", name="Name", exact=True).fill("<b>Our shop</b>")
    preview.get_by_role("button", name="Confirm").click()

    expect(page.locator("#showing")).to_contain_text("<b>Our shop</b>")
    expect(page.locator("#showing")).to_contain_text("64 products")
    expect(page.locator("#map .overlay .label").first).to_be_visible()
    choose(page, "#colour-by", "Region")
    for region in ("North", "South", "East", "West", "Central"):
        expect(page.locator(f"{MAP} .legend")).to_contain_text(region)


def test_a_data_set_is_renamed_replaced_after_questions_and_deleted(page, server):
    store = Store(server.home)
    page.goto(f"{server.url}?view=data")
    details, preview = page.locator("#data-details"), page.locator("#preview")
    expect(details).to_contain_text(demo.NAME)
    settle(page)
    details.get_by_role("button", name="Rename").click()
    page.get_by_role("textbox", name="New name").fill("Spring")
    page.keyboard.press("Enter")
    expect(page.locator("#data-list")).to_contain_text("Spring")

    upload(page, "Replace with newer files", {"report.pdf": b"%PDF-1.7"})
    expect(preview).to_contain_text("report.pdf is a PDF")
    expect(preview.get_by_role("button", name="Confirm")).to_be_disabled()
    preview.get_by_role("button", name="Discard").click()
    expect(details).to_be_visible()
    assert [entry.current.facts["users"] for entry in store.datasets()] == [1200]

    grid = [[f"u{user}", *((user + item) % 2 * ((user + item) % 5 + 1) for item in range(6))] for user in range(20)]
    upload(page, "Replace with newer files", {"survey.csv": delimited([["Who", *"ABCDEF"], *grid]).encode()})
    preview.get_by_text("Yes, each column is an item").click()
    preview.get_by_text("Yes, 0 means not rated").click()
    expect(preview).to_contain_text("A rating of 4 or more")
    preview.get_by_role("textbox", name="Lowest rating that is a like").fill("3")
    expect(preview).to_contain_text("A rating of 3 or more")
    preview.get_by_role("button", name="Confirm").click()
    expect(page.locator("#showing")).to_contain_text("60 ratings")
    assert [(each.name, each.current.facts["like"]) for each in store.datasets()] == [("Spring", 3)]

    page.get_by_role("tab", name="Data").click()
    expect(details).to_contain_text("survey.csv")
    settle(page)
    details.get_by_role("button", name="Delete data set").click()
    page.get_by_role("button", name="Delete this data set").click()
    expect(details).to_contain_text("No data set is chosen")
    assert store.datasets() == store.runs() == []

    page.get_by_role("button", name="Demo shop").click()
    expect(page.locator("#showing")).to_contain_text("Generated data")


def test_a_preview_outlives_a_reload_and_newer_data_is_added_to_it(page, server, exports):
    heading, *lines = exports["orders.csv"].decode("cp1252").replace("Postage", "Чай").splitlines()[1:]
    files = {"orders.csv": "\n".join([heading, *lines]).encode("cp1251"), "notes.pdf": b"%PDF-1.7"}
    page.goto(f"{server.url}?view=data")
    upload(page, "Choose files", files)
    preview = page.locator("#preview")
    expect(preview).to_contain_text("read as Windows-1252, which gives “×àé”")
    preview.get_by_role("button", name="Remove notes.pdf").click()
    expect(preview).not_to_contain_text("notes.pdf")
    preview.get_by_role("textbox", name="Text encoding").click()
    page.get_by_role("option", name="Cyrillic").click()
    expect(preview).to_contain_text("which gives “Чай”")
    preview.get_by_role("textbox", name="Currency").fill("eur")
    page.keyboard.press("Enter")
    expect(preview).to_contain_text("EUR, net of returns")

    page.reload()
    expect(preview).to_contain_text("which gives “Чай”")
    preview.get_by_role("textbox", name="Products to leave out").fill("чай")
    preview.get_by_role("button", name="Confirm").click()
    expect(page.locator("#map .overlay .label").first).to_be_visible()

    page.get_by_role("tab", name="Data").click()
    expect(page.locator("#data-details")).to_contain_text("Products left out: Чай")
    settle(page)
    upload(page, "Add newer data", {"day.csv": f"{heading}\nnew;{lines[0].split(';')[1]};;2;5,00;02.01.2026".encode()})
    expect(preview).to_contain_text("1 new (new)")
    preview.get_by_role("button", name="Confirm").click()
    expect(page.locator("#showing")).to_contain_text("301 customers")


def test_questions_come_together_and_an_update_asks_before_it_does_harm(page, server):
    events = np.take(["view", "purchase", "purchase"], L.index % 3)
    columns = PLAIN | {"Harga": L["price"], "event_type": events, "Category": np.take(["Pots", "Cups"], L["item"] % 2)}
    page.goto(f"{server.url}?view=data")
    upload(page, "Choose files", {"log.csv": csv(columns).encode()})
    preview, paid = page.locator("#preview"), L["total"][events == "purchase"].sum()
    expect(preview).to_contain_text("2 questions first")
    preview.get_by_text("Only purchase").click()
    expect(preview).to_contain_text("One question first")
    expect(preview).to_contain_text(f"spend {paid:,.0f}")
    preview.get_by_text("Harga is the price per unit").click()
    expect(preview.get_by_role("row", name="Customers' spend")).to_contain_text(f"{paid:,.2f}")
    choose(page, "#preview input[placeholder='Single products']", "Category")
    expect(preview).to_contain_text("mapped in place of the products")
    preview.get_by_role("button", name="Confirm").click()
    expect(page.locator("#showing")).to_contain_text("2 products")

    page.get_by_role("tab", name="Data").click()
    expect(page.locator("#data-details")).to_contain_text("log.csv")
    settle(page)
    upload(
        page,
        "Add newer data",
        {"late.csv": csv(columns | {"Order ID": L["order"] + 99, "Date": "2025-03-01"}).encode()},
    )
    expect(preview).to_contain_text("One question first")
    preview.get_by_role("radio").first.click()
    expect(preview.get_by_role("button", name="Confirm")).to_be_enabled()
