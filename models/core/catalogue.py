"""Products' features from the catalogue (names, categories, brands and price), and their look-alikes. NumPy only."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from data.history.dataset import LABELS, Dataset
from data.sources import vocabulary
from models.core import blocks
from models.core.top_k import best_of_rows

WORDS, LETTERS = "name: words", "name: letters"  # the two fields that a name gives
PRICE = "price"
UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
"""Scripts in which a word may be one or two characters, with no space round it: Thai, Lao, Burmese, Khmer and CJK."""
LONGEST_TEXT = 200  # the characters of a name or a description that are read
PROSE = 4  # words to a value, from which a column is read as text rather than as labels
UNIQUE = 0.5  # what a term that no other product has counts for
BANDS = 8  # of a numeric column
SEARCHED = 200_000_000  # the most products of two weights that a search for look-alikes works out

Terms = tuple[np.ndarray, pa.Array]
"""A row and a term for each time that a product has one."""


@dataclass(frozen=True, eq=False)
class FieldReader:
    """One way to read a column. `weights` (terms,) are the inverse document frequencies of the `vocabulary`."""

    name: str
    column: str
    count: Callable[[pd.Series], tuple[sp.csr_array, pa.Array]]
    vocabulary: pa.Array
    weights: np.ndarray

    def read(self, table: pd.DataFrame) -> sp.csr_array:
        """(rows, vocabulary): TF-IDF, in rows of length 1, less the part that is in terms which no product has."""
        if self.column not in table:
            return sp.csr_array((len(table), len(self.vocabulary)), dtype=np.float32)
        counts, terms = self.count(table[self.column])
        place = pc.index_in(terms, self.vocabulary).fill_null(-1).to_numpy()
        known = np.flatnonzero(place >= 0)
        weighted = unit_rows(counts.multiply(np.where(place >= 0, self.weights[place], UNIQUE * self.weights.max())))
        return weighted @ _matrix(known, place[known], (len(terms), len(self.vocabulary)))


@dataclass(frozen=True, eq=False)
class Catalogue:
    """`parts` has a (products, terms) matrix for each of the `fields`, and `weights` says how much each counts."""

    size: int
    fields: tuple[FieldReader, ...]
    parts: tuple[sp.csr_array, ...]
    weights: np.ndarray

    @property
    def is_empty(self) -> bool:
        return not self.weights.any()

    @cached_property
    def features(self) -> sp.csr_array:
        """(products, terms), in rows of length 1 whose products are cosines. A product with no known term has zeros."""
        return self._joined(list(self.parts), self.size)

    def features_for(self, table: pd.DataFrame) -> sp.csr_array:
        """The same for products that are not in the catalogue. `table` has any of its columns."""
        return self._joined([field.read(table) for field in self.fields], len(table))

    def reweighted(self, weights: np.ndarray) -> "Catalogue":
        return replace(self, weights=weights)

    def _joined(self, parts: list[sp.csr_array], rows: int) -> sp.csr_array:
        scaled = [part * np.float32(weight**0.5) for part, weight in zip(parts, self.weights, strict=True) if weight]
        return unit_rows(sp.hstack(scaled, format="csr")) if scaled else sp.csr_array((rows, 1), dtype=np.float32)


def product_table(dataset: Dataset) -> pd.DataFrame:
    """
    The data set's items, with a `PRICE` if it has any: the catalogue's, or else what one unit cost when the product
    first sold. Unlike a mean, that tells nothing of later lines.
    """
    items = dataset.items
    listed = vocabulary.ranked(list(items.select_dtypes("number")), "price")
    if listed:
        return items.drop(columns=listed[0]).assign(**{PRICE: items[listed[0]]})
    if not {"spend", "quantity"} <= set(dataset.interactions):
        return items
    spend, quantity, item = (dataset.interactions[name].to_numpy() for name in ("spend", "quantity", "item"))
    paid = np.flatnonzero((spend > 0) & (quantity > 0))
    if "time" in dataset.interactions:
        paid = paid[np.argsort(dataset.interactions["time"].to_numpy()[paid], kind="stable")]
    prices = pd.Series(spend[paid] / quantity[paid], item[paid])
    return items.assign(**{PRICE: prices[~prices.index.duplicated()].reindex(items.index)})


def describe(items: pd.DataFrame) -> Catalogue:
    """From a table like `Dataset.items`. A field counts if some products share a term in it, and not all."""
    fields, parts = [], []
    for name, column, count in _readings(items):
        values = _own_names(items) if column == "name" else items[column]
        counts, terms = count(values)
        products = np.bincount(counts.indices, minlength=len(terms))
        telling = products < len(items)
        if (products[telling] >= 2).any():
            rarity = (1 + np.log((1 + len(items)) / (1 + products))) * telling
            rarity[products == 1] *= UNIQUE
            fields.append(FieldReader(name, column, count, terms, rarity.astype(np.float32)))
            parts.append(unit_rows(counts.multiply(fields[-1].weights)))
    return Catalogue(len(items), tuple(fields), tuple(parts), np.ones(len(fields)))


def look_alikes(
    asked: sp.csr_array, features: sp.csr_array, count: int, *, itself: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """
    For each row of `asked`, the rows of `features` with the highest cosines, and those cosines: (asked, count) each,
    highest first, padded with -1 and 0. `itself` (asked,) gives a row to leave out for each.

    In a large catalogue a common term leads only to the first rows that have it, so put the best-sellers first.
    """
    by_term, is_whole = _postings(asked, features)

    def search(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = asked[rows] @ by_term
        if itself is not None:
            scores.data[scores.indices == np.repeat(itself[rows], np.diff(scores.indptr))] = 0
        if is_whole:
            return best_of_rows(scores, count)
        found = best_of_rows(scores, 2 * count)[0]
        row, place = np.nonzero(found >= 0)
        exact = cosines(asked, rows[row], features, found[row, place])
        return best_of_rows(_matrix(row, found[row, place], scores.shape, exact), count)

    if not asked.shape[0]:
        return np.empty((0, count), np.int32), np.empty((0, count), np.float32)
    index, cosine = blocks.stack(search, asked.shape[0], width=min(features.shape[0], 2048))
    return index, cosine


def cosines(one: sp.csr_array, rows: np.ndarray, other: sp.csr_array, other_rows: np.ndarray) -> np.ndarray:
    """(pairs,): the product of each pair of rows."""
    parts = blocks.blocks(np.arange(len(rows)), 1 + one.nnz // max(one.shape[0], 1))
    found = [one[rows[part]].multiply(other[other_rows[part]]).sum(axis=1) for part in parts]
    return np.concatenate([np.empty(0, np.float32), *found])


def unit_rows(matrix: sp.sparray) -> sp.csr_array:
    """Rows of length 1. A row of zeros stays one."""
    matrix = sp.csr_array(matrix, dtype=np.float32)
    matrix.eliminate_zeros()
    lengths = np.sqrt(matrix.power(2).sum(axis=1)) + np.float32(1e-12)
    values = matrix.data / np.repeat(lengths, np.diff(matrix.indptr))
    return sp.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _postings(asked: sp.csr_array, features: sp.csr_array) -> tuple[sp.csr_array, bool]:
    """(terms, rows of `features`), with each term's rows cut to a length that bounds the search, and if none was."""
    by_term = features.T.tocsr()
    askers, lengths = np.bincount(asked.indices, minlength=asked.shape[1]), np.diff(by_term.indptr)
    longest = lengths.max(initial=0)
    while longest > 32 and askers @ np.minimum(lengths, longest) > SEARCHED:
        longest = int(longest / 1.5)
    by_term.data[np.arange(by_term.nnz) - np.repeat(by_term.indptr[:-1], lengths) >= longest] = 0
    by_term.eliminate_zeros()
    return by_term, longest == lengths.max(initial=0)


