"""A column, held so that work is done once for each different value and not for each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

PADDING = " \t\n\r\u00a0\u2009\u202f\u200b\u3000\ufeff\x1a\0"
SAMPLE, EXAMPLES, MANY = 2_000, 200, 1_000_000
NO_NUMBER, NO_DATE = np.float64("nan"), np.datetime64("NaT", "us")
BLANK = pa.array([""]).dictionary_encode()[:0]


@dataclass(frozen=True, eq=False)
class Column:
    """
    Row r shows as `values[codes[r]]`, stripped. The first value is always "", and values may repeat or go unused.
    Where the source has types, `typed` has the number or the date that each value stands for, if it stands for one.
    """

    values: pd.Series
    codes: np.ndarray
    typed: np.ndarray | None = None

    @classmethod
    def from_cells(cls, cells: Any) -> "Column":
        return cls.from_chunks(pa.chunked_array([pa.array(list(cells), pa.string())]).dictionary_encode().chunks)

    @classmethod
    def from_chunks(cls, chunks: Sequence[pa.DictionaryArray], typed: Sequence[np.ndarray | None] = ()) -> "Column":
        """`typed` has an entry for each chunk's dictionary."""
        held = _aligned(typed, [len(chunk.dictionary) for chunk in chunks])
        chunks = [BLANK, *chunks]
        starts = np.cumsum([0, *(len(chunk.dictionary) for chunk in chunks)], dtype=np.int32)
        codes = np.concatenate([chunk.indices.to_numpy() + start for chunk, start in zip(chunks, starts, strict=False)])
        values = pc.utf8_trim(pa.concat_arrays([chunk.dictionary.cast(pa.large_string()) for chunk in chunks]), PADDING)
        if len(values) > max(MANY, len(codes) // 2):  # pooling millions of timestamps costs more than it saves
            return cls(pd.Series(values, dtype="str"), codes, held)
        return _pooled(values, codes, held)

    @classmethod
    def joined(cls, parts: Sequence["Column"]) -> "Column":
        values = (pa.chunked_array(pa.array(part.values)).combine_chunks() for part in parts)
        chunks = [pa.DictionaryArray.from_arrays(part.codes, each) for part, each in zip(parts, values, strict=True)]
        return cls.from_chunks(chunks, [part.typed for part in parts])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Column":
        return Column(self.values, self.codes[rows], self.typed)

    def take(self, rows: np.ndarray) -> "Column":
        """Row -1 is empty."""
        return Column(self.values, np.r_[self.codes, np.int32(0)][rows], self.typed)

    def filled_from(self, other: "Column") -> "Column":
        return Column.joined([self, other])[np.arange(len(self)) + len(self) * ~self.filled]

    def recoded(self, values: pd.Series) -> "Column":
        """With `values` in place of its own, and equal ones pooled."""
        return _pooled(pa.chunked_array(pa.array(values)).combine_chunks(), self.codes, self.typed)

    def apart(self, missing: Any) -> tuple[np.ndarray, pd.Series]:
        """For each value: what it is if typed as `missing` is, and its text if that is left to be parsed."""
        held = _held(self.typed, len(self.values), missing)
        todo = self.used & pd.isna(held)
        return held, self.values if todo[1:].all() else self.values.where(todo, "")

    def last_rows(self) -> np.ndarray:
        """(values,) the last row that holds each, or -1."""
        last = np.full(len(self.values), -1)
        last[self.codes] = np.arange(len(self))
        return last

    def cells(self) -> pd.Series:
        return pd.Series(self.values.array.take(self.codes))

    def counts(self) -> dict[str, int]:
        """How many rows hold each value, the commonest first."""
        counts = np.bincount(self.codes[self.filled], minlength=1)
        return {self.values[code]: int(counts[code]) for code in np.argsort(-counts, kind="stable") if counts[code]}

    def holds(self, text: str) -> np.ndarray:
        return np.asarray(self.values.array == text)[self.codes]

    def matches(self, pattern: str) -> np.ndarray:
        return self.values.str.fullmatch(pattern).to_numpy()[self.codes]

    def share(self, pattern: str) -> float:
        """Of a few of its different values, how many match as a whole. It is quick, for thousands of columns."""
        return sum(re.fullmatch(pattern, each) is not None for each in self._examples) / max(1, len(self._examples))

    @cached_property
    def _examples(self) -> list[str]:
        return self.values.array.take(np.flatnonzero(self.used)[:: self.variety // EXAMPLES + 1]).tolist()

    @cached_property
    def _is_text(self) -> np.ndarray:
        return pc.binary_length(pa.array(self.values.array)).to_numpy() > 0

    @cached_property
    def filled(self) -> np.ndarray:
        return self._is_text[self.codes]

    @cached_property
    def used(self) -> np.ndarray:
        """(values,) whether any row holds it, unless it is empty."""
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        return used & self._is_text

    @cached_property
    def variety(self) -> int:
        """How many different values it holds; an overestimate where they are millions."""
        return int(self.used.sum())

    @cached_property
    def sample(self) -> "Column":
        """Filled cells from all along the column, to guess from."""
        rows = np.flatnonzero(self.filled)
        return self[rows[:: len(rows) // SAMPLE + 1]]


def _pooled(values: pa.Array, codes: np.ndarray, typed: np.ndarray | None) -> Column:
    coded = values.dictionary_encode()
    places = coded.indices.to_numpy()
    held = None if typed is None else typed[np.unique(places, return_index=True)[1]]
    return Column(pd.Series(coded.dictionary, dtype="str"), places[codes], held)


def _aligned(parts: Sequence[np.ndarray | None], sizes: list[int]) -> np.ndarray | None:
    """One array for the empty value and then all parts, of the type that the first has."""
    first = next((each for each in parts if each is not None), None)
    if first is None:
        return None
    missing = NO_NUMBER if first.dtype == float else NO_DATE
    return np.concatenate([[missing], *(_held(each, size, missing) for each, size in zip(parts, sizes, strict=True))])


def _held(typed: np.ndarray | None, size: int, missing: Any) -> np.ndarray:
    fits = typed is not None and typed.dtype == missing.dtype
    return typed if fits else np.broadcast_to(missing, size)  # type: ignore[return-value]


def normalised(text: pd.Series, form: Literal["NFC", "NFKC"] = "NFC") -> pd.Series:
    """Accents spelled one way. Plain ASCII is spared the slow pass."""
    return text if text.str.isascii().all() else text.str.normalize(form)


def one_spelling(column: Column) -> Column:
    """Values that differ only in case or in how accents are spelled take the commonest form, as Italy does ITALY."""
    text = normalised(column.values)
    forms = pd.DataFrame({"text": text, "key": text.str.casefold(), "is_upper": text.str.isupper()})
    forms["rarity"] = -np.bincount(column.codes, minlength=len(text))
    usual = forms.sort_values(["rarity", "is_upper", "text"]).drop_duplicates("key").set_index("key")["text"]
    return column.recoded(forms["key"].map(usual).astype("str"))
