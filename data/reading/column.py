"""A column of text, held so that work is done once for each different value and not for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

PADDING = " \t\n\r\u00a0\u2009\u202f\u200b\u3000\ufeff\x1a\0"
SAMPLE = 2_000
MANY = 1_000_000


@dataclass(frozen=True, eq=False)
class Column:
    """Row r holds `values[codes[r]]`, stripped, and "" when empty. `values` may repeat or go unused."""

    values: pd.Series
    codes: np.ndarray

    @classmethod
    def of(cls, cells: Sequence[str] | pd.Series) -> "Column":
        return cls.joined([encode(cells)])

    @classmethod
    def joined(cls, chunks: Sequence[pa.DictionaryArray]) -> "Column":
        starts = np.cumsum([0, *(len(chunk.dictionary) for chunk in chunks)], dtype=np.int32)
        codes = np.concatenate([chunk.indices.to_numpy() + start for chunk, start in zip(chunks, starts, strict=False)])
        values = pc.utf8_trim(pa.chunked_array(chunk.dictionary.cast(pa.large_string()) for chunk in chunks), PADDING)
        column = cls(pd.Series(values, dtype="str"), codes)
        # Pooling millions of timestamps would cost more than it saves.
        return column if len(values) > max(MANY, len(codes) // 2) else column.recoded(column.values)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Column":
        return Column(self.values, self.codes[rows])

    def recoded(self, values: pd.Series) -> "Column":
        """With `values` in place of its own, and equal ones pooled."""
        codes, distinct = pd.factorize(values)
        return Column(pd.Series(distinct, dtype="str"), codes.astype(np.int32)[self.codes])

    def padded(self) -> "Column":
        """With an empty row at the end, for row number -1 to pick."""
        return Column.joined([self.chunk(), encode([""])])

    def last_rows(self) -> np.ndarray:
        """(values,) the last row that holds each, or -1."""
        last = np.full(len(self.values), -1)
        last[self.codes] = np.arange(len(self))
        return last

    def chunk(self) -> pa.DictionaryArray:
        return pa.DictionaryArray.from_arrays(self.codes, pa.chunked_array(pa.array(self.values)).combine_chunks())

    def cells(self) -> pd.Series:
        return self.values.take(self.codes).reset_index(drop=True)

    def holds(self, text: str) -> np.ndarray:
        return (self.values == text).to_numpy()[self.codes]

    @cached_property
    def filled(self) -> np.ndarray:
        return ~self.holds("")

    @cached_property
    def used(self) -> np.ndarray:
        """(values,) whether any row holds it."""
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        return used

    @cached_property
    def variety(self) -> int:
        """How many different values it holds; an overestimate where they are millions."""
        return int((self.used & (self.values != "").to_numpy()).sum())

    @cached_property
    def sample(self) -> pd.Series:
        """Filled cells from all along the column, to guess from."""
        rows = np.flatnonzero(self.filled)
        return self[rows[:: len(rows) // SAMPLE + 1]].cells()


def encode(cells: Sequence[str] | pd.Series) -> pa.DictionaryArray:
    text = pa.array(cells, pa.large_string())
    return (text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text).dictionary_encode()


def normalised(text: pd.Series, form: Literal["NFC", "NFKC"] = "NFC") -> pd.Series:
    """Accents spelled one way. Plain ASCII is spared the slow pass."""
    return text if text.str.isascii().all() else text.str.normalize(form)
