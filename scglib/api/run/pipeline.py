"""Every stage in turn."""

import logging
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scglib.api.corpus.add import add_documents
from scglib.api.corpus.remove import Removal, remove_documents
from scglib.api.keywords import public
from scglib.api.model.grids import GridEnsemble, GridModel
from scglib.api.run.forgetting import discard_pictures, prune_model
from scglib.api.run.stages import Run, RunResult
from scglib.errors import InputError, shell_message
from scglib.schema import REPORT
from scglib.store.draft import Draft
from scglib.store.kinds import CORPUS
from scglib.store.manifests import numbers_in
from scglib.store.snapshot import DERIVED, Snapshot
from scglib.store.summaries import last_summary
from scglib.synthetic.generator import stories, write_jsonl
from scglib.util.paths import AnyPath, PathLike, to_path

if TYPE_CHECKING:
    from scglib.spark.runtime.map_tasks import DataFrame

logger = logging.getLogger(__name__)

DEMO_FILE = "scg-synthetic-stories.jsonl"
DEMO_STORIES = 2_000


@public()
def run(
    source: "PathLike | Sequence[PathLike] | DataFrame",
    out: PathLike,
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
    where: str | None = None,
    containing: str | Sequence[str] | None = None,
    sample: int | str | None = None,
    retrain: bool | None = None,
    preset: str | None = None,
    grid: str | Sequence[int] | None = None,
    window: str | Sequence[int] | None = None,
    iterations: int | None = None,
    batches: int | None = None,
    tolerance: float | None = None,
    holdout: float | None = None,
    patience: int | None = None,
    reserve: int | None = None,
    storylines: int | None = None,
    steps: int | None = None,
    seed: int | None = None,
    ensemble: int | None = None,
    warm_start: PathLike | GridModel | GridEnsemble | None = None,
    min_count: int | None = None,
    max_vocabulary: int | None = None,
    stop_words: PathLike | None = None,
    clusters: bool | None = None,
    cluster_count: int | None = None,
    sentiment: bool | None = None,
    features: str | Sequence[str] | None = None,
    feature_weight: int | None = None,
    mixture: bool | None = None,
    smoothing: float | None = None,
    temper: float | None = None,
    anchor: float | None = None,
    sharing: float | None = None,
    prior: float | None = None,
    move_prior: float | None = None,
    start: str | None = None,
    end: str | None = None,
    init: str | None = None,
    partitions: int | None = None,
    table_bits: int | None = None,
    work_dir: PathLike | None = None,
    driver_gb: float | None = None,
    task_gb: float | None = None,
    k: int | str | None = None,
    terms: str | None = None,
    hash_seed: int | None = None,
    shuffles: int | None = None,
    examples: bool | None = None,
    color_by: str | None = None,
    relevance: float | None = None,
) -> RunResult:
    """Prepare, train, sketch, score and draw, doing only what is new.

    The folder gets `corpus`, `model`, `sketches`, `events` (for English), `scores`, `report.html`
    and `summary.json`. A setting that is not given keeps the value of the folder's last run.

    Args:
        source: Files, folders and globs, a Delta table, "table:NAME" or a Spark DataFrame.
        out: The folder or URI to write to.
        text_column: The column that holds the text. By default it is "text", or else the obvious
            one.
        id_column: The column that holds the id, or "none". By default it is "id", or else a hash of
            the text.
        group_by: Make one document of the rows that share this column's value, with each row
            as a sentence. "none" does not.
        order_by: With `group_by`, the column of numbers or times that orders the rows. By default
            they are as they were read.
        speaker_column: The column that says who speaks each row or sentence. It is kept as
            "speaker", and is a feature.
        header: False if a CSV file or a workbook has no row of names. Its columns are then
            "1", "2" and so on. Default: True.
        language: The text's language, such as "de". By default it is English, or that of a
            spaCy model.
        format: Read every file in this format, such as "csv", or "lines" for one document on each
            line. Default: "auto".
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
        where: Use only the documents that meet this Spark SQL condition.
        containing: Use only the documents that hold every one of these terms. "a,b" means a or b.
        sample: Use this many of the documents that are left, chosen by a hash of their ids.
            Default: "all".
        retrain: If the corpus has changed, train on from the model that is there. Otherwise that
            model is kept. Default: False.
        preset: "paper" selects the method as its paper states it. Default: "default".
        grid: The cells across, down and deep, as a tuple or as "8x8x5". Default: (8, 8, 5).
        window: The cells, across and down, that share words. By default it is a third of the grid.
        iterations: The most EM iterations. Default: 30.
        batches: Take this many steps in an iteration, each on a part of the documents. 1 is
            full-batch EM. By default, an iteration on a large corpus is one step on a sample.
        tolerance: Stop when the objective's relative gain is smaller. 0 never stops.
            Default: 1e-06.
        holdout: Hold out this share of the documents, and keep the iteration that is best on them.
            Default: 0.0.
        patience: With `holdout`, stop this many iterations after the best one. Default: 3.
        reserve: Measure order on about this many documents, at most a tenth of all, which EM leaves
            out. 0 does not measure it. Default: 500.
        storylines: How many storylines to learn; 0 for none. By default the documents decide.
        steps: How many steps each storyline has. By default its documents decide.
        seed: The seed of the starting point. Default: 0.
        ensemble: Train this many grids, from successive seeds. Default: 1.
        warm_start: Start from this model, or the one at this path. Its cells and storylines keep
            their ids, and its settings stand in for those that are not given.
        min_count: Leave out the words that fewer documents hold. Default: 5.
        max_vocabulary: Keep at most this many words. Default: 20000.
        stop_words: The words to leave out: "language" for its stop list, "english", "none", or a
            file with one on each line.
            "labels" counts every word, and only hides the stop list. Default: "labels".
        clusters: Add each word's Brown cluster as a feature. Default: False.
        cluster_count: How many Brown clusters to find. Default: 500.
        sentiment: Add each sentence's sentiment as a feature. Default: False.
        features: Your own columns that give features for each sentence.
        feature_weight: Count the sentiment, and your own features, this many times in a sentence.
            Default: 1.
        mixture: Learn which words to leave to a unigram model. Default: False.
        smoothing: The unigram's share in every cell. Default: 0.0.
        temper: Raise the words' probabilities to this power. Default: 1.0.
        anchor: How firmly training ties layers to position. 0 does not. Default: 60.0.
        sharing: How much of a cell's words are its column's and its layer's. By default it is
            higher where words say less of position.
        prior: The count that is added to a word in each cell, on average. Default: 0.02.
        move_prior: The count that is added to each move, start and end. Default: 0.01.
        start: "learned" or "uniform": where documents may begin. Default: "learned".
        end: "paths" learns where documents stop, for their paths alone. "learned" scores by it too,
            and "none" does not learn it. Default: "paths".
        init: "position" starts each layer from the words of its part of the documents, and "random"
            from noise. Default: "position".
        partitions: The tasks in an iteration. By default there is one for each core.
        table_bits: 16 halves the bytes that an iteration moves between machines, and rounds each
            number by up to 0.05%. Default: 32.
        work_dir: A scratch folder that the driver and every task can reach.
        driver_gb: The memory that the driver may use. By default it is the machine's.
        task_gb: The memory that a task may use. By default it is its share of the executor's.
        k: How many documents each term keeps. "all" makes an exact index. Default: 10000.
        terms: What to index: "verbs", the "events" of each participant, "all" lemmas, or your own
            lists as "column:NAME". Default: "verbs".
        hash_seed: The seed of the documents' permutation. Default: 0.
        shuffles: How many other orders coherence is measured against. 0 leaves it out. Default: 0.
        examples: Show documents' text and ids on the page. Default: True.
        color_by: Colour the cells by one of your columns, or by "year".
        relevance: Choose the words shown, from the distinctive (0) to the frequent (1).
            Default: 0.6.

    Returns:
        The corpus, the model, the sketches and the page's path.

    Example:
        >>> result = scglib.run("stories.jsonl", "out", grid=(4, 4, 5))
        >>> result.summary.documents, result.report.name
        (400, 'report.html')
    """
    given = locals().copy()
    job = Run(to_path(out), given)
    with job.summary.closing():
        with job.summary.timing("prepare"):
            later = [job.sketches.storage, job.scores.storage]
            added = add_documents(job.corpus, source, given, later)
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
        write_jsonl(stories(DEMO_STORIES), sample)
        return run(sample, out, grid=(6, 6, 5), iterations=25)
