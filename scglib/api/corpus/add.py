"""Add the documents of some files, or of a DataFrame, to a stored corpus."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from scglib.api.corpus.add_report import review, review_language, review_sentences
from scglib.api.corpus.intake import Intake
from scglib.api.corpus.unchanged import SourceFiles, cache_of
from scglib.api.outputs.settings import Given, inheriting
from scglib.api.outputs.spark_policy import annotator_identity, on_spark, start_for
from scglib.errors import InputError, ScgError
from scglib.parallel.corpus.column_types import in_common, narrowest, widened
from scglib.parallel.corpus.staging import sampled_texts
from scglib.parallel.corpus.tally import IntakeCounts
from scglib.readers.files.discover import InputFile, find_inputs
from scglib.readers.read import read_file
from scglib.schema import SPEAKER, Identity, language_of
from scglib.settings.prepare import PrepareSettings
from scglib.store.draft import Draft
from scglib.store.kinds import CorpusFields, CorpusManifest
from scglib.store.snapshot import Storage, storage_of
from scglib.text.annotators.base import check_annotator
from scglib.util.paths import LISTED, catalog_name, full_name, to_path
from scglib.util.wording import counted

if TYPE_CHECKING:
    from scglib.spark.runtime.map_tasks import DataFrame

logger = logging.getLogger(__name__)

TABLES = ["documents", "skipped", "removed"]
EMPTY = CorpusFields(documents=0, settings={}, inputs={}, columns={}, form=[], annotator=None)
# These describe particular files. Other files read by them would be garbled without a sign.
OF_THE_FILES = ("format", "encoding")


@dataclass(frozen=True)
class AddSummary:
    """What became of the records that were offered to a corpus.

    Attributes:
        read: All of the records: `added` plus `replaced` plus every count in `skipped`. The rows
            of a group count as one.
        added: The new documents.
        skipped: How many records were set aside, by reason.
        documents: How many the corpus holds now.
        passed_over: The files in a folder or a glob that were not read.
        replaced: The documents that were given a new text or new columns.
        source_version: The version that was read, if the source is a Delta table.
    """

    read: int
    added: int
    skipped: dict[str, int]
    documents: int
    passed_over: list[str]
    replaced: int = 0
    source_version: int | None = None


def add_documents(
    draft: Draft[CorpusManifest], source: Any, given: Given, later: Sequence[Storage] = ()
) -> AddSummary:
    """Append what the corpus lacks, creating it if need be. On an error nothing is published.

    `later` is the storage of any stages that will use the same Spark.
    """
    before, paths = draft.previous.manifest if draft.previous else EMPTY, _paths(source)
    places = list(map(full_name, (paths or [])[:LISTED]))
    same_files = places == before["inputs"].get("paths")
    stored = {k: v for k, v in before["settings"].items() if same_files or k not in OF_THE_FILES}
    with inheriting(PrepareSettings, given, stored) as settings:
        files, strays = ([], []) if paths is None else _find(paths, settings)
    tables = [storage_of(to_path(file.path), "delta") for file in files if file.delta]
    start_for(draft.storage, *tables, *later, annotator=settings.annotator if paths else "")
    frame = version = None
    if files and not files[0].delta:
        annotator = annotator_identity(settings.annotator, settings.language)
    else:
        with on_spark(draft.storage, *tables, *later):
            frame, annotator, version = _read_table(source, paths, settings)
    check_annotator(before["annotator"], annotator, f"The corpus {draft.path}")
    settings = replace(settings, annotator=annotator["name"])
    sources = SourceFiles(files if frame is None else [], draft.previous, settings)
    if frame is None:
        unchanged = len(files) - len(sources.to_read)
        others = f"; {unchanged:,} more had not changed" if unchanged else ""
        logger.info("Reading %s%s", counted(len(sources.to_read), "file"), others)

    with draft:
        intake = Intake(sources.to_read if frame is None else frame, draft, settings)
        tally = intake.tally()
        sources.add_unread(tally)
        tally.passed_over = dict.fromkeys(strays, "not a document") | tally.passed_over
        review(tally, settings, paths, before["documents"])
        review_language(sampled_texts(tally.pieces), language_of(annotator))
        read, new = tally.counts.total(), tally.counts[None]
        skipped = {reason: tally.counts[reason] for reason in sorted(filter(None, tally.counts))}
        columns = _write(intake, tally, before["columns"])
        if settings.speaker_column and new and SPEAKER not in columns:
            raise InputError(f'No row has a "{settings.speaker_column}". Check --speaker-column.')
        added, total = new - tally.replaced, before["documents"] + new - draft.dropped.total()
        fields = CorpusFields(
            documents=total,
            annotator=annotator | before["annotator"] if before["annotator"] else annotator,
            columns=columns,
            form=sorted(intake.form),
            settings=settings.to_dict(),
            inputs={"paths": places, "version": version, "read": read, "added": added},
        )
        fields["inputs"].update({"replaced": tally.replaced, "skipped": skipped})
        if draft.dropped or any(map(draft.rows, TABLES)):
            sources.remember(draft.cache, total, tally)
            draft.publish(TABLES, fields, append=TABLES)
        elif draft.previous:
            sources.remember(cache_of(draft.previous), total, tally)
    return AddSummary(read, added, skipped, total, [*tally.passed_over], tally.replaced, version)


def _write(intake: Intake, tally: IntakeCounts, types: dict[str, str]) -> dict[str, str]:
    """Write the draft's tables. Return the types of the user's columns, given the earlier ones."""
    draft, fits = intake.draft, {}
    if new := tally.counts[None]:
        logger.info("Annotating %s", counted(new, "document"))
        fits = intake.write_documents(tally)
        if (written := draft.rows("documents")) != new:
            raise ScgError(f"Tasks wrote {written:,} of {new:,} new documents, so none were added.")
        review_sentences(draft.files("documents"))
    if len(tally.listed):
        intake.write_skipped(tally)
    intake.write_removed_texts()
    if (staying := intake.drop_outdated(tally)) is not None:
        return narrowest(in_common([fits, staying]))
    return widened(types, narrowest(fits))


def _paths(source: Any) -> list[str] | None:
    listed = source if isinstance(source, list | tuple) else [source]
    are_paths = all(isinstance(path, str | os.PathLike) for path in listed)
    return list(map(os.fspath, listed)) if are_paths else None


def _find(paths: list[str], settings: PrepareSettings) -> tuple[list[InputFile], list[str]]:
    """Return the files, which are none for a catalog's table, and the paths passed over."""
    if len(paths) == 1 and catalog_name(paths[0]) is not None:
        return [], []
    files, strays = find_inputs(paths)
    if table := next((file for file in files if file.delta), None):
        if len(files) > 1:
            raise InputError(f"{table.path} is a Delta table. Give it as the only input.")
        return files, []
    # Most mistakes show in a first record, and can be reported before Spark starts.
    for file in files[:3]:
        list(islice(read_file(file, settings), 2))
    return files, strays


def _read_table(
    source: Any, paths: list[str] | None, settings: PrepareSettings
) -> "tuple[DataFrame, Identity, int | None]":
    """Return the records, their annotator, and the version of a Delta table."""
    from scglib.spark.tables.catalog import open_table

    if paths is None:
        return *_from_frame(source, settings), None
    frame, version = open_table(paths[0])
    logger.info("Reading %s%s", paths[0], "" if version is None else f" at version {version}")
    return *_from_frame(frame, settings), version


def _from_frame(source: Any, settings: PrepareSettings) -> "tuple[DataFrame, Identity]":
    """A DataFrame from `prepare` or `Corpus.to_df` keeps its annotation."""
    from scglib.spark.corpus import frames, grouping, records
    from scglib.spark.runtime.map_tasks import require_frame

    frame = require_frame(source, "paths or a Spark DataFrame")
    own = frames.annotator_of(frame) if frames.is_prepared(frame) else None
    grouping.require_order(settings)
    choice = records.columns_of(frame, settings, quiet=False)
    keep = own is not None and choice.text == "text" and not settings.is_grouped
    annotator = own if own and keep else annotator_identity(settings.annotator, settings.language)
    return records.from_frame(frame, choice, settings, keep), annotator
