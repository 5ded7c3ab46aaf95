"""The plain words and numbers that a manager reads. They follow the data: purchases or ratings."""

import math
import re
from dataclasses import asdict, dataclass
from functools import lru_cache

import pandas as pd

TITLE_LENGTH = 34
MOST_DECIMALS = 3


@dataclass(frozen=True)
class Words:
    user: str
    users: str
    item: str
    items: str
    fan: str
    fans: str
    like: str  # the verb
    liked: str
    pair: str  # the noun: one user's like, or purchase, of one item
    pairs: str

    def fill(self, template: str) -> str:
        """Fills "{Users} who {liked} it". The template is ours, and never holds a user's text."""
        plain = asdict(self)
        return template.format_map(plain | {name.capitalize(): word.capitalize() for name, word in plain.items()})


RATINGS = Words("user", "users", "item", "items", "fan", "fans", "like", "liked", "like", "likes")
PURCHASES = Words(
    "customer", "customers", "product", "products", "buyer", "buyers", "buy", "bought", "purchase", "purchases"
)


def words_for(kind: str) -> Words:
    """For a data set's `kind`."""
    return PURCHASES if kind == "events" else RATINGS


def count(number: int, noun: str) -> str:
    """Such as "1 user" and "1,200 users"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def percents(first: float, second: float) -> tuple[str, str]:
    """Two shares that are set against each other, with the decimals that it takes to show how far they differ."""
    gap = 100 * abs(first - second)
    if gap >= 2 or gap == 0:
        return percent(first), percent(second)
    decimals = min(math.ceil(math.log10(2 / gap)), MOST_DECIMALS)
    return f"{first:.{decimals}%}", f"{second:.{decimals}%}"


def amount(number: float, currency: str | None = None) -> str:
    """Such as "£1,200", "1,200 GBP", or "1,200" where the currency is not known. An int has no decimals."""
    size, sign = abs(number), "-" if number < 0 else ""
    if size >= 1e8:
        digits = f"{size / 1e6:,.0f}M"
    elif size >= 100 or type(number) is int:
        digits = f"{size:,.0f}"
    else:
        digits = f"{size:,.2f}"
    if currency and any(map(str.isalpha, currency)):
        return f"{sign}{digits} {currency}"
    return f"{sign}{currency or ''}{digits}"


def day(date: pd.Timestamp) -> str:
    return f"{date.day} {date:%b %Y}"


def clipped(text: str, length: int) -> str:
    """Any text in at most this many letters, cut between words where that keeps most of it."""
    if len(text) <= length:
        return text
    whole_words = text[:length].rpartition(" ")[0]
    return (whole_words if len(whole_words) > length / 2 else text[: length - 1]).rstrip(" ,:") + "…"


def calm(title: str) -> str:
    """Turns "RED LUNCH BOX" into "Red lunch box", which is narrower. A single word may be an abbreviation."""
    return title.capitalize() if title.isupper() and " " in title else title


@lru_cache(maxsize=2**16)
def short_title(title: str, length: int = TITLE_LENGTH) -> str:
    """Turns "Godfather, The (1972)" into "The Godfather", and cuts what is still too long."""
    bare = re.sub(r"^(.+), (The|An?)$", r"\2 \1", re.sub(r" \(.*\)$", "", title.strip())) or title
    return clipped(calm(bare), length)
