"""A generated shop with planted tastes: test and benchmark data of any size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from data.history.dataset import Dataset
from data.samples.catalogue import REGIONS, TASTES, Taste

NAME = "Demo shop (generated)"
PAIRS_PER_USER = 30
BLOCK = 1_000_000
FIRST_DAY, DAYS = np.datetime64("2024-01-01", "us"), 731
SOURCES = (0.36, 0.30, 0.22, 0.12)  # of a purchase: favourite category, first taste, second taste, anywhere
TASTEFUL_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Shop:
    """`user_taste`, `user_second_taste` (users,) and `item_taste` (items,) index `tastes`, by the data set's rows."""

    dataset: Dataset
    user_taste: np.ndarray
    user_second_taste: np.ndarray
    item_taste: np.ndarray
    tastes: tuple[Taste, ...] = TASTES


def shop(users: int = 3000, items: int = 600, pairs: int | None = None, seed: int = 0, events: bool = False) -> Shop:
    """Exactly `users` customers and `pairs` pairs. Products that nobody bought are left out."""
    pairs = pairs or users * max(1, min(PAIRS_PER_USER, items // 6))
    if items < 2 * len(TASTES) or not users <= pairs <= users * (items // 2):
        raise ValueError(f"A shop needs {2 * len(TASTES)} items or more, and 1 to items / 2 pairs for each user.")
    rng = np.random.default_rng(seed)
    market = Market(users, items, rng)
    quotas = _quotas(users, pairs, items // 2, rng)
    blocks = np.array_split(np.arange(users), -(-pairs // BLOCK))
    table = pd.concat([market.describe(*market.buy(block, quotas[block]), events) for block in blocks])
    sold = np.bincount(table["item"], minlength=items) > 0
    table["item"] = (np.cumsum(sold, dtype=np.int32) - 1)[table["item"].to_numpy()]
    dataset = Dataset(
        name=NAME,
        kind="events" if events else "ratings",
        like=1.0 if events else 4.0,
        users=customers(market.first, rng),
        items=products(market.price)[sold].reset_index(drop=True),
        interactions=table.reset_index(drop=True),
        generated=True,
    )
    return Shop(dataset, market.first, market.second, market.shelf[sold] // 2)


class Market:
    """The planted truth. Each taste has two categories, or shelves, and products are dealt to them in turn."""

    def __init__(self, users: int, items: int, rng: np.random.Generator) -> None:
        count = len(TASTES)
        self.rng = rng
        self.first = rng.choice(count, users, p=[taste.share for taste in TASTES])
        step = np.where(rng.random(users) < 0.7, rng.choice([-1, 1], users), rng.integers(1, count, users))
        self.second = (self.first + step) % count
        self.favourite = 2 * self.first + rng.integers(2, size=users)
        self.generosity = rng.normal(0, 0.35, users)

        self.shelf = np.arange(items) % (2 * count)
        appeal = rng.normal(size=items)
        self.quality = 0.12 * appeal + rng.normal(0, 0.3, items)
        typical = np.array([taste.price for taste in TASTES])[self.shelf // 2]
        self.price = np.round(np.ceil(typical * rng.lognormal(0, 0.5, items)) - 0.01, 2)
        self.by_shelf = np.argsort(self.shelf, kind="stable")
        self.demand = np.cumsum(np.exp(appeal * np.log10(items) / 3)[self.by_shelf])
        self.edges = np.r_[0, self.demand[np.cumsum(np.bincount(self.shelf)) - 1]]

    def buy(self, users: np.ndarray, quotas: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Distinct pairs in order, `quotas` of them for each of the consecutive `users`."""
        items = len(self.shelf)
        keys, wanted, rounds = np.empty(0, np.int64), quotas, 0
        while wanted.any():
            user = np.repeat(users, wanted)
            item = self.pick(user) if rounds < TASTEFUL_ROUNDS else self.rng.integers(items, size=len(user))
            keys = np.sort(np.r_[keys, np.sort(user * items + item)], kind="stable")
            keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
            wanted = quotas - np.diff(np.searchsorted(keys, np.r_[users, users[-1] + 1] * items))
            rounds += 1
        return np.divmod(keys, items)

    def describe(self, user: np.ndarray, item: np.ndarray, events: bool) -> pd.DataFrame:
        """One line for each pair, with its time, its spend, and its rating or quantity."""
        taste = self.shelf[item] // 2
        fit = 1.45 * (taste == self.first[user]) + 1.05 * (taste == self.second[user])
        fit += 0.25 * (self.shelf[item] == self.favourite[user])
        opinion = 2.6 + fit + self.generosity[user] + self.quality[item] + self.rng.normal(0, 0.55, len(user))
        quantity = self.rng.geometric(0.85 - 0.12 * fit)
        time = FIRST_DAY + (DAYS * self.rng.power(1.4, len(user))).astype("timedelta64[D]")
        lines = {"user": user.astype(np.int32), "item": item.astype(np.int32), "time": time}
        lines |= {"quantity": quantity.astype(float)} if events else {}
        lines |= {"spend": np.round(quantity * self.price[item], 2)}
        return pd.DataFrame(lines if events else lines | {"rating": np.clip(np.rint(opinion), 1, 5).astype(np.float32)})

    def pick(self, user: np.ndarray) -> np.ndarray:
        source = self.rng.choice(len(SOURCES), len(user), p=SOURCES)
        start = np.choose(source, [self.favourite[user], 2 * self.first[user], 2 * self.second[user], 0])
        stop = start + np.array([1, 2, 2, 2 * len(TASTES)])[source]
        return self.by_shelf[np.searchsorted(self.demand, self.rng.uniform(self.edges[start], self.edges[stop]))]


def _quotas(users: int, pairs: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """How many products each customer has: skewed, from 1 to `most`, and `pairs` in all."""
    activity = rng.lognormal(0, 0.6, users)
    quotas = np.ones(users, np.int64)
    while left := pairs - quotas.sum():
        weight = activity * (quotas < most)
        quotas = np.minimum(quotas + rng.multinomial(left, weight / weight.sum()), most)
    return quotas


def ids(prefix: str, count: int) -> pd.Series:
    return prefix + pd.Series(np.arange(1, count + 1)).astype("str").str.zfill(len(str(count)))


def customers(taste: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    count = len(taste)
    women, age = np.array([(each.women, each.age) for each in TASTES])[taste].T
    labels = ids("C", count)
    return pd.DataFrame(
        {
            "id": labels,
            "name": labels,
            "Gender": pd.Categorical.from_codes((rng.random(count) >= women).astype(int), ["Female", "Male"]),
            "Age": np.clip(np.rint(age * rng.lognormal(-0.02, 0.19, count)), 18, 90),
            "Region": pd.Categorical.from_codes(rng.choice(len(REGIONS), count, p=[*REGIONS.values()]), [*REGIONS]),
        }
    )


def products(price: np.ndarray) -> pd.DataFrame:
    shelves = [(taste.styles, category, goods) for taste in TASTES for category, goods in taste.categories.items()]
    names, categories = [], []
    for row in range(len(price)):
        turn, shelf = divmod(row, len(shelves))
        styles, category, goods = shelves[shelf]
        edition = turn // (len(styles) * len(goods))
        name = f"{styles[turn % len(styles)]} {goods[turn % len(goods)]}"
        names.append(f"{name} No. {edition + 1}" if edition else name)
        categories.append(category)
    return pd.DataFrame(
        {"id": ids("P", len(price)), "name": names, "Category": pd.Categorical(categories), "Price": price}
    )
