"""Sketch the paper's size in one command, and query it beside exact sparse matrices."""

import shutil
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from benchmarks.speed.postings import DOCUMENTS, NAMES, TERMS, postings
from benchmarks.speed.tools import WORK, Figures, require, scg, timed
from scglib import SketchIndex, info
from scglib.sketch.hashing import hashes_of
from scglib.sketch.ranking import PLAIN_QUERIES
from scglib.store.index_cache import read_hashes
from scglib.util.ragged import starts_of

K, TOP, PASSES = 10_000, 25, 3
# For each case: the seeds of a query, among how many of the commonest terms, and the queries.
# Several seeds must be common, or they would not meet.
CASES = {"any": (1, TERMS, 1_000), "1": (1, 300, 200), "2": (2, 300, 500), "3": (3, 60, 200)}
CHECKED = PLAIN_QUERIES // len(CASES)  # queries of each case

Side = Callable[[list[int]], Any]


class Matrices:
    """The peer: every posting, in one sparse matrix by term and one by document."""

    def __init__(self, by_document: sparse.csr_matrix) -> None:
        self.by_document, self.by_term = by_document, by_document.tocsc()
        self.df = np.diff(self.by_term.indptr).astype(np.int64)

    def documents_of(self, term: int) -> np.ndarray:
        return self.by_term.indices[self.by_term.indptr[term] : self.by_term.indptr[term + 1]]

    def shared_by(self, seeds: list[int]) -> np.ndarray:
        """Marking is quicker than `np.intersect1d`, which sorts, and than a binary search."""
        shared, *others = sorted(map(self.documents_of, seeds), key=len)
        for documents in others:
            marks = np.zeros(DOCUMENTS, bool)
            marks[documents] = True
            shared = shared.compress(marks.take(shared))
        return shared

    def scores(self, seeds: list[int]) -> np.ndarray:
        shared = self.shared_by(seeds)
        joint = np.bincount(self.by_document[shared].indices, minlength=TERMS)
        return _smoothed(joint, self.df * (len(shared) / DOCUMENTS), seeds)

    def top(self, seeds: list[int]) -> np.ndarray:
        scores = self.scores(seeds)
        best = np.argpartition(scores, -TOP)[-TOP:]
        return best[np.argsort(-scores[best])]


def build() -> Figures:
    out = WORK / "paper"
    shutil.rmtree(out, ignore_errors=True)
    found = scg(
        "sketch", postings(), "--terms", "column:terms", "--out", out, SPARK_DRIVER_MEMORY="4g"
    )
    about = info(out)
    sizes = {key: about[key] for key in ("documents", "terms", "postings", "exact_postings")}
    return found | sizes | {"command": scg("pmi", out, "verb100")["seconds"]}


def measure() -> Figures:
    """Return the seconds of the median query and of the mean one, for each case and side."""
    if not (WORK / "paper").exists():
        build()
    index, fresh = SketchIndex.open(WORK / "paper"), SketchIndex.open(WORK / "paper")
    for name in NAMES[: PLAIN_QUERIES + 1]:  # from here on, this index uses the compiled kernels
        index.top(name)
    peer = Matrices(_by_document(read_hashes(index._snapshot)))
    sides: dict[str, Side] = {
        "ours": lambda seeds: index.top([NAMES[seed] for seed in seeds], TOP),
        "scipy": peer.top,
    }
    rng, found = np.random.default_rng(0), {}
    for case, (size, among, count) in CASES.items():
        queries = [rng.choice(among, size, replace=False).tolist() for _ in range(count)]
        for seeds in queries[:CHECKED]:
            _check([index, fresh], peer, seeds)
        # The sides take turns, so each pass finds the processor's caches full of another's data.
        passes = [[_times(side, queries) for side in sides.values()] for _ in range(PASSES)]
        found[case] = dict(zip(sides, np.median(passes, axis=0).tolist(), strict=True))
    return found


def _times(side: Side, queries: list[list[int]]) -> list[float]:
    seconds = [timed(partial(side, seeds))[0] for seeds in queries]
    return [float(np.median(seconds)), float(np.mean(seconds))]


def _by_document(hashes: np.ndarray) -> sparse.csr_matrix:
    """Read the postings, with a row for each document in the order of the hashes."""
    parts, ranks = [], []
    for file in sorted(postings().glob("*.parquet")):
        rows = pq.read_table(file).combine_chunks().to_batches()[0]
        terms = pc.index_in(rows["terms"].flatten(), pa.array(NAMES)).to_numpy()
        arrays = np.ones(len(terms), bool), terms, starts_of(rows["terms"])
        parts.append(sparse.csr_matrix(arrays, (len(rows), TERMS)))
        ranks.append(np.searchsorted(hashes, hashes_of(rows["id"], 0)))
    return sparse.vstack(parts, "csr")[np.argsort(np.concatenate(ranks))]


def _smoothed(joint: np.ndarray, expected: np.ndarray, seeds: list[int]) -> np.ndarray:
    scores = np.log((joint + 2) / (expected + 2))
    scores[joint == 0] = -np.inf
    scores[seeds] = -np.inf
    return scores


def _check(indexes: list[SketchIndex], peer: Matrices, seeds: list[int]) -> None:
    """Ours must be the top of what the matrices count in the same samples, to the last digit.

    Where the lists are complete the sample is the corpus, and ours must be the peer's own answer.
    """
    lists = list(map(peer.documents_of, range(TERMS)))
    extents = np.array([own[K - 1] if len(own) > K else DOCUMENTS for own in lists], np.int32)
    sizes = np.minimum(extents, extents[seeds].min())
    counts = np.array([own.searchsorted(size) for own, size in zip(lists, sizes, strict=True)])
    shared = peer.shared_by(seeds)
    held = peer.by_document[shared[shared < sizes.max()]].tocoo()
    support = np.bincount(held.col[shared[held.row] < sizes[held.col]], minlength=TERMS)
    scores = _smoothed(support, shared.searchsorted(sizes) * counts / sizes, seeds)

    rows, *others = (index.top([NAMES[seed] for seed in seeds], TOP) for index in indexes)
    require(all(other == rows for other in others), "the compiled and the plain answers")
    terms = np.array([NAMES.index(row.term) for row in rows])
    ours = np.array([row.score for row in rows])
    require(_same(ours, np.sort(scores)[::-1][:TOP]), "the scores")
    require(_same(ours, scores[terms]), "the terms")
    require([row.support for row in rows] == support[terms].tolist(), "the supports")

    complete = sizes[terms] == DOCUMENTS
    require(_same(ours[complete], peer.scores(seeds)[terms[complete]]), "the exact scores")
    chance = np.prod(peer.df[seeds] / DOCUMENTS) * peer.df[terms]
    ends = np.array([(row.pmi, row.low, row.high) for row in rows])
    exact = np.log(support[terms] / chance)[:, None]
    require(_same(ends[complete], exact[complete]), "the PMI of complete lists")


def _same(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.allclose(ours, theirs, rtol=0, atol=1e-9)
