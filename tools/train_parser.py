"""Trains the parser behind events on the English Web Treebank's train set.

    python -m tools.train_parser [--out FILE]

The network has one hidden layer. It learns from the states that its own moves lead to, with the
dynamic oracle of Goldberg and Nivre (2013). The run is seeded, and reports on the dev set only.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numba
import numpy as np
import pyarrow as pa

from scglib.schema import SENTENCES, Sentence
from scglib.text.annotators.default.annotator import DefaultAnnotator
from scglib.text.annotators.default.tagger import Tagger
from scglib.text.events import parser
from scglib.text.events.network import HIDDEN, MOVES
from scglib.text.events.parser_kernel import (
    FEATURES,
    FIRST_LEFT,
    FIRST_RIGHT,
    LEMMA,
    SHIFT,
    WORD,
    allowed_moves,
    attach,
    begin,
    describe,
)
from scglib.text.events.passage import Passage
from scglib.text.events.trees import RELATIONS, relation_of
from tools import train_tagger
from tools.treebank import Gold, read_treebank

Array = np.ndarray

WEIGHTS = Path(__file__).parents[1] / "scglib/text/events/weights/parser.npz"
EPOCHS, RATE, DECAY = 70, 0.012, 1e-5
DROPOUT, HIDDEN_DROPOUT, UNKNOWN = 0.15, 0.2, 0.15  # of a feature, a hidden unit and a token's word
FOLDS = 4
SCALE, OUTPUT_SCALE = 96, 512  # integer steps in one unit of weight
_PLAINER = {"nsubj:pass": "nsubj", "aux:pass": "aux", "obl:agent": "obl"}


def passage_of(sentences: Sequence[Gold | Sentence]) -> Passage:
    rows = [{"words": s.words, "lemmas": s.lemmas, "tags": s.tags} for s in sentences]
    return Passage.of(pa.array([rows], SENTENCES))


def tagged_unseen(sentences: Sequence[Gold]) -> list[Sentence]:
    """Tag each part with a tagger that has not seen it, so that the parser meets real mistakes."""
    tagged = []
    for part in np.array_split(np.arange(len(sentences)), FOLDS):
        others = [*sentences[: part[0]], *sentences[part[-1] + 1 :]]
        annotator = DefaultAnnotator(Tagger(*train_tagger.train(others)))
        tagged += annotator.annotate_words([sentences[n].words for n in part])
    return tagged


def vocabularies_of(passage: Passage) -> dict[str, Array]:
    """Return the keys of each attribute's commonest values."""
    is_open = passage.tags.among(["NOUN", "PROPN", "ADJ", "NUM"])
    weights = {
        "small": np.where(is_open | passage.tags.among(["VERB"]), 0.1, 1),
        "lemma": np.where(passage.tags.among(["VERB"]), 2, 1),
    }
    found = {}
    for name, (keys, codes) in parser.keys_of(passage).items():
        distinct, places = np.unique(keys, return_inverse=True)
        counts = np.bincount(places[codes], weights.get(name))
        commonest = np.argsort(-counts, kind="stable")[: parser.VOCABULARIES[name] - 2]
        found[name] = np.sort(distinct[commonest])
    return found


def right_moves(sentences: Sequence[Gold]) -> Array:
    """Return each token's head in its sentence, or -1, and the move that attaches it there."""
    rows = []
    for sentence in sentences:
        for token, (head, name) in enumerate(sentence.dependencies):
            name = RELATIONS[relation_of(name)]
            name = _PLAINER.get(name, name)
            side = range(FIRST_LEFT, FIRST_RIGHT) if head > token else range(FIRST_RIGHT, MOVES)
            rows.append((head, next((m for m in side if parser.MOVES[m] == name), side[-1])))
    return np.array(rows, np.int32)


@numba.njit
def mark_best(gold: Array, stack: Array, depth: int, front: int, best: Array) -> None:
    """Mark the moves that lose the fewest of the true arcs that can still be made."""
    none, top = len(gold), stack[depth + 3]
    head, children = gold[top, 0], (gold[front:, 0] == top).sum()
    left = children + (head != front and (head < 0 or head > front or head == stack[depth + 2]))
    right = children + (head >= front or head < 0)
    shift = 0
    if front < none:
        below = stack[4 : depth + 4]
        shift = (gold[below, 0] == front).sum() + (below[:-1] == gold[front, 0]).sum()
        shift += gold[front, 0] < 0 and gold[stack[4], 0] >= front
    costs = np.full(MOVES, 99)
    least, end = allowed_moves(depth, front == none)
    for move in range(least, end):
        target = front if move < FIRST_RIGHT else stack[depth + 2]
        cost = shift if move == SHIFT else left if move < FIRST_RIGHT else right
        costs[move] = 2 * cost + (move != SHIFT and head == target and move != gold[top, 1])
    best[:] = costs == costs.min()


