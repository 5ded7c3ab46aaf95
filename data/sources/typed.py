"""Sources whose cells have types: Arrow tables, Parquet and JSON Lines."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
import pyarrow.parquet
from pyarrow import types

from data.errors import DataError
from data.sources import limits
from data.sources.column import Column
from data.sources.header import unique_headings
from data.sources.table import Table, skip
from data.sources.vocabulary import rank

HEAD_ROWS, BATCH = 2_000, 1 << 20


def from_arrow(name: str, parts: Iterable[pa.Table]) -> Table:
    """Nested records become columns, and a list of records, such as an order's lines, a row for each."""
    chunks, fields, lines, start = [], pa.schema([]), [np.empty(0, np.int32)], 1
    empty: list[int] = []
    for part in parts:
        limits.check_shape(start + len(part) - 1, part.num_columns, name)
        rows, start = np.arange(start, start + len(part), dtype=np.int32), start + len(part)
        if (at := _lines_within(part)) is not None:
            owners, records = pc.list_parent_indices(part[at]).to_numpy(), pc.list_flatten(part[at])
            empty += list(np.delete(rows, owners))
            part, rows = part.remove_column(at).take(owners).append_column("", records), rows[owners]
        part = part.flatten().flatten()
        chunks.append([_encoded(column.combine_chunks()) for column in part.columns])
        fields, lines = part.schema, [*lines, rows]
    headings = unique_headings([each.removeprefix(".") for each in fields.names], len(fields))
    columns = {each: Column.from_chunks(*zip(*(part.pop(0) for part in chunks), strict=True)) for each in headings}
    listed = tuple(heading for heading, kind in zip(headings, fields.types, strict=True) if _is_list(kind))
    return Table(name, columns, np.concatenate(lines), lists=listed, skipped=(*skip("no lines", name, empty),))


def read_json(name: str, stream: IO[bytes], head_only: bool) -> Table:
    """JSON Lines, or one list of records. Times are left as text, since Arrow would move them to UTC."""
    limits.check_text(stream, name)
    stream.seek(0)
    head, options = b"".join(stream.readlines(BATCH)), pyarrow.json.ReadOptions(False, 16 * BATCH)
    stream.seek(0)
    with suppress(pa.ArrowInvalid):  # much quicker, where each field keeps its type
        fields = _without_times(pa.struct(pyarrow.json.read_json(pa.BufferReader(head), options).schema))
        parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(fields))
        table = pyarrow.json.read_json(pa.BufferReader(head) if head_only else stream, options, parsing)
        return from_arrow(name, [table])
    stream.seek(0)
    text, parse = stream.read().decode("utf-8-sig").strip(), partial(json.loads, parse_int=str, parse_float=str)
    try:
        records = parse(text) if text.startswith("[") else [parse(line) for line in text.split("\n") if line.strip()]
        names = dict.fromkeys(key for record in records for key in record)
        return from_arrow(name, [pa.table({key: as_array([record.get(key) for record in records]) for key in names})])
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise DataError(f"{name} is JSON, but not a list of records ({error}). Export it as JSON Lines.") from error


def as_array(cells: Sequence[Any]) -> pa.Array:
    """A column may mix numbers with text. Its fractions then get a fourth decimal, so that none looks like 1.125."""
    try:
        return pa.array(cells)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        texts = (re.sub(r"\.\d{3}$", r"\g<0>0", str(each)) if isinstance(each, float) else each for each in cells)
        return pa.array([None if each is None else str(each) for each in texts], pa.string())


def _without_times(kind: pa.DataType) -> pa.DataType:
    """A field that has been empty so far may come to hold times too."""
    if types.is_struct(kind):
        return pa.struct([field.with_type(_without_times(field.type)) for field in kind])
    if _is_list(kind):
        return pa.list_(_without_times(kind.value_type))
    return pa.string() if types.is_timestamp(kind) or types.is_null(kind) else kind


