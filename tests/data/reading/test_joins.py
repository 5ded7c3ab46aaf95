"""A join needs more than overlapping numbers, chains are followed, and no value goes missing in silence."""

import numpy as np
import pandas as pd
import pytest

from tests.data.reading.orders import NAMES, PAID, PLAIN, PRICED, L, csv, facts
from tests.tables import by_id, pairs, skipped

ORDERS = csv({"Order ID": L["order"], "Customer": L["mail"], "Date": L["day"], "Total": L["whole"]}, L["first"])
LINES = {"Order ID": L["order"], "SKU": L["sku"], "Qty": L["qty"]}


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


CATALOGUE = table(
    SKU=[f"S{n}" for n in range(7)],
    Department=["Kitchen"] * 5 + ["Larder"] * 2,
    Category=["Pots", "Cups", "Trays", "Pots", "Cups", "Jars", "Jars"],
    Price=4.5 + 3 * np.arange(7),
)


def test_a_chain_leads_from_a_copy_to_its_film(read):
    copies = np.arange(14)
    files = {
        "rental.csv": csv(
            {
                "rental_id": L.index + 1,
                "inventory_id": 14 - L["item"] - 7 * (L.index % 2),
                "customer_id": L["person"] + 1,
            }
        ),
        "inventory.csv": table(inventory_id=14 - copies, film_id=copies % 7 + 1),
        "film.csv": table(film_id=range(1, 8), title=NAMES, genre_id=[1, 2, 1, 2, 1, 2, 1]),
        "genre.csv": table(id=[1, 2], name=["Drama", "Comedy"]),
    }
    dataset = read(files)
    assert set(pairs(dataset)) == set(zip((L["person"] + 1).astype(str), (L["item"] + 1).astype(str), strict=True))
    assert (list(dataset.items["name"]), by_id(dataset.items, "genre name")["2"]) == (NAMES, "Comedy")
    assert read(files, item="inventory_id").items["name"][0] == NAMES[6]
    assert set(read(files, item="title").items["id"]) == set(NAMES)


def test_ids_of_different_things_are_not_joined(read):
    plays = csv({"user_id": L["person"], "track_id": L["item"] + 1})
    assert read({"plays.csv": plays, "albums.csv": table(album_id=range(1, 8), title=NAMES)}).summary["matches"] == []


def test_a_variant_leads_to_its_product_and_not_to_the_one_with_its_number(read):
    files = {
        "sales.csv": csv({"customer": L["mail"], "product_variant_id": L["item"] + 1}),
        "product_variant.csv": table(variant_id=range(1, 8), product_id=[2, 2, 2, 1, 1, 1, 1]),
        "product.csv": table(product_id=[1, 2], name=["Shirt", "Hat"]),
    }
    assert list(read(files).items["name"]) == ["Hat"] * 3 + ["Shirt"] * 4


def test_lists_may_repeat_their_rows(read):
    orders, catalogue = (text + text.partition("\n")[2] for text in (ORDERS, CATALOGUE))
    assert facts(read({"lines.csv": csv(LINES), "orders.csv": orders, "products.csv": catalogue})) == (9, 7, PAID)


def test_a_price_may_come_from_the_catalogue(read):
    assert facts(read({"orders.csv": csv(PLAIN), "products.csv": CATALOGUE})) == (9, 7, PAID)


def test_an_orders_total_shows_that_a_price_is_the_lines(read):
    lines = csv(LINES | {"SKU": L.index % 58, "Price": L["total"]})
    assert facts(read({"lines.csv": lines, "orders.csv": ORDERS}))[2] == PAID


def test_lines_with_no_order_go_to_no_customer(read):
    lines = csv(LINES | {"Price": L["price"]}) + ",S1,1,100\n,S2,1,100\n"
    dataset = read({"lines.csv": lines, "orders.csv": ORDERS + ",nobody@example.com,2024-05-01,1\n"})
    assert (facts(dataset), skipped(dataset)) == ((9, 7, PAID), {"its order is not listed": [62, 63]})
    alone = read(csv(PRICED) + ",,S1,,1,100\n")
    assert (facts(alone), alone.guest_lines["spend"].sum()) == ((9, 7, PAID), 100)


