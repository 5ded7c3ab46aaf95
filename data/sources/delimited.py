"""Delimited text, read in blocks."""

import codecs
import io
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import chain
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from data.choices import ENCODINGS, Choices
from data.errors import DataError
from data.questions import Question
from data.sources import header, limits
from data.sources.column import PADDING, Column
from data.sources.table import OVERLONG, Table, skip
from data.sources.vocabulary import is_known
from data.words import clipped

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
HEAD, BLOCK, LONGEST_LINE = 1 << 17, 1 << 23, 1 << 22  # characters
LONGEST_CELL = 200  # lines
UNICODE, WESTERN = ["utf_8", "utf_16"], "cp1252"
GARBLED = re.compile(r"[\xa1-\xff]{3}|[a-z][³¹¿¯¾]|[ƒ‚][^ ]|œæ")  # what other scripts look like when read as Western


def find_encoding(name: str, opener: Opener, choice: str | None) -> str:
    """A choice is for text that is not Unicode, so it spoils no file beside that."""
    with opener() as stream:
        limits.check_text(stream, name)
        stream.seek(0)
        # Scoring a table as prose prefers garbled accents, so the first encoding that decodes wins.
        found = charset_normalizer.from_bytes(
            stream.read(), steps=1, chunk_size=1, cp_isolation=[*UNICODE, WESTERN], preemptive_behaviour=False
        ).best()
    if choice and (codecs.lookup(choice).name.startswith("utf") or not found or found.encoding not in UNICODE):
        return choice
    if not found:
        with opener() as stream:
            sample = next((line for line in stream if not line.isascii()), b"")
        raise _which_encoding(f"The text of {name} is neither Unicode nor Western.", sample)
    return found.encoding


def read_delimited(name: str, opener: Opener, encoding: str, choices: Choices, head_only: bool) -> Table:
    with opener() as stream, io.TextIOWrapper(stream, encoding) as text:
        head = _block(name, text, -1 if choices.baskets else HEAD).removeprefix("\ufeff")
        top = "\n".join(head[:LONGEST_LINE].split("\n", header.TOP)[: header.TOP]).removesuffix("\n") + "\n"
        split = cache(partial(_rows, top))
        separator = header.find_separator(name, top, lambda separator: split(separator)[0])
        rows, starts = _rows(head, separator) if choices.baskets else split(separator)
        start, headings, named = header.find_header(name, rows, choices)
        garbled = ", ".join(filter(GARBLED.search, headings))
        if garbled and encoding == WESTERN and not (choices.encoding or head_only):
            raise _which_encoding(f"The headings of {name} look garbled.", garbled.encode(WESTERN))
        line, width = int(starts[start]), len(headings)
        rest = () if head_only else iter(lambda: _block(name, text, BLOCK), "")
        blocks, lines, overlong = [], [np.empty(0, np.int32)], []
        for block in filter(None, chain(["".join(head.split("\n", line)[line:])], rest)):
            limits.check_shape(line + block.count("\n"), width, name)
            cells, kept, sizes, places = _records(block, separator, width)
            blocks.append(cells)
            lines.append(line + 1 + places[kept])
            overlong += list(line + 1 + np.delete(places[:-1], kept)) if len(kept) < len(sizes) else []
            line += int(places[-1])
    columns = {heading: Column.from_chunks([block.pop(0) for block in blocks]) for heading in headings}
    skipped = (*skip("above the table", name, starts[: start - named] + 1), *skip(OVERLONG, name, overlong))
    return Table(name, columns, np.concatenate(lines), named, "point" if separator == "," else None, encoding, skipped)


def _which_encoding(text: str, sample: bytes) -> Question:
    """Each answer shows what it makes of the sample, and the one that gives the most known headings comes first."""
    shown = {label: sample.decode(encoding, "replace").strip() for label, encoding in ENCODINGS.items()}
    labels = sorted(
        shown, key=lambda label: ("\ufffd" in shown[label], -sum(map(is_known, re.split("[,;\t|]", shown[label]))))
    )
    options = {f"{label}: {clipped(shown[label], 60)}": ENCODINGS[label] for label in labels}
    return Question(f"{text} In which encoding was it saved?", "encoding", options)


def _block(name: str, text: IO[str], size: int) -> str:
    """About `size` characters, ending with a whole row."""
    parts = [text.read(size), text.readline(LONGEST_LINE)]
    if len(parts[1]) == LONGEST_LINE:
        raise DataError(f"{name} has a line of millions of characters. Export it as CSV, with a line for each row.")
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and len(parts) < LONGEST_CELL:
        parts.append(text.readline(LONGEST_LINE))
        quotes += parts[-1].count('"')
    block = "".join(parts)
    return block + "\n" if block and not block.endswith("\n") else block


