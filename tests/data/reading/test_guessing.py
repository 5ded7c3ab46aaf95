"""Columns, scales and layouts are guessed where they are plain, and asked about where they are not."""

import numpy as np
import pytest

from data.errors import DataError
from data.questions import Question, Questions
from data.reading import read_dataset
from tests.tables import by_id, delimited, pairs

ORDERS = [
    [f"#{1000 + row // 2}", f"2024-03-{row // 2 + 1:02}", f"K{row // 2 % 5}", f"A{row % 7}", row % 3 + 1, 9.5]
    for row in range(30)
]


def rated(values, rows=400, **draw):
    rng = np.random.default_rng(0)
    return [[100 + row % 40, 500 + row // 40, value] for row, value in enumerate(rng.choice(values, rows, **draw))]


@pytest.mark.parametrize(
    "headings",
    [
        "InvoiceNo,InvoiceDate,CustomerID,StockCode,Quantity,UnitPrice",
        "Name,Created at,Email,Lineitem sku,Lineitem quantity,Lineitem price",
        "Bestellnummer,Bestelldatum,Kundennummer,Artikel-Nr.,Menge,Einzelpreis (€)",
        "N° de commande,Date de commande,Code client,Réf. produit,Quantité,Prix unitaire",
        "Pedido,Fecha,ID de cliente,Código de producto,Cantidad,Precio",
        "Ordine,Data,Cliente,Codice articolo,Quantità,Prezzo",
        "Bestelling,Datum,Klantnummer,Artikelcode,Aantal,Prijs",
    ],
)
def test_order_exports_are_understood_in_any_column_order(read, headings):
    table = [headings.split(","), *ORDERS]
    expected = dict(zip(("date", "user", "item", "quantity", "price"), table[0][1:], strict=True))
    for rows in (table, [row[::-1] for row in table]):
        dataset = read(delimited(rows))
        assert dataset.summary["columns"].items() >= expected.items()
        assert (dataset.kind, dataset.pairs["spend"].sum()) == ("events", 570)


def test_an_export_that_writes_order_details_on_the_first_line_only(read):
    dataset = read(
        "Order ID,Customer,Date,Total,Billing Country,Product ID,Product,Qty,Price\n"
        "1,ann,2024-01-05 23:30:00 -0500,25,FR,7,Mug,1,5\n1,,,,,8,Pot,2,10\n"
        "2,bob,2024-01-07 10:00:00 -0500,5,DE,7,Mug,1,5\n"
    )
    assert pairs(dataset, "spend") == {("ann", "7"): 5, ("ann", "8"): 20, ("bob", "7"): 5}
    assert str(pairs(dataset, "last")["ann", "8"]) == "2024-01-05 23:30:00"
    assert by_id(dataset.items, "name") == {"7": "Mug", "8": "Pot"}
    assert by_id(dataset.users, "Billing Country") == {"ann": "FR", "bob": "DE"}


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 0, 1, 3), (3, 0, 1, 2), (0, 2, 1, 3), (4, 0, 1, 2, 3)])
def test_without_headings_the_content_decides(read, order):
    rows = [[*row, 1_700_000_000 + 97 * number, number] for number, row in enumerate(rated([1, 2, 3, 4, 5]))]
    dataset = read(delimited([row[at] for at in order] for row in rows))
    assert pairs(dataset) == {(str(user), str(item)): value for user, item, value, *_ in rows}
    assert "last" in dataset.pairs


def test_unknown_headings_raise_their_questions_together(write):
    with pytest.raises(Questions) as asked:
        read_dataset(write(delimited([["kto", "co", "jak"], *rated([1, 2, 3, 4, 5])])))
    likeliest = [(each.answers[0].choice, each.answers[0].value) for each in asked.value.questions]
    assert likeliest == [("user", "kto"), ("item", "co"), ("rating", "jak")]


@pytest.mark.parametrize(
    ("values", "like"),
    [
        ([1, 2, 3, 4, 5], 4),
        ([3, 4, 5], 4),
        (np.arange(0.5, 5.5, 0.5), 4),
        (np.arange(0.5, 4.5, 0.5), 3),
        ([0, 1, 2], 2),
        ([0, 1], 1),
        ([-1, 1], 1),
        (range(11), 7),
        (np.linspace(-10, 10, 81), 4),
    ],
)
def test_the_like_threshold_follows_the_scale(read, values, like):
    dataset = read(delimited(rated(values)))
    assert (dataset.kind, dataset.like, len(dataset.pairs)) == ("ratings", like, 400)


@pytest.mark.parametrize(
    "rows",
    [
        [row[:2] for row in rated([1])],
        [["user", "item", "rating"], *rated([1])],
        rated([1, 2, 3, 40, 900]),
        rated([1, 2, 3], p=[0.8, 0.15, 0.05]),
        [["user", "item", "age"], *([user, item, user % 5 + 1] for user, item, _ in rated([1]))],
        [["user", "item", "store_id"], *rated([1, 2, 3, 4, 5])],
    ],
    ids=["no values", "equal ratings", "play counts", "quantities", "an attribute", "a code"],
)
def test_rows_without_ratings_are_events(read, rows):
    dataset = read(delimited(rows))
    assert dataset.kind == "events"
    assert dataset.ratings().liked.sum() == 400


