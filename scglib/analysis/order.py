"""Whether a grid has found any order, as documents that it was not trained on show."""

import math
from collections.abc import Iterable

import numpy as np

from scglib.analysis.scorer import are_tied
from scglib.analysis.scores import orders_of
from scglib.grid.documents import Documents
from scglib.grid.engine import Engine
from scglib.grid.initial import Survey
from scglib.grid.parameters import Hmm, Parameters
from scglib.schema import Order
from scglib.sketch.minhash import BINS, are_copies, signatures

SHUFFLES = 10  # of each document
CHANCE = 0.55  # an interval that reaches this low shows no order worth the name
Z = 1.96


def measure_order(engine: Engine, parameters: Parameters, survey: Survey) -> tuple[Order, Survey]:
    """Return the order, and the sizes of the held-out documents."""
    scorer = parameters.scorer()
    aligner = parameters.aligner(scorer)._replace(log_histograms=np.empty(0))

    fair = _fair_tests(engine)

    def measure(hmm: Hmm, batches: Iterable[Documents]) -> np.ndarray:
        return _sums(hmm, aligner._replace(log_histograms=hmm.log_histograms), fair, batches)

    documents, sentences, single, tested, credit, *moments = engine.held_out(scorer, measure)
    held = Survey(int(documents), int(sentences), int(single), np.zeros((), np.int64))
    low, high = wilson(credit, tested)
    one_sentence = (survey.single + held.single) / (survey.documents + held.documents)
    order = Order(
        accuracy=float(credit / tested) if tested else None,
        low=low,
        high=high,
        depth=_correlation(np.reshape(moments, (3, 3))) if tested else None,
        documents=round(tested),
        one_sentence=one_sentence,
        found=low > CHANCE and one_sentence <= 0.5,
    )
    return order, held


def _fair_tests(engine: Engine) -> dict[bytes, float]:
    """Weigh the held-out documents, by their signatures, so that a text counts once.

    One that has a near-copy among those of training does not count: the grid has seen its order.
    """
    held, counts = np.unique(np.vstack(engine.map(_signed, held=True)), axis=0, return_counts=True)

    def are_seen(batches: Iterable[Documents]) -> np.ndarray:
        found = are_copies(held)
        for own in (_signed([batch]) for batch in batches):
            found |= are_copies(np.vstack([own, held]), len(own))[len(own) :]
        return found

    seen = np.any(engine.map(are_seen, held=False), axis=0) if len(held) else np.zeros(0, bool)
    return {row.tobytes(): 1 / count for row, count in zip(held[~seen], counts[~seen], strict=True)}


def _signed(batches: Iterable[Documents]) -> np.ndarray:
    each = (signatures(own.tokens, own.sentence_starts[own.document_starts]) for own in batches)
    return np.vstack([np.zeros((0, BINS), np.uint32), *each])


def wilson(successes: float, trials: float) -> tuple[float, float]:
    """Return Wilson's 95% interval. It is cautious here, since a trial may succeed in part."""
    if not trials:
        return 0.0, 1.0
    middle = successes + Z**2 / 2
    margin = Z * math.sqrt(max(successes * (1 - successes / trials), 0) + Z**2 / 4)
    low, high = np.clip(np.array([middle - margin, middle + margin]) / (trials + Z**2), 0, 1)
    return min(float(low), float(successes / trials)), max(float(high), float(successes / trials))


def _sums(
    scorer: Hmm, aligner: Hmm, fair: dict[bytes, float], batches: Iterable[Documents]
) -> np.ndarray:
    from scglib.grid.inference import Inference  # loads the compiler

    scoring, aligning, layers = (
        Inference(scorer),
        Inference(aligner),
        scorer.geometry.coordinates[2],
    )
    sizes, trials, moments = np.zeros(3), np.zeros(2), np.zeros((3, 3))
    for batch in batches:
        lengths = batch.lengths
        sizes += len(lengths), lengths.sum(), (lengths == 1).sum()
        weights = np.array([fair.get(row.tobytes(), 0.0) for row in _signed([batch])])
        for number in np.flatnonzero(weights * (lengths > 1)).tolist():
            document, length = batch.one(number), int(lengths[number])
            orders = orders_of(length, SHUFFLES, seed=int(document.tokens.sum()))
            given, *others = scoring.in_orders(document, orders)
            credit = np.where(are_tied(np.array(others), given), 0.5, given > others).mean()
            trials += weights[number] * np.array([1, credit])
            positions = (np.arange(length) + 0.5) / length
            columns = np.array([np.ones(length), layers[aligning.path(document)], positions])
            moments += weights[number] * columns @ columns.T
    return np.concatenate([sizes, trials, moments.ravel()])


def _correlation(moments: np.ndarray) -> float:
    """`moments` has the sums of the products of 1, x and y."""
    means = moments / moments[0, 0]
    (xx, xy), (_, yy) = means[1:, 1:] - np.outer(means[0, 1:], means[0, 1:])
    return float(xy / math.sqrt(xx * yy)) if xx > 1e-12 else 0.0
