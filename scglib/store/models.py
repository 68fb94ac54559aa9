"""A trained grid or ensemble, and its tables."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pyarrow as pa

from scglib.grid.documents import Vocabulary
from scglib.grid.em import Fit, History
from scglib.grid.geometry import Geometry
from scglib.grid.parameters import Parameters
from scglib.schema import Identity, Order, language_of
from scglib.store import structures
from scglib.store.draft import Draft
from scglib.store.kinds import MODEL, Inputs, ModelFields, ModelManifest, StorylinesField
from scglib.store.manifests import path_of
from scglib.store.parquet import reading
from scglib.store.snapshot import Snapshot, StoredModel
from scglib.store.upgrade_tables import storyline_tables_of_format_2
from scglib.structure import listing
from scglib.structure.listing import Listing
from scglib.structure.model import Structure
from scglib.text.features.recipe import Recipe
from scglib.text.features.wording import are_telling
from scglib.util.paths import PathLike
from scglib.util.ragged import lists_of
from scglib.util.rows import to_builtins

MEMBER = pa.field("member", pa.int32())
TABLES = {
    "words": pa.schema(
        [
            MEMBER,
            ("term", pa.string()),
            ("count", pa.int64()),
            ("weights", pa.list_(pa.float32())),
            ("proportion", pa.float64()),
        ]
    ),
    "cells": pa.schema(
        [(name, pa.int32()) for name in ("member", "cell", "x", "y", "z")]
        + [(name, pa.float64()) for name in ("start", "end", "tokens")]
    ),
    "moves": pa.schema(
        [MEMBER, ("source", pa.int32()), ("target", pa.int32()), ("probability", pa.float64())]
    ),
    "classes": pa.schema([("term", pa.string()), ("class", pa.string())]),
}
LAYERS = pa.schema([MEMBER, ("counts", pa.list_(pa.float32()))])  # only if cells share words
OF_MEMBERS = ("words", "cells", "moves")


@dataclass(frozen=True)
class TrainedModel:
    fits: tuple[Fit, ...]  # one for each member of an ensemble
    vocabulary: Vocabulary
    recipe: Recipe
    documents: int
    sentences: int
    settings: dict[str, Any]
    inputs: Inputs
    annotator: Identity | None  # unknown for lists
    order: Order | None = None
    structure: Structure | None = None
    listing: Listing | None = None  # of the documents that the model was trained on
    stored: StoredModel | None = field(default=None, compare=False)
    # The corpus's batches when enough of its documents were last seen to hold each of the model's
    # strings. It is empty if there is no corpus, and None if words were counted only as tokens.
    checked: dict[str, int] | None = field(default_factory=dict, compare=False)
    unassigned_in_training: float | None = None  # if an edit has counted the listing again since

    @property
    def usually_unassigned(self) -> float:
        """The share of documents that is expected to follow no storyline."""
        now = self.listing.unassigned if self.listing else 1.0
        return now if self.unassigned_in_training is None else min(now, self.unassigned_in_training)

    @cached_property
    def id(self) -> str:
        """A digest of all that the model has learned. Saving and copying keep it."""
        if self.stored:
            return self.stored.manifest["id"]
        return _with_arrays(self._grid_digest(), self.structure.learned() if self.structure else [])

    @cached_property
    def grid_id(self) -> str:
        return _with_arrays(self._grid_digest(), [])

    @cached_property
    def storylines_id(self) -> str | None:
        if not self.structure:
            return None
        terms = json.dumps([self.structure.kinds.terms, self.structure.kinds.emphasis]).encode()
        return _with_arrays(hashlib.sha256(terms), self.structure.learned())

    def _grid_digest(self) -> "hashlib._Hash":
        digest = hashlib.sha256(json.dumps([self.vocabulary.terms, asdict(self.recipe)]).encode())
        for parameters in (fit.parameters for fit in self.fits):
            powers = np.array([parameters.smoothing, parameters.temper])
            _with_arrays(digest, [powers, *parameters.learned().values()])
        first = self.fit.parameters
        if first.sharing or not first.scores_end:
            digest.update(json.dumps([first.sharing, first.scores_end]).encode())
        return digest

    @cached_property
    def are_shown(self) -> np.ndarray:
        """Which features may be shown as a place's words."""
        words = self.recipe.are_words(self.vocabulary.terms)
        if self.settings["stop_words"] != "labels":
            return words
        telling = words & are_telling(pa.array(self.vocabulary.terms), self.language)
        return telling if telling.any() else words

    @property
    def language(self) -> str:
        return language_of(self.annotator)

    @property
    def turns(self) -> dict[str, str]:
        """The settings by which the rows of its corpus were read as turns."""
        return self.inputs.get("turns", {})

    @property
    def fit(self) -> Fit:
        """The grid that paths and pictures come from."""
        return self.fits[0]

    def detached(self) -> "TrainedModel":
        """Return it without its folder, which is about to go."""
        return replace(self, stored=None)

    def member(self, number: int) -> "TrainedModel":
        settings = self.settings | {"ensemble": 1, "seed": self.settings["seed"] + number}
        order = None if number else self.order  # it was measured on the first grid
        return replace(self, fits=(self.fits[number],), settings=settings, order=order, stored=None)


