"""The most travelled distinct paths through a grid.

A storyline is one cell in each of some layers. A sentence is as close to it as their windows
overlap, and a document as its sentences are on average.
"""

from typing import TYPE_CHECKING

import numpy as np

from scglib.analysis.journeys import Journeys
from scglib.grid.geometry import Geometry

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

NONE = -1  # in place of a cell, or of a storyline
LEAST_CLOSENESS = 0.2  # for a document to follow a storyline
LEAST_SHARE = 0.01  # of the documents, for a storyline to be kept
LEAST_VISITS = 0.25  # of a storyline's documents, for a layer to be part of it
CANDIDATES, ROUNDS = 300, 10


def find(geometry: Geometry, journeys: Journeys, count: int) -> np.ndarray:
    """Return (storylines, layers) cells, the most followed first.

    Documents' own paths are taken greedily, each the one that most adds to how close all are to
    some storyline. Each then moves to the middle of its followers, as in k-means.
    """
    from scipy.sparse import csr_matrix

    visits = _visits(geometry, journeys)[np.flatnonzero(journeys.usable)]
    if not (total := visits.shape[0]):
        return np.empty((0, geometry.layers), np.int64)
    candidates = _middles(geometry, visits, csr_matrix(np.eye(min(CANDIDATES, total), total)))
    closeness, best = _closeness(geometry, visits, candidates), np.zeros((total, 1))
    chosen: list[int] = []
    while len(chosen) < count:
        gains = np.maximum(closeness - best, 0).mean(axis=0)
        if chosen and gains.max() < LEAST_SHARE / 2:
            break
        chosen.append(gains.argmax())
        best = np.maximum(best, closeness[:, chosen[-1:]])
    lines = candidates[chosen]
    for _ in range(ROUNDS):
        followed, _ = _nearest(_closeness(geometry, visits, lines))
        members = followed == np.arange(len(lines))[:, None]
        lines = _middles(geometry, visits, csr_matrix(members[members.mean(axis=1) >= LEAST_SHARE]))
    for _ in range(ROUNDS):  # the first of equals gets a document, so a new order changes the sizes
        followed, _ = _nearest(_closeness(geometry, visits, lines))
        sizes = np.bincount(followed[followed != NONE], minlength=len(lines))
        lines = lines[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
    return lines


def assign(
    geometry: Geometry, journeys: Journeys, lines: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each document's storyline, and how close it is to the nearest, from 0 to 1."""
    closeness = _closeness(geometry, _visits(geometry, journeys), lines)
    return _nearest(closeness * journeys.usable[:, None])


def _nearest(closeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.column_stack([closeness, np.zeros(len(closeness))]).round(9)
    best = padded.max(axis=1)
    return np.where(best >= LEAST_CLOSENESS, padded.argmax(axis=1), NONE), best


def _visits(geometry: Geometry, journeys: Journeys) -> "csr_matrix":
    """Return the share of each document's sentences in each cell."""
    from scipy.sparse import csr_matrix

    owners, shape = journeys.owners, (len(journeys.usable), geometry.cells)
    return csr_matrix((1 / np.diff(journeys.starts)[owners], (owners, journeys.cells)), shape)


def _overlaps(geometry: Geometry, table: np.ndarray) -> np.ndarray:
    if not len(table):
        return table
    return geometry.smooth(geometry.spread(table)) * np.prod(geometry.window)


def _closeness(geometry: Geometry, visits: "csr_matrix", lines: np.ndarray) -> np.ndarray:
    marks = np.zeros((len(lines), geometry.cells + 1))
    np.put_along_axis(marks, lines, 1, axis=1)
    return visits @ _overlaps(geometry, marks[:, :-1].copy()).T


def _middles(geometry: Geometry, visits: "csr_matrix", members: "csr_matrix") -> np.ndarray:
    from scipy.sparse import csr_matrix

    area, layer = geometry.cells // geometry.layers, geometry.coordinates[2]
    members = members.astype(float)
    pull = _overlaps(geometry, (members @ visits).toarray()).round(9)
    cells = pull.reshape(-1, geometry.layers, area).argmax(axis=2) + np.unique(layer) * area
    in_layers = visits @ csr_matrix((np.ones(len(layer)), (np.arange(len(layer)), layer)))
    visitors = (members @ (in_layers > 0)).toarray() / np.asarray(members.sum(axis=1))
    return np.where(visitors >= LEAST_VISITS, cells, NONE)
