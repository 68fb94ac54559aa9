"""Add the documents of some files, or of a DataFrame, to a stored corpus."""

import logging
import os
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from scglib.api.inheriting import inheriting
from scglib.api.review import LISTED, check_annotator, review
from scglib.formats.discover import InputFile, find_inputs
from scglib.formats.read import read_file
from scglib.settings.stages import PrepareSettings
from scglib.store.draft import Draft, previous_state
from scglib.store.snapshot import PathLike, Snapshot

if TYPE_CHECKING:
    from scglib.spark.frames import DataFrame

logger = logging.getLogger(__name__)

TABLES = ["documents", "skipped"]
EMPTY: dict[str, Any] = {
    "documents": 0,
    "settings": {},
    "inputs": {},
    "columns": {},
    "annotator": None,
}
# These describe particular files. Other files read by them would be garbled without a sign.
OF_THE_FILES = ("format", "encoding")


@dataclass(frozen=True)
class AddSummary:
    """What became of the records: `read` is `added` plus all of `skipped`."""

    read: int
    added: int
    skipped: dict[str, int]  # by reason
    documents: int  # in the corpus now
    passed_over: list[str]  # the files in a folder or a glob that were not read


def create_corpus(path: PathLike) -> Snapshot:
    with Draft(path, "corpus", previous_state(path, "corpus")) as draft:
        return draft.publish(TABLES, **EMPTY)


def add_documents(path: PathLike, source: Any, **given: Any) -> AddSummary:
    """Append what the corpus lacks, creating it if need be. On an error nothing is published."""
    previous = previous_state(path, "corpus")
    before = previous.manifest if previous else EMPTY
    paths = _paths(source)
    places = [os.path.abspath(name) for name in (paths or [])[:LISTED]]  # noqa: PTH100
    same_files = places == before["inputs"].get("paths")
    stored = {k: v for k, v in before["settings"].items() if same_files or k not in OF_THE_FILES}
    with inheriting(PrepareSettings, given, stored) as settings:
        files, strays = ([], []) if paths is None else _find(paths, settings)

    from scglib.spark import frames, intake

    with frames.explained():
        records, annotator = (
            _from_files(files, settings) if files else _from_frame(source, settings)
        )
    check_annotator(before["annotator"], annotator, f"The corpus {path}")
    settings = replace(settings, annotator=annotator["name"])
    with frames.explained(), Draft(path, "corpus", previous) as draft:
        earlier = {table: previous.files(table) if previous else [] for table in TABLES}
        batch = intake.Intake(records, earlier["documents"], settings.dedupe, draft.work)
        tally = batch.tally()
        tally.passed_over = dict.fromkeys(strays, "not a document") | tally.passed_over
        review(tally, settings, paths)
        read, added = sum(tally.counts.values()), tally.counts.get(None, 0)
        skipped = {reason: tally.counts[reason] for reason in sorted(filter(None, tally.counts))}
        total, columns = before["documents"] + added, before["columns"]
        if added:
            logger.info("Annotating %s document%s", f"{added:,}", "s" * (added > 1))
            batch.write_documents(draft.folder("documents"), settings.annotator, tally)
            columns = _widen(columns, batch.column_types())
        if skipped.keys() - {"known"}:
            batch.write_skipped(draft.folder("skipped"), earlier["skipped"])
        if any(map(draft.rows, TABLES)):
            draft.publish(
                TABLES,
                append=TABLES,
                documents=total,
                annotator=before["annotator"] or annotator,
                columns=columns,
                settings=settings.to_dict(),
                inputs={"paths": places, "read": read, "added": added, "skipped": skipped},
            )
    return AddSummary(read, added, skipped, total, list(tally.passed_over))


def _paths(source: Any) -> list[str] | None:
    listed = source if isinstance(source, list | tuple) else [source]
    are_paths = all(isinstance(path, str | os.PathLike) for path in listed)
    return list(map(os.fspath, listed)) if are_paths else None


def _find(paths: list[str], settings: PrepareSettings) -> tuple[list[InputFile], list[str]]:
    files, strays = find_inputs(paths)
    # Most mistakes show in a first record, and can be reported before Spark starts.
    for file in files[:3]:
        list(islice(read_file(file, settings), 2))
    return files, strays


def _from_files(
    files: list[InputFile], settings: PrepareSettings
) -> "tuple[DataFrame, dict[str, str]]":
    from scglib.spark import annotation, records, session

    annotator = annotation.annotator_identity(settings.annotator)
    spark = session.get_session()
    logger.info("Reading %s file%s", f"{len(files):,}", "s" * (len(files) > 1))
    return records.from_files(spark, files, settings, session.cores(spark)), annotator


def _from_frame(source: Any, settings: PrepareSettings) -> "tuple[DataFrame, dict[str, str]]":
    """A DataFrame from `prepare` or `Corpus.to_df` keeps its annotation."""
    from scglib.spark import annotation, corpora, frames, records

    frame = frames.require_frame(source, "paths or a Spark DataFrame")
    own = corpora.annotator_of(frame) if corpora.is_prepared(frame) else None
    choice = records.columns_of(frame, settings)
    if choice.note:
        logger.info(choice.note)
    keep = own is not None and choice.text == "text"
    annotator = own if own and keep else annotation.annotator_identity(settings.annotator)
    return records.from_frame(frame, choice, keep), annotator


def _widen(earlier: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    types = dict(earlier)
    for name, kind in new.items():
        both = {kind, types.get(name, kind)}
        types[name] = (
            kind if both == {kind} else "double" if both == {"bigint", "double"} else "string"
        )
    return types
