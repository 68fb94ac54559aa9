"""A trained grid, and its tables."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from scglib.grid.documents import Vocabulary
from scglib.grid.em import Fit, History
from scglib.grid.geometry import Geometry
from scglib.grid.parameters import Parameters
from scglib.ragged import lists_of
from scglib.store.draft import Draft
from scglib.store.snapshot import Snapshot
from scglib.text.features import Recipe

TABLES = {
    "words": pa.schema(
        [("term", pa.string()), ("count", pa.int64()), ("weights", pa.list_(pa.float32()))]
    ),
    "cells": pa.schema(
        [(name, pa.int32()) for name in ("cell", "x", "y", "z")]
        + [("start", pa.float64()), ("tokens", pa.float64())]
    ),
    "moves": pa.schema(
        [("source", pa.int32()), ("target", pa.int32()), ("probability", pa.float64())]
    ),
}


@dataclass(frozen=True)
class Trained:
    fit: Fit
    vocabulary: Vocabulary
    recipe: Recipe
    documents: int
    sentences: int
    settings: dict[str, Any]
    inputs: dict[str, Any]
    annotator: dict[str, str] | None  # unknown for lists


def write_model(model: Trained, draft: Draft) -> Snapshot:
    parameters, vocabulary = model.fit.parameters, model.vocabulary
    geometry, words = parameters.geometry, parameters.words
    weights = lists_of(np.arange(len(words) + 1) * geometry.cells, words.ravel())
    cells = np.arange(geometry.cells)
    columns: dict[str, list[Any]] = {
        "words": [vocabulary.terms, vocabulary.counts, weights],
        "cells": [cells, *geometry.coordinates, parameters.start, model.fit.cell_tokens],
        "moves": [*geometry.moves, parameters.moves],
    }
    for name, schema in TABLES.items():
        draft.write(name, pa.Table.from_arrays(columns[name], schema=schema))
    return draft.publish(
        list(TABLES),
        documents=model.documents,
        sentences=model.sentences,
        vocabulary=len(words),
        grid=geometry.shape,
        window=geometry.window,
        annotator=model.annotator,
        settings=model.settings,
        inputs=model.inputs,
        recipe=asdict(model.recipe),
        history=asdict(model.fit.history),
    )


def read_model(snapshot: Snapshot) -> Trained:
    manifest = snapshot.manifest
    words, cells, moves = (snapshot.read(name, schema) for name, schema in TABLES.items())
    geometry = Geometry(tuple(manifest["grid"]), tuple(manifest["window"]))
    weights = words["weights"].combine_chunks().flatten().to_numpy().reshape(-1, geometry.cells)
    start, probabilities = np.array(cells["start"]), np.array(moves["probability"])
    parameters = Parameters(geometry, start, probabilities, weights)
    return Trained(
        Fit(parameters, History(**manifest["history"]), np.array(cells["tokens"])),
        Vocabulary(words["term"].to_pylist(), words["count"].to_numpy()),
        Recipe(tuple(manifest["recipe"]["stop_words"]), manifest["recipe"]["numbers"]),
        manifest["documents"],
        manifest["sentences"],
        manifest["settings"],
        manifest["inputs"],
        manifest["annotator"],
    )
