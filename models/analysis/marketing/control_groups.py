"""Drawing a campaign's control group, and what comparing it with those who were mailed can show."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

CONFIDENCE = 0.95
POWER = 0.8  # the chance of seeing an effect, at which we say that a control group could show it
TRIALS = 2000  # simulated campaigns, from which that chance is estimated
LONGEST_BLOCK = 100  # that of a control group of 1%


def draw(ranked: pd.Series, products: Sequence[str], *, percent: int, seed: int) -> np.ndarray:
    """
    (ranked,): which of these customers' ids, best first, are held back.

    The ranking is cut into blocks, of ten for 10%, and each block holds back the customer with the lowest lottery
    number. So both groups are equally likely to buy, and nobody changes sides when the audience is cut elsewhere.
    A number is a hash of the id, the products and the seed, so the draw mostly outlasts a shift in the ranking too.
    """
    key = hashlib.sha256(repr((seed, sorted(products))).encode()).hexdigest()[:16]
    stand_ins = [f" {place}" for place in range(LONGEST_BLOCK)]  # fill the last block, so that its odds are the same
    numbers = pd.Series(pd.util.hash_array(np.array([*ranked, *stand_ins], object), hash_key=key))
    blocks = np.arange(len(numbers)) * percent // 100
    return np.isin(np.arange(len(ranked)), numbers.groupby(blocks).idxmin())


def lift_interval(mailed_buyers: Any, mailed: int, control_buyers: Any, control: int) -> tuple[Any, Any]:
    """
    The ends of the interval for the share of the mailed who bought, less that of the control group.

    This is Newcombe's method, which joins each share's Wilson interval and so copes with a handful of buyers. The
    numbers of buyers may be arrays.
    """
    first, second = mailed_buyers / mailed, control_buyers / control
    first_low, first_high = _wilson(first, mailed)
    second_low, second_high = _wilson(second, control)
    below = np.hypot(first - first_low, second_high - second)
    above = np.hypot(first_high - first, second - second_low)
    return first - second - below, first - second + above


def smallest_lift(share: float, mailed: int, control: int) -> float | None:
    """
    By how much mailing must raise the `share` who would buy anyway, for the interval to lie above zero four times in
    five. None if no lift would do.
    """

    def is_shown(lift: float) -> bool:
        rng = np.random.default_rng(0)
        control_buyers = rng.binomial(control, share, TRIALS)
        mailed_buyers = rng.binomial(mailed, min(share + lift, 1), TRIALS)
        return bool(np.mean(lift_interval(mailed_buyers, mailed, control_buyers, control)[0] > 0) >= POWER)

    too_small, enough = 0.0, 1 - share
    if not (mailed and control and is_shown(enough)):
        return None
    while enough - too_small > 0.01 * enough:
        middle = (too_small + enough) / 2
        too_small, enough = (too_small, middle) if is_shown(middle) else (middle, enough)
    return enough


def _wilson(share: Any, size: int) -> tuple[Any, Any]:
    z = ndtri((1 + CONFIDENCE) / 2)
    shrinkage = 1 + z**2 / size
    centre = (share + z**2 / (2 * size)) / shrinkage
    half_width = z * np.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2) / shrinkage
    return centre - half_width, centre + half_width
