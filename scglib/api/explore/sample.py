"""Draw the bounded sample of documents that maps and storylines are made from."""

import logging
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.analysis.paths import Journeys, trace
from scglib.analysis.scorer import EncodedBatch
from scglib.analysis.storylines import place
from scglib.api.apply.tasks import scorer_of
from scglib.api.corpus.corpus import Corpus, source_of
from scglib.api.corpus.source import Source, StoredSource
from scglib.errors import InputError, suggest
from scglib.grid.documents import lots_of
from scglib.listing.describe import describe
from scglib.listing.members import Members, place_members
from scglib.parallel.keys import conformed
from scglib.parallel.workers import Batches
from scglib.schema import ANNOTATION, SAMPLED
from scglib.settings.prepare import Selection
from scglib.sketch.hashing import hashes_of
from scglib.store.models import TrainedModel
from scglib.structure.listing import Listing
from scglib.structure.model import Placed, Structure, learn
from scglib.text.annotators.base import check_annotator
from scglib.text.features.wording import Wording

logger = logging.getLogger(__name__)

MOST, LEAST = 4_000, 300  # documents
MOST_SENTENCES, MOST_BYTES = 100_000, 30_000_000  # about, in all
TITLES = ("title", "headline", "storytitle", "subject", "name")  # columns that name a document


class Sample:
    """The documents whose ids hash lowest, and their paths. They are the same on Spark or here."""

    def __init__(
        self, model: TrainedModel, source: Source | pa.RecordBatch, color_by: str | None = None
    ) -> None:
        self.model, self.source = model, source
        self.column = self.title = None
        if not isinstance(source, pa.RecordBatch):
            check_annotator(model.annotator, source.annotator, "The model")
            self.column = color_by and column_named(source.columns, color_by, "--color-by")
            names = {name.lower(): name for name in source.columns}
            self.title = next((names[name] for name in TITLES if name in names), None)
        self.scorer = scorer_of(model)
        self._last: tuple[Structure | None, Placed, list[Members]] | None = None

    @cached_property
    def encoded(self) -> EncodedBatch:
        model, source = self.model, self.source
        count = sample_size(model.sentences / model.documents)
        if isinstance(source, pa.RecordBatch):  # lists have no ids, so their features are hashed
            order = np.argsort(lots_of(source["features"]), kind="stable")
            return self.scorer.read(source.take(order[:count]))
        columns = dict.fromkeys([*model.recipe.columns, *filter(None, [self.column, self.title])])
        held = [name for name in columns if name in source.columns]
        kept = source.samples if isinstance(source, StoredSource) else None
        samples, key = {} if kept is None else kept, (count, tuple(held))
        if key not in samples:
            logger.info("Drawing a sample of the documents")
            samples[key] = _drawn(source, count, held)
        return self.scorer.read(samples[key])

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.encoded.batch, (), self.model.language)

    @cached_property
    def journeys(self) -> Journeys:
        return trace(self.scorer, self.encoded)

    def others(self, documents: list[pa.RecordBatch], ids: set[str]) -> list[pa.RecordBatch]:
        """Return those of some documents that have one of the `ids`, and are not in the sample."""
        wanted = pa.array(ids - set(self.encoded.batch["id"].to_pylist()), pa.string())
        rows = (batch.filter(pc.is_in(batch["id"], wanted)) for batch in documents)
        tables = [pa.Table.from_batches([batch]).cast(SAMPLED) for batch in rows if len(batch)]
        return pa.concat_tables(tables).combine_chunks().to_batches() if tables else []

    def structure(self, count: int | None) -> Structure | None:
        """Return the model's own storylines, or find some if it has none or another number."""
        model, own = self.model, self.model.structure
        if count == 0:
            return None
        if own and count in (None, len(own.lines), model.settings["storylines"]):
            return own
        if own:
            logger.warning(
                f"These are not the model's own {len(own.lines)} storylines: ids differ."
            )
        logger.info("Finding storylines in a sample of the documents")
        return learn(
            self.encoded.batch,
            count,
            model.settings["steps"],
            model.settings["seed"],
            None,
            model.language,
        )

    def listing(self, structure: Structure | None, quoting: bool = True) -> Listing:
        return describe(self.model, self.members(structure), self.encoded, self.journeys, quoting)

    def placed(self, structure: Structure | None) -> Placed:
        return self._within(structure)[0]

    def members(self, structure: Structure | None) -> list[Members]:
        return self._within(structure)[1]

    def _within(self, structure: Structure | None) -> tuple[Placed, list[Members]]:
        if self._last is None or self._last[0] is not structure:
            encoded = self.encoded
            if structure:
                placed, each = place_members(structure, encoded.batch, self.wording, encoded.usable)
            else:
                placed, each = place(None, encoded), []
            self._last = structure, placed, each
        return self._last[1:]


def sample_size(mean_length: float) -> int:
    return int(np.clip(MOST_SENTENCES / mean_length, LEAST, MOST))


def _drawn(source: Source, count: int, columns: list[str]) -> pa.RecordBatch:
    """Find the highest hash to take from the ids alone, and only then read the documents."""
    if isinstance(source, StoredSource):  # its documents may be longer than the model's own
        bytes_each = source.corpus.size("documents") / source.corpus.manifest["documents"]
        count = min(count, max(int(MOST_BYTES / bytes_each), LEAST))

    def lowest(batches: Batches) -> np.ndarray:
        hashes = [np.zeros(0, np.int64), *(hashes_of(batch["id"], 0) for batch in batches)]
        return np.sort(np.concatenate(hashes))[:count]

    def taken(batches: Batches) -> pa.Table:
        return pa.Table.from_batches((conformed(batch, SAMPLED) for batch in batches), SAMPLED)

    last = int(np.sort(np.concatenate(source.rows(()).map(lowest)))[:count][-1])
    chosen = source.rows(ANNOTATION, columns, last_hash=last)
    rows = pa.concat_tables(chosen.map(taken, "Drawing a sample"))
    ordered = rows.take(np.argsort(hashes_of(rows["id"].combine_chunks(), 0)))
    return ordered.combine_chunks().to_batches()[0]


def column_named(names: list[str], name: str, flag: str) -> str:
    wanted = [name, "date"] if name.lower() == "year" else [name]
    alike = [own for word in wanted for own in names if own.lower() == word.lower()]
    if not alike:
        raise InputError(
            f'There is no column "{name}" for {flag}.{suggest(name, names)} '
            f"Your columns are: {', '.join(names) or 'none'}."
        )
    return name if name in alike else alike[0]


def source_for(model: TrainedModel, corpus: Any) -> Source:
    """Like `source_of`. The path of a model's own corpus means the selection it was trained on."""
    source = source_of(corpus)
    if not isinstance(source, StoredSource) or isinstance(corpus, Corpus):
        return source
    if model.inputs.get("origin") != source.inputs["origin"]:
        return source
    own = StoredSource(source.corpus, Selection(**model.inputs["selection"]))
    if not own.is_whole:
        logger.info(f"Using only the model's own selection of the corpus: {own.selection.in_words}")
    return own