@numba.njit(fastmath=True)
def learn(values: Array, allowed: Array, best: Array, layers: tuple, rate: float) -> Array:
    """Take one step of gradient descent on one state, and return each move's chance."""
    rows, bias, output, output_bias = layers
    shown = (parser.FIRSTS + values)[np.random.random(FEATURES) >= DROPOUT]
    hidden = np.zeros(HIDDEN, np.float32)
    for row in shown:
        for unit in range(HIDDEN):
            hidden[unit] += rows[row, unit]
    kept = np.random.random(HIDDEN) >= HIDDEN_DROPOUT
    gates = (((hidden + bias) > 0) & kept) / np.float32(1 - HIDDEN_DROPOUT)
    hidden = (hidden + bias) * gates
    scores = np.where(allowed, output @ hidden + output_bias, np.float32(-1e4))
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    wanted = (chances + np.float32(1e-12)) * best
    errors = (chances - wanted / wanted.sum()) * np.float32(rate)
    if np.abs(errors).max() < 1e-3 * rate:
        return chances
    back = (errors @ output) * gates
    for move in range(MOVES):
        for unit in range(HIDDEN):
            output[move, unit] -= np.float32(0.3) * errors[move] * hidden[unit]
    keep = np.float32(1 - DECAY * rate / RATE)
    for row in shown:
        for unit in range(HIDDEN):
            rows[row, unit] = keep * rows[row, unit] - back[unit]
    bias -= back
    output_bias -= errors
    return chances


@numba.njit
def epoch(views: Array, starts: Array, gold: Array, layers: tuple, number: int) -> None:
    """Parse each sentence once. `views` is the tokens' attributes, by each way of tagging them."""
    np.random.seed(number)
    values, best = np.zeros(FEATURES, np.int32), np.zeros(MOVES, np.bool_)
    for done, sentence in enumerate(np.random.permutation(len(starts) - 1)):
        rate = RATE * (1 - (number + done / len(starts)) / EPOCHS)
        first, none = starts[sentence], starts[sentence + 1] - starts[sentence]
        tokens = views[int(np.random.random() < 0.25), first : first + none].copy()
        for token in np.flatnonzero(np.random.random(none) < UNKNOWN):
            if tokens[token, 2] == 1:  # it is not one of the small words
                tokens[token, WORD] = tokens[token, LEMMA] = 1
        table, stack = begin(tokens), np.full(none + 4, none, np.uint32)
        depth = front = 0
        while front < none or depth > 1:
            move = SHIFT
            if depth:
                describe(table, stack, depth, front, values)
                mark_best(gold[first : first + none], stack, depth, front, best)
                least, end = allowed_moves(depth, front == none)
                allowed = np.array([least <= m < end for m in range(MOVES)])
                chances = learn(values, allowed, best, layers, rate)
                is_free = number > 1 and np.random.random() < 0.7
                move = np.argmax(chances if is_free else (chances + 1) * best)
            if move == SHIFT:
                stack[depth + 4] = front
                depth, front = depth + 1, front + 1
            else:
                attach(move, table, stack, depth, front, parser.BITS)
                depth -= 1


def train(sentences: Sequence[Gold], tagged: Sequence[Sentence]) -> dict[str, Array]:
    """Return the arrays of a `Parser`. It learns from our tags, and at times from the true ones."""
    passages = passage_of(tagged), passage_of(sentences)
    vocabularies = vocabularies_of(passages[0])
    views = np.array([parser.attributes(passage, vocabularies) for passage in passages])
    random, gold = np.random.default_rng(0), right_moves(sentences)
    spreads = np.repeat([0.1 if size < 1_000 else 0.01 for size in parser.SIZES], parser.SIZES)
    rows = random.normal(0, 0.5 * spreads[:, None], (len(spreads), HIDDEN))
    layers = rows, np.zeros(HIDDEN), random.normal(0, 0.15, (MOVES, HIDDEN)), np.zeros(MOVES)
    rows, bias, output, output_bias = layers = tuple(part.astype(np.float32) for part in layers)
    for number in range(EPOCHS):
        epoch(views, passages[0].sentence_starts, gold, layers, number)
    return vocabularies | {
        "rows": (rows * (1 - DROPOUT) * SCALE).round().clip(-127, 127).astype(np.int8),
        "bias": (bias * SCALE).round().astype(np.int16),
        "output": (output * OUTPUT_SCALE).round().astype(np.int16),
        "output_bias": (output_bias * SCALE * OUTPUT_SCALE).round().astype(np.int32),
    }


def report(trained: parser.Parser, sentences: Sequence[Gold]) -> str:
    passage = passage_of(DefaultAnnotator().annotate_words([s.words for s in sentences]))
    tree, gold = trained.parse(passage, np.arange(len(sentences))), right_moves(sentences)
    firsts = passage.sentence_starts[passage.sentences]
    attached = tree.heads == np.where(gold[:, 0] < 0, -1, firsts + gold[:, 0])
    named = np.array(RELATIONS)[tree.relations] == np.array(parser.MOVES)[gold[:, 1]]
    return f"heads {attached.mean():.4f}, with their relations {(attached & named).mean():.4f}"


def main() -> None:
    arguments = argparse.ArgumentParser(description="Train the parser behind events.")
    arguments.add_argument("--out", type=Path, default=WEIGHTS, help="where to write the weights")
    out, sentences = arguments.parse_args().out, read_treebank("train")
    arrays = train(sentences, tagged_unseen(sentences))
    np.savez_compressed(out, **arrays)
    print(f"Wrote {out} ({out.stat().st_size / 1e6:.2f} MB).")
    print("Dev set, gold tokens:", report(parser.Parser(arrays), read_treebank("dev")))


if __name__ == "__main__":
    main()
