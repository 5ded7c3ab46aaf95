"""Cutting delimited text into cells."""

import csv
import re
from collections.abc import Iterator

from data.reading.column import PADDING
from data.reading.header import MOST_TITLE_ROWS, Rows, known_headings, usual_width

SEPARATORS = ("::", "\t", ";", "|", ",")  # the least likely to occur inside a cell first
SPACED_DECIMALS = re.compile(r"[^\s,]+ +[^\s,]+ +-?\d+,\d+(?: +[^\s,]+)*")


def find_separator(text: str) -> str:
    """The one that yields known headings, or else rows of an even width."""
    lines = [line.strip(" ") for line in text.split("\n") if line.strip()]
    evenness, known = {}, {}
    for separator in SEPARATORS:
        rows = [row for _, row in stripped_records("\n".join(lines), separator)]
        headings = max((known_headings(row) for row in rows[:MOST_TITLE_ROWS] if len(row) > 1), default=0)
        if headings > 1 or 2 * sum(len(row) > 1 for row in rows) >= len(rows):
            evenness[separator] = [*map(len, rows)].count(usual_width(rows)) / len(rows)
            known[separator] = headings if headings > 1 else 0
    commas_are_decimal = all(SPACED_DECIMALS.fullmatch(line) for line in lines if "," in line)
    if not evenness or (list(evenness) == [","] and commas_are_decimal):
        return " "
    best = max(evenness.values())
    return max(evenness, key=lambda each: (known[each], evenness[each] >= 0.8 * best))


def one_character(text: str, separator: str) -> tuple[str, str]:
    """Parsers take separators of one character only."""
    return (text.replace("::", "\x1f"), "\x1f") if separator == "::" else (text, separator)


def records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts, from 0. A stray quote is text, and swallows no later line."""
    text, separator = one_character(text, separator)
    lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
    start = 0
    while start < len(lines):
        base, rest = start, map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                yield start, row
                start = base + reader.line_num
        except csv.Error:
            yield start, _split_loosely(lines[start].removesuffix("\n"), separator)
            start += 1


def stripped_records(text: str, separator: str) -> list[tuple[int, list[str]]]:
    return [(line, [cell.strip(PADDING) for cell in row]) for line, row in records(text, separator)]


def _split_loosely(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    cells: Rows = re.findall(f' *"((?:[^"]|"")*)" *{mark}|([^{mark}]*){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