def test_a_slip_outside_the_scale_is_skipped_and_does_not_stretch_it(read):
    dataset = read(delimited([*rated([1, 2, 3, 4, 5]), [1, 2, 55]]))
    assert (dataset.like, dataset.summary["scale"], dataset.summary["skipped"][0]["lines"]) == (4, [1, 5], [401])


def test_two_plausible_rating_columns_raise_a_question(read):
    text = delimited(
        [["user", "item", "food_rating", "service_rating"], *([*row, 6 - row[2]] for row in rated([1, 4, 5]))]
    )
    with pytest.raises(Question, match=r"(?s)--rating-column food_rating.*--rating-column service_rating"):
        read(text)
    assert set(read(text, rating="service_rating").pairs["value"]) == {1, 2, 5}
    assert set(read(text.replace("food_rating", "rating")).pairs["value"]) == {1, 4, 5}


@pytest.mark.parametrize("blank", [0, -1, 99])
def test_a_value_that_may_mean_not_rated_raises_a_question(read, blank):
    rows = rated([blank, 1, 2, 3, 4, 5], p=[0.5, 0.1, 0.1, 0.1, 0.1, 0.1])
    with pytest.raises(Question, match=f"(?s)--not-rated.{blank} .*--not-rated none"):
        read(delimited([["user", "item", "rating"], *rows]))
    assert len(read(delimited(rows), not_rated=str(blank)).pairs) == sum(row[2] != blank for row in rows)
    assert len(read(delimited(rows), not_rated="none").pairs) == 400


def test_unclear_dates_and_numbers_raise_questions(read):
    text = "customer;product;quantity;date\na;x;1.200;01/02/2024\nb;y;3;03/02/2024\n"
    with pytest.raises(Question, match=r"1\.200"):
        read(text, date_order="day")
    with pytest.raises(Question, match="01/02/2024"):
        read(text, decimal="comma")
    dataset = read(text, decimal="comma", date_order="day")
    assert (pairs(dataset)["a", "x"], pairs(dataset, "last")["a", "x"].month) == (1200, 2)


def test_orders_without_customers_ask_for_their_column(read):
    text = delimited(
        [["order_id", "product", "quantity"], *([order, item, count] for order, _, _, item, count, _ in ORDERS)]
    )
    with pytest.raises(Question, match="--user-column order_id"):
        read(text)
    assert len(read(text, user="order_id").users) == 15


def test_columns_can_be_chosen_by_heading_or_number(read):
    text = "a,b,c\nx,1,5\ny,2,3\n"
    assert pairs(read(text, user="2", item="A", rating="none", quantity="c")) == {("1", "x"): 5, ("2", "y"): 3}
    for choices, advice in (
        ({"user": "d"}, "Choose from: a, b, c"),
        ({"user": "a", "item": "b", "like": 6}, "No rating reaches 6"),
    ):
        with pytest.raises(DataError, match=advice):
            read(text, **choices)


def test_a_wide_table_is_read_once_confirmed(read):
    text = "Customer,Region,Tea,Jam,NA,Cake,Total\nann,North,5,,1,4,10\nbob,South,,2,,3,5\ncy,North,,,,,0\n"
    text += "Total,,5,2,1,7,15\n"
    with pytest.raises(Question, match="--wide"):
        read(text)
    dataset = read(text, wide=True)
    assert pairs(dataset) == {
        ("ann", "Tea"): 5,
        ("ann", "NA"): 1,
        ("ann", "Cake"): 4,
        ("bob", "Jam"): 2,
        ("bob", "Cake"): 3,
    }
    assert by_id(dataset.users, "Region") == {"ann": "North", "bob": "South"}


@pytest.mark.parametrize("corner", ["", "user_id"])
def test_a_wide_table_may_have_numbers_for_headings(read, corner):
    dataset = read(f"{corner},10,20,30,40\n1,5,,1,4\n2,,2,,3\n3,4,4,,\n", wide=True)
    assert (list(dataset.items["id"]), pairs(dataset)["2", "40"]) == (["10", "20", "30", "40"], 3)


def test_a_bare_matrix_with_a_count_column_and_a_filler(read):
    rng = np.random.default_rng(0)
    cells = np.where(rng.random((30, 12)) < 0.4, 99, rng.uniform(-10, 10, (30, 12)).round(2))
    dataset = read(delimited([(row != 99).sum(), *row] for row in cells), wide=True, not_rated="99")
    assert (len(dataset.users), len(dataset.items), len(dataset.pairs)) == (30, 12, (cells != 99).sum())


def test_yes_and_no_are_ratings(read):
    dataset = read("user,item,liked\na,x,Yes\na,y,no\nb,x,yes\n")
    assert dataset.ratings().liked.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("user,item,rating\na,x,good\nb,y,bad\n", "Too few values in “rating” are numbers"),
        ("customer,item,qty,rate\na,x,1,4\nb,y,2,9\n", "look like purchases"),
        ("a,b,c,d,e\nx,y,z,w,4\nx,w,y,z,3\n", "Which column .* holds the customers"),
    ],
)
def test_a_doubtful_column_is_not_taken_silently(read, content, cause):
    with pytest.raises(Question, match=cause):
        read(content)
