"""Decide which records are new to a corpus, and write them into it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.api.outputs.spark_policy import on_spark, workers_for
from scglib.parallel.corpus import staging
from scglib.parallel.corpus.column_types import Fits, in_common
from scglib.parallel.corpus.records import Numbered, read_records, shares_of_files
from scglib.parallel.corpus.tally import VERDICTS, IntakeCounts, tally_of
from scglib.parallel.workers import shares_of
from scglib.schema import SKIPPED
from scglib.settings.prepare import PrepareSettings
from scglib.sketch.hashing import hashes_of
from scglib.store.draft import Draft
from scglib.store.parquet import read_batches
from scglib.text.annotators.registry import needs_spark
from scglib.util.paths import AnyPath

if TYPE_CHECKING:
    from scglib.spark.runtime.map_tasks import DataFrame

LEAST_TASK_CHARACTERS, MOST_TASK_CHARACTERS = 8_000_000, 32_000_000
SLOWER = 20  # about how many times as long as ours a trained annotator takes


class Intake:
    """Records in a draft's scratch folder, on their way into its corpus."""

    def __init__(
        self, source: "Sequence[Numbered] | DataFrame", draft: Draft, settings: PrepareSettings
    ) -> None:
        self.draft, self.settings, self._turns = draft, settings, 0
        if isinstance(source, Sequence):
            self._staged = self._stage_files(source)
        else:
            from scglib.spark.corpus import staged

            self._staged = staged.stage_frame(source, draft)
        if settings.is_grouped:
            from scglib.spark.corpus import staged

            with on_spark():
                self._staged, self._turns = staged.grouped(self._staged, draft, settings)
            # A group now holds all of its turns, and so takes the stored one's place.
            self.settings = replace(settings, on_change="replace")

    def tally(self) -> IntakeCounts:
        verdicts = VERDICTS.empty_table()
        if self._any_clash():
            from scglib.spark.corpus import staged

            with on_spark():
                verdicts = staged.verdicts_on(self._staged, self.draft, self.settings)
        return replace(tally_of(self._staged, verdicts), turns=self._turns)

    def write_documents(self, tally: IntakeCounts) -> Fits:
        annotator, state = self.settings.annotator, self.draft.state
        effort = 1 if annotator.startswith("default") else SLOWER
        sizes = [piece.characters for piece in tally.pieces]
        workers = workers_for(sum(sizes) * effort)
        runs = shares_of(sizes, workers.cores, LEAST_TASK_CHARACTERS / effort, MOST_TASK_CHARACTERS)
        shares = [tally.pieces[run.start : run.stop] for run in runs]
        if needs_spark(annotator):
            from scglib.spark.corpus import staged

            with on_spark():
                return staged.write_annotated(shares, annotator, self.draft)
        workers.require_shared(self.draft.work, "--out")
        folder = self.draft.folder("documents")
        written = workers.map(
            lambda own: staging.write_documents(own, annotator, state, folder), shares, "Annotating"
        )
        self.draft.accepted["documents"] = [path for path, _ in written]
        return in_common(fits for _, fits in written)

    def drop_outdated(self, tally: IntakeCounts) -> Fits:
        """Return what fits the `columns` of the corpus's documents that stay."""
        from scglib.spark.corpus import staged

        with on_spark():
            return staged.drop_outdated(self.draft, bool(tally.outdated))

    def write_skipped(self, tally: IntakeCounts) -> None:
        """Write what was set aside, except the records that an earlier run has listed."""
        previous = self.draft.previous
        earlier = previous.read("skipped", SKIPPED) if previous else SKIPPED.empty_table()
        listed = pc.is_in(_places(tally.listed), _places(earlier).combine_chunks())
        if len(fresh := tally.listed.filter(pc.invert(listed))):
            self.draft.write("skipped", fresh)

    def _stage_files(self, files: Sequence[Numbered]) -> list[AnyPath]:
        settings, folder = self.settings, self.draft.work
        workers = workers_for(sum(file.size for _, file in files))
        workers.require_shared(folder, "--out")
        shares = shares_of_files(files, workers.cores)
        return workers.map(
            lambda own: staging.stage(read_records(own, settings), folder), shares, "Reading"
        )

    def _any_clash(self) -> bool:
        """Tell whether a record may share its id, or with --dedupe its text, with any other."""
        previous = self.draft.previous
        for key in ("id", "digest") if self.settings.dedupe else ("id",):
            staged = read_batches(self._staged, [key, "reason"])
            new = _hashes(batch[key].filter(batch["reason"].is_null()) for batch in staged)
            if not len(new):
                return False
            new.sort()
            if (new[1:] == new[:-1]).any():
                return True
            tables = ("documents", "removed") if key == "id" else ("documents",)
            files = [file for table in tables if previous for file in previous.files(table)]
            for batch in read_batches(files, [key]):
                held = hashes_of(batch[key], 0)
                if (new.take(new.searchsorted(held), mode="clip") == held).any():
                    return True
        return False


def _hashes(parts: Iterable[pa.Array]) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.int64), *(hashes_of(part, 0) for part in parts)])


def _places(skipped: pa.Table) -> pa.ChunkedArray:
    what = pc.coalesce(skipped["id"], skipped["detail"])
    parts = skipped["source"], skipped["line"].cast(pa.string()), what
    return pc.binary_join_element_wise(*parts, "\n", null_handling="replace")
