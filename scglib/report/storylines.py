"""Storylines, with their words, shares and examples."""

from typing import NamedTuple

import numpy as np

from scglib.analysis import storylines
from scglib.analysis.journeys import Journeys
from scglib.grid.documents import Documents
from scglib.report.words import path_words
from scglib.store.models import Trained

EXAMPLES = 3


class Storyline(NamedTuple):
    storyline: int  # from 0, the most followed first
    label: str
    share: float  # of the documents
    cells: list[int]  # one in each of its layers
    words: list[list[str]]  # for each of those
    examples: list[str]  # the ids of documents that follow it closely


def describe(
    model: Trained,
    journeys: Journeys,
    lines: np.ndarray,
    documents: Documents | None,
    ids: list[str],
) -> list[Storyline]:
    """The words are those of its `documents`, or else of its cells. Examples need `ids`."""
    followed, closeness = storylines.assign(model.fit.parameters.geometry, journeys, lines)
    histograms, lengths = model.fit.parameters.histograms(np.float32), np.diff(journeys.starts)
    usual = np.median(lengths)
    merit = closeness * np.minimum(lengths / usual, np.sqrt(usual / np.maximum(lengths, 1)))
    found = []
    for number, line in enumerate(lines):
        cells, members = line[line != storylines.NONE].tolist(), np.flatnonzero(followed == number)
        counts = histograms[:, cells]
        if documents is not None:
            counts = _by_layer(model, journeys, documents, followed == number)[
                :, line != storylines.NONE
            ]
        label, *words = path_words(model, counts)
        best = members[np.argsort(-merit[members], kind="stable")[: EXAMPLES * bool(ids)]]
        share = len(members) / len(followed)
        found.append(
            Storyline(number, ", ".join(label), share, cells, words, [ids[n] for n in best])
        )
    return found


def _by_layer(
    model: Trained, journeys: Journeys, documents: Documents, chosen: np.ndarray
) -> np.ndarray:
    """Count the words of some documents, as (vocabulary, layers)."""
    geometry, sentences = model.fit.parameters.geometry, np.flatnonzero(chosen[journeys.owners])
    layers = np.eye(geometry.layers)[geometry.coordinates[2][journeys.cells[sentences]]]
    return documents.counts(len(model.vocabulary.terms))[sentences].T @ layers
