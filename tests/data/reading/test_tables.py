"""Several tables: which holds the ratings, and which describe users and items."""

import pandas as pd
import pytest

from data.choices import Choices
from data.errors import DataError
from data.questions import Question
from data.reading import read_dataset
from tests.tables import archive, by_id, delimited, pairs, skipped, workbook

ORDERS = [["customer_id", "product_id", "quantity"], [1, 1, 1], [1, 2, 2], [2, 2, 1], [3, 3, 4], [3, 1, 1]]
CUSTOMERS = [
    ["id", "First name", "Last name", "Email", "Age", "Band", "Region", "Joined", "Zip"],
    [1, "Test", "One", "1@example.com", 31, "18-34", "NA", "2020-01-31", "01234"],
    [2, "Test", "Two", "2@example.com", "n/a", "Under 18", "EU", "2021-06-01", "99999"],
    [3, "", "", "3@example.com", 58.5, "55+", "", "", "01234"],
]
PRODUCTS = [["Product ID", "Name", "Tags"], [1, "Mug", "kitchen, gift"], [2, "Pot", "kitchen"], [9, "Unsold", ""]]
FILES = {
    "export.csv": delimited(ORDERS),
    "customers.xlsx": workbook(A=CUSTOMERS),
    "list.txt": delimited(PRODUCTS, "\t"),
}


@pytest.mark.parametrize(
    "content",
    [FILES, archive(FILES), workbook(Customers=CUSTOMERS, Sheet2=ORDERS, Sheet3=PRODUCTS)],
    ids=["folder", "zip", "workbook"],
)
def test_users_and_items_get_names_and_typed_attributes(read, content):
    dataset = read(content, keep_names=True)
    users = dataset.users
    assert list(users["name"]) == ["Test One", "Test Two", "3"]
    assert by_id(dataset.items, "name") == {"1": "Mug", "2": "Pot", "3": "3", "9": "Unsold"}
    assert list(dataset.items["Tags"]) == [["gift", "kitchen"], ["kitchen"], [], []]
    assert users["Age"].fillna(-1).tolist() == [31, -1, 58.5]
    assert users["Band"].dtype == pd.CategoricalDtype(["Under 18", "18-34", "55+"], ordered=True)
    assert list(users["Region"].cat.categories) == ["EU", "NA"]
    assert users["Joined"].dt.year.tolist()[:2] == [2020, 2021]
    assert "Email" not in users and "Zip" not in users
    assert [(each["matched"], each["of"]) for each in dataset.summary["matches"]] == [(3, 3), (2, 3)]


def test_attributes_in_the_main_table_go_to_their_owner(read):
    rows = [
        [user, item, 1, "FR" if user < 2 else "DE", "AB"[item % 2], (user + item) % 3]
        for user in range(6)
        for item in range(6)
    ]
    dataset = read(delimited([["user", "item", "qty", "Country", "Aisle", "Till"], *rows]))
    assert (list(dataset.users), list(dataset.items)) == (["id", "name", "Country"], ["id", "name", "Aisle"])
    assert by_id(dataset.users, "Country")["1"] == "FR"


def test_tables_that_merely_count_from_one_are_not_attached(read):
    others = {
        "stores.csv": "id,city\n1,Lyon\n2,Metz\n3,Nice\n",
        "notes.pdf": "%PDF-1.4",
        "user_friends.txt": "1 2\n1 3\n2 3\n2 1\n",
    }
    dataset = read({"orders.csv": delimited(ORDERS)} | others)
    assert (list(dataset.users), list(dataset.items)) == (["id", "name"], ["id", "name"])
    assert set(dataset.summary["unused_tables"]) == set(others)
    assert "is a PDF" in dataset.summary["notes"][0]


def test_a_list_that_lost_its_leading_zeros_still_matches(read):
    dataset = read(
        {
            "sales.csv": "customer,sku\na,007\nb,010\n",
            "products.xlsx": workbook(A=[["SKU", "Name"], [7, "Mug"], [10, "Pot"]]),
        }
    )
    assert by_id(dataset.items, "name") == {"007": "Mug", "010": "Pot"}


def test_a_salutation_is_not_a_name(read):
    dataset = read({"orders.csv": delimited(ORDERS), "customers.csv": "id,title\n1,Ms\n2,Mr\n3,Ms\n"})
    assert list(dataset.users["name"]) == ["1", "2", "3"]


def test_a_row_for_each_value_makes_a_list(read):
    dataset = read({"orders.csv": delimited(ORDERS), "diets.csv": "customer_id,diet\n1,vegan\n1,halal\n2,vegan\n"})
    assert list(dataset.users["diet"]) == [["halal", "vegan"], ["vegan"], []]


