"""Add the documents of some files, or of a DataFrame, to a stored corpus."""

import logging
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from scglib.errors import InputError, ScgWarning
from scglib.formats.discover import InputFile, find_inputs
from scglib.formats.read import read_file
from scglib.settings.stages import PrepareSettings
from scglib.store.draft import Draft, previous_state
from scglib.store.snapshot import PathLike, Snapshot

if TYPE_CHECKING:
    from scglib.spark.intake import Tally

logger = logging.getLogger(__name__)

TABLES = ["documents", "skipped"]
BAD = ("malformed", "conflict")
LISTED = 20  # the most paths that a message or a manifest names


@dataclass(frozen=True)
class AddSummary:
    """What became of the records: `read` is `added` plus all of `skipped`."""

    read: int
    added: int
    skipped: dict[str, int]  # by reason
    documents: int  # in the corpus now


def create_corpus(path: PathLike) -> Snapshot:
    with Draft(path, "corpus", previous_state(path, "corpus")) as draft:
        fields: dict[str, Any] = {"settings": {}, "inputs": {}, "columns": {}, "annotator": None}
        return draft.publish(TABLES, documents=0, **fields)


def add_documents(path: PathLike, source: Any, **given: Any) -> AddSummary:
    """Append what the corpus lacks, creating it if need be. On an error nothing is published."""
    previous = previous_state(path, "corpus")
    before = previous.manifest if previous else {}
    settings = PrepareSettings.resolve(given, before.get("settings"))
    paths = _paths(source)
    files = None if paths is None else _find(paths, settings)

    from scglib.spark import annotation, frames, intake, records, session

    annotator = annotation.annotator_identity(settings.annotator)
    check_annotator(before.get("annotator"), annotator, f"The corpus {path}")
    settings = replace(settings, annotator=annotator["name"])
    with frames.explained(), Draft(path, "corpus", previous) as draft:
        if files is None:
            frame = frames.require_frame(source, "paths or a Spark DataFrame")
            choice = records.columns_of(frame, settings)
            if choice.note:
                logger.info(choice.note)
            rows, cores = records.from_frame(frame, choice), session.cores(frame.sparkSession)
        else:
            spark = session.get_session()
            cores = session.cores(spark)
            logger.info("Reading %s", "1 file" if len(files) == 1 else f"{len(files):,} files")
            rows = records.from_files(spark, files, settings, cores)
        stored = {table: previous.files(table) if previous else [] for table in TABLES}
        batch = intake.Intake(rows, stored["documents"], settings.dedupe, draft.work)
        tally = batch.tally()
        skipped = {reason: count for reason, count in tally.counts.items() if reason}
        added = tally.counts.get(None, 0)
        summary = AddSummary(
            sum(tally.counts.values()),
            added,
            dict(sorted(skipped.items())),
            before.get("documents", 0) + added,
        )
        _review(tally, summary, settings, paths)

        columns = before.get("columns", {})
        if added:
            logger.info("Annotating %s document%s", f"{added:,}", "s" * (added > 1))
            batch.write_documents(draft.folder("documents"), settings.annotator, tally, cores)
            columns = _widen(columns, batch.column_types())
        if skipped.keys() - {"known"}:
            batch.write_skipped(draft.folder("skipped"), stored["skipped"])
        if any(map(draft.rows, TABLES)):
            draft.publish(
                TABLES,
                append=TABLES,
                documents=summary.documents,
                annotator=before.get("annotator") or annotator,
                columns=columns,
                settings=settings.to_dict(),
                inputs={
                    "paths": [os.path.abspath(name) for name in (paths or [])[:LISTED]],  # noqa: PTH100
                    "read": summary.read,
                    "added": added,
                    "skipped": summary.skipped,
                },
            )
    return summary


def check_annotator(earlier: dict[str, str] | None, now: dict[str, str] | None, owner: str) -> None:
    """Refuse text from another annotator than `owner` was made with. Warn of another version."""
    if not earlier or not now or earlier == now:
        return
    if earlier["name"] != now["name"]:
        raise InputError(
            f"{owner} was made with the annotator {earlier['name']}, not {now['name']}. "
            f"Use --annotator {earlier['name']}, or build anew in another folder."
        )
    _warn(
        f"{owner} was made with version {earlier['version']} of the annotator {now['name']}, and "
        f"the new text gets version {now['version']}. Some lemmas may differ."
    )


def _paths(source: Any) -> list[PathLike] | None:
    listed = source if isinstance(source, list | tuple) else [source]
    return list(listed) if all(isinstance(path, str | os.PathLike) for path in listed) else None


def _find(paths: list[PathLike], settings: PrepareSettings) -> list[InputFile]:
    files, passed_over = find_inputs(paths)
    if passed_over:
        logger.info("Passed over %s", _some(passed_over))
    # Most mistakes show in a first record, and can be reported before Spark starts.
    for file in files[:3]:
        list(islice(read_file(file, settings), 1))
    return files


def _review(
    tally: "Tally", summary: AddSummary, settings: PrepareSettings, paths: list[PathLike] | None
) -> None:
    """Say what the user should know of the records, and raise if they must not be published."""
    for note in tally.notes:
        logger.info(note)
    bad = sum(summary.skipped.get(reason, 0) for reason in BAD)
    if bad > settings.max_bad_share * summary.read:
        raise InputError(
            f"{bad:,} of {summary.read:,} records are malformed or conflicting, which is more than "
            f"{100 * settings.max_bad_share:g}%. {' '.join(_examples(tally, *BAD))} "
            "Mend them, or raise --max-bad-share to set them aside."
        )
    if "changed" in summary.skipped and settings.on_change == "fail":
        raise InputError(f"{next(_examples(tally, 'changed'))} Use --on-change skip to go on.")
    if paths and not tally.counts.keys() & {None, "known", "changed", "duplicate"}:
        reasons = " ".join(_examples(tally, *summary.skipped)) or "It holds no records."
        raise InputError(
            f"No documents were found in {_some(paths)}: the input is empty. {reasons}"
        )
    for line in _examples(tally, *BAD, "too_large", "changed"):
        _warn(line)
    if tally.not_english > tally.english:
        _warn(
            "Most of the new text does not look like English, which is what the annotators' rules "
            "are for. Expect poor lemmas and few verbs; CoNLL-U input brings its own."
        )


def _examples(tally: "Tally", *reasons: str) -> Iterator[str]:
    for reason in (reason for reason in reasons if reason in tally.counts):
        first, count = tally.examples[reason], tally.counts[reason]
        place = [f"{first['source']}, line {first['line']}"] if first["source"] else []
        place += [f'id "{first["id"]}"'] if first["id"] else []
        at = f" ({'first ' * (count > 1)}at {', '.join(place)})" if place else ""
        what = "1 record is" if count == 1 else f"{count:,} records are"
        yield f"{what} set aside as {reason}{at}: {first['detail'].rstrip('.')}."


def _widen(earlier: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    types = dict(earlier)
    for name, kind in new.items():
        both = {kind, types.get(name, kind)}
        types[name] = (
            kind if both == {kind} else "double" if both == {"bigint", "double"} else "string"
        )
    return types


def _some(paths: list[Any]) -> str:
    more = f" and {len(paths) - LISTED:,} more" if len(paths) > LISTED else ""
    return ", ".join(map(str, paths[:LISTED])) + more


def _warn(message: str) -> None:
    warnings.warn(message, ScgWarning, stacklevel=5)
