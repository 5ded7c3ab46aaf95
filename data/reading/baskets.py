"""Baskets: a row that lists several products, across its cells or within one."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from data.questions import Question
from data.reading.numbers import is_missing
from data.reading.wide import melted, numbered
from data.sources.column import Column
from data.sources.table import Table

LIST = r"""\[(?:['"].*['"]|[\d, ]*)\]"""
NO_CUSTOMERS = "No column names the customers, so each basket stands for one."


def ask_if_across(table: Table) -> None:
    """Such rows end where they like, have no gaps, and hold the same values in different columns."""
    if not 2 < len(table.columns) < 500 or all(table.headings_for(side) for side in ("user", "item")):
        return
    columns = [_unpadded(column[:2000]) for column in table.columns.values()]
    filled = np.column_stack([column.filled for column in columns])
    is_ragged = np.bincount(filled.sum(1)).max() <= 0.8 * len(filled) and not (filled[:, 1:] > filled[:, :-1]).any()
    if is_ragged and columns[2].cells()[filled[:, 2]].isin(columns[1].cells()).mean() > 0.3:
        text = f"Each row of {table.name} seems to list the products of one basket. Is that so?"
        raise Question(text, "baskets", {"Yes, each row is a basket": True, "No": False})


def from_across(table: Table) -> Table:
    """A first column that has nothing in common with the others names the customer."""
    table = replace(table, columns={heading: _unpadded(column) for heading, column in table.columns.items()})
    first, *rest = table.headings
    others = Column.joined([table.columns[each] for each in rest or [first]])
    has_ids = not table.columns[first].values[table.columns[first].used].isin(others.values).any()
    long = melted(table, first if has_ids else None, rest if has_ids else table.headings, [])
    columns = {"Customer": long.columns["Row"], "Product": long.columns["Cell"]}
    return replace(long, columns=columns, named=True, notes=table.notes if has_ids else (*table.notes, NO_CUSTOMERS))


def _unpadded(column: Column) -> Column:
    """Programs fill up short rows with a word for no value."""
    return column.recoded(column.values.mask(is_missing(column.values), ""))


def from_lists(table: Table, heading: str) -> Table:
    """With a row for each product, if the column holds lists: unlike "Mug, red", their parts turn up in any place."""
    column = table.columns[heading]
    has_spaced_codes = column.share(r"\w*\d\w*(?: \w*\d\w*)+") > 0.5
    if heading not in table.lists and not (has_spaced_codes or column.share(r"(?s).*[|;,\[].*")):
        return table
    sample = column.sample.cells()
    bracketed = len(sample) > 0 and sample.str.fullmatch(LIST).all()
    mark = " " if has_spaced_codes else max("|;,", key=lambda mark: sample.str.contains(mark, regex=False).sum())
    if not (bracketed or heading in table.lists):
        lists = [[part.strip() for part in text.split(mark)] for text in sample]
        first, later = {each[0] for each in lists}, [part for each in lists for part in each[1:]]
        if len(later) < max(3, 0.2 * len(lists)) or sum(part in first for part in later) < len(later) / 2:
            return table
    text = column.values.str.replace(r"""^\[ *['"]?|['"]? *\]$""", "", regex=True) if bracketed else column.values
    between = r"""['"], *['"]""" if bracketed and sample.str.contains("['\"]").any() else f"[{mark}]"
    cells = pc.split_pattern_regex(pa.array(text), between).take(column.codes)
    owners = pc.list_parent_indices(cells).to_numpy()
    long = table.take(owners, "an empty basket")
    columns, notes = long.columns | {heading: Column.from_cells(pc.list_flatten(cells).to_pylist())}, table.notes
    lead = table.headings[0]  # if it recurs, it may name the customers in other words
    if not table.headings_for("user") and (lead == heading or table.columns[lead].variety > 0.9 * len(table)):
        columns["Customer"], notes = numbered(len(table))[owners], (*notes, NO_CUSTOMERS)
    return replace(long, columns=columns, notes=notes, of_order=tuple(table.headings))