def _rows(text: str, separator: str) -> tuple[header.Rows, np.ndarray]:
    """Stripped cells, as many as each row has, and the lines on which the rows start."""
    width = int(_records(text, separator, 1)[2].max())
    limits.COLUMNS.check(width - 1, "The table")
    cells, _, sizes, starts = _records(text, separator, width)
    columns = (pc.utf8_trim(column.dictionary_decode(), PADDING).to_pylist() for column in cells)
    return [list(row[:size]) for row, size in zip(zip(*columns, strict=True), sizes, strict=True)], starts


def _records(text: str, separator: str, width: int) -> tuple[list[pa.Array], np.ndarray, np.ndarray, np.ndarray]:
    """The columns of the rows that fit, the numbers of those rows, each row's size, and its line, then the end's."""
    text, separator = _mended(text, separator)
    table, odd = _parsed(text, separator, width)
    sizes, spans = np.full(len(table) + len(odd), width), np.ones(len(table) + len(odd) + 1, np.int32)
    sizes[list(odd)] = [row.actual_columns for row in odd.values()]
    kept = np.flatnonzero(sizes == width)
    if fitted := {number: line for number, row in odd.items() if (line := _fitted(row, separator))}:
        kept = np.r_[kept, list(fitted)]
        table = pa.concat_tables([table, _parsed("".join(fitted.values()), separator, width)[0]]).take(kept.argsort())
        kept.sort()
    columns = [column.combine_chunks() for column in table.columns]
    if '"' in text and len(sizes) < text.count("\n"):
        spans[kept + 1] += sum(
            pc.count_substring(each.dictionary, "\n").take(each.indices).to_numpy() for each in columns
        )
        spans[[number + 1 for number in odd]] = [1 + row.text.count("\n") for row in odd.values()]
    return columns, kept, sizes, np.cumsum(spans, dtype=np.int32) - 1


def _parsed(text: str, separator: str, width: int) -> tuple[pa.Table, dict[int, pyarrow.csv.InvalidRow]]:
    """The rows of this width, and the others by their numbers."""
    names, data = list(map(str, range(width))), text.encode()
    odd: dict[int, pyarrow.csv.InvalidRow] = {}
    reading = pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1)
    parsing = pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False)
    parsing.invalid_row_handler = lambda row: odd.update({row.number - 1: row}) or "skip"
    coding = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())))
    return pyarrow.csv.read_csv(pa.BufferReader(data), reading, parsing, coding), odd


def _fitted(row: pyarrow.csv.InvalidRow, mark: str) -> str | None:
    """A short row padded, and a long one without its empty end, or with the commas of its prose quoted."""
    text = row.text.rstrip(mark + " ")
    excess = row.actual_columns - row.expected_columns
    if (lacking := row.text[len(text) :].count(mark) - excess) >= 0:
        return text + mark * lacking + "\n"
    if '"' not in text and text.count(mark + " ") == excess:
        return mark.join(f'"{cell}"' for cell in re.split(f"[{mark}](?! )", row.text)) + "\n"
    return None


def _mended(text: str, mark: str) -> tuple[str, str]:
    """As strict CSV: a one-character separator, no quotes around a row, no spaces around quotes, strays as text."""
    if mark == "::":
        text, mark = text.replace("::", "\x1f"), "\x1f"
    if mark == " " and (text.startswith(" ") or "  " in text or "\n " in text):
        text = re.sub(r'(?m)("[^"\n]*")|^ +|( ) +', r"\1\2", text)
    cell = rf'(?:[^"{mark}\n]|"")*'
    wrapped = rf'(?m)^"({cell}(?:[{mark}]{cell}){{2,}})"$'
    if '"' in text and mark != " " and pc.match_substring_regex(pa.scalar(text, pa.large_string()), wrapped).as_py():
        text = re.sub(wrapped, lambda line: line[1].replace('""', '"'), text)
    strict = rf'^(?:(?:"(?:[^"]|"")*"| *(?:[^" {mark}\n][^{mark}\n]*)?)[{mark}\n])*$'
    if '"' in text and not pc.match_substring_regex(pa.scalar(text, pa.large_string()), strict).as_py():
        quoted = rf'(?<![^{mark}\n]) *(?:("(?:[^"]++|"")*+") *(?=[{mark}\n])|("[^{mark}\n]*))'
        text = re.sub(quoted, lambda found: found[1] or '"{}"'.format(found[2].replace('"', '""')), text)
    return text, mark
