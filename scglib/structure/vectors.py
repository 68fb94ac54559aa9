"""What the search for storylines and the search for steps both do with rows of numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix, diags


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def sparse_unit(rows: csr_matrix) -> csr_matrix:
    lengths = np.sqrt(rows.multiply(rows) @ np.ones(rows.shape[1]))
    return diags(1 / np.maximum(lengths, 1e-12)) @ rows


def membership(groups: np.ndarray, count: int) -> csr_matrix:
    """Return (groups, rows) with a 1 for each row's group. Times some rows, it adds them up."""
    return csr_matrix(
        (np.ones(len(groups)), (groups, np.arange(len(groups)))), (count, len(groups))
    )


def in_columns(counts: csr_matrix, own: pa.Array, wanted: list[str]) -> csr_matrix:
    """Turn counts of the terms `own` into counts of those that are `wanted`."""
    places = pc.index_in(own, pa.array(wanted, pa.string())).fill_null(len(wanted)).to_numpy()
    return (counts @ membership(places, len(wanted) + 1).T)[:, :-1].tocsr()


def components(rows: csr_matrix, count: int, seed: int) -> np.ndarray:
    """Return each row's direction among the first singular vectors."""
    from sklearn.utils.extmath import randomized_svd

    if not rows.nnz:
        return np.zeros((rows.shape[0], 1))
    _, _, axes = randomized_svd(rows, min(count, *rows.shape), n_iter=4, random_state=seed % 2**32)
    return unit(rows @ axes.T)


def k_means(points: np.ndarray, count: int, seed: int, tries: int = 1) -> np.ndarray:
    """Number each point's cluster from 0. There are fewer than `count` if few points differ."""
    from sklearn.cluster import KMeans

    search = KMeans(min(count, len(points)), n_init=tries, max_iter=30, random_state=seed % 2**32)
    return renumbered(search.fit_predict(points))


def renumbered(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_inverse=True)[1]
