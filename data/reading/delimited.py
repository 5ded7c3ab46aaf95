"""Delimited text, read in blocks."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from data.choices import Choices
from data.errors import DataError
from data.reading import limits
from data.reading.column import Column
from data.reading.header import extent, find_header
from data.reading.splitting import find_separator, one_character, records, stripped_records
from data.reading.table import OVERLONG, Table, chunks_of, skip

Opener = Callable[[], AbstractContextManager[IO[bytes]]]
HEAD, BLOCK = 1 << 17, 1 << 23
HEAD_LINES = 300
LONGEST_LINE = 1 << 22
LONGEST_CELL = 200  # lines
CONTROL = re.compile("[\x00-\x08]")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_delimited(name: str, opener: Opener, choices: Choices, head_only: bool) -> Table:
    with opener() as stream:
        sample = _telling_bytes(name, stream, head_only)
    # Tables are not prose, and scoring their wording prefers garbled accents. So the first encoding that decodes wins.
    match = charset_normalizer.from_bytes(
        sample, steps=1, chunk_size=1, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if not (encoding := choices.encoding or (match and match.encoding)):
        raise DataError(f"The text of {name} is in an unknown encoding. Save it as CSV UTF-8, or name the encoding.")
    with opener() as stream, io.TextIOWrapper(stream, encoding) as text:
        head = _block(name, text, HEAD).removeprefix("\ufeff")
        if len(CONTROL.findall(head)) > 2 + len(head) / 100:
            raise DataError(f"{name} is not a table. Export the data as CSV, xlsx or Parquet.")
        rest = () if head_only else iter(lambda: _block(name, text, BLOCK), "")
        return _parse(name, head, iter(rest), choices.header)


def _telling_bytes(name: str, stream: IO[bytes], head_only: bool) -> bytes:
    """The first stretch that is not plain ASCII. The same pass refuses an oversized file before any is parsed."""
    sample, size, lines = b"", 0, 0
    while block := stream.read(2 * HEAD):
        while block[-1] > 127 and len(block) < BLOCK and (more := stream.read(2)):  # end on a whole character
            block += more
        if not sample or (sample.isascii() and not block.isascii()):
            sample = block
        if head_only:
            break
        size, lines = size + len(block), lines + block.count(b"\n")
        limits.UNPACKED.check(size, name)
        limits.ROWS.check(lines, name)
    return sample


def _block(name: str, text: IO[str], size: int) -> str:
    """About `size` characters, ending with a whole row."""
    parts = [text.read(size), text.readline(LONGEST_LINE)]
    if len(parts[1]) == LONGEST_LINE:
        raise DataError(f"{name} has a line of millions of characters. Export it as CSV, with a line for each row.")
    quotes = sum(part.count('"') for part in parts)
    while quotes % 2 and len(parts) < LONGEST_CELL:
        parts.append(text.readline())
        quotes += parts[-1].count('"')
    return "".join(parts)


def _parse(name: str, head: str, rest: Iterator[str], has_header: str | None) -> Table:
    top = "\n".join(head.split("\n", HEAD_LINES)[:HEAD_LINES])
    separator = find_separator(top)
    first = stripped_records(top, separator)
    header = find_header(name, [row for _, row in first], has_header)
    width = len(header.headings)
    limits.COLUMNS.check(width, name)
    line = first[header.start][0] if header.start < len(first) else top.count("\n") + 1
    body = "".join(head.split("\n", line)[line:])

    chunks, lines, overlong = [chunks_of([], width)], [np.empty(0, np.int32)], []
    for block in filter(None, chain([body], rest)):
        count = block.count("\n") + (not block.endswith("\n"))
        limits.check_shape(line + count, width, name)
        if regular := _regular_block(block, separator, width, count):
            chunks.append(regular)
            lines.append(np.arange(line + 1, line + count + 1, dtype=np.int32))
        else:
            rows = {line + 1 + start: row for start, row in records(block, separator)}
            long = [at for at, row in rows.items() if len(row) > width and extent([*map(str.strip, row)]) > width]
            overlong += [at for at in long if rows.pop(at)]
            chunks.append(chunks_of(list(rows.values()), width))
            lines.append(np.fromiter(rows, np.int32))
        line += count

    above = [start + 1 for start, _ in first[: header.start - header.named]]
    return Table(
        name,
        {heading: Column.joined([block.pop(0) for block in chunks]) for heading in header.headings},
        np.concatenate(lines),
        named=header.named,
        decimal="point" if separator == "," else None,
        skipped=(*skip("above the table", name, above), *skip(OVERLONG, name, overlong)),
    )


def _regular_block(block: str, separator: str, width: int, lines: int) -> list[pa.DictionaryArray] | None:
    """Arrow's fast parser takes the blocks in which every line is one full row, plainly quoted."""
    loosely_quoted = '"' in block and (separator not in ",;" or f'{separator} "' in block)
    if loosely_quoted or (separator == " " and "  " in block):
        return None
    block, separator = one_character(block, separator)
    names = [str(number) for number in range(width)]
    data = block.encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns] if len(table) == lines else None