def read_parquet(name: str, stream: IO[bytes], head_only: bool) -> Table:
    """Its size is found first, with repeated text left as a dictionary."""
    facts = pyarrow.parquet.read_metadata(stream)
    limits.check_shape(facts.num_rows, facts.num_columns, name)
    chunks = [facts.row_group(g).column(c) for g in range(facts.num_row_groups) for c in range(facts.num_columns)]
    widths = {
        each.path: each.length or (8 if each.physical_type in ("INT64", "DOUBLE") else 4) for each in facts.schema
    }
    size = sum(max(each.total_uncompressed_size, each.num_values * widths[each.path_in_schema]) for each in chunks)
    limits.UNPACKED.check(size, name)
    coded = list({at.path_in_schema for at in chunks if at.physical_type == "BYTE_ARRAY" and at.has_dictionary_page})
    with pyarrow.parquet.ParquetFile(stream, read_dictionary=coded) as file:
        for batch in file.iter_batches(BATCH, columns=coded, use_threads=False):
            size += sum(map(_text_size, batch.columns))
            limits.UNPACKED.check(size, name)
        names = [each for each in file.schema_arrow.names if not each.startswith("__index_level_")]
        batches = file.iter_batches(HEAD_ROWS if head_only else BATCH, columns=names, use_threads=False)
        return from_arrow(name, map(pa.table, islice(batches, 1 if head_only else None)))


def _lines_within(table: pa.Table) -> int | None:
    """The place of the first list of records that name products."""
    for at, kind in enumerate(table.schema.types):
        records = kind.value_type if _is_list(kind) else kind
        if records != kind and types.is_struct(records):
            names = [table.field(at).name, *(field.name for field in records)]
            if any(rank(name, "item") in (0, 1, 2, 3) for name in names):
                return at
    return None


def _is_list(kind: pa.DataType) -> bool:
    return types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)


def _text_size(cells: pa.Array) -> int:
    if types.is_nested(cells.type):
        return sum(map(_text_size, cells.flatten() if types.is_struct(cells.type) else [cells.values]))
    coded = types.is_dictionary(cells.type)
    return (pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0) if coded else cells.nbytes


def _encoded(cells: pa.Array) -> tuple[pa.DictionaryArray, np.ndarray | None]:
    """How each different value shows, and the number or date that it is."""
    if _is_list(cells.type) and not types.is_nested(cells.type.value_type):
        lists, parts = cells.cast(pa.large_list(cells.type.value_type)), _encoded(cells.flatten())[0]
        ends = np.r_[0, np.cumsum(pc.list_value_length(lists).fill_null(0))]
        cells = pc.binary_join(pa.LargeListArray.from_arrays(ends, parts.cast(pa.string())), "|")
    elif types.is_nested(cells.type) or types.is_null(cells.type):
        cells = pa.nulls(len(cells), pa.string())
    coded = (cells.storage if isinstance(cells, pa.ExtensionArray) else cells).dictionary_encode()
    values, typed = pa.concat_arrays([coded.dictionary, pa.nulls(1, coded.dictionary.type)]), None
    if cells.type == pa.uuid():
        values = pa.array([each and str(each) for each in pa.uuid().wrap_array(values).to_pylist()], pa.string())
    elif types.is_timestamp(values.type) or types.is_date(values.type):
        values = pc.local_timestamp(values) if types.is_timestamp(values.type) else values
        typed = values.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
        values = values.cast(pa.timestamp("s"), safe=False) if types.is_timestamp(values.type) else values
    elif types.is_floating(values.type) or types.is_integer(values.type) or types.is_decimal(values.type):
        shortest = values.cast(pa.string()) if values.type == pa.float32() else values  # 0.1, not 0.100000001
        typed = shortest.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        typed = np.where(np.isfinite(typed), typed, np.nan)
        if types.is_floating(values.type):  # Arrow writes large whole floats with an exponent
            whole = (typed % 1 == 0) & (np.abs(typed) < (2**53 if values.type == pa.float64() else 2**24))
            digits = pa.array(np.where(whole, typed, 0).astype(np.int64)).cast(pa.string())
            values = pc.if_else(np.isnan(typed), "", pc.if_else(whole, digits, values.cast(pa.string())))
    try:
        text = values.cast(pa.string())
    except pa.ArrowInvalid:
        text = pa.array([each and each.hex() for each in values.to_pylist()], pa.string())
    codes = coded.indices.cast(pa.int32()).fill_null(len(text) - 1)
    return pa.DictionaryArray.from_arrays(codes, text.fill_null("")), typed
