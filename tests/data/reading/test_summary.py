"""What the summary of an import says about consent and stock."""

from data.reading import summary

ORDERS = "customer,sku\na,1\nb,1\nb,2\nc,2\n"


def test_it_counts_who_declined_and_what_is_out_of_stock_or_unsold(read):
    customers, products = "customer,Unsubscribed\na,no\nb,yes\nc,no\n", "sku,Stock\n1,0\n2,5\n3,5\n4,5\n"
    facts = summary.as_json(read({"orders.csv": ORDERS, "customers.csv": customers, "products.csv": products}))
    assert {
        "1 of 3 customers declined marketing, and will be in no audience or list of offers.",
        "Out of stock or discontinued, and so not offered: 1 product.",
        "The data also has 2 products that no customer has kept.",
    } <= set(summary.findings(facts))


def test_it_gives_no_count_where_no_column_tells(read):
    assert not {"declined", "unavailable"} & set(summary.as_json(read(ORDERS)))
