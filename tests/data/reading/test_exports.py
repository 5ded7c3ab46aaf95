"""Generated orders, written as shops write them, give what was paid."""

import json
from datetime import date
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import xlsxwriter

from data.errors import DataError
from data.questions import Question
from data.reading import summary
from tests.data.reading.orders import NET, OFF, PAID, PLAIN, PRICED, SHOPIFY, L, csv, facts, once
from tests.tables import by_id, delimited, pairs, workbook

EXPORTS = {
    "Shopify": (SHOPIFY | {"Discount Amount": once(2), "Refunded Amount": once(1 * (L["order"] == 1003))}, PAID - 61),
    "WooCommerce": ({
        "Order Number": L["order"], "Email (Billing)": L["mail"], "Customer User ID": L["person"] * (L["person"] > 2),
        "Order Total Amount": L["whole"] + 5, "Item #": L["line"], "Item Name": L["name"],
        "Quantity (- Refund)": L["qty"], "Item Cost": L["price"],
    }, PAID),
    "Amazon": ({
        "order-id": L["order"], "order-item-id": L.index, "purchase-date": L["day"], "buyer-email": L["mail"],
        "sku": L["sku"], "quantity-purchased": L["qty"], "item-price": L["total"], "item-promotion-discount": -1,
    }, PAID - len(L)),
    "Square": ({
        "Date": L["day"], "Time": "10:30:00", "Item": L["name"], "Qty": L["qty"], "SKU": "", "Discounts": "-$1.00",
        "Gross Sales": L["total"].map("${:.2f}".format), "Net Sales": (L["total"] - 1).map("${:.2f}".format),
        "Transaction ID": L["order"], "Customer ID": "K" + L["person"].astype(str), "Count": 1,
    }, PAID - len(L)),
    "Etsy": ({
        "Sale Date": "03/04/24", "Item Name": L["name"], "Buyer": "b" + L["person"].astype(str), "Quantity": L["qty"],
        "Price": L["price"], "Discount Amount": once(2), "Item Total": L["total"], "Transaction ID": L.index,
        "Listing ID": 900 + L["item"], "Order ID": L["order"],
    }, PAID - 60),
}  # fmt: skip


@pytest.mark.parametrize("shop", EXPORTS)
def test_a_known_export_is_recognised_whole_in_any_column_order(read, shop):
    columns, paid = EXPORTS[shop]
    for written in (columns, dict(reversed(columns.items()))):
        dataset = read(csv(written))
        assert facts(dataset) == (9, 7, paid)
        assert summary.findings(summary.as_json(dataset))[0].startswith(shop)
        assert len(dataset.orders) == 30


def test_magento_counts_a_configurable_product_once_and_nets_what_came_back(read):
    lines = {"item_id": L.index + 1, "order_id": L["order"], "parent_item_id": "", "sku": L["sku"], "name": L["name"]}
    lines |= {"qty_ordered": L["qty"], "qty_refunded": 1 * (L.index == 0), "row_total": L["total"]}
    children = csv(lines | {"parent_item_id": L.index + 1, "row_total": 0}).partition("\n")[2]
    orders = {"entity_id": L["order"], "customer_id": "", "customer_email": L["mail"], "grand_total": L["whole"]}
    dataset = read({"sales_order_item.csv": csv(lines) + children, "sales_order.csv": csv(orders, L["first"])})
    assert facts(dataset) == (9, 7, PAID - L["price"][0])
    assert dataset.pairs["value"].sum() == L["qty"].sum() - 1


