"""The transition matrix by diagonals, so that a step is a few shifted multiplications."""

from typing import NamedTuple

import numpy as np

from scglib.grid.geometry import Geometry

GROUP = 4  # the kernels take this many bands in one pass


class Bands(NamedTuple):
    """Band b holds the moves from cell i to cell i + offsets[b], and zero where there is none.

    Seven moves make at most eleven bands, since a move that wraps has an offset of its own.
    """

    offsets: np.ndarray  # (bands,)
    leaving: np.ndarray  # (bands, cells), by source
    arriving: np.ndarray  # (bands, cells), by target

    @classmethod
    def of(cls, geometry: Geometry, moves: np.ndarray, dtype: type) -> "Bands":
        source, target = geometry.moves
        distinct, band = np.unique(target - source, return_inverse=True)
        offsets = np.pad(distinct, (0, -len(distinct) % GROUP)).astype(np.int64)
        leaving: np.ndarray = np.zeros((len(offsets), geometry.cells), dtype)
        arriving = leaving.copy()
        leaving[band, source] = arriving[band, target] = moves
        return cls(offsets, leaving, arriving)


def gather_moves(geometry: Geometry, by_source: np.ndarray) -> np.ndarray:
    """Pick the value of each allowed move out of an array shaped like `Bands.leaving`."""
    source, target = geometry.moves
    return by_source[np.unique(target - source, return_inverse=True)[1], source]
