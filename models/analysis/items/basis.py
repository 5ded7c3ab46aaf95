"""What a link between two items rests on: shared fans beyond chance, or what the catalogue says of both."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.special import bdtrc

from data.store.runs import Run
from data.words import words_for
from models.core.cache import per_run
from models.core.catalogue import LETTERS, PRICE, WORDS, Catalogue, describe, product_table
from models.training.artifacts import NEIGHBOURS

FALSE_LINKS = 0.2  # the share of an item's links by shared fans that may be chance
UNLIKELY = 0.005  # the chance of so many shared fans, below which they are named in place of the catalogue
ALIKE = {WORDS: 0.15, LETTERS: 0.3}  # the cosine from which two names are alike
ALIKE_VALUES, SAME = 0.45, 0.99  # and two values of another column
COMMON_VALUE = 0.5  # the share of the catalogue from which a likeness is no news
FIRST = 10  # neighbours, among which a look-alike is sought
ALIKE_AUDIENCES = 0.4  # the cosine between factors
RARE_AUDIENCE = 0.1  # and the share of the catalogue that may be as close


@dataclass(frozen=True, eq=False)
class StoredLikeness:
    """The part of a `Likeness` that a run keeps."""

    catalogue: Catalogue
    factors: np.ndarray
    landmarks: np.ndarray
    coefficients: np.ndarray


def columns_used(run: Run) -> list[str]:
    """The columns of the catalogue that the neighbours, the segments and the taste map were given."""
    fields = run.read(NEIGHBOURS).facts.get("catalogue", {})
    return list(dict.fromkeys("name" if field in (WORDS, LETTERS) else field for field in fields))


@per_run
def stored_likeness(run: Run) -> StoredLikeness | None:
    artifact = run.read(NEIGHBOURS)
    if not (weights := artifact.facts.get("catalogue")):
        return None
    catalogue, arrays = describe(product_table(run.dataset)), artifact.arrays
    catalogue = catalogue.reweighted(np.array([weights.get(field.name, 0) for field in catalogue.fields]))
    return StoredLikeness(catalogue, arrays["factors"].astype(np.float32), arrays["landmarks"], arrays["coefficients"])


def explain(run: Run, row: int, neighbours: np.ndarray) -> pd.DataFrame:
    """For each neighbour: `both`, the users who liked both, the link's `basis` in words, and if it `beats_chance`."""
    words, (both, p_values) = words_for(run.dataset.kind), _shared_fans(run, row)
    both, unlikely, beyond_chance = (
        both[neighbours],
        p_values[neighbours] < UNLIKELY,
        _discoveries(run, p_values)[neighbours],
    )
    by_fans = [f"{words.liked} by {shared:,} of the same {words.users}" for shared in both]
    by_catalogue = np.full(len(neighbours), "", object)
    if (likeness := stored_likeness(run)) and not beyond_chance.all():
        parts = [part[[row]] for part in likeness.catalogue.parts]
        by_catalogue = in_catalogue(run, likeness, parts, likeness.factors[row], neighbours)
    basis = np.where(beyond_chance | unlikely | (by_catalogue == ""), by_fans, by_catalogue)
    return pd.DataFrame({"both": both, "basis": basis, "beats_chance": beyond_chance | (by_catalogue != "")})


def in_catalogue(
    run: Run, likeness: StoredLikeness, parts: list[sp.csr_array], factors: np.ndarray, neighbours: np.ndarray
) -> np.ndarray:
    """
    (neighbours,): such as "similar name", or "" for nothing. `parts` are an item's features, a row for each field.

    Of several things in common, the one that fewest items share is named. A price or a year alone makes nothing alike.
    """
    catalogue, numbers = likeness.catalogue, [PRICE, *run.dataset.items.select_dtypes("number")]
    reasons, rarest = np.full(len(neighbours), "", object), np.full(len(neighbours), COMMON_VALUE)
    for field, weight, theirs, own in zip(catalogue.fields, catalogue.weights, catalogue.parts, parts, strict=True):
        if not weight or field.column in numbers:
            continue
        cosines, title = theirs @ own.toarray()[0], field.column.replace("_", " ").lower()
        share = _share_as_close(cosines, neighbours)
        tells = (cosines[neighbours] >= ALIKE.get(field.name, ALIKE_VALUES)) & (share <= rarest)
        reasons[tells] = np.where(cosines[neighbours][tells] >= SAME, f"same {title}", f"similar {title}")
        rarest[tells] = share[tells]
    if (reasons[:FIRST] != "").any():  # else it has no look-alikes to speak for it
        audiences, words = likeness.factors @ factors, words_for(run.dataset.kind)
        alike = (audiences[neighbours] >= ALIKE_AUDIENCES) & (_share_as_close(audiences, neighbours) <= RARE_AUDIENCE)
        reasons[alike & (reasons == "")] = f"their look-alikes share {words.fans}"
    return reasons


def _share_as_close(cosines: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """(neighbours,): the share of all items that are at least as close as each."""
    return 1 - np.searchsorted(np.sort(cosines), cosines[neighbours] - 1e-5) / len(cosines)


def _shared_fans(run: Run, row: int) -> tuple[np.ndarray, np.ndarray]:
    """
    (items,) each: the fans shared with this item, and the probability of so many by chance, under which a like comes
    from one of this item's fans as often as those fans give likes.
    """
    ratings = run.ratings
    fans = ratings.fans[[row]].indices
    both = np.bincount(ratings.likes[fans].indices, minlength=ratings.shape[1])
    both[row] = 0
    chance = both.sum() / max(ratings.likes.nnz - len(fans), 1)
    tested = np.flatnonzero(both >= 2)
    p_values = np.ones(len(both))
    p_values[tested] = bdtrc(both[tested] - 1, ratings.item_likes[tested], chance)
    return both, p_values


def _discoveries(run: Run, p_values: np.ndarray) -> np.ndarray:
    """(items,): those that pass Benjamini and Hochberg's threshold, since every item has been tried."""
    ordered, tried = np.sort(p_values[p_values < 1]), int(np.count_nonzero(run.ratings.item_likes >= 2))
    allowed = FALSE_LINKS * np.arange(1, len(ordered) + 1) / max(tried, 1)
    return p_values <= ordered[ordered <= allowed].max(initial=-1)
