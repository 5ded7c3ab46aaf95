"""The rating scale, the value that stands for no rating, and the rating from which an item is liked."""

import numpy as np
import pandas as pd

from data.choices import NONE, Choices
from data.errors import DataError
from data.questions import Question
from data.reading.numbers import parse_numbers

LIKED_FROM = 0.7  # of the way up the scale: 4 of 1 to 5, 3 of 0.5 to 4
FEWEST_LIKED = 0.1
STEPPED = 21  # a scale of more levels is continuous
STRAY = 0.005


def not_rated(ratings: np.ndarray, choices: Choices, wide: bool) -> float | None:
    """The value that means "not rated". It is never assumed: a suspect raises a question."""
    if choices.not_rated is not None:
        value = float(parse_numbers(pd.Series([choices.not_rated], dtype="str"), "point")[0])
        if np.isnan(value) and choices.not_rated != NONE:
            raise DataError(f"“{choices.not_rated}” is not a number. Give the value that means not rated, or {NONE}.")
        return None if np.isnan(value) else value
    values, counts = np.unique_counts(ratings)
    if choices.scale or (suspect := _suspect(values, counts, wide)) is None:
        return None
    rest, count, shown = np.delete(values, suspect), counts[suspect], f"{values[suspect]:g}"
    raise Question(
        f"{count:,} values ({count / len(ratings):.0%}) are {shown}, and the rest run from {rest[0]:g} to "
        f"{rest[-1]:g}. Does {shown} mean “not rated”?",
        "not_rated",
        {f"Yes, {shown} means not rated": shown, f"No, {shown} is a real rating": NONE},
    )


def _suspect(values: np.ndarray, counts: np.ndarray, wide: bool) -> int | None:
    """The place of the lowest or highest of the different ratings, if it stands apart from the others."""
    if len(values) < 3:
        return 0 if wide and len(values) == 2 and values[0] == 0 else None
    if values[0] == 0 and _is_spike(counts[0], values[1:], counts[1:]):
        return 0
    common = counts > STRAY * counts.sum()
    if len(values) > 3 and common[-1] and values[-1] - values[-2] > 2 * (values[-2] - values[0]):
        return -1
    far_below = values[1] - values[0] > 2 * (values[-1] - values[1])
    lone_negative = values[0] == -1 and values[1] >= 0 and values[-1] > 3
    return 0 if len(values) > 3 and common[0] and (far_below or lone_negative) else None


def _is_spike(zeros: int, values: np.ndarray, counts: np.ndarray) -> bool:
    """Whether zeros are clearly commoner than the lowest ratings, or on a usual scale than any rating."""
    low = counts[values <= max(values[0], values[-1] / 10)].sum()
    commonest = values[-1] > 3 and zeros > 1.5 * max(low, counts.max())
    return bool(commonest or zeros > 1.5 * low + 2 * np.sqrt(low) + 2)


def find_scale(ratings: np.ndarray, choices: Choices) -> tuple[float, float]:
    """The lowest and highest rating. A rare 55 among marks out of 5 is a slip, and lies outside."""
    if choices.scale:
        low, high = sorted(choices.scale)
        return float(low), float(high)
    values, counts = np.unique_counts(ratings)
    low, median, high = np.quantile(values, [STRAY, 0.5, 1 - STRAY], weights=counts, method="inverted_cdf")
    near = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
    if 3 <= len(near) <= STEPPED and median > low:
        values = near
    return float(values[0]), float(values[-1])


def find_like(ratings: np.ndarray, scale: tuple[float, float], choice: float | None) -> float:
    values, counts = np.unique_counts(ratings)
    if choice is not None:
        if not np.float32(choice) <= values[-1]:
            raise DataError(f"No rating reaches {choice:g}, so nothing is liked. The highest is {values[-1]:g}.")
        return float(choice)
    low, high = scale
    if high in (5, 10):
        low = min(low, 1)  # the bottom of a usual scale may have gone unused
    highest = float(np.quantile(values, 1 - FEWEST_LIKED, weights=counts, method="inverted_cdf"))
    like = min(low + LIKED_FROM * (high - low), highest)
    if len(values) > STEPPED:
        return min(float(f"{like:.2g}"), float(values[-1]))
    above_lowest = values[1:] if len(values) > 1 else values
    return float(f"{above_lowest[above_lowest >= like - 1e-6][0]:.7g}")
