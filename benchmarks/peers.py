"""
What a data scientist would build instead. As a program, it is the ALS plus UMAP process that we are timed against:

    python -m benchmarks.peers RATINGS.csv LIKE OUT
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from models.neighbours.lists import Neighbours, strongest


def als_umap(likes: sp.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray, Neighbours]:
    """Users' and items' positions, users' 32 factors, and items' neighbours by the cosine of theirs."""
    import implicit
    import threadpoolctl
    import umap

    with threadpoolctl.threadpool_limits(limits=1, user_api="blas"):  # as implicit advises
        model = implicit.als.AlternatingLeastSquares(factors=32, regularization=10, alpha=2, random_state=0)
        model.fit(sp.csr_matrix(likes), show_progress=False)
    factors = np.concatenate([model.user_factors, model.item_factors]) + 1e-6  # a zero vector has no cosine
    users, items = np.split(umap.UMAP(metric="cosine").fit_transform(factors), [likes.shape[0]])
    directions = factors[len(users) :] / np.linalg.norm(factors[len(users) :], axis=1)[:, None]
    return users, items, factors[: len(users)], _lists(directions @ directions.T)


def k_means(factors: np.ndarray) -> np.ndarray:
    """Ten segments."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    return KMeans(10, random_state=0).fit_predict(normalize(factors))


def ease(likes: sp.csr_array, ridge: float = 250) -> Neighbours:
    """Steck's closed-form item-to-item model."""
    precision = np.linalg.inv((likes.T @ likes).toarray() + ridge * np.eye(likes.shape[1], dtype=np.float32))
    return _lists(precision / -precision.diagonal())


def _lists(similarity: np.ndarray) -> Neighbours:
    similarity[np.diag_indices_from(similarity)] = -np.inf
    return strongest(similarity)


def main(source: Path, like: float, out: Path) -> None:
    table = pd.read_csv(source, dtype={"user": str, "item": str})
    (user, user_ids), (item, item_ids) = table["user"].factorize(), table["item"].factorize()
    liked = (table["rating"] >= like).to_numpy()
    rows = user[liked].astype(np.int32), item[liked].astype(np.int32)
    users, items, _, lists = als_umap(sp.csr_array((np.ones(liked.sum(), "f4"), rows), (len(user_ids), len(item_ids))))
    out.mkdir(exist_ok=True)
    pd.DataFrame(users, user_ids).to_csv(out / "users.csv")
    pd.DataFrame(items, item_ids).to_csv(out / "items.csv")
    pd.DataFrame(item_ids.to_numpy()[lists.index], item_ids).to_csv(out / "neighbours.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]), Path(sys.argv[3]))