def _with_arrays(digest: "hashlib._Hash", arrays: Iterable[np.ndarray]) -> str:
    """Add the arrays to a digest, and return it as an id."""
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


class ModelHandle:
    """The base of the public model classes, by which other stages reach their `TrainedModel`."""

    def __init__(self, trained: TrainedModel) -> None:
        self._trained = trained


def trained_of(model: ModelHandle | PathLike) -> TrainedModel:
    """Return what a public model holds, or read the model in a folder."""
    if isinstance(model, ModelHandle):
        return model._trained  # noqa: SLF001
    return read_model(Snapshot.open(model, MODEL))


def write_model(model: TrainedModel, draft: Draft[ModelManifest]) -> StoredModel:
    members = [_tables(model.vocabulary, *entry) for entry in enumerate(model.fits)]
    for name in OF_MEMBERS:
        draft.write(name, pa.concat_tables(member[name] for member in members))
    classes = model.recipe.classes
    draft.write("classes", pa.table([[*classes], [*classes.values()]], schema=TABLES["classes"]))
    more = {}
    if model.structure and model.listing:
        listed = pa.Table.from_pylist(to_builtins(model.listing.storylines), listing.SCHEMA)
        more = structures.tables_of(model.structure) | {"storylines": listed}
    if counts := [fit.by_layer for fit in model.fits if fit.by_layer is not None]:
        owners = np.repeat(np.arange(len(counts)), len(counts[0]))
        more["layers"] = pa.table([owners, list(np.concatenate(counts))], schema=LAYERS)
    for name, table in more.items():
        draft.write(name, table)
    return draft.publish([*TABLES, *more], _fields_of(model))


def write_manifest(model: TrainedModel, draft: Draft[ModelManifest]) -> StoredModel:
    """Publish a model whose tables are those that its folder already has."""
    tables = list(cast(StoredModel, draft.previous).manifest["tables"])
    return draft.publish(tables, _fields_of(model), append=tables)


def _fields_of(model: TrainedModel) -> ModelFields:
    geometry, storylines = model.fit.parameters.geometry, None
    if model.structure and (listed := model.listing):
        storylines = StorylinesField(
            count=len(listed.storylines),
            sampled=listed.sampled,
            unassigned=listed.unassigned,
            unassigned_in_training=model.unassigned_in_training,
            **structures.field_of(model.structure),
        )
    recipe = asdict(model.recipe)
    del recipe["classes"]  # they are a table
    return ModelFields(
        id=model.id,
        grid_id=model.grid_id,
        storylines_id=model.storylines_id,
        documents=model.documents,
        sentences=model.sentences,
        vocabulary=len(model.vocabulary.terms),
        members=len(model.fits),
        grid=geometry.shape,
        window=geometry.window,
        annotator=model.annotator,
        settings=model.settings,
        inputs=model.inputs,
        recipe=recipe,
        history=asdict(model.fit.history),
        other_histories=[asdict(fit.history) for fit in model.fits[1:]],
        sharing=model.fit.parameters.sharing,
        order=model.order,
        storylines=storylines,
        checked=model.checked,
    )


