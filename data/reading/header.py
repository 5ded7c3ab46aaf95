"""Where a table starts among title rows, and whether it has headings."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import median_high

from data.errors import DataError
from data.reading import vocabulary

Rows = list[list[str]]
MOST_TITLE_ROWS = 30
NUMERIC = re.compile(r"[-+−$€£]?\d[\d.,:/ TZ+-]*")
HAS_DIGIT = re.compile(r"\D*\d.*")


@dataclass(frozen=True)
class Header:
    start: int  # how many rows come before the data
    headings: list[str]
    named: bool


def find_header(name: str, rows: Rows, choice: str | None) -> Header:
    """From the first rows of a table, with stripped cells. `choice` is "yes", "no" or None to guess."""
    if not any(map(any, rows)):
        raise DataError(f"{name} is empty. Export it again, with a row for each rating or purchase.")
    first = _first_row(rows)
    body = [row for row in rows[first + 1 :] if any(row) and row != rows[first]]
    named = _is_header(rows[first], body) if choice is None else choice == "yes"
    width = max(usual_width(body or rows), extent(rows[first]), 0 if named else max(map(extent, body[:5]), default=0))
    return Header(first + named, unique_headings(rows[first] if named else [], width), named)


def unique_headings(cells: list[str], width: int) -> list[str]:
    seen: Counter[str] = Counter()
    headings: dict[str, None] = {}
    for number, cell in enumerate([*cells, *[""] * width][:width], 1):
        heading = base = " ".join(cell.split()) or f"Column {number}"
        while heading in headings:
            seen[base] += 1
            heading = f"{base} ({seen[base] + 1})"
        headings[heading] = None
    return list(headings)


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def extent(row: list[str]) -> int:
    """Its length without trailing empty cells."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


def known_headings(row: list[str]) -> int:
    return sum(vocabulary.means(cell, vocabulary.KNOWN) for cell in row[:100])


def _first_row(rows: Rows) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    usual = median_high([count for count in filled if count > 1] or [1])
    full = next((number for number, count in enumerate(filled) if count >= usual), 0)
    wordy = [
        number
        for number, row in enumerate(rows[:MOST_TITLE_ROWS])
        if filled[number] >= max(2, usual - 1) and not any(map(NUMERIC.fullmatch, row))
    ]
    best = max(wordy, key=lambda number: known_headings(rows[number]), default=full)
    if known_headings(rows[best]) >= 2:
        return best
    # Headings over row labels often leave the corner empty, and a first row of data may lack a cell.
    before = rows[full - 1] if full else []
    return full - 1 if full and filled[full - 1] >= max(2, usual - 1) and len(before) >= len(rows[full]) else full


def _is_header(row: list[str], body: Rows) -> bool:
    known = known_headings(row)
    if numbers := sum(NUMERIC.fullmatch(cell) is not None for cell in row):
        has_corner = not row[0] or vocabulary.means(row[0], vocabulary.KNOWN)
        are_item_ids = has_corner and len(set(row)) == len(row) > 4
        return are_item_ids or known > max(2, numbers)
    below = ([cells[at] for cells in body if at < len(cells) and cells[at]] for at in range(100))
    columns = [(cell, cells) for cell, cells in zip(row, below, strict=False) if cell and cells]
    if known >= 2 or any(_mostly(cells, NUMERIC) for _, cells in columns):
        return True
    if any(cell in cells for cell, cells in columns):
        return False
    return known > 0 or any(_mostly(cells, HAS_DIGIT) and not HAS_DIGIT.fullmatch(cell) for cell, cells in columns)


def _mostly(cells: list[str], pattern: re.Pattern[str]) -> bool:
    return sum(pattern.fullmatch(cell) is not None for cell in cells) > 0.8 * len(cells)