def _readings(items: pd.DataFrame) -> Iterator[tuple[str, str, Callable[[pd.Series], tuple[sp.csr_array, pa.Array]]]]:
    """Each field's name, its column, and what counts its terms. Dates tell nothing of what a product is."""
    if "name" in items:
        yield WORDS, "name", _count_words
        yield LETTERS, "name", _count_letters
    for column, values in items.drop(columns=LABELS, errors="ignore").items():
        name = str(column)
        if pd.api.types.is_datetime64_any_dtype(values) or not values.notna().any():
            continue
        if pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values):
            edges = np.unique(values.dropna().quantile(np.arange(1, 2 * BANDS) / (2 * BANDS), interpolation="lower"))
            yield name, name, partial(_count_bands, edges=edges)
        else:
            yield name, name, _count_words if _is_prose(values) else _count_labels


def _own_names(items: pd.DataFrame) -> pd.Series:
    """An item with no name of its own is called by its id, which may follow its category."""
    names, ids = items["name"].astype("str"), items["id"].astype("str")
    return names.where((names != ids) & (names.str.replace("^.* · ", "", regex=True) != ids))


def _is_prose(values: pd.Series) -> bool:
    texts = values.dropna().iloc[:1000].explode().astype("str")
    return bool(texts.nunique() > len(texts) / 2 and texts.str.count(" ").mean() + 1 >= PROSE)


