"""What the first rows say: the separator, where the table starts among title rows, and whether it has headings."""

import re
from collections import Counter
from collections.abc import Callable
from statistics import median_high

from data.choices import Choices
from data.errors import DataError
from data.sources import vocabulary

Rows = list[list[str]]
TOP, MOST_TITLE_ROWS = 300, 30
SEPARATORS = ("::", "\t", ";", "|", ",")  # the least likely to occur inside a cell first
SPACED_DECIMALS = re.compile(r"[^\s,]+ +[^\s,]+ +-?\d+,\d+(?: +[^\s,]+)*")
NUMERIC = re.compile(r"[-+−$€£]?\d[\d.,:/ TZ+-]*")
HAS_DIGIT = re.compile(r"\D*\d.*")
SENTENCE = re.compile(r"(?:[^\s;|\t]+ ){3}\w+[^\W\d][.!?](?: |$)")


def find_separator(name: str, text: str, split: Callable[[str], Rows]) -> str:
    """The one that yields known headings, or else rows of an even width. Text that is no table is refused."""
    if len(re.findall("[\x00-\x08]", text)) > 2 + len(text) / 100:
        raise DataError(f"{name} is not a table. Export the data as CSV, xlsx or Parquet.")
    lines = [line.strip(" ") for line in text.split("\n") if line.strip()]
    evenness, known = {}, {}
    for separator in (each for each in SEPARATORS if each in text):
        rows = [row for row in split(separator) if any(row)]
        headings = max((_known(row) for row in rows[:MOST_TITLE_ROWS] if len(row) > 1), default=0)
        if headings > 1 or 2 * sum(len(row) > 1 for row in rows) >= len(rows) > 0:
            evenness[separator] = [*map(len, rows)].count(_usual_width(rows)) / len(rows)
            known[separator] = headings if headings > 1 else 0
    best = max(evenness.values(), default=0)
    if best < 0.8 and not any(known.values()) and _is_prose(lines, has_cells=bool(evenness)):
        raise DataError(f"{name} holds sentences, not a table. Give a row for each rating or purchase.")
    if not text.strip(" \n" + "".join(SEPARATORS)):
        raise DataError(f"{name} is empty. Export it again, with a row for each rating or purchase.")
    if not evenness or (list(evenness) == [","] and all(SPACED_DECIMALS.fullmatch(x) for x in lines if "," in x)):
        return " "
    return max(evenness, key=lambda each: (known[each], evenness[each] >= 0.8 * best))


def find_header(name: str, rows: Rows, choices: Choices) -> tuple[int, list[str], bool]:
    """From stripped cells: how many rows come before the data, the headings, and whether the table gives them."""
    if not any(map(any, rows)):
        raise DataError(f"{name} is empty. Export it again, with a row for each rating or purchase.")
    if sum(row[0][:-1].isdigit() and row[0][-1] == ":" and not any(row[1:]) for row in rows[:3]):
        raise DataError(f"{name} comes in blocks, each under an id of its own. Put that id on every row of its block.")
    first = 0 if choices.baskets else _first_row(rows[:TOP])
    body = [row for row in rows[first + 1 : None if choices.baskets else TOP] if any(row) and row != rows[first]]
    if choices.header:
        named = choices.header == "yes"
    elif choices.baskets:  # products recur, and headings do not
        named = {cell for row in body for cell in row if cell}.isdisjoint(rows[0]) and _known(rows[0]) > 0
    else:
        named = _is_header(rows[first], body)
    measured = [rows[first]]
    if choices.baskets or not named:
        measured += body if choices.baskets else body[:5]
    extents = (at + 1 for row in measured for at, cell in enumerate(row) if cell)
    width = max(_usual_width(body or rows), *extents, 1)
    return first + named, unique_headings(rows[first] if named else [], width), named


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


def _is_prose(lines: list[str], has_cells: bool) -> bool:
    """Many lines end a sentence, or they are uneven runs of words that seldom recur."""
    if sum(bool(SENTENCE.search(line)) for line in lines) > len(lines) / 5:
        return True
    words = [word.strip(",.") for line in lines for word in line.split()]
    are_uneven = len({len(line.split()) for line in lines}) > 2
    return are_uneven and not has_cells and len({word for word in words if word.isalpha()}) > 0.6 * len(words)


def _usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (width > 1, widths[width], width), default=0)


def _known(row: list[str]) -> int:
    return sum(
        vocabulary.is_known(cell)
        for cell in row[:100]
        if not cell.isdigit() and not vocabulary.means(cell, vocabulary.NO)
    )


def _first_row(rows: Rows) -> int:
    filled = [sum(map(bool, row)) for row in rows]
    usual = median_high([count for count in filled if count > 1] or [1])
    full = next((number for number, count in enumerate(filled) if count >= usual), 0)
    top = enumerate(rows[:MOST_TITLE_ROWS])
    wordy = [at for at, row in top if filled[at] >= max(2, usual - 1) and not any(map(NUMERIC.fullmatch, row))]
    best = max(wordy, key=lambda number: _known(rows[number]), default=full)
    if _known(rows[best]) >= 2:
        return best
    # Headings over row labels often leave the corner empty, and a first row of data may lack a cell.
    return full - (full > 0 and filled[full - 1] >= max(2, usual - 1) and len(rows[full - 1]) >= len(rows[full]))


def _is_header(row: list[str], body: Rows) -> bool:
    def mostly(cells: list[str], pattern: re.Pattern[str]) -> bool:
        return sum(pattern.fullmatch(cell) is not None for cell in cells) > 0.8 * len(cells)

    known = _known(row)
    if numbers := sum(NUMERIC.fullmatch(cell) is not None for cell in row):
        has_corner = not row[0] or vocabulary.is_known(row[0])
        return (has_corner and len(set(row)) == len(row) > 4) or known > max(2, numbers)
    below = ([cells[at] for cells in body if at < len(cells) and cells[at]] for at in range(100))
    columns = [(cell, cells) for cell, cells in zip(row, below, strict=False) if cell and cells]
    if known >= 2 or any(mostly(cells, NUMERIC) for _, cells in columns):
        return True
    if any(cell in cells for cell, cells in columns):
        return False
    return known > 0 or any(mostly(cells, HAS_DIGIT) and not HAS_DIGIT.fullmatch(cell) for cell, cells in columns)
