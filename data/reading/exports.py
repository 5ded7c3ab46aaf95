"""The order exports of common shop systems. A bar separates alternatives, the best first."""

from dataclasses import dataclass

from data.sources.table import Table


@dataclass(frozen=True)
class Export:
    """
    It has all the `telling` headings. Of its `roles`, `price` is per unit, `spend`, `discount` and `refund` are per
    line, and those that start with "order" are per order. A row that fills `cancelled` or `part_of` is no purchase.
    A guest has no customer id, or the id `guest`, and is known by one of `guests`. An order that is pending in a column
    of `paid_by` is unpaid. `gift_card` matches the names of those that count only when they are spent.
    """

    name: str
    telling: tuple[str, ...]
    roles: dict[str, str]
    guests: str
    guest: str | None = None
    date_order: str | None = None
    paid_by: str = ""
    gift_card: str | None = None
    net_quantity: str = ""  # the heading of a quantity from which refunded units are off already


GIFT_CARD = r"(?i)(?:.*[ -])?(?:e?gift ?(?:card|certificate|voucher)|\w*gutschein|carte.cadeau)(?: *[-($€£\d].*)?"
MAGENTO = {
    "user": "customer_id|customer_email", "item": "sku", "item_name": "name", "order": "order_id|increment_id",
    "date": "created_at", "quantity": "qty_ordered", "returned": "qty_refunded", "cancelled_units": "qty_canceled",
    "part_of": "parent_item_id", "line": "item_id",
}  # fmt: skip
EXPORTS = (
    Export("Shopify order export", ("Name", "Lineitem quantity", "Lineitem price"), {
        "user": "Email|Billing Name|Shipping Name", "item": "Lineitem sku|Lineitem name", "item_name": "Lineitem name",
        "order": "Name", "date": "Created at|Paid at", "cancelled": "Cancelled at", "quantity": "Lineitem quantity",
        "price": "Lineitem price", "discount": "Lineitem discount", "order_discount": "Discount Amount",
        "order_refund": "Refunded Amount", "subtotal": "Subtotal", "taxable": "Lineitem taxable",
    }, guests="Billing Name|Shipping Name", paid_by="Financial Status", gift_card=GIFT_CARD),
    Export("WooCommerce order export", ("Order Number", "Item Cost", "Item #|Quantity (- Refund)|Email (Billing)"), {
        "user": "Customer User ID|Email (Billing)", "item": "SKU|Product Id|Item Name|Name", "order": "Order Number",
        "item_name": "Item Name|Name", "date": "Order Date", "quantity": "Quantity (- Refund)|Quantity",
        "price": "Item Cost", "line": "Item #", "order_refund": "Order Refund Amount", "ordered_units": "Quantity",
    }, guests="Email (Billing)", guest="0", paid_by="Order Status", net_quantity="Quantity (- Refund)"),
    Export("Amazon Seller order report", ("order-id|amazon-order-id", "purchase-date", "item-price"), {
        "user": "buyer-email|buyer-name", "item": "sku|asin", "item_name": "product-name", "date": "purchase-date",
        "order": "order-id|amazon-order-id", "quantity": "quantity-purchased|quantity|quantity-shipped",
        "spend": "item-price", "discount": "item-promotion-discount", "line": "order-item-id",
    }, guests="buyer-name"),
    Export("Square item export", ("Item", "Qty", "Gross Sales", "Net Sales", "Transaction ID"), {
        "user": "Customer ID|Customer Name", "item": "SKU|Item", "item_name": "Item", "order": "Transaction ID",
        "date": "Date", "quantity": "Qty", "spend": "Net Sales",
    }, guests="Customer Name"),
    Export("Etsy sold order items export", ("Sale Date", "Item Name", "Buyer", "Listing ID"), {
        "user": "Buyer|Ship Name", "item": "Listing ID", "item_name": "Item Name", "order": "Order ID",
        "date": "Sale Date", "quantity": "Quantity", "price": "Price", "order_discount": "Discount Amount",
    }, guests="Ship Name", date_order="month"),
    *(  # amounts that start with "base" are in the shop's own currency, and the others in that of each order
        Export("Magento order items export", ("qty_ordered", f"{base}row_total", "sku"), MAGENTO | {
            "price": f"{base}price", "spend": f"{base}row_total", "discount": f"{base}discount_amount|discount_amount",
            "discount_tax": f"{base}discount_tax_compensation_amount|{base}hidden_tax_amount",
            "currency": f"{base or 'order_'}currency_code",
        }, guests="customer_email", guest="0", paid_by="state|status")
        for base in ("base_", "")
    ),
)  # fmt: skip


def recognise(table: Table) -> Export | None:
    return next((each for each in EXPORTS if all(present(table, telling) for telling in each.telling)), None)


def present(table: Table, alternatives: str) -> list[str]:
    headings = {heading.casefold(): heading for heading in table.columns}
    return [headings[each] for each in alternatives.casefold().split("|") if each in headings]
