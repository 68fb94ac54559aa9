"""Every stage in turn."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scglib.api.corpus.add import add_documents
from scglib.api.corpus.remove import Removal, remove_documents
from scglib.api.keywords import public
from scglib.api.run.forgetting import discard_pictures, prune_model
from scglib.api.run.stages import Run, RunResult
from scglib.errors import InputError, shell_message
from scglib.schema import REPORT
from scglib.settings.run import RUN_STAGES
from scglib.store.draft import Draft
from scglib.store.kinds import CORPUS
from scglib.store.manifests import numbers_in
from scglib.store.snapshot import DERIVED, Snapshot
from scglib.store.summaries import last_summary
from scglib.synthetic.demo import PLOTS
from scglib.synthetic.generator import stories, write_jsonl
from scglib.util.paths import AnyPath, PathLike, to_path

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from scglib.api.keyword_types import RunKeywords
    from scglib.spark.runtime.map_tasks import DataFrame

logger = logging.getLogger(__name__)

DEMO_FILE = "scg-synthetic-stories.jsonl"
DEMO_STORIES = 2_000


@public(*RUN_STAGES)
def run(
    source: "PathLike | Sequence[PathLike] | DataFrame",
    out: PathLike,
    **settings: "Unpack[RunKeywords]",
) -> RunResult:
    """Prepare, train, sketch, score and draw, doing only what is new.

    The folder gets `corpus`, `model`, `sketches`, `events` (for English), `scores`, `report.html`
    and `summary.json`. A setting that is not given keeps the value of the folder's last run.

    Args:
        source: Files, folders and globs, a Delta table, "table:NAME" or a Spark DataFrame.
        out: The folder or URI to write to.

    Returns:
        The corpus, the model, the sketches and the page's path.

    Example:
        >>> result = scglib.run("stories.jsonl", "out", grid=(4, 4, 5))
        >>> result.summary.documents, result.report.name
        (400, 'report.html')
    """
    job = Run(to_path(out), settings)
    with job.summary.closing():
        with job.summary.timing("prepare"):
            later = [job.sketches.storage, job.scores.storage]
            added = add_documents(job.corpus, source, settings, later)
        try:
            return job.follow(added)
        except InputError as error:
            if not added.added and not added.replaced:
                raise
            done = f"(The new documents are in {job.corpus.path}, and stay there.)"
            raise InputError(f"{shell_message(error)} {done}") from None


@public()
def remove(path: PathLike, ids: str | int | Iterable[str | int], undo: bool = False) -> Removal:
    """Take documents out, and keep their ids out of later additions.

    Given a run or its corpus, it takes out of the model the words that too few documents then hold,
    and brings the sketches, the scores and the page up to date. `vacuum` deletes the old files.

    Args:
        path: A corpus, or the folder of a run.
        ids: One id, or several.
        undo: Let these ids in again, when they are next read. Default: False.

    Returns:
        How many documents were taken out, and which ids were not found.

    Example:
        >>> scglib.remove("out/corpus", "unwanted").not_found
        ['unwanted']
    """
    given = to_path(path)
    is_run = not numbers_in(given) and numbers_in(given / "corpus")
    corpus, folder = (given / "corpus", given) if is_run else (given, given.resolve().parent)
    removal = remove_documents(corpus, ids, undo)
    if undo or not (is_run or given.resolve().name == "corpus"):
        return removal
    try:
        _follow_removal(folder, removal, bool(is_run))
    except InputError as error:
        if removal.removed:
            discard_pictures(folder)
        done = "The documents are out of the corpus, but the rest is not up to date"
        raise InputError(f"{done}: {shell_message(error)}") from None
    return removal


def _follow_removal(folder: AnyPath, removal: Removal, is_run: bool) -> None:
    """`is_run` says that the user named the folder itself, and not the corpus in it."""
    prune_model(folder, Snapshot.open(folder / "corpus", CORPUS), after_removal=True)
    others = [name for name in (*DERIVED, REPORT) if (folder / name).exists()]
    if last_summary(folder):
        job = Run(folder, {}, keep_model=True)
        job.summary.entry["removed"] = removal.removed
        with job.summary.closing():
            job.follow_removal(removal.documents)
    elif others and is_run:
        raise InputError(f"{folder} was not made by scg run. Make its other parts again.")
    elif others and removal.removed:
        logger.warning(f"{', '.join(others)} in {folder} may still hold them. Make those again.")


def demo(out: PathLike) -> RunResult:
    """`run` on synthetic stories."""
    earlier = Draft(to_path(out) / "corpus", CORPUS).previous
    if earlier and not any(
        path.endswith(DEMO_FILE) for path in earlier.manifest["inputs"].get("paths", [])
    ):
        raise InputError(f"{out} holds a corpus that is not the demo's. Choose another --out.")
    with tempfile.TemporaryDirectory(prefix="scg-") as scratch:
        sample = Path(scratch, DEMO_FILE)
        write_jsonl(stories(DEMO_STORIES, plots=PLOTS), sample)
        return run(sample, out, grid=(6, 6, 5), iterations=25, steps=7)
