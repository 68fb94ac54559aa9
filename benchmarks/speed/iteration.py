"""One EM iteration on the stories: beside the dense form, and beside the machine's limits."""

from functools import partial

import numba
import numpy as np

from benchmarks.speed import dense, grids
from benchmarks.speed.tools import Figures, in_memory, require, timed
from scglib.grid.documents import Documents
from scglib.grid.parameters import Parameters

LATE = 30  # iterations
TURNS = 3
# For each cell: a sentence's forward, backward and move counts over 7 moves, its exp, and the rest.
SENTENCE_OPERATIONS = 3 * 14 + 18 + 10


def measure() -> Figures:
    engine = in_memory("stories")
    parameters, batches = grids.start(engine, grids.STORIES), engine.trained
    documents = sum(len(batch.lengths) for batch in batches)
    found: Figures = {
        "documents": documents,
        "tokens": sum(len(batch.tokens) for batch in batches),
        "words": len(parameters.words),
    }
    for stage, iterations in (("early", 1), ("late", LATE - 1)):
        parameters = grids.iterate(parameters, engine.expect, grids.STORIES, iterations).parameters
        hmm = parameters.trainer(parameters.histograms(np.float32))
        step = partial(grids.iterate, parameters, settings=grids.STORIES)
        # The sides take turns, since a shared machine's speed drifts.
        turns = []
        for _ in range(TURNS):
            ours, own = timed(partial(step, engine.expect), 3)
            expecting = timed(partial(engine.expect, hmm), 3)[0]
            theirs, other = timed(partial(step, partial(dense.in_blas, batches=batches)))
            turns.append((ours, expecting, theirs))
        ours, expecting, theirs = np.median(turns, axis=0).tolist()
        require(
            np.isclose(*(f.history.objective[0] for f in (own, other)), rtol=1e-6), "likelihood"
        )
        require(np.allclose(own.parameters.words, other.parameters.words, rtol=2e-3), "the next π")
        require(np.allclose(own.parameters.moves, other.parameters.moves, rtol=2e-3), "the next P")
        found[stage] = {"ours": ours, "e_step": expecting, "dense": theirs}
    return found | _limits(parameters, batches, found["late"]["e_step"])


@numba.njit(fastmath=True)
def _traffic(table: np.ndarray, counts: np.ndarray, tokens: np.ndarray) -> None:
    """For each token read a row of one table and add to a row of another, and do nothing else."""
    for word in tokens:
        source, target = table[word], counts[word]
        for i in range(len(source)):
            target[i] += source[i]


def _limits(parameters: Parameters, batches: tuple[Documents, ...], e_step: float) -> Figures:
    table, cells = parameters.words, parameters.geometry.cells
    tokens = np.concatenate([batch.tokens for batch in batches])
    sentences = sum(int(batch.lengths.sum()) for batch in batches)
    square, large = np.ones((2_048, 2_048), np.float32), np.ones(1 << 27, np.float32)
    peak = 2 * len(square) ** 3 / timed(lambda: square @ square, 5)[0]
    operations = cells * (2 * len(tokens) + SENTENCE_OPERATIONS * sentences)
    return {
        "peak_gflops": peak / 1e9,
        "memory_gb_a_second": large.nbytes / timed(large.max, 5)[0] / 1e9,
        "gflops": operations / e_step / 1e9,
        "arithmetic_seconds": operations / peak,
        "table_gb": 3 * 4 * cells * len(tokens) / 1e9,
        "traffic_seconds": timed(partial(_traffic, table, np.zeros_like(table), tokens), 3)[0],
    }