GUESSED = {
    "a price that is the line's": (PLAIN | {"Price": L["total"]}, PAID),
    "a total that is the unit's": (PLAIN | {"Amount": L["price"]}, PAID),
    "an amount that counts": ({"user": L["mail"], "item": L["sku"], "Amount": L["qty"], "Price": L["price"]}, PAID),
    "an order's total": (PRICED | {"Total": L["whole"]}, PAID),
    "a fraction off": (PRICED | {"Discount": OFF}, NET.sum()),
    "a percentage off": (PRICED | {"Rabatt (%)": OFF * 100}, NET.sum()),
    "an amount off": (PRICED | {"Subtotal": L["total"], "Discount amount": L["item"] % 2}, PAID - sum(L["item"] % 2)),
    "an order's discount": (PRICED | {"Discount amount": L["order"] % 2 * 1.5}, PAID - 22.5),
    "a total that has had it": (PRICED | {"Discount": OFF, "Total": NET}, NET.sum()),
    "net beside gross": (PLAIN | {"Gross sales": L["total"], "Net sales": L["total"] - 1}, PAID - len(L)),
    "a refunded amount": (PRICED | {"Refund amount": 2 * (L.index == 4)}, PAID - 2),
    "headings in no known language": (
        {"customer": L["mail"], "product": L["sku"], "osszeg": L["total"], "darab": L["qty"], "ar": L["price"]}, PAID),
    "a return with no minus": (PRICED | {"Type": np.where(L.index == 4, "Refund", "Sale")}, PAID - 2 * L["total"][4]),
    "line numbers": ({"Item No": L["line"]} | PRICED, PAID),
    "an id for each line": ({"Item ID": L.index + 500} | PRICED, PAID),
    "an id for each order": ({"Customer ID": L["order"] + 7} | PRICED, PAID),
    "codes that change": (PRICED | {"SKU": L["sku"] + (L["order"] % 4).astype(str), "Product name": L["name"]}, PAID),
    "details on first lines": (PRICED | {at: once(PLAIN[at]) for at in ("Order ID", "Customer", "Date")}, PAID),
    "German": ({
        "Belegnummer": L["order"], "Pos.": L["line"], "Kunden-Nr.": once(L["person"] + 100), "Artikelnummer": L["sku"],
        "Menge": L["qty"], "Einzelpreis netto": L["price"], "Versand": once(4.9), "Gesamtbetrag": once(L["whole"]),
    }, PAID),
    "Portuguese": ({
        "Número do Pedido": L["order"], "E-mail": L["mail"], "Data": once(L["day"]), "Total": once(L["whole"]),
        "Nome do Produto": L["name"], "Valor do Produto": L["price"], "Quantidade Comprada": L["qty"],
    }, PAID),
    "Russian": ({
        "Номер заказа": L["order"], "Клиент": L["mail"], "Товар": L["name"], "Количество": L["qty"], "Цена": L["price"],
    }, PAID),
}  # fmt: skip


@pytest.mark.parametrize("quirk", GUESSED)
def test_the_content_decides_between_readings(read, quirk):
    columns, paid = GUESSED[quirk]
    assert facts(read(csv(columns))) == (9, 7, paid)


