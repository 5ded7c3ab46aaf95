"""A role is sure or it is asked, no column that could matter goes unexplained, and the money is reconciled."""

import shlex

import numpy as np
import pytest

from cli import main
from data.choices import Choices
from data.errors import DataError
from data.history.updates import Update
from data.questions import Questions
from data.reading import read_dataset, summary
from tests.data.reading.orders import PAID, PLAIN, PRICED, SHOPIFY, L, csv, facts, once

EVENT = np.take(["view", "cart", "purchase"], L.index % 3)
FOREIGN = np.take(["katselu", "ostos"], L.index % 7 % 2)
BARE = {"Customer": L["mail"], "SKU": L["sku"]}


def questions(path, **choices):
    with pytest.raises(Questions) as asked:
        read_dataset(path, Choices(**choices))
    return asked.value.questions


@pytest.mark.parametrize(
    ("columns", "flag", "spend"),
    [
        (PRICED | {"event_type": EVENT}, "--keep-rows event_type=purchase", L["total"][EVENT == "purchase"].sum()),
        (PRICED | {"Tapahtuma": FOREIGN}, "--keep-rows Tapahtuma=ostos", L["total"][FOREIGN == "ostos"].sum()),
        (PRICED | {"Status": L.index % 7 % 2 + 3}, "--keep-rows Status=4", L["total"][FOREIGN == "ostos"].sum()),
        (BARE | {"Category": L["item"] % 5 + 1, "Purchase": L["total"] * 100}, "--spend-column Purchase", PAID * 100),
        (PLAIN | {"Harga": L["price"]}, "--price-column Harga", PAID),
        (BARE | {"Price": L["price"], "Jumlah": L["qty"]}, "--quantity-column Jumlah", PAID),
        (PRICED | {"Final price": L["price"] / 2}, "--price-column 'Final price'", PAID / 2),
        (PRICED | {"User": L.index % 4}, "--user-column Customer", PAID),
        (PLAIN | {"Rate": L["price"]}, "--price-column Rate", PAID),
        (PLAIN | {"Payment": L["total"]}, "--spend-column Payment", PAID),
        (PRICED | {"event": L.index % 7 % 2 + 3}, "--keep-rows event=4", L["total"][FOREIGN == "ostos"].sum()),
        (PRICED | {"Rating": L.index % 5 + 1}, "--rating-column none", PAID),
        (PLAIN | {"Total": L["whole"]}, "--order-total-column Total", PAID),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_answer_says_what_it_leads_to_and_works_on_the_command_line(write, capsys, columns, flag, spend):
    path = write(csv(columns))
    (question,) = questions(path)
    answer = next(each for each in question.answers if each.flag == flag)
    assert ("9 customers" if flag.startswith(("--user", "--rating")) else f"spend {spend:,.0f}") in answer.outcome
    main(["inspect", str(path), *shlex.split(flag)])
    assert f"Spend comes to {spend:,.2f}" in capsys.readouterr().out
    for each in question.answers:  # none leads nowhere
        read_dataset(path, each.applied_to(Choices()))


@pytest.mark.parametrize(
    ("columns", "spend"),
    [
        (PRICED | {"Payment method": np.take(["Cash", "Card"], L.index % 7 % 2), "Size": EVENT.astype("U1")}, PAID),
        (PRICED | {"Payment": np.where(L["order"] == 1003, "Cash", "Card"), "List price": L["price"] + 1}, PAID),
        (PRICED | {"Status": np.where(L["order"] < 1005, "pending", "paid")}, L["total"][L["order"] > 1004].sum()),
        (PRICED | {"Shipping status": np.where(L["order"] < 1005, "pending", "at the depot")}, PAID),
        (PRICED | {"Payment": np.where(L["order"] < 1005, "pending", "received")}, L["total"][L["order"] > 1004].sum()),
        (PRICED | {"Returned": np.where(L.index == 4, "Yes", "No")}, PAID - L["total"][4]),
        (PLAIN | {"unit_price_cents": L["price"] * 100}, PAID),
        (PRICED | {"Rating": L["item"] % 5 + 1}, PAID),
        (PRICED | {"cancelled_at": np.where(L["order"] == 1001, "2024-03-02", "NULL")}, PAID - L["total"][0]),
        (PRICED | {"Customer status": np.where(L["person"] < 3, "cancelled", "active")}, PAID),
    ],
)
def test_what_is_understood_is_not_asked(read, columns, spend):
    dataset = read(csv(columns))
    assert (dataset.kind, facts(dataset)[2]) == ("events", spend)


def test_a_session_is_no_customer_and_a_key_is_no_date(read, write):
    visits = {"session_id": L["order"] % 20, "SKU": L["sku"], "date_id": 18_000 + L["order"]}
    assert questions(write(csv(visits)))[0].choice == "user"
    dataset = read(csv(visits | {"user_anonymous_id": L["order"] % 20 % 15}))
    assert (len(dataset.users), dataset.dates) == (15, None)


def test_with_no_headings_money_is_no_rating(write):
    rows = csv(BARE | {"paid": L["total"] + 0.49}).partition("\n")[2]
    assert questions(write(rows))[0].answers[0].flag == "--spend-column 'Column 3'"
    rows = csv(BARE | {"units": L["qty"], "paid": L["total"] + 0.49}).partition("\n")[2]
    assert "may be a quantity" in questions(write(rows))[0].text


def test_no_is_an_answer_on_the_command_line(write, capsys):
    path = write("user,item,a,b,c\n" + "".join(f"{n},{n % 3},1,2,{n}\n" for n in range(9)))
    assert [each.flag for each in questions(path)[0].answers] == ["--wide", "--no-wide"]
    with pytest.raises(SystemExit, match=r"^tastemap: No two products"):
        main(["inspect", str(path), "--no-wide", "--spend-column", "none"])


def test_an_answer_is_remembered_for_updates(write):
    columns = PRICED | {"event_type": EVENT}
    first = read_dataset(write(csv(columns, L.index < 30)), Choices(keep_rows=["event_type=purchase"]))
    newer = read_dataset(write(csv(columns, L.index >= 30), "newer.csv"), following=first.summary)
    assert facts(newer)[2] == L["total"][(EVENT == "purchase") & (L.index >= 30)].sum()


def test_garbled_headings_lead_to_the_encoding(write):
    text = csv({"Клиент": L["mail"], "Товар": L["sku"], "Цена": L["price"]}).encode("cp1251")
    answer = questions(write(text))[0].answers[0]
    assert (answer.flag, answer.label) == ("--encoding cp1251", "Cyrillic: Клиент, Товар, Цена")


def test_a_question_that_no_answer_would_settle_is_a_refusal(write):
    with pytest.raises(DataError, match="no column of") as refused:
        read_dataset(write(csv({"Order ID": L["order"], "Date": L["day"], "Total": L["whole"]})))
    assert not isinstance(refused.value, Questions)


def test_the_money_is_reconciled_and_every_column_is_told(read):
    status = L["order"].map({1002: "cancelled", 1003: "unpaid", 1005: "refunded"}).fillna("paid")
    columns = PRICED | {"Customer": L["mail"].mask(L["order"] == 1008, ""), "Status": status, "Discount": 0.5}
    dataset = read(csv(columns | {"Product name": L["name"], "Till": L.index % 4}), exclude_users=["c0@example.com"])
    found, whole = summary.as_json(dataset), L.groupby("order")["total"].sum()
    excluded = L["total"][L["person"] == 0].sum()
    kept = PAID - whole[1002] - whole[1003] - excluded
    assert found["reconciliation"] == {
        "total": PAID,
        "less": {
            "skipped (cancelled or failed)": whole[1002],
            "skipped (unpaid)": whole[1003],
            "skipped (excluded customer)": excluded,
            "discounts": kept / 2,
            "refunds": whole[1005] / 2,
        },
        "customers": found["spend"],
        "guests": whole[1008] / 2,
    }
    assert found["spend"] + found["guest_spend"] == (kept - whole[1005]) / 2
    assert [each["column"] for each in found["column_uses"]] == [*columns, "Product name", "Till"]
    assert len(found["examples"]) == 3
    last = L.iloc[-1]
    assert found["examples"][-1].startswith(f"Customer {last['mail']} bought on 30 Mar 2024, in order 1030: ")
    assert f"{last['qty']} × “{last['name']}” for {last['total'] / 2:.2f}" in found["examples"][-1]


def test_shopify_takes_free_shipping_off_no_goods_and_counts_a_gift_card_once(read):
    goods = L["whole"] - 2 * (L["order"] == 1004)
    text = csv(SHOPIFY | {"Discount Amount": once(5 + L["whole"] - goods), "Subtotal": once(goods)})
    text += "#1099,c1@example.com,paid,CAD,50,0,2024-04-01,1,Gift Card - $50,50,,Buyer 1,0,50\n"
    assert facts(read(text)) == (9, 7, PAID - 2)


def test_shopify_counts_no_unpaid_order_but_one_that_waits_to_be_shipped(read):
    status = L["order"].map({1002: "pending", 1003: "expired", 1004: "authorized"}).fillna("paid")
    text = csv(SHOPIFY | {"Financial Status": once(status), "Lineitem fulfillment status": "pending"})
    assert facts(read(text))[2] == PAID - L["total"][L["order"].isin([1002, 1003])].sum()
    assert facts(read(text, ignore=["Financial Status"]))[2] == PAID


@pytest.mark.parametrize("names", [("orders-1.csv", "orders-2.csv"), ("orders-2.csv", "orders-1.csv")])
def test_of_two_exports_that_end_together_the_one_in_which_more_is_paid_is_newer(read, names):
    earlier = SHOPIFY | {"Financial Status": once(np.where(L["order"] == 1002, "pending", "paid"))}
    assert facts(read(dict(zip(names, (csv(earlier), csv(SHOPIFY)), strict=True))))[2] == PAID


@pytest.mark.parametrize(
    ("before", "after", "counts"),
    [("pending", "paid", True), ("paid", "pending", True), ("authorized", "expired", False)],
)
def test_an_update_counts_an_order_once_it_is_paid_in_whichever_order_the_exports_come(read, before, after, counts):
    statuses = (once(np.where(L["order"] == 1002, status, "paid")) for status in (before, after))
    stored, files = (read(csv(SHOPIFY | {"Financial Status": each})) for each in statuses)
    paid = PAID if counts else PAID - L["total"][L["order"] == 1002].sum()
    assert Update(stored, files).dataset.interactions["spend"].sum() == pytest.approx(paid)


@pytest.mark.parametrize("spelled", [str, str.lower])
def test_woocommerce_counts_no_unpaid_order_and_no_refund_twice(read, spelled):
    status, back = np.where(L["order"] == 1001, "On hold", "Completed"), 1 * (L.index == 1)
    columns = {"Order Number": L["order"], "Order Status": status, "Email (Billing)": L["mail"], "SKU": L["sku"]}
    columns |= {"Quantity": L["qty"], "Quantity (- Refund)": L["qty"] - back, "Item Cost": L["price"]}
    refunds = L["order"].map({1002: L["price"][1], 1003: 2}).fillna(0)
    columns |= {"Order Refund Amount": refunds, "Line": L["total"]}
    text = csv({spelled(heading): cells for heading, cells in columns.items()})
    paid = PAID - L["total"][0] - L["price"][1] - 2
    assert facts(read(text))[2] == paid
    assert facts(read(text, spend="Line"))[2] == paid


def test_magento_counts_in_the_shops_currency_without_cancelled_units_or_tax(read):
    rate, cancelled = np.where(L["order"] % 2, 150, 1), 1 * (L.index == 9)
    columns = {"order_id": L["order"], "customer_email": L["mail"], "sku": L["sku"], "qty_ordered": L["qty"]}
    columns |= {"qty_canceled": cancelled, "row_total": L["total"] * rate, "base_row_total": L["total"]}
    columns |= {
        "base_discount_amount": 1.2 * (L.index == 0),
        "base_discount_tax_compensation_amount": 0.2 * (L.index == 0),
    }
    columns |= {"order_currency_code": np.where(rate > 1, "JPY", "USD"), "base_currency_code": "USD"}
    dataset = read(csv(columns))
    assert (facts(dataset)[2], dataset.summary["currency"]) == (PAID - 1 - L["price"][9], "USD")
    assert facts(read(csv(columns), quantity="none"))[:2] == (9, 7)
