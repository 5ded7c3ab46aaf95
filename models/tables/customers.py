"""Tables of what customers have bought, what to expect of them, and what to offer them."""

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from data.errors import DataError
from data.history.dataset import LABELS
from data.store.runs import Run
from data.words import words_for
from models.analysis.customers import contacts, forecast_status, habits, offers
from models.analysis.groups import groups
from models.analysis.groups.groups import GroupSelection
from models.analysis.items import histories
from models.analysis.selection import Selection, UserSelection
from models.tables.columns import contact_columns, detail_table, habit_columns, known_columns, with_ids
from models.tables.registry import Export, in_file, on_page

OFFERS_OF_A_KIND = 25  # for one customer
OFFERS_IN_A_ROW = 5


@in_file("customers", "user", "segment", "chance", "expected_spend")
def customers_file(run: Run) -> Export:
    table = habits.table(run).sort_values(["expected_spend", "chance", "spend"], ascending=False)
    table = table.astype({"orders": "Int64", "days_since": "Int64"}).rename_axis("user").reset_index()
    return Export(with_ids(run, table))


@in_file("offers", "user", "item", "chance", "kind")
def offers_file(run: Run, top: int, new_only: bool) -> Export:
    users, left_out = contacts.among(run, np.arange(len(run.dataset.users)))
    with threadpool_limits(1):  # the blocks of customers already use every core
        found = offers.for_customers(run, users, top, new_only=new_only)
    table = found[["user", "item", "chance", "kind"]].astype({"chance": float, "kind": "str"})
    return Export(with_ids(run, table), notes=[contacts.left_out(run, left_out), _not_offered(run)])


@on_page("mailing-offers")
def mailing_offers(run: Run, selection: Selection | None) -> Export:
    """A row for each customer of the selected group, or else for everyone, with their offers side by side."""
    if isinstance(selection, GroupSelection):
        members, whom = selection.group.members(run), selection.group.name(run)
    else:
        members, whom = np.arange(len(run.dataset.users)), "everyone"
    users, left_out = contacts.among(run, members)
    found = offers.for_customers(run, users, OFFERS_IN_A_ROW)
    table = run.dataset.users[LABELS].iloc[users].reset_index(drop=True).assign(**contact_columns(run, users))
    for place, same in found.groupby(found.groupby("user").cumcount() + 1):
        offered = _offer_columns(run, same["item"], same["chance"]).set_axis(same["user"]).reindex(users)
        table = table.assign(**known_columns(offered.add_prefix(f"offer {place} ")))
    return Export(table, f"offers for {whom}", [contacts.left_out(run, left_out), _not_offered(run)])


@on_page("overdue")
def overdue(run: Run) -> Export:
    late = groups.overdue(run)
    users, offered = late["user"].to_numpy(), _offer_columns(run, late["item"], late["offer_chance"])
    table = detail_table(
        run, "users", users, **known_columns(offered.add_prefix("offer ")), **habit_columns(run, users)
    )
    return Export(table, groups.Overdue().name(run))


@on_page("offers", of=UserSelection)
def own_offers(run: Run, selection: UserSelection) -> Export:
    """Without the items' sales, which are the whole shop's."""
    if not contacts.allowed(run)[selection.row]:
        raise DataError(f"{selection.name(run)} may not be contacted, and so has no offers.")
    found = offers.for_customer(run, selection.row, OFFERS_OF_A_KIND)
    columns = known_columns(found[["kind", "chance", "reason"]])
    table = detail_table(run, "items", found["item"].to_numpy(), pd.DataFrame(), **columns)
    return Export(table, f"offers {selection.name(run)}")


@on_page("likes", of=UserSelection)
def likes(run: Run, selection: UserSelection) -> Export:
    """With the user's own revenue and last date for each item."""
    liked = histories.likes(run, selection.row)
    value = {"quantity" if run.ratings.events else "rating": liked["value"].to_numpy(float).round(4)}
    own = liked.filter(["spend", "last"]).rename(columns={"spend": "revenue"})
    table = detail_table(run, "items", liked["item"].to_numpy(), own, **value)
    return Export(table, f"{words_for(run.dataset.kind).pairs} {selection.name(run)}")


def _offer_columns(run: Run, items: pd.Series, chances: pd.Series) -> pd.DataFrame:
    """`id`, `name` and `chance`, which are empty for the item -1."""
    return run.dataset.items[LABELS].reindex(items).reset_index(drop=True).assign(chance=chances.to_numpy())


def _not_offered(run: Run) -> str:
    number = int(forecast_status.unavailable(run).sum())
    items = words_for(run.dataset.kind).items
    return f"Not offered: {number:,} of the {items}, which are out of stock or discontinued." if number else ""
