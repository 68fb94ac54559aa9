"""Slow, plain versions of the grid's maths, written from the paper, and grids to try them on."""

import itertools
import re

import numpy as np
import pyarrow as pa
from scipy.special import logsumexp

from scglib.grid.documents import Batch, Documents
from scglib.grid.geometry import COLUMN, Geometry
from scglib.grid.parameters import Parameters
from scglib.synthetic.generator import stories


def allowed_moves(shape):
    width, height, depth = shape
    moves = set()
    for z, y, x in itertools.product(range(depth), range(height), range(width)):
        near = [(x, y), ((x + 1) % width, y), ((x - 1) % width, y)]
        near += [(x, (y + 1) % height), (x, (y - 1) % height)]
        targets = [(*spot, z) for spot in near] + [(x, y, k) for k in (z + 1, z + 2) if k < depth]
        moves |= {
            ((z * height + y) * width + x, (k * height + j) * width + i) for i, j, k in targets
        }
    return moves


def window_of(cell, shape, window):
    width, height, _ = shape
    x, y, z = cell % width, cell // width % height, cell // (width * height)
    reach = [range(-((size - 1) // 2), size // 2 + 1) for size in window]
    return [
        (z * height + (y + dy) % height) * width + (x + dx) % width
        for dx, dy in itertools.product(*reach)
    ]


def random_parameters(shape, window, words=6, seed=0, end=False, **others):
    rng, geometry = np.random.default_rng(seed), Geometry(shape, window)
    table = rng.dirichlet(np.ones(words), geometry.cells).T.astype(np.float32, order="C")
    moves = geometry.normalize_moves(rng.random(len(geometry.moves[0])) + 0.05)
    start, unigram = rng.dirichlet(np.ones(geometry.cells)), rng.dirichlet(np.full(words, 3))
    ends = rng.uniform(0.1, 0.9, geometry.cells) if end else None
    return Parameters(geometry, start, moves, table, unigram, ends, **others)


def dense(parameters):
    """Return start, P (cells, cells) and h (cells, words)."""
    geometry, cells = parameters.geometry, parameters.geometry.cells
    transitions = np.zeros((cells, cells))
    transitions[geometry.moves] = parameters.moves
    words = parameters.words.T.astype(float)
    words /= words.sum(axis=1, keepdims=True)
    windows = [window_of(cell, geometry.shape, geometry.window) for cell in range(cells)]
    h = np.array([words[w].mean(axis=0) for w in windows])
    area = cells // geometry.layers
    columns = np.array([h[cell % area :: area].mean(axis=0) for cell in range(cells)])
    layers = np.array([h[cell // area * area :][:area].mean(axis=0) for cell in range(cells)])
    h = (1 - parameters.sharing) * h + parameters.sharing * (
        COLUMN * columns + (1 - COLUMN) * layers
    )
    h = (1 - parameters.smoothing) * h + parameters.smoothing * parameters.unigram
    return parameters.start, transitions, h


def paths(parameters, emitted):
    """Return the weight of each possible path, given each sentence's probability in each cell."""
    start, transitions, _ = dense(parameters)
    found = [((cell,), p * emitted[0][cell]) for cell, p in enumerate(start)]
    going_on = np.ones(len(start)) if parameters.end is None else 1 - parameters.end
    for sentence in emitted[1:]:
        found = [
            ((*path, cell), p * going_on[path[-1]] * transitions[path[-1], cell] * sentence[cell])
            for path, p in found
            for cell in np.flatnonzero(transitions[path[-1]])
        ]
    ending = np.ones(len(start)) if parameters.end is None else parameters.end
    return {path: p * ending[path[-1]] for path, p in found}


def tempered_paths(parameters, document):
    h = dense(parameters)[2] ** parameters.temper
    return paths(parameters, [h[:, sentence].prod(axis=1) for sentence in document])


def cells_of(weights, cells):
    """Return the posterior of each sentence's cell."""
    total, posteriors = sum(weights.values()), np.zeros((len(next(iter(weights))), cells))
    for path, p in weights.items():
        posteriors[range(len(path)), path] += p / total
    return posteriors


def enumerate_paths(start, transitions, emissions, document):
    """Return the log-likelihood, posteriors and expected moves, by visiting every path."""
    cells, length = len(start), len(document)
    total, posteriors, moves = 0.0, np.zeros((length, cells)), np.zeros((cells, cells))
    emitted = [emissions[:, sentence].prod(axis=1) for sentence in document]
    for path in itertools.product(range(cells), repeat=length):
        p = start[path[0]]
        for step in itertools.pairwise(path):
            p *= transitions[step]
        if p == 0:
            continue
        for t, cell in enumerate(path):
            p *= emitted[t][cell]
        total += p
        posteriors[range(length), path] += p
        for step in itertools.pairwise(path):
            moves[step] += p
    return np.log(total), posteriors / total, moves / total


def in_log_space(start, transitions, emissions, document):
    """The same as `enumerate_paths`, by dense recursions on logarithms."""
    with np.errstate(divide="ignore"):
        log_p = np.log(transitions)
    emitted = [np.log(emissions[:, sentence]).sum(axis=1) for sentence in document]
    alphas, betas = [np.log(start) + emitted[0]], [np.zeros(len(start))]
    for later in emitted[1:]:
        alphas.append(logsumexp(alphas[-1][:, None] + log_p, axis=0) + later)
    for later in emitted[:0:-1]:
        betas.insert(0, logsumexp(log_p + later + betas[0], axis=1))
    total, moves = logsumexp(alphas[-1]), np.zeros_like(log_p)
    for t in range(1, len(document)):
        moves += np.exp(alphas[t - 1][:, None] + log_p + emitted[t] + betas[t] - total)
    return total, np.exp(np.array(alphas) + betas - total), moves


def unguarded(start, transitions, emissions, document):
    """The textbook scaled forward pass in float64."""
    total, predicted = 0.0, start
    with np.errstate(all="ignore"):
        for sentence in document:
            emitted = np.log(emissions[:, sentence]).sum(axis=1)
            alpha = predicted * np.exp(emitted - emitted.max())
            total += emitted.max() + np.log(alpha.sum())
            predicted = alpha / alpha.sum() @ transitions
    return total


def word_counts(document, posteriors, words):
    counts = np.zeros((words, posteriors.shape[1]))
    for sentence, cells in zip(document, posteriors, strict=True):
        np.add.at(counts, sentence, cells)
    return counts


def encoded(documents):
    return Documents.from_arrow(pa.array(documents, pa.list_(pa.list_(pa.int32()))))


def batches(documents, mixture=False):
    return [Batch.fresh(encoded(documents), mixture)]


def story_lists(count, seed=0):
    return [
        [re.findall(r"\w+", sentence.lower()) for sentence in story.sentences]
        for story in stories(count, seed)
    ]
