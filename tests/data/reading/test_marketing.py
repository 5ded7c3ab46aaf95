"""Consent, emails and stock are kept apart from the attributes."""

import pytest

from tests.tables import by_id

ORDERS = "customer,sku,date\na,1,2024-01-01\nb,1,2024-01-02\nb,2,2024-01-03\nc,3,2024-01-04\n"


def declined(dataset):
    return list(dataset.users["id"][dataset.declined])


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Accepts Email Marketing", ("yes", "no", "")),
        ("unsubscribed", ("0", "1", "")),
        ("unsubscribed_at", ("", "2024-01-05 10:00", "NULL")),
        ("unsubscribed_at", ("0000-00-00 00:00:00", "2024-01-05 10:00", "")),
        ("consented_at", ("2024-01-05 10:00", "0000-00-00 00:00:00", "2024-01-06 10:00")),
        ("Do Not Contact", ("FALSE", "TRUE", "FALSE")),
        ("marketing_consent", ("subscribed", "not_subscribed", "subscribed")),
        ("Newsletter", ("Ja", "Nein", "Ja")),
    ],
)
def test_a_customer_list_says_who_declined(read, heading, values):
    rows = "".join(f"{id},{value},no\n" for id, value in zip("abc", values, strict=True))
    dataset = read({"orders.csv": ORDERS, "customers.csv": f"customer,{heading},Accepts SMS Marketing\n{rows}"})
    assert (declined(dataset), heading in dataset.users) == (["b"], False)


def test_the_newest_consent_on_the_lines_counts(read):
    lines = ["a,1,2024-03-01,no", "a,2,2024-01-01,yes", "a,3,2024-01-02,yes", "b,1,2024-01-01,no", "b,2,2024-02-01,yes"]
    assert declined(read("\n".join(["customer,sku,date,Accepts Marketing", *lines]))) == ["a"]


@pytest.mark.parametrize(
    ("heading", "values", "unavailable"),
    [
        ("UnitsInStock", (4, 0, ""), ["2"]),
        ("Discontinued", (0, 1, 0), ["2"]),
        ("discontinued_at", ("0000-00-00", "2024-01-05", "0000-00-00"), ["2"]),
        ("Status", ("active", "archived", "active"), ["2"]),
        ("Availability", ("In stock", "Out of stock", "In stock"), ["2"]),
        ("Variant Inventory Qty", (0, 0, 0), []),
    ],
)
def test_a_catalogue_says_what_cannot_be_offered(read, heading, values, unavailable):
    rows = "".join(f"{id},{value}\n" for id, value in enumerate(values, 1))
    dataset = read({"orders.csv": ORDERS, "products.csv": f"sku,{heading}\n{rows}"})
    assert list(dataset.items["id"][dataset.unavailable]) == unavailable


def test_emails_are_kept_only_on_request_and_never_as_attributes(read):
    files = {"orders.csv": ORDERS, "customers.csv": "customer,Email\na,a@example.com\nb,\nc,c@example.com\n"}
    assert read(files).contacts.empty
    dataset = read(files, keep_emails=True)
    assert by_id(dataset.contacts, "email") == {"a": "a@example.com", "c": "c@example.com"}
    assert list(dataset.users) == ["id", "name"]
    uses = {each["column"]: each["use"] for each in dataset.summary["column_uses"]}
    assert uses["Email"] == "email, kept for exports"
