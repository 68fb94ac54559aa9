"""Train a grid, in this process or on Spark."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from scglib.api import fitting
from scglib.api.corpus import Corpus, Source, selected
from scglib.api.inheriting import resolve
from scglib.api.model import GridEnsemble, GridModel, model_of
from scglib.api.recipes import recipe_for
from scglib.api.review import check_annotator
from scglib.api.warming import check_fits, split_warm_start
from scglib.errors import InputError
from scglib.grid.memory import InMemory, features_of
from scglib.settings.base import share_out
from scglib.settings.stages import Selection
from scglib.settings.training import TrainSettings
from scglib.store.draft import Draft, previous_state
from scglib.store.models import Trained, read_model, write_model
from scglib.store.snapshot import PathLike, Snapshot, local_path
from scglib.text.features import Recipe

logger = logging.getLogger(__name__)


class SequentialGrid:
    """The settings of a grid to be trained. The keywords are the flags of `scg train`.

    `warm_start` is a model or its path. Its settings stand in for those that are not given.
    """

    def __init__(self, grid: Any = None, window: Any = None, **settings: Any) -> None:
        given, self._earlier = split_warm_start({"grid": grid, "window": window, **settings})
        stored = self._earlier.settings if self._earlier else None
        self._settings = TrainSettings.resolve(given, stored)
        if self._earlier:
            check_fits(self._earlier, self._settings)

    def fit(self, corpus: Any) -> Any:
        """Train on Spark from a Corpus, its path or a prepared DataFrame, or here from lists.

        Lists are documents > sentences > features, and are taken as given: no stop list applies.
        The result is a `GridModel`, or a `GridEnsemble` if `ensemble` is above 1.
        """
        settings, earlier = self._settings, self._earlier
        if isinstance(corpus, Corpus | str | os.PathLike) or hasattr(corpus, "mapInArrow"):
            recipe = recipe_for(settings)
            return model_of(_fit_on_spark(Source(corpus), settings, recipe, earlier, None))
        features = features_of(corpus)
        if not len(features):
            raise InputError("The collection is empty: there are no documents to train on.")
        if settings.features:
            raise InputError("Lists have no columns. Put your features into the sentences' lists.")
        as_given = replace(settings, stop_words="none")
        engine = InMemory([pa.RecordBatch.from_arrays([features], ["features"])])
        return model_of(fitting.fit(engine, as_given, recipe_for(as_given), earlier))

    def __repr__(self) -> str:
        plain = TrainSettings().to_dict()
        changed = [f"{k}={v!r}" for k, v in self._settings.to_dict().items() if v != plain[k]]
        return f"SequentialGrid({', '.join(changed)})"


def plan(
    given: dict[str, Any], previous: Snapshot | None, quiet: bool = False
) -> tuple[TrainSettings, Recipe, Trained | None]:
    """Return the settings and recipe for an output, and any model to start from."""
    own, earlier = split_warm_start(given)
    stored = earlier.settings if earlier else previous.manifest["settings"] if previous else None
    settings = resolve(TrainSettings, own, stored, quiet or bool(earlier))
    if earlier:
        check_fits(earlier, settings)
    return settings, recipe_for(settings), earlier


def train(corpus: PathLike, out: PathLike, **given: Any) -> GridModel | GridEnsemble:
    """Train a stored corpus into a folder, unless the model there is of the same making."""
    selection, own = share_out(given, Selection, TrainSettings)
    previous = previous_state(out, "model")
    settings, recipe, earlier = plan(own, previous)
    source = Source(selected(corpus, selection, previous))
    if previous and source.new_batches(previous.manifest["inputs"]) == []:
        stored = read_model(previous)
        same = stored.settings == fitting.recorded(settings)
        same &= replace(stored.recipe, classes={}) == recipe
        if same and (not earlier or _digest(earlier) in (_digest(stored), _origin(stored))):
            logger.info("The model is up to date")
            return model_of(stored)
    with Draft(out, "model", previous) as draft:
        trained = _fit_on_spark(source, settings, recipe, earlier, draft.work)
        write_model(trained, draft)
    return model_of(trained)


def _fit_on_spark(
    source: Source,
    settings: TrainSettings,
    recipe: Recipe,
    earlier: Trained | None,
    scratch: Path | None,
) -> Trained:
    from scglib.spark import frames, session, training

    inputs = source.inputs
    if earlier:
        check_annotator(earlier.annotator, source.annotator, "The model of --warm-start")
        inputs = inputs | {"warm_start": _digest(earlier)}
    with frames.explained():
        frame = source.frame()
        if not (settings.work_dir or scratch or session.is_local(frame.sparkSession)):
            raise InputError(
                "Training on a cluster needs work_dir: a folder that the driver and every "
                "executor mount, such as one in a Databricks Volume."
            )
        with _work_folder(local_path(settings.work_dir) if settings.work_dir else scratch) as work:
            shards = training.Shards(frame, recipe, work, settings.partitions)
            trained = fitting.fit(shards, settings, recipe, earlier)
    return replace(trained, inputs=inputs, annotator=source.annotator)


def _digest(model: Trained) -> str:
    return hashlib.sha256(model.fit.parameters.words.tobytes()).hexdigest()[:32]


def _origin(model: Trained) -> str | None:
    return model.inputs.get("warm_start")


@contextmanager
def _work_folder(parent: Path | None) -> Iterator[Path]:
    try:
        if parent:
            parent.mkdir(parents=True, exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix="scg-", dir=parent, ignore_cleanup_errors=True)
    except OSError as error:
        raise InputError(f"--work-dir {parent} cannot be written: {error.strerror}.") from None
    with folder as name:
        Path(name).chmod(0o755 if parent is None else parent.stat().st_mode)  # executors' user
        yield Path(name).resolve()
