"""What can be said of items in a word or two: their categories, the phrases in their titles, and their eras."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from string import capwords

import numpy as np
import pandas as pd

from models.core.attributes import Attribute

MOST_LABELS = 500  # of one attribute
FEWEST_TITLES = 3
LONGEST_PHRASE, LONGEST_UNSPACED = 3, 6  # in words, and in the characters of a script without spaces
THING = 0.4  # the share of its titles that a word for a thing closes
PART_OF = 0.6  # a phrase with more of its titles in one longer phrase is only a part of that one

UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Khmer, Japanese and Chinese
LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0dff])"  # with the vowel signs of Indic scripts
TOKEN = re.compile(rf"{LETTER}+(?:['’-]{LETTER}+)*|\S")
IS_UNSPACED = re.compile(f"[{UNSPACED}]")
PACKAGING = (
    "the and for with from not set pack pcs piece pieces assorted design new size colour color finish style "
    "effect shape shaped type lot juego conjunto paquete pacote confezione satz stuck набор"
)
SIZES = (
    "large small medium mini big grand grande petit petite moyen pequeno pequena mediano piccolo piccola gross klein "
    "groot mittel большой малый"
)
COLOURS = (
    "red pink blue green white black ivory cream silver gold yellow orange purple brown grey gray beige navy "
    "rouge bleu bleue vert verte blanc blanche noir noire jaune gris rot blau grun weiss schwarz gelb grau braun "
    "rojo roja azul verde blanco blanca negro negra amarillo rosa rosso rossa blu bianco bianca nero nera giallo "
    "vermelho branco branca preto preta amarelo rood blauw groen wit zwart geel красныи синии белыи черныи зеленыи"
)
UNSPOKEN = re.compile(
    r"yes|no|true|false|none|others?|unknown|n/?a|misc(ellaneous)?|general|default|private|national|uncategori[sz]ed"
    r"|\(?no genres listed\)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Term:
    text: str
    items: np.ndarray  # the rows that it applies to
    thing: bool = True  # "Holder" is, since it tends to close a title; "Antique" is not

    @cached_property
    def stem(self) -> str:
        return " ".join(word.removesuffix("s") for word in self.text.lower().split())

    @property
    def abbreviations(self) -> int:
        return sum(map(_is_abbreviation, TOKEN.findall(self.text)))


def categories(attributes: Iterable[Attribute]) -> list[list[Term]]:
    """For each text attribute of items, the labels that mean something alone. Bands of numbers make poor names."""
    return [
        [
            Term(_calm(label), attribute.rows(label))
            for label, size in zip(attribute.labels[:MOST_LABELS], attribute.sizes, strict=False)
            if size > 1 and is_plain(label)
        ]
        for attribute in attributes
        if not attribute.ordered
    ]


def coded_categories(attributes: Iterable[Attribute]) -> list[Term]:
    """The labels that are codes, each after its attribute's title, as in "Department D13"."""
    return [
        Term(f"{_calm(attribute.title)} {label}", attribute.rows(label))
        for attribute in attributes
        if not attribute.ordered
        for label, size in zip(attribute.labels[:MOST_LABELS], attribute.sizes, strict=False)
        if size > 1 and re.fullmatch(r"\S*\d\S*", label)
    ]


def is_plain(text: str) -> bool:
    """Whether a reader who does not know the shop's codes would understand it."""
    tokens = TOKEN.findall(text)
    words = [token for token in tokens if not any(map(str.isdigit, token)) and _has_letters(token)]
    has_code = any(sum(map(str.isdigit, token)) > 2 for token in tokens)
    is_cryptic = any(_is_abbreviation(word) and len(word) > 3 for word in words)
    is_cryptic |= sum(map(_is_abbreviation, words)) > 1
    return len("".join(words)) > 1 and not (has_code or is_cryptic or UNSPOKEN.fullmatch(text.strip()))


def phrases(items: pd.DataFrame) -> list[Term]:
    """
    The words, and runs of words, that several of the items' titles share. Filler is left out, and so is a phrase that
    is mostly a part of a longer one, as "Water Bottle" is of "Hot Water Bottle". An id is no title.
    """
    named = np.flatnonzero((items["name"] != items["id"]).to_numpy())
    titles = [TOKEN.findall(_without_brackets(name).lower()) for name in items["name"].iloc[named]]
    spelling = _spellings(titles)
    holders: dict[tuple[str, ...], dict[int, bool]] = defaultdict(dict)
    for row, title in zip(named.tolist(), titles, strict=True):
        for run, closes in _runs([spelling.get(token) for token in title]):
            holders[run][row] = closes
    shared = {run: rows for run, rows in holders.items() if len(rows) >= FEWEST_TITLES}
    parts = {
        part
        for run, rows in shared.items()
        for part in (run[1:], run[:-1])
        if part in shared and len(rows) > PART_OF * len(shared[part])
    }
    uses = Counter(token for title in titles for token in title)
    return [
        Term(_text(run, uses), np.array(list(rows)), thing=sum(rows.values()) > THING * len(rows))
        for run, rows in shared.items()
        if run not in parts and (len(run) > 1 or not IS_UNSPACED.match(run[0]))
    ]