def test_a_file_takes_a_neighbouring_table_only_if_it_fits_closely(write):
    orders = write(delimited(ORDERS), "orders.csv")
    write(delimited(CUSTOMERS), "customers.csv")
    write(delimited(PRODUCTS), "products.csv")
    dataset = read_dataset(orders)
    assert [match["table"] for match in dataset.summary["matches"]] == ["customers.csv"]
    assert any("--items products.csv" in note for note in dataset.summary["notes"])
    chosen = read_dataset(orders, Choices(users="none", items="products.csv"))
    assert [match["table"] for match in chosen.summary["matches"]] == ["products.csv"]


def test_of_two_customer_lists_neither_is_picked_unasked(write):
    orders = write(delimited(ORDERS), "orders.csv")
    for name in ("customers.csv", "customers_old.csv"):
        write(delimited(CUSTOMERS), name)
    assert read_dataset(orders).summary["matches"] == []
    with pytest.raises(Question, match=r"--users customers_old\.csv"):
        read_dataset(orders.parent)


def test_a_chosen_table_that_matches_nobody_is_refused(read):
    with pytest.raises(DataError, match=r"No column of people\.csv"):
        read({"orders.csv": delimited(ORDERS), "people.csv": "id,age\nx,30\n"}, users="people.csv")


def test_a_series_of_files_is_read_together_and_overlaps_count_once(read):
    head, shared = "customer,product,qty,date\n", "b,y,1,2024-01-31\n"
    dataset = read(
        {"orders-01.csv": f"{head}a,x,1,2024-01-05\n{shared}", "orders-02.csv": f"{head}{shared}a,x,2,2024-02-05\n"}
    )
    assert pairs(dataset) == {("a", "x"): 3, ("b", "y"): 1}
    assert skipped(dataset) == {"also in a newer file": [3]}


def test_returns_under_the_same_headings_are_not_taken_for_sales(read):
    files = {"orders.csv": delimited(ORDERS), "returns.csv": delimited(ORDERS[:2])}
    with pytest.raises(Question, match=r"--table orders\.csv"):
        read(files)
    assert pairs(read(files, table="orders.csv"))["1", "1"] == 1


def test_movielens_100k_layout(read):
    flags = "|".join("0100010000000000000")
    dataset = read(
        {
            "u.data": "1\t1\t5\t881250949\n1\t2\t3\t881250950\n2\t2\t4\t881250951\n",
            "u1.base": "1\t1\t5\t881250949\n2\t2\t4\t881250951\n",
            "u.user": "1|24|M|technician|85711\n2|53|F|other|T8H1N\n",
            "u.item": f"1|Été (1995)|01-Jan-1995||url|{flags}\n2|Film, A (1996)|01-Jan-1996||url|{flags}\n".encode(
                "latin-1"
            ),
        }
    )
    assert len(dataset.pairs) == 3
    assert dataset.users.iloc[1].tolist() == ["2", "2", "Female", 53, "other"]
    assert dataset.items.iloc[0].tolist() == ["1", "Été (1995)", ["Action", "Comedy"], 1995]


def test_movielens_1m_layout(read):
    dataset = read(
        {
            "ratings.dat": "1::1::5::978300760\n2::2::3::978300761\n",
            "users.dat": "1::F::1::10::48067\n2::M::56::16::70072\n",
            "movies.dat": "1::One: The Film (1995)::Comedy|Drama\n2::Two, The (1996)::Drama\n",
        }
    )
    assert dataset.users.iloc[0].tolist() == ["1", "1", "Female", "Under 18", "K-12 student"]
    assert dataset.items.iloc[0].tolist() == ["1", "One: The Film (1995)", ["Comedy", "Drama"], 1995]


def test_order_lines_take_their_customer_from_a_table_of_orders(read):
    dataset = read(
        {
            "orders.csv": "id,customer_id,date,total\n10,1,2024-01-05,99\n11,2,2024-01-06,99\n12,1,2024-01-07,99\n",
            "order_items.csv": "order_id,product_id,qty\n10,1,1\n10,2,1\n11,2,3\n12,1,1\n13,1,1\n",
            "customers.csv": delimited(CUSTOMERS),
        },
        keep_names=True,
        spend="none",
    )
    assert pairs(dataset) == {("1", "1"): 2, ("1", "2"): 1, ("2", "2"): 3}
    assert skipped(dataset) == {"its order is not listed": [6]}
    assert list(dataset.pairs) == ["user", "item", "value", "last"]
    assert list(dataset.users["name"]) == ["Test One", "Test Two"]