@pytest.mark.parametrize(
    ("columns", "choice"),
    [
        (PRICED | {"Discount": L["item"] % 3 * 5}, "discount_as"),
        ({"Account": L.index % 4 + 50, "Item": L.index // 4 + 50, "Amount": 900 + L.index}, "user"),
        (PRICED | {"Line total": L["total"] * 40}, "spend"),
        (PRICED | {"Unit price": L["price"].astype(str) + np.where(L["order"] % 2, " €", " zł")}, "currency"),
        (PRICED | {"Customer": L["person"] * (L["person"] > 5)}, "guest"),
        ({"Customer ID": L["order"] + 7, "Order ID": L["order"], "SKU": L["sku"]}, "user"),
        ({"Order ID": L["order"], "Customer": L["mail"], "Item #": L["line"], "Wat": L["name"]}, "item"),
    ],
)
def test_what_the_content_does_not_bear_out_is_asked(read, columns, choice):
    with pytest.raises(Question) as asked:
        read(csv(columns))
    assert asked.value.choice == choice


def test_one_currency_is_kept_and_unused_money_is_named(read):
    text = csv(PRICED | {"Währung": once(np.where(L["order"] > 1028, "CHF", "EUR")), "Postage": 3})
    dataset = read(text, currency="€")
    assert (dataset.summary["currency"], facts(dataset)[2]) == ("EUR", L["total"][L["order"] <= 1028].sum())
    assert "Postage: money that is not counted in the spend" in summary.as_text(dataset)
    assert read(csv(PLAIN | {"Price (£)": L["price"]})).summary["currency"] == "GBP"
    with pytest.raises(DataError, match="not in EUR"):
        read(csv(PRICED | {"Currency": "JPY"}), currency="EUR")


def test_a_refunded_order_was_had_and_a_cancelled_one_never_happened(read):
    status = L["order"].map({1002: "Remboursée", 1003: "Annulée"}).fillna("Payée")
    dataset = read(csv(PRICED | {"Statut de livraison": "Livré", "Statut du paiement": once(status)}))
    assert facts(dataset)[2] == L["total"][status == "Payée"].sum()
    assert dataset.returned.sum() == 2
    assert (len(dataset.orders), set(dataset.cancelled["order"])) == (29, {"1003"})


def test_fees_and_credits_count_as_revenue_and_stay_off_the_map(read):
    others = ["Versandkosten", "PayPal fee", "Manual", "Baby carriage", "Coffee", "Shipping container lamp"]
    text = csv(PRICED | {"SKU": L["name"]}) + "".join(f"1001,c0@example.com,{at},2024-03-01,1,10\n" for at in others)
    text += "1090,c0@example.com,,2024-03-09,,-25\n"
    dataset = read(text)
    assert (dataset.fees, facts(dataset)) == (
        ("(no product)", "Manual", "PayPal fee", "Versandkosten"),
        (9, 10, PAID + 35),
    )
    assert read(text, fees=["coffee"], not_fees=["Manual", "PayPal fee"]).fees == (
        "(no product)",
        "Coffee",
        "Versandkosten",
    )


def test_the_newest_files_version_of_an_order_counts(read):
    later = SHOPIFY | {"Financial Status": once(np.where(L["order"] == 1012, "refunded", "paid"))}
    dataset = read({"zuerst.csv": csv(SHOPIFY, L["order"] < 1020), "danach.csv": csv(later, L["order"] > 1010)})
    assert facts(dataset)[2] == L["total"][L["order"] != 1012].sum()


def test_an_order_that_runs_on_into_the_next_file_keeps_its_lines(read):
    assert facts(read({"1.csv": csv(PRICED, L.index < 5), "2.csv": csv(PRICED, L.index >= 5)}))[2] == PAID


def test_sales_are_found_by_their_links_and_lost_orders_are_reported(read):
    tickets = csv({"VisitCode": L["order"], "Client": L["mail"], "Where": "Lane, 5", "Day": L["day"]}, L["first"])
    files = {
        "staff.csv": "Email,Title\n" + "".join(f"s{n}@example.com,Agent\n" for n in range(200)),
        "range.csv": "SKU,Quantity,Price\n" + "".join(f"S{n},5,9\n" for n in range(200)),
        "b.csv": csv({"VisitCode": L["order"], "SKU": L["sku"], "Qty": L["qty"], "Price": L["price"]}),
    }
    dataset = read(files | {"a.csv": tickets.replace('"', "")})
    assert (facts(dataset), (~dataset.sold).sum()) == ((9, 7, PAID), 193)
    assert "is not in a.csv: 3." in read(files | {"a.csv": tickets.rpartition("1030")[0]}).summary["notes"][0]
    with pytest.raises(DataError, match=r"Rows of a\.csv skipped"):
        read(files | {"a.csv": tickets.replace('"Lane, 5"', "Lane,5", 4)})


@pytest.mark.parametrize("people", [12, 400])
def test_what_belongs_to_one_person_is_not_stored(read, people):
    n = np.arange(people)
    shared = {"Kraj": np.take(["PL", "CZ"], n % 2), "Klubi": np.take(["A", "B", "C"], n % 3), "Pisteet": n * 3}
    own = {
        "Puhelin": 401234567 + n * 911, "Hetu": [f"0101{each:02}-123X" for each in n], "Jäsen": 10000 + n * 17,
        "Katu": [f"Kuja {each}, Espoo" for each in n], "Etunimi": [f"N{each % (people // 2 + 1)}" for each in n],
        "Y": 60.16952 + n / 7001, "Muistio": np.where(n == 3, "allergic", ""), "Notes": np.take(["VIP", "rude"], n % 2),
    }  # fmt: skip
    born = {"Syntynyt": [date(1950 + each * 5 % 50, 1, 13) for each in n]}
    listed = pd.DataFrame({"Customer": [f"c{each}@example.com" for each in n]} | shared | own | born)
    files = {"orders.csv": csv(PLAIN), "customers.csv": listed.to_csv(index=False)}
    dataset = read(files)
    assert list(dataset.users) == ["id", "name", *shared, "Age band"]
    assert by_id(dataset.users, "Age band")["c0@example.com"] == "65+"
    fewer = read(files, ignore=["klubi"], exclude_users=["c1@example.com"]).everyone("users")
    assert (len(fewer), "Klubi" in fewer) == (people - 1, False)


def test_a_tiny_shop_stores_no_number_of_one_customer_and_no_name_unless_asked(read):
    names = ["Test One", "+44 20 7946 0000", "010190-123X", "12 Test Street", "t@example.com"]
    listed = {"Customer": [f"c{each}@example.com" for each in range(5)], "Name": names}
    listed |= {"Saldo": [12.5, 80, 7, 0, 31], "Kortti": [4711, 815, 1234, 9, 77], "Income": [41, 52, 38, 90, 66]}
    files = {"orders.csv": csv(PLAIN, L["person"] < 5), "customers.csv": pd.DataFrame(listed).to_csv(index=False)}
    dataset = read(files)
    assert dataset.users.to_dict("list") == {"id": listed["Customer"], "name": listed["Customer"]}
    assert "names are not stored: Name." in summary.as_text(dataset)
    assert read(files, keep_names=True).users["name"].tolist() == ["Test One", *listed["Customer"][1:]]


def test_typed_cells_keep_their_values_beside_text(read, tmp_path):
    users = pa.array([UUID(int=each).bytes for each in L["person"]], pa.uuid())
    times = pa.array(L["day"].dt.tz_localize("Asia/Tokyo"))
    columns = {"customer": users, "sku": L["sku"], "qty": [Decimal("1.125")] * len(L), "price": ["2,50"] * len(L)}
    pyarrow.parquet.write_table(pa.table(columns | {"date": times}), tmp_path / "typed")
    dataset = read((tmp_path / "typed").read_bytes())
    assert (facts(dataset)[2], dataset.dates[0]) == (len(L) * 2.8125, "2024-03-01")
    assert dataset.users["id"][0] == str(UUID(int=0))
    mixed = read(workbook(A=[["user", "item", "price"], ["a", "x", 1.125], ["a", "y", "2,50"]]))
    assert mixed.interactions["spend"].sum() == 3.625


def test_a_workbook_with_merged_cells_and_a_stray_one(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B1", ["Product", "x", "y", "x"])
        sheet.write_column("A1", ["Customer", "", "", "b"])
        sheet.merge_range("A2:A3", "a")
        sheet.write("XFD1048576", "stray")
    dataset = read((tmp_path / "book").read_bytes())
    assert set(pairs(dataset)) == {("a", "x"), ("a", "y"), ("b", "x")}
    assert "XFD1048576" in dataset.summary["notes"][0]


BASKETS = L.groupby("order").agg(mail=("mail", "first"), names=("name", list))


@pytest.mark.parametrize("write_list", [", ".join, "|".join, json.dumps, str, list])
def test_a_basket_may_be_a_list_in_a_cell(read, write_list):
    table = pd.DataFrame({"Customer": BASKETS["mail"], "Products": BASKETS["names"].map(write_list)})
    for content in (table.to_json(orient="records", lines=True), table.to_parquet()):
        assert set(pairs(read(content))) == set(zip(L["mail"], L["name"], strict=True))


def test_a_basket_may_be_codes_between_spaces(read):
    baskets = L.groupby("order").agg(Customer=("mail", "first"), Products=("sku", " ".join))
    assert set(pairs(read(baskets.to_csv(index=False)))) == set(zip(L["mail"], L["sku"], strict=True))


def test_json_lines_may_nest_an_orders_lines(read):
    orders = [
        {"customer": {"id": lines["mail"].iat[0]}, "lines": lines[["sku", "qty", "price"]].to_dict("records")}
        for _, lines in L.groupby("order")
    ]
    assert facts(read("\n".join(map(json.dumps, orders)))) == (9, 7, PAID)


def test_a_reviews_pictures_are_no_lines_and_its_title_names_no_product(read):
    reviews = pd.DataFrame(
        {"user": L["mail"], "asin": L["sku"], "stars": L["qty"] + 1, "title": L["line"].map("T{}".format)}
    )
    reviews["images"] = [[{"url": "x"}] * (row % 9 == 0) for row in L.index]
    dataset = read(reviews.to_json(orient="records", lines=True))
    assert (dataset.kind, len(dataset.interactions), dataset.items["name"][0]) == ("ratings", len(L), "S0")


@pytest.mark.parametrize("separator", ",; ")
def test_baskets_one_to_a_line_are_read_once_confirmed(read, separator):
    text = delimited(BASKETS["names"], separator)
    with pytest.raises(Question, match="--baskets"):
        read(text)
    assert (len(read(text, baskets=True).users), len(read(text, baskets=True).pairs)) == (30, len(L))


def test_text_that_is_not_unicode_shows_what_it_became(read):
    text = "user,item\n1,żółć\n1,łyżka\n".encode("cp1250")
    assert "Windows-1252, which gives “¿ó³æ”" in summary.as_text(read(text))
    assert summary.as_json(read(text, encoding="cp1250"))["encoded"] == ["żółć", "łyżka"]
