"""Workbooks and Parquet. Their cells become text, so that every format is understood by the same rules."""

from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from data.reading import limits
from data.reading.column import PADDING, Column
from data.reading.header import find_header, unique_headings
from data.reading.table import Table, chunks_of, skip

HEAD_ROWS = 2_000


def sheet_names(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def read_sheet(name: str, workbook: CalamineWorkbook, sheet: str, has_header: str | None) -> Table:
    cells = workbook.get_sheet_by_name(sheet, load_merged_cells=False)
    limits.check_shape(cells.height, cells.width, name)
    rows = [[_text(cell) for cell in row] for row in cells.to_python()]
    header = find_header(name, rows[:300], has_header)
    lines = np.arange(len(rows), dtype=np.int32) + (cells.start or (0, 0))[0] + 1
    chunks = chunks_of(rows[header.start :], len(header.headings))
    return Table(
        name,
        {heading: Column.joined([chunk]) for heading, chunk in zip(header.headings, chunks, strict=True)},
        lines[header.start :],
        named=header.named,
        decimal="point",
        skipped=tuple(skip("above the table", name, lines[: header.start - header.named])),
    )


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return str(int(cell))
    return str(cell).strip(PADDING)


def read_parquet(name: str, stream: IO[bytes], head_only: bool) -> Table:
    file = pyarrow.parquet.ParquetFile(stream)
    names = [field for field in file.schema_arrow.names if not field.startswith("__index_level_")]
    limits.check_shape(file.metadata.num_rows, len(names), name)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    limits.UNPACKED.check(sum(group.total_byte_size for group in groups), name)
    chunks, rows = [chunks_of([], len(names))], 0
    for batch in file.iter_batches(HEAD_ROWS if head_only else 1 << 20, columns=names, use_threads=False):
        chunks.append([_as_text(column).fill_null("").dictionary_encode() for column in batch.columns])
        rows += len(batch)
        if head_only:
            break
    columns = {
        heading: Column.joined([batch.pop(0) for batch in chunks]) for heading in unique_headings(names, len(names))
    }
    return Table(name, columns, np.arange(1, rows + 1, dtype=np.int32), decimal="point")


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), float(2**53)))
        digits = cells.cast(pa.int64(), safe=False).cast(pa.string())  # Arrow writes large floats with an exponent
        return pc.if_else(whole, digits, cells.cast(pa.string()))
    try:
        if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
            return pc.binary_join(cells.cast(pa.list_(pa.string())), "|")
        return cells.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array([cell.hex() if isinstance(cell, bytes) else None for cell in cells.to_pylist()], pa.string())
