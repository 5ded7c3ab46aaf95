"""The sheets of a workbook. Numbers and dates keep their types, even among text."""

import io
import re
import zipfile
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineWorkbook, MergedCellsNotSupported

from data.choices import Choices
from data.sources import header, limits
from data.sources.column import PADDING, Column
from data.sources.table import Table, skip

CELL = re.compile(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*?(?:/>|>.*?</c>)', re.DOTALL)
EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
FAR_COLUMNS, FAR_ROWS, SMALL = 100, 5_000, 100_000


def without_strays(content: bytes) -> tuple[bytes, list[str]]:
    """A sheet is loaded as a full rectangle, so cells far beyond its table are first taken out. Also their names."""
    strays: list[str] = []
    with zipfile.ZipFile(io.BytesIO(content)) as book, zipfile.ZipFile(aside := io.BytesIO(), "w") as tidied:
        if not (sparse := [each for each in book.infolist() if _is_sparse(book, each)]):
            return content, strays
        for member in book.infolist():
            xml = book.read(member)
            if member in sparse and (cells := [(_column(each[1]), int(each[2])) for each in CELL.finditer(xml)]):
                width, height = map(_edge, np.array(cells).T, (FAR_COLUMNS, FAR_ROWS))
                far = [each for each in CELL.finditer(xml) if _column(each[1]) > width or int(each[2]) > height]
                strays += [(each[1] + each[2]).decode() for each in far if each[0].endswith(b"</c>")]
                ends = zip([0, *(each.end() for each in far)], [*(each.start() for each in far), None], strict=True)
                xml = b"".join(xml[start:end] for start, end in ends)
            tidied.writestr(member.filename, xml)
    return aside.getvalue(), strays


def read_sheet(name: str, workbook: CalamineWorkbook, title: str, choices: Choices) -> Table:
    try:
        merged = (sheet := workbook.get_sheet_by_name(title, load_merged_cells=True)).merged_cell_ranges
    except MergedCellsNotSupported:
        merged, sheet = [], workbook.get_sheet_by_name(title, load_merged_cells=False)
    limits.check_shape(sheet.height, sheet.width, name)
    cells, (top, left) = np.array(sheet.to_python() or [[""]], object), sheet.start or (0, 0)
    rows = [[_text(cell) for cell in row] for row in cells[: None if choices.baskets else header.TOP]]
    start, headings, named = header.find_header(name, rows, choices)
    for (first, at), (last, _) in merged:
        if start <= first - top < len(cells) and 0 <= at - left < cells.shape[1]:
            cells[first - top : last - top + 1, at - left] = cells[first - top, at - left]
    lines = np.arange(len(cells), dtype=np.int32) + top + 1
    columns = {heading: _typed(column) for heading, column in zip(headings, cells[start:].T, strict=False)}
    return Table(name, columns, lines[start:], named, skipped=(*skip("above the table", name, lines[: start - named]),))


def _is_sparse(book: zipfile.ZipFile, member: zipfile.ZipInfo) -> bool:
    with book.open(member) as xml:
        extent = EXTENT.search(xml.read(4096))
    return bool(extent and _column(extent[1]) * int(extent[2]) > max(SMALL, member.file_size // 4))


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _edge(places: np.ndarray, gap: int) -> int:
    """The last of them before the first wide gap beyond their middle."""
    beyond = np.unique(places[places >= np.quantile(places, 0.5, method="lower")])
    return int(beyond[np.argmax(np.diff(beyond, append=np.inf) > gap)])


def _typed(cells: np.ndarray) -> Column:
    codes, values = pd.factorize(cells)
    numbers = np.array([each if type(each) in (int, float) else None for each in values], float)
    dates = np.array([each if isinstance(each, date) else None for each in values], "datetime64[us]")
    chunk = pa.DictionaryArray.from_arrays(codes.astype(np.int32), pa.array(map(_text, values), pa.string()))
    return Column.from_chunks([chunk], [min(numbers, dates, key=lambda typed: pd.isna(typed).sum())])


def _text(cell: Any) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53
    return str(int(cell) if is_whole else cell).strip(PADDING)
