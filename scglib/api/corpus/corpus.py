"""Annotated documents, stored or in a DataFrame."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from scglib.api.corpus.add import EMPTY, TABLES, AddSummary, add_documents
from scglib.api.corpus.remove import Removal
from scglib.api.corpus.source import FrameSource, Source, StoredSource
from scglib.api.keywords import naming_keywords, public
from scglib.api.outputs.drafts import draft_for
from scglib.api.outputs.spark_policy import annotator_identity
from scglib.parallel.workers import in_slices
from scglib.settings.outputs import StoreSettings
from scglib.settings.prepare import PrepareSettings, Selection
from scglib.store.kinds import CORPUS
from scglib.store.snapshot import Snapshot
from scglib.text.events.derive import Events
from scglib.text.features.recipe import Recipe
from scglib.util.paths import AnyPath, PathLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from scglib.api.keyword_types import AddKeywords
    from scglib.spark.runtime.map_tasks import DataFrame

logger = logging.getLogger(__name__)


@public(PrepareSettings)
def prepare(
    df: "DataFrame",
    text_column: str | None = None,
    id_column: str | None = None,
    annotator: str | None = None,
    *,
    group_by: str | None = None,
    order_by: str | None = None,
    speaker_column: str | None = None,
    language: str | None = None,
) -> "DataFrame":
    """Annotate a DataFrame, lazily, and store nothing.

    Args:
        df: A Spark DataFrame with a text, or a list of sentences, in each row.

    Returns:
        A row for each input row or group: `id`, `text`, `sentences`, `status` and the other
        columns, which for groups are strings. `status` is "ok", or the reason why the row has no
        sentences.

    Example:
        >>> df = spark.createDataFrame([("She sang. He left.",)], "text string")
        >>> scglib.prepare(df).columns
        ['id', 'text', 'sentences', 'status']
    """
    settings = PrepareSettings.among(locals())
    from scglib.spark.corpus import prepared
    from scglib.spark.runtime.map_tasks import require_frame

    identity = annotator_identity(settings.annotator, settings.language)
    frame = require_frame(df, "a Spark DataFrame (Corpus.add reads files)")
    return prepared.prepared_frame(frame, settings, identity)


class Corpus:
    """A stored corpus, as it stood when it was opened or last changed. Get one from `open`."""

    def __init__(self, source: StoredSource) -> None:
        self._source = source

    @classmethod
    @public()
    def open(cls, path: PathLike, create: bool = False) -> "Corpus":
        """Open the corpus in a folder.

        Args:
            path: A folder or a URI.
            create: Make an empty corpus there, if there is none.

        Returns:
            The corpus, with all of its documents selected.

        Example:
            >>> scglib.Corpus.open("out/corpus")
            <Corpus ...: 400 documents>
        """
        if create and not Snapshot.find(path, CORPUS):
            with draft_for(path, CORPUS) as draft:
                return cls(StoredSource(draft.publish(TABLES, EMPTY)))
        return cls(StoredSource(Snapshot.open(path, CORPUS)))

    @property
    def path(self) -> AnyPath:
        """The corpus's folder, as an absolute path or a URI."""
        return self._source.corpus.root

    @public(PrepareSettings, StoreSettings)
    def add(
        self, source: "PathLike | Sequence[PathLike] | DataFrame", **settings: "Unpack[AddKeywords]"
    ) -> AddSummary:
        """Annotate and append the documents that the corpus lacks.

        A setting that is not given keeps the value that the corpus was last added to with.

        Args:
            source: Files, folders and globs, a Delta table, "table:NAME" or a Spark DataFrame.

        Returns:
            What became of the records.

        Example:
            >>> scglib.Corpus.open("mine", create=True).add("stories.jsonl", dedupe=True).added
            400
        """
        draft = draft_for(self.path, CORPUS, settings.get("table_format"))
        summary = add_documents(draft, source, settings)
        self._reopen()
        return summary

    @public()
    def remove(self, ids: str | int | Iterable[str | int], undo: bool = False) -> Removal:
        """Take documents out of the corpus, and keep their ids out of later additions.

        If it is a run's, the model, the sketches, the scores and the page lose them too.

        Args:
            ids: One id, or several.
            undo: Let these ids in again, when they are next read. Default: False.

        Returns:
            How many documents were taken out, and which ids were not found.

        Example:
            >>> scglib.Corpus.open("empty", create=True).remove(["a", "b"]).kept_out
            2
        """
        import scglib  # a run, which is built on a corpus, has its other parts to mend

        removal = scglib.remove(self.path, ids, undo)
        self._reopen()
        return removal

    @public(Selection)
    def select(
        self,
        where: str | None = None,
        containing: str | Sequence[str] | None = None,
        sample: int | str | None = None,
    ) -> "Corpus":
        """Return a view of the matching documents.

        A filter that is given here replaces this view's filter of the same kind.

        Returns:
            The view, which any stage takes in place of the whole corpus.

        Example:
            >>> corpus.select(where="kind = 'trial'", containing="plead", sample=50)
            <Corpus ...: a selection of 400 documents>
        """
        given = {"where": where, "containing": containing, "sample": sample}
        selection = Selection.resolve(given, self._source.selection.to_dict())
        return Corpus(replace(self._source, selection=selection))

    @public()
    def to_df(self) -> "DataFrame":
        """Return the selected documents as a Spark DataFrame.

        Returns:
            `id`, `text`, `sentences` and your own columns.

        Example:
            >>> corpus.to_df().columns
            ['id', 'text', 'sentences', 'kind', 'synthetic']
        """
        return self._source.to_df()

    @public()
    def export(self, events: bool = False) -> Iterator[dict[str, Any]]:
        """Yield the selected documents.

        Args:
            events: Add each sentence's `events`: a `verb`, a `role` of "subj" or "obj", the
                `mention` that has it, and that one's `participant`, a number within the document.
                Default: False.

        Returns:
            Each document's `id` and `sentences`. A sentence has `text`, `lemmas`, `tags`, and the
            `features` that a default grid would count.

        Example:
            >>> list(next(corpus.export())["sentences"][0])
            ['text', 'lemmas', 'tags', 'features']
        """
        recipe = Recipe()
        with naming_keywords():
            rows = replace(self._source.selected, columns=["id", "sentences"])
        if not self._source.is_whole and not rows.count():
            logger.warning("No document meets the selection.")
        for batch in in_slices((batch for share in rows.shares() for batch in share()), 256):
            features = recipe.words(batch["sentences"]).to_pylist()
            told = iter(Events.of(batch["sentences"]).by_sentence().to_pylist() if events else ())
            for row, counted in zip(batch.to_pylist(), features, strict=True):
                sentences = [
                    {key: sentence[key] for key in ("text", "lemmas", "tags")} | {"features": found}
                    for sentence, found in zip(row["sentences"], counted, strict=True)
                ]
                for sentence, own in zip(sentences, told, strict=False):
                    sentence["events"] = own
                yield {"id": row["id"], "sentences": sentences}

    def __repr__(self) -> str:
        part = "" if self._source.is_whole else "a selection of "
        return (
            f"<Corpus {self.path}: {part}{self._source.corpus.manifest['documents']:,} documents>"
        )

    def _reopen(self) -> None:
        self._source = replace(self._source, corpus=Snapshot.open(self.path, CORPUS))


def source_of(given: "Corpus | PathLike | DataFrame", needs_text: bool = True) -> Source:
    """Return the documents that a user means. An empty corpus is refused."""
    if isinstance(given, Corpus):
        return given._source.with_documents()  # noqa: SLF001
    if isinstance(given, str | os.PathLike):
        return StoredSource.open(given, Selection())
    return FrameSource(given, needs_text)
