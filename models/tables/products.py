"""Tables about one item: who bought it, what is similar to it, and what is bought with it."""

import numpy as np
import pandas as pd

from data.history import interactions
from data.history.calendar import Period
from data.history.orders import GUEST
from data.store.runs import Run
from data.words import words_for
from models.analysis import periods, sales
from models.analysis.items import baskets, histories, similar
from models.analysis.selection import ItemSelection, Selection
from models.tables.columns import detail_table, known_columns, likes_title
from models.tables.registry import Export, on_page

MOST_BOUGHT_WITH = 50


@on_page("fans", of=ItemSelection)
def fans(run: Run, selection: ItemSelection, period: str | None) -> Export:
    """Those whom the map lights up: with a period, those of that period. Each sum of money says what it covers."""
    item, words, chosen = selection.row, words_for(run.dataset.kind), periods.named(run, period)
    users = periods.buyers_of(run, chosen, item) if chosen else histories.row_of(run.ratings.fans, item)
    when = f", {chosen.label}" if chosen else ""
    own, notes = {}, []
    if sales.has_money(run):
        spend = _spend_on(run, item, chosen)
        own[f"revenue from this {words.item}{when}"] = spend.reindex(users).to_numpy()
        notes.append(_reconciled(run, spend, users))
    whole = sales.ledger(run, "users").iloc[users].round({"revenue": 2})
    whole = whole.rename(columns={"revenue": f"revenue from all {words.items}, whole period"})
    return Export(detail_table(run, "users", users, whole, **own), f"{words.fans} {selection.name(run)}{when}", notes)


@on_page("neighbours", of=ItemSelection)
def neighbours(run: Run, selection: ItemSelection, nu: float | None) -> Export:
    found = similar.table(run, selection.row, nu)
    columns = {"strength": found["strength"], f"{words_for(run.dataset.kind).liked}_both": found["both"]}
    columns["rests on"] = found["basis"]
    return Export(detail_table(run, "items", found["row"].to_numpy(), **columns), f"similar to {selection.name(run)}")


@on_page("compare-lists")
def neighbours_by_method(run: Run, selection: Selection | None, methods: list[str]) -> Export:
    """Of the selected item, or else of the most liked."""
    if not isinstance(selection, ItemSelection):
        selection = ItemSelection(row=int(np.argmax(run.ratings.item_likes)))
    table = similar.by_method(run, selection.row, methods).rename(columns={"likes": likes_title(run, "items")})
    return Export(table, f"similar to {selection.name(run)} by method")


@on_page("bought-with", of=ItemSelection)
def bought_with(run: Run, selection: ItemSelection) -> Export:
    found = baskets.together(run, selection.row, MOST_BOUGHT_WITH)
    table = detail_table(run, "items", found["item"].to_numpy(), **known_columns(found.drop(columns="item")))
    return Export(table, f"bought with {selection.name(run)}")


def _spend_on(run: Run, item: int, period: Period | None) -> pd.Series:
    """By user, net of returns. All guests are one."""
    lines = sales.orders(run).lines
    lines = lines[lines["item"].to_numpy() == item]
    if period:
        lines = interactions.between(lines, period.start, period.end)
    return lines.groupby("user")["spend"].sum().round(2)


def _reconciled(run: Run, spend: pd.Series, listed: np.ndarray) -> str:
    """Why the listed customers' spend is not all of the product's revenue. Empty if it is."""
    words, others = words_for(run.dataset.kind), spend.drop(listed)
    guests = others.get(GUEST, 0.0)
    rest = {"guests": guests, f"{words.users} who kept none of it": round(others.sum() - guests, 2)}
    parts = " and ".join(f"{sales.money(run, amount)} from {whom}" for whom, amount in rest.items() if amount)
    theirs, whole = (sales.money(run, amount) for amount in (spend[listed].sum(), spend.sum()))
    return f"These {words.fans} spent {theirs} on it. Its revenue of {whole} also has {parts}." if parts else ""