def eras(items: pd.DataFrame) -> list[Term]:
    """One or two years, and one to four decades, by the first column that is called a year."""
    columns = [column for name, column in items.select_dtypes("number").items() if "year" in str(name).lower()]
    years = columns[0].where(columns[0].between(1000, 2200)).to_numpy(float) if columns else np.empty(0)
    known = np.unique(years[np.isfinite(years)]).astype(int)
    decades = np.unique(known // 10 * 10)
    spans = {f"{year}": (year, year + 1) for year in known} | {f"{year}s": (year, year + 10) for year in decades}
    spans |= {f"{year}–{year + 1}": (year, year + 2) for year in known if year + 1 in known}
    spans |= {
        f"{one}s–{other % 100:02}s": (one, other + 10) for one, other in combinations(decades, 2) if other < one + 40
    }
    return [Term(text, np.flatnonzero((years >= start) & (years < end))) for text, (start, end) in spans.items()]


def _spellings(titles: list[list[str]]) -> dict[str, str]:
    """
    Each word that is no filler, with its singular where the titles have that too.

    One language's stop word is another's noun, as "bag" and "hat" are. So a stop word of any language is filler unless
    it often closes a title, which articles and prepositions do not.
    """
    uses = Counter(token for title in titles for token in title)
    closing = Counter(word for title in titles if (word := _last_word(title)))

    def is_filler(word: str) -> bool:
        if IS_UNSPACED.match(word):
            return False
        if len(word) < (3 if word.isascii() else 2) or any(map(str.isdigit, word)) or _bare(word) in _never_telling():
            return True
        is_cryptic = _is_abbreviation(word) and len(word) > 3
        return is_cryptic or (word in _stop_words() and closing[word] < THING / 4 * uses[word])

    def singular(word: str) -> str:
        return word[:-1] if word.endswith("s") and word[:-1] in telling else word

    telling = {word for word in uses if not is_filler(word)}
    return {word: singular(word) for word in telling}


def _runs(words: list[str | None]) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Each run of telling words, and whether no other such word follows it. None stands for filler."""
    last = max((place for place, word in enumerate(words) if word), default=-1)
    for start, first in enumerate(words):
        run: tuple[str, ...] = ()
        longest = LONGEST_UNSPACED if first and IS_UNSPACED.match(first) else LONGEST_PHRASE
        for word in words[start : start + longest]:
            if word is None:
                break
            run += (word,)
            yield run, start + len(run) > last


def _text(run: tuple[str, ...], uses: Counter[str]) -> str:
    """Each word is in the plural if the titles mostly have it so."""
    words = [f"{word}s" if uses[f"{word}s"] > uses[word] else word for word in run]
    spaced = " ".join(word.upper() if _is_abbreviation(word) else word.capitalize() for word in words)
    return re.sub(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])", "", spaced)


def _last_word(title: list[str]) -> str | None:
    return next((token for token in reversed(title) if token.isalpha()), None)


def _without_brackets(title: str) -> str:
    """What stands in brackets is a year, an edition or a second title. A trailing article belongs in front."""
    return re.sub(r", \w{1,3}\s*$", "", re.sub(r"\([^)]*\)", " ", title))


def _has_letters(token: str) -> bool:
    return any(map(str.isalpha, token))


def _is_abbreviation(word: str) -> bool:
    return len(word) > 1 and word.isascii() and word.isalpha() and not set(word.lower()) & set("aeiouy")


def _bare(word: str) -> str:
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(letter)
    )


@cache
def _never_telling() -> frozenset[str]:
    return frozenset(map(_bare, f"{PACKAGING} {SIZES} {COLOURS}".split()))


@cache
def _stop_words() -> set[str]:
    import stopwordsiso  # reads its lists as it is imported

    return stopwordsiso.stopwords(stopwordsiso.langs())


def _calm(text: str) -> str:
    """With a capital first. Capitals throughout are kept only for what may be an abbreviation."""
    if text.isupper() and (len(text) > 3 or not _is_abbreviation(text)):
        return " ".join(word if _is_abbreviation(word) else capwords(word) for word in text.split())
    return text[:1].upper() + text[1:]