def _count_labels(values: pd.Series) -> tuple[sp.csr_array, pa.Array]:
    """A value is one term, and a list of values is several."""
    labels = values.reset_index(drop=True).explode().dropna()
    return _counted((labels.index.to_numpy(), _folded(labels)), len(values))


def _count_bands(values: pd.Series, edges: np.ndarray) -> tuple[sp.csr_array, pa.Array]:
    """Each number is in two overlapping bands, so that close numbers share at least one."""
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(float)
    rows = np.flatnonzero(np.isfinite(numbers))
    band = np.searchsorted(edges, numbers[rows])
    return _counted((np.r_[rows, rows], pa.array(np.r_[band, band + 1])), len(values))


def _count_words(values: pd.Series) -> tuple[sp.csr_array, pa.Array]:
    """Words, and pairs of words that follow each other."""
    rows, words = _words(values)
    follows = np.flatnonzero(rows[1:] == rows[:-1])
    pairs = pc.binary_join_element_wise(words.take(follows), words.take(follows + 1), " ")
    return _counted((np.r_[rows, rows[follows]], pa.concat_arrays([words, pairs])), len(values))


def _count_letters(values: pd.Series) -> tuple[sp.csr_array, pa.Array]:
    """Runs of letters within words, which match across endings, compounds and scripts with no spaces."""
    by_word, words = _counted(_words(values), len(values))
    runs = pa.array([_runs(word) for word in words.to_pylist()], pa.list_(pa.string()))
    by_run, terms = _counted((pc.list_parent_indices(runs).to_numpy(), runs.flatten()), len(words))
    return by_word @ by_run, terms


def _runs(word: str) -> list[str]:
    text, lengths = (word, (1, 2, 3)) if UNSPACED.search(word) else (f" {word} ", (3, 4, 5))
    return [text[start : start + length] for length in lengths for start in range(len(text) - length + 1)]


def _words(values: pd.Series) -> Terms:
    split = pc.split_pattern_regex(_folded(values), r"[^\p{L}\p{M}\p{N}]+")
    rows, words = pc.list_parent_indices(split).to_numpy(), split.flatten()
    is_word = pc.not_equal(words, "").to_numpy(zero_copy_only=False)
    return rows[is_word], words.filter(is_word)


def _folded(values: pd.Series) -> pa.Array:
    """Text in lower case and in one form, without the accents that people type or leave out at will."""
    codes, distinct = pd.factorize(values.astype("str").fillna("").str.slice(0, LONGEST_TEXT))
    decomposed = pc.utf8_normalize(pa.array(distinct.tolist(), pa.string()), "NFKD")
    bare = pc.replace_substring_regex(decomposed, r"[\x{300}-\x{36f}'’]", "").to_pylist()
    return pa.array([unicodedata.normalize("NFC", text).casefold().strip() for text in bare], pa.string()).take(codes)


def _counted(terms: Terms, rows: int) -> tuple[sp.csr_array, pa.Array]:
    """(rows, distinct terms): how often each row has each, and those terms."""
    coded = terms[1].dictionary_encode()
    return _matrix(terms[0], coded.indices.to_numpy(), (rows, len(coded.dictionary))), coded.dictionary


def _matrix(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], values: np.ndarray | None = None
) -> sp.csr_array:
    values = np.ones(len(rows), np.float32) if values is None else values
    return sp.csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape)
