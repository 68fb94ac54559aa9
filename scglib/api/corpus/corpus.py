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
from scglib.settings.prepare import PrepareSettings, Selection
from scglib.store.kinds import CORPUS
from scglib.store.snapshot import Snapshot
from scglib.text.events.derive import Events
from scglib.text.features.recipe import Recipe
from scglib.util.paths import AnyPath, PathLike

if TYPE_CHECKING:
    from scglib.spark.runtime.map_tasks import DataFrame

logger = logging.getLogger(__name__)


@public()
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
        text_column: The column that holds the text. By default it is "text", or else the obvious
            one.
        id_column: The column that holds the id, or "none". By default it is "id", or else a hash of
            the text.
        annotator: "default", "spacy[:MODEL]", "sparknlp[:MODELS]", or your own as
            "package.module:Class". Default: "default".
        group_by: Make one document of the rows that share this column's value, with each row
            as a sentence. "none" does not.
        order_by: With `group_by`, the column of numbers or times that orders the rows.
        speaker_column: The column that says who speaks each row or sentence. It is kept as
            "speaker", and is a feature.
        language: The text's language, such as "de". By default it is English, or that of a
            spaCy model.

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

    @public()
    def add(
        self,
        source: "PathLike | Sequence[PathLike] | DataFrame",
        *,
        text_column: str | None = None,
        id_column: str | None = None,
        group_by: str | None = None,
        order_by: str | None = None,
        speaker_column: str | None = None,
        header: bool | None = None,
        language: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        gigaword_types: str | Sequence[str] | None = None,
        split_digests: bool | None = None,
        annotator: str | None = None,
        dedupe: bool | None = None,
        on_change: str | None = None,
        max_bad_share: float | None = None,
        table_format: str | None = None,
    ) -> AddSummary:
        """Annotate and append the documents that the corpus lacks.

        A setting that is not given keeps the value that the corpus was last added to with.

        Args:
            source: Files, folders and globs, a Delta table, "table:NAME" or a Spark DataFrame.
            text_column: The column that holds the text. By default it is "text", or else the
                obvious one.
            id_column: The column that holds the id, or "none". By default it is "id", or else a
                hash of the text.
            group_by: Make one document of the rows that share this column's value, with each row
                as a sentence. "none" does not.
            order_by: With `group_by`, the column of numbers or times that orders the rows. By
                default they are as they were read.
            speaker_column: The column that says who speaks each row or sentence. It is kept as
                "speaker", and is a feature.
            header: False if a CSV file or a workbook has no row of names. Its columns are then
                "1", "2" and so on. Default: True.
            language: The text's language, such as "de". By default it is English, or that of a
                spaCy model.
            format: Read every file in this format, such as "csv", or "lines" for one document on
                each line. Default: "auto".
            encoding: The files' encoding. By default it is detected, with the help of `language`.
            gigaword_types: The Gigaword document types to keep, or "all". Default: ("story",).
            split_digests: Make each TEXT block of a TREC document a document of its own.
                Default: False.
            annotator: "default", "spacy[:MODEL]", "sparknlp[:MODELS]", or your own as
                "package.module:Class". Default: "default".
            dedupe: Skip a text that the corpus already holds under another id. Default: False.
            on_change: "skip", "replace" or "fail": what to do when a known id has new text.
                Default: "skip".
            max_bad_share: Fail if a larger share of the records is malformed or conflicting.
                Default: 0.05.
            table_format: "parquet" or "delta": how a new output's main table is stored. An existing
                output keeps its format.

        Returns:
            What became of the records.

        Example:
            >>> scglib.Corpus.open("mine", create=True).add("stories.jsonl", dedupe=True).added
            400
        """
        summary = add_documents(draft_for(self.path, CORPUS, table_format), source, locals())
        self._reopen()
        return summary

    @public()
    def remove(self, ids: str | int | Iterable[str | int], undo: bool = False) -> Removal:
        """Take documents out of the corpus, and keep their ids out of later additions.

        If it is a run's, the sketches, the scores and the page lose them too.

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

    @public()
    def select(
        self,
        where: str | None = None,
        containing: str | Sequence[str] | None = None,
        sample: int | str | None = None,
    ) -> "Corpus":
        """Return a view of the matching documents.

        A filter that is given here replaces this view's filter of the same kind.

        Args:
            where: Use only the documents that meet this Spark SQL condition.
            containing: Use only the documents that hold every one of these terms. "a,b" means a or
                b.
            sample: Use this many of the documents that are left, chosen by a hash of their ids.
                Default: "all".

        Returns:
            The view, which any stage takes in place of the whole corpus.

        Example:
            >>> corpus.select(where="kind = 'trial'", containing="plead", sample=50)
            <Corpus ...: a selection of 400 documents>
        """
        selection = Selection.resolve(Selection.pick(locals()), self._source.selection.to_dict())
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
        return self._source.rows()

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
