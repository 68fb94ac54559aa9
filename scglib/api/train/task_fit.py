"""Train by tasks, in a scratch folder and with checkpoints."""

import logging
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from scglib.api.corpus.source import Source
from scglib.api.explore.vetting import vetted
from scglib.api.train import fitting
from scglib.api.train.storylines import check_edits, check_encoder, check_speaker, with_storylines
from scglib.errors import InputError
from scglib.parallel.train.engine import TaskEngine
from scglib.schema import language_of
from scglib.settings.train import OF_STORYLINES, TrainSettings
from scglib.store.checkpoints import CHECKPOINTS, Checkpoints
from scglib.store.draft import Draft
from scglib.store.models import TrainedModel
from scglib.structure.model import Structure
from scglib.text.annotators.base import check_annotator
from scglib.text.features.recipe import Recipe
from scglib.util.paths import AnyPath, remove_tree, to_path, why

logger = logging.getLogger(__name__)


def fit_by_tasks(
    source: Source,
    settings: TrainSettings,
    recipe: Recipe,
    earlier: TrainedModel | None,
    draft: Draft | None,
    storylines: Structure | None = None,
    forerunner: TrainedModel | None = None,
) -> TrainedModel:
    """Train the grid, from an `earlier` one if there is any.

    Unless storylines are given, they go on from any that a `forerunner` or that model has.
    """
    check_speaker(settings, recipe, source)
    check_edits(settings, forerunner or earlier)
    check_encoder(settings, storylines, forerunner or earlier)
    inputs, checkpoints = source.inputs, None
    if earlier:
        check_annotator(earlier.annotator, source.annotator, "The model of --warm-start")
        inputs = {**inputs, "warm_start": earlier.id}
    # Their classes and their storylines are handed on.
    is_same = forerunner is None or forerunner is earlier
    earlier = earlier and vetted(earlier, source)
    forerunner = earlier if is_same or not forerunner else vetted(forerunner, source)
    work_dir = to_path(settings.work_dir).absolute() if settings.work_dir else None
    # A DataFrame cannot be told from another, so its training cannot be taken up again.
    home = (draft.root / CHECKPOINTS if draft else work_dir) if source.inputs else None
    rows = source.rows(recipe.fields, recipe.columns)
    if not (work_dir or draft or rows.workers.is_local):
        raise InputError(
            "Training on a cluster needs work_dir: a URI, or a folder that the driver and "
            "every executor mount, such as one in a Databricks Volume."
        )
    with _work_folder(work_dir or (draft.work if draft else None)) as work:
        engine = TaskEngine(rows, work, settings.partitions, settings.table_bits)
        if home:
            grid_alone = {
                k: v for k, v in fitting.recorded(settings).items() if k not in OF_STORYLINES
            }
            making = grid_alone, asdict(recipe), {**inputs, "corpus": None}
            by_shard = settings.mixture or (settings.batches or 1) > 1  # then partitions matter too
            checkpoints = Checkpoints(home, [making, by_shard and engine.partitions], engine)
            if draft and checkpoints.others and not checkpoints.folder.exists():
                logger.info("Starting afresh: the checkpoint is of other settings or documents")
        trained = fitting.fit(
            engine, settings, recipe, earlier, checkpoints, language_of(source.annotator)
        )
    if source.turns:
        inputs = {**inputs, "turns": source.turns}
    checked = inputs.get("batches", {})
    trained = replace(trained, inputs=inputs, annotator=source.annotator, checked=checked)
    trained = with_storylines(trained, source, settings, forerunner, storylines, home)
    if checkpoints and not draft:
        checkpoints.clear()
    return trained


@contextmanager
def _work_folder(parent: AnyPath | None) -> Iterator[AnyPath]:
    if not parent:
        with tempfile.TemporaryDirectory(prefix="scg-", ignore_cleanup_errors=True) as private:
            yield Path(private).resolve()
        return
    folder = parent.resolve() / f"scg-{uuid.uuid4().hex}"
    try:
        folder.mkdir(parents=True)
        if isinstance(folder, Path):
            with suppress(OSError):  # executors may run as another user
                folder.chmod(folder.parent.stat().st_mode)
    except OSError as error:
        raise InputError(f"--work-dir {parent} cannot be written: {why(error)}.") from None
    try:
        yield folder
    finally:
        remove_tree(folder)
