"""How likely a document is, and how much its order matters."""

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.scorer import OK, USABLE, EncodedBatch, Scorer, are_tied
from scglib.grid.documents import Documents
from scglib.structure.kinds import NONE, or_none


class Score(NamedTuple):
    """How likely one document is.

    Attributes:
        status: "ok", or the reason why the document has no result.
        sentences: How many it has.
        tokens: Its features that are in the vocabulary.
        unknown: Its other features.
        log_likelihood: The natural logarithm of its probability.
        per_token: That, divided by `tokens`.
        score: What documents are compared by. It is tempered if the model is.
        coherence: The standard deviations by which its order scores above its shuffles.
        storyline: The model's storyline that it follows, or None.
    """

    status: str
    sentences: int
    tokens: int
    unknown: int
    log_likelihood: float | None = None
    per_token: float | None = None
    score: float | None = None
    coherence: float | None = None
    storyline: int | None = None


SCHEMA = pa.schema(
    [("status", pa.string())]
    + [(name, pa.int64()) for name in Score._fields[1:4]]
    + [(name, pa.float64()) for name in Score._fields[4:-1]]
)
WITH_STORYLINES = SCHEMA.append(pa.field("storyline", pa.int32()))


def score(scorer: Scorer, encoded: EncodedBatch, shuffles: int) -> list[Score]:
    documents, rows = encoded.documents, []
    likelihoods = scorer.log_likelihoods(documents)
    alike = len(scorer.members) == 1 and scorer.members[0].scores_by_likelihood
    scores = likelihoods if alike else scorer.scores(documents)
    counts = documents.lengths, documents.token_counts, encoded.unknown
    for n, (status, *sizes) in enumerate(zip(encoded.statuses, *counts, strict=True)):
        row = Score(status, *map(int, sizes))
        if status in USABLE:
            value = float(likelihoods[n])
            row = row._replace(
                log_likelihood=value, per_token=value / row.tokens, score=float(scores[n])
            )
        if status == OK and shuffles:
            row = row._replace(coherence=coherence(scorer, documents.one(n), shuffles))
        rows.append(row)
    if not scorer.structure:
        return rows
    followed = np.where(encoded.usable, scorer.structure.storylines(encoded.batch), NONE)
    return [row._replace(storyline=line) for row, line in zip(rows, or_none(followed), strict=True)]


def coherence(scorer: Scorer, document: Documents, shuffles: int) -> float:
    """Standardise the given order's score among itself and its shuffles.

    For a document in random order that has mean 0 and variance 1, whatever its length or words.
    """
    scores = scorer.in_orders(document, orders_of(int(document.lengths[0]), shuffles))
    if are_tied(scores, scores[0]).all():
        return 0.0
    return float((scores[0] - scores.mean()) / scores.std())


def orders_of(length: int, shuffles: int, seed: int = 0) -> np.ndarray:
    """Return the given order and then distinct others: all of them, if there are no more."""
    if length < 13 and math.factorial(length) <= shuffles + 1:
        return np.array(list(permutations(range(length))))
    rng, given = np.random.default_rng(seed), np.arange(length)
    orders = {given.tobytes(): given}
    while len(orders) <= shuffles:
        order = rng.permutation(length)
        orders.setdefault(order.tobytes(), order)
    return np.array(list(orders.values()))
