"""Which of a flow's moves and positions the documents bear out.

A flow places a sentence partly by its position and its neighbours, so it finds its own habits in
any text. Here each sentence is placed by its words alone, as the other documents use them.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from scglib.structure.fitting import word_counts
from scglib.structure.flow import Flow, Sentences
from scglib.structure.significance import exceeds_chance
from scglib.structure.vectors import membership

NARROW = 0.22  # the standard deviation of a settled step's position; anywhere at all gives 0.29
NEARER = 0.15  # than other sentences to that place, for those that have the step's words
RULE = 0.75  # of a step's sentences, that go on in the same way
SHUFFLES = 3
BLOCK = 2_000  # sentences, about, that are placed at once; it bounds the memory


class Regularities(NamedTuple):
    settled: np.ndarray  # whether each step has a place of its own
    follows: np.ndarray  # (steps, steps): whether a move is commoner than in shuffled documents


def regularities(
    flow: Flow, step_of: np.ndarray, count: int, sentences: Sentences, has_order: bool
) -> Regularities:
    """Test so many steps. `step_of` gives that of each of the flow's states.

    Unless held-out documents have shown that the storyline `has_order`, nothing is claimed.
    """
    if not has_order:
        return Regularities(np.zeros(count, bool), np.zeros((count, count), bool))
    posteriors, total = flow.infer(sentences).posteriors, len(sentences.lengths)
    blind, steps = step_of[_by_words(sentences, posteriors)], step_of[posteriors.argmax(axis=1)]
    owners, lengths = sentences.owners, sentences.lengths
    states = np.bincount(step_of, None, count).clip(1)
    positions = np.bincount(step_of, flow.positions, count) / states

    told, moves = np.zeros((total, count)), _moves(sentences, blind, count)
    np.add.at(told, (owners, blind), 1)
    shuffled = told[:, :, None] * (told[:, None] - np.eye(count)) / lengths[:, None, None]

    distances = np.abs(sentences.positions[:, None] - positions)
    usual = np.add.reduceat(distances, sentences.starts[:-1]) / lengths[:, None]
    nearer = np.zeros((total, count))
    np.add.at(nearer, (owners, blind), usual[owners, blind] - distances[range(len(blind)), blind])
    leaning = exceeds_chance(nearer) & (nearer.sum(axis=0) >= NEARER * (told * usual).sum(axis=0))
    sizes = np.bincount(steps, None, count).clip(1)
    means, squares = (np.bincount(steps, sentences.positions**n, count) / sizes for n in (1, 2))
    settled = leaning & (squares - means**2 <= NARROW**2)
    follows = exceeds_chance(moves - shuffled) | _are_rules(flow, step_of, count, sentences, steps)
    return Regularities(settled, follows)


def _moves(sentences: Sentences, steps: np.ndarray, count: int) -> np.ndarray:
    """Count each document's moves, as (documents, from, to)."""
    moves, before = np.zeros((len(sentences.lengths), count, count)), sentences.continued
    np.add.at(moves, (sentences.owners[before], steps[before], steps[before + 1]), 1)
    return moves


def _are_rules(
    flow: Flow, step_of: np.ndarray, count: int, sentences: Sentences, steps: np.ndarray
) -> np.ndarray:
    """Tell which moves are nearly always made, and are not found so in shuffled documents.

    Words alone can miss these: "Yes, please" is a step only by the question before it.
    """
    moves = _moves(sentences, steps, count)
    shuffles = (
        step_of[own.posteriors.argmax(axis=1)] for own in flow.in_shuffles(sentences, SHUFFLES)
    )
    by_habit = sum(_moves(sentences, own, count) for own in shuffles) / SHUFFLES
    are_usual = moves.sum(axis=0) >= RULE * np.bincount(steps, minlength=count)[:, None]
    return are_usual & exceeds_chance(moves - by_habit)


def _by_words(sentences: Sentences, posteriors: np.ndarray) -> np.ndarray:
    """Return each sentence's likeliest step, by the word counts of all documents but its own."""
    counts, sizes = word_counts(sentences, posteriors), posteriors.sum(axis=0)
    blocks, steps = sentences.starts[:-1] // BLOCK, []
    for number in np.unique(blocks):
        block, rows = sentences.take(np.flatnonzero(blocks == number))
        steps.append(_held_out_scores(block, posteriors[rows], counts, sizes).argmax(axis=1))
    return np.concatenate(steps)


def _held_out_scores(
    block: Sentences, posteriors: np.ndarray, counts: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Score (sentences, steps), having taken each document's part out of `counts` and `sizes`."""
    weights, documents = block.weights, len(block.lengths)
    # There is a column for each pair of a document and a feature that it has.
    keys = np.repeat(block.owners, np.diff(weights.indptr)) * len(counts) + weights.indices
    pairs, columns = np.unique(keys, return_inverse=True)
    owners, features = np.divmod(pairs, len(counts))
    by_pair = csr_matrix((weights.data, columns, weights.indptr), (len(posteriors), len(pairs)))
    own_counts = by_pair.T @ posteriors
    other_totals = counts.sum(axis=0) - membership(owners, documents) @ own_counts
    other_sizes = sizes + 1 - membership(block.owners, documents) @ posteriors
    emissions = np.log((counts[features] - own_counts) / other_totals[owners])
    return np.log(other_sizes)[block.owners] + by_pair @ emissions