def _tables(vocabulary: Vocabulary, member: int, fit: Fit) -> dict[str, pa.Table]:
    parameters = fit.parameters
    geometry, words = parameters.geometry, parameters.words
    weights = lists_of(np.arange(len(words) + 1) * geometry.cells, words.ravel())
    cells = [np.arange(geometry.cells), *geometry.coordinates]
    columns: dict[str, list[Any]] = {
        "words": [vocabulary.terms, vocabulary.counts, weights, parameters.proportions],
        "cells": [*cells, parameters.start, parameters.end, fit.cell_tokens],
        "moves": [*geometry.moves, parameters.moves],
    }
    tables = {}
    for name, values in columns.items():
        rows = len(values[0])
        filled = [[None] * rows if column is None else column for column in values]
        tables[name] = pa.table([np.full(rows, member), *filled], schema=TABLES[name])
    return tables


def read_model(snapshot: StoredModel) -> TrainedModel:
    with reading(path_of(snapshot.root, snapshot.manifest["number"])):
        return _read(snapshot)


def _read(snapshot: StoredModel) -> TrainedModel:
    manifest, recipe = snapshot.manifest, snapshot.manifest["recipe"]
    tables = {name: snapshot.read(name, schema) for name, schema in TABLES.items()}
    vocabulary = Vocabulary.of(tables["words"].slice(0, manifest["vocabulary"]))
    (width, height, layers), (across, down) = manifest["grid"], manifest["window"]
    geometry = Geometry((width, height, layers), (across, down))
    fits = []
    for member, history in enumerate([manifest["history"], *manifest["other_histories"]]):
        words, cells, moves = (_part(tables[name], member, manifest) for name in OF_MEMBERS)
        parameters = Parameters(
            geometry,
            np.array(cells["start"]),
            np.array(moves["probability"]),
            words["weights"].combine_chunks().flatten().to_numpy().reshape(-1, geometry.cells),
            vocabulary.frequencies,
            None if cells["end"].null_count else np.array(cells["end"]),
            None if words["proportion"].null_count else np.array(words["proportion"]),
            manifest["settings"]["smoothing"],
            manifest["settings"]["temper"],
            manifest["sharing"],
            manifest["settings"]["end"] != "paths",
        )
        by_layer = None
        if parameters.sharing:
            counts = _part(snapshot.read("layers", LAYERS), member, manifest)["counts"]
            by_layer = counts.combine_chunks().flatten().to_numpy().reshape(-1, layers)
        fits.append(Fit(parameters, History(**history), np.array(cells["tokens"]), by_layer))
    classes = dict(zip(*tables["classes"].to_pydict().values(), strict=True))
    lists: dict[str, Any] = {name: tuple(recipe[name]) for name in ("stop_words", "columns")}
    structure = listed = None
    if storylines := manifest["storylines"]:
        schemas = structures.TABLES | {"storylines": listing.SCHEMA}
        if manifest["format_version"] > 2:
            tables = {name: snapshot.read(name, schema) for name, schema in schemas.items()}
        else:
            tables = storyline_tables_of_format_2(snapshot)
        structure = structures.structure_of(storylines, tables)
        rows = map(listing.storyline_of, tables["storylines"].to_pylist())
        listed = Listing(list(rows), storylines["sampled"])
    return TrainedModel(
        tuple(fits),
        vocabulary,
        Recipe(**recipe | lists, classes=classes),
        manifest["documents"],
        manifest["sentences"],
        manifest["settings"],
        manifest["inputs"],
        manifest["annotator"],
        manifest["order"],
        structure,
        listed,
        snapshot,
        manifest["checked"],
        storylines["unassigned_in_training"] if storylines else None,
    )


def _part(table: pa.Table, member: int, manifest: ModelManifest) -> pa.Table:
    rows = len(table) // manifest["members"]
    return table.slice(member * rows, rows)