def test_an_order_number_that_begins_afresh_gives_no_guest_to_a_customer(read):
    dataset = read(csv(PRICED | {"Order ID": L["order"] % 3, "Customer": L["mail"].mask(L["order"] == 1005, "")}))
    assert dataset.guest_lines["spend"].sum() == L["total"][L["order"] == 1005].sum()


def test_tables_of_returns_and_payments_say_what_became_of_an_order(read):
    orders = csv({"Order ID": L["order"], "Customer": L["mail"], "restaurant_id": L["order"] % 4}, L["first"])
    payments = csv({"Order ID": L["order"], "Status": np.where(L["order"] == 1002, "Failed", "Paid")}, L["first"])
    files = {"lines.csv": csv(LINES | {"Price": L["price"]}), "orders.csv": orders}
    dataset = read(files | {"payments.csv": payments, "returns.csv": "Order ID,Status\n1003,Returned\n"})
    assert facts(dataset) == (9, 7, L["total"][~L["order"].isin([1002, 1003])].sum())


def test_products_with_no_names_go_by_their_finest_category(read):
    assert read({"orders.csv": csv(PLAIN), "products.csv": CATALOGUE}).items["name"][1] == "Cups · S1"


def test_a_category_in_codes_labels_products_where_none_is_in_words(read):
    coded = "sku,department,category\n" + "".join(f"S{item},D{item % 2},K10{item % 4}\n" for item in range(12))
    assert read({"orders.csv": csv(PLAIN), "products.csv": coded}).items["name"][1] == "K101 · S1"


def test_a_level_of_the_catalogue_can_be_mapped(read):
    orders = csv(PRICED) + "1001,c0@example.com,Postage,2024-03-01,1,3\n"
    dataset = read({"orders.csv": orders, "products.csv": CATALOGUE}, level="category")
    assert by_id(dataset.items, "Department") == {
        "Cups": "Kitchen",
        "Jars": "Larder",
        "Pots": "Kitchen",
        "Trays": "Kitchen",
    }
    assert (facts(dataset), dataset.fees) == ((9, 4, PAID + 3), ("Postage",))


def test_a_shop_with_no_shared_purchase_is_read_if_its_products_are_described(read):
    orders = "customer,sku\n" + "".join(f"c{n},S{n}\n" for n in range(7))
    assert len(read({"orders.csv": orders, "products.csv": CATALOGUE}).pairs) == 7


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1", "2", "3", "4", "1", "2", "3", "4", "1", "2", "3", "5+"], ["1", "2", "3", "4", "5+"]),
        (
            ["2 Adults Kids", "2 Adults No Kids", "1 Adult Kids", "Single"],
            ["1 Adult Kids", "2 Adults Kids", "2 Adults No Kids", "Single"],
        ),
        (["Italy", "ITALY", "Spain", "Italy"], ["Italy", "Spain"]),
    ],
)
def test_a_shared_value_is_kept(read, values, expected):
    people = table(Customer=[f"c{n}@example.com" for n in range(48)], Household=np.resize(values, 48))
    households = read({"orders.csv": csv(PLAIN), "customers.csv": people}).everyone("users")["Household"]
    assert (list(households.cat.categories), households.isna().any()) == (expected, False)


def test_a_value_that_cannot_be_read_is_reported(read):
    catalogue = table(SKU=[f"S{n}" for n in range(20)], Weight=[*range(19), "heavy"])
    notes = read({"orders.csv": csv(PRICED), "products.csv": catalogue}).summary["notes"]
    assert notes == ["Values of “Weight” that could not be read, and are left blank: 1, such as “heavy”."]
