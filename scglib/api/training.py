"""Train a grid, in this process or on Spark."""

import logging
import os
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from scglib.api.corpus import Corpus, Source, selected
from scglib.api.inheriting import resolve
from scglib.api.model import GridModel
from scglib.api.recipes import recipe_for
from scglib.errors import InputError, ScgWarning
from scglib.grid import em
from scglib.grid.documents import Vocabulary
from scglib.grid.geometry import Geometry
from scglib.grid.initial import Survey, initial_parameters
from scglib.grid.memory import InMemory, features_of
from scglib.grid.parameters import Hmm, Statistics
from scglib.settings.base import share_out
from scglib.settings.stages import Selection, TrainSettings, show
from scglib.store.draft import Draft, previous_state
from scglib.store.models import Trained, read_model, write_model
from scglib.store.snapshot import PathLike, local_path
from scglib.text.features import Recipe

logger = logging.getLogger(__name__)


class Engine(Protocol):
    """Where the documents are, and the three passes over them."""

    def count_terms(self, min_count: int, most: int) -> pa.Table:
        """Count the features. Those that the limits rule out may be left out."""

    def encode(self, vocabulary: Vocabulary, layers: int) -> Survey:
        """Turn features into word ids, for `expect`."""

    def expect(self, hmm: Hmm) -> Statistics:
        """Take the E-step."""


class SequentialGrid:
    """The settings of a grid to be trained. The keywords are the flags of `scg train`."""

    def __init__(self, grid: Any = None, window: Any = None, **settings: Any) -> None:
        self._settings = TrainSettings.resolve({"grid": grid, "window": window, **settings})

    def fit(self, corpus: Any) -> GridModel:
        """Train on Spark from a Corpus, its path or a prepared DataFrame, or here from lists.

        Lists are documents > sentences > features, and are taken as given: no stop list applies.
        """
        settings = self._settings
        if isinstance(corpus, Corpus | str | os.PathLike) or hasattr(corpus, "mapInArrow"):
            recipe = recipe_for(settings.stop_words)
            return GridModel(_fit_on_spark(Source(corpus), settings, recipe, None))
        features = features_of(corpus)
        if not len(features):
            raise InputError("The collection is empty: there are no documents to train on.")
        as_given = replace(settings, stop_words="none")
        return GridModel(_fit(InMemory(features), as_given, Recipe(), {}, None))

    def __repr__(self) -> str:
        plain = TrainSettings().to_dict()
        changed = [f"{k}={v!r}" for k, v in self._settings.to_dict().items() if v != plain[k]]
        return f"SequentialGrid({', '.join(changed)})"


def train(corpus: PathLike, out: PathLike, **given: Any) -> GridModel:
    """Train a stored corpus into a folder, unless the model there is of the same making."""
    selection, own = share_out(given, Selection, TrainSettings)
    previous = previous_state(out, "model")
    settings = resolve(TrainSettings, own, previous.manifest["settings"] if previous else None)
    source, recipe = Source(selected(corpus, selection, previous)), recipe_for(settings.stop_words)
    if previous and source.new_batches(previous.manifest["inputs"]) == []:
        stored = read_model(previous)
        if (stored.settings, stored.recipe) == (_recorded(settings), recipe):
            logger.info("The model is up to date")
            return GridModel(stored)
    with Draft(out, "model", previous) as draft:
        trained = _fit_on_spark(source, settings, recipe, draft.work)
        write_model(trained, draft)
    return GridModel(trained)


def _fit_on_spark(
    source: Source, settings: TrainSettings, recipe: Recipe, scratch: Path | None
) -> Trained:
    from scglib.spark import frames, session, training

    with frames.explained():
        frame = source.frame()
        if not (settings.work_dir or scratch or session.is_local(frame.sparkSession)):
            raise InputError(
                "Training on a cluster needs work_dir: a folder that the driver and every "
                "executor mount, such as one in a Databricks Volume."
            )
        with _work_folder(local_path(settings.work_dir) if settings.work_dir else scratch) as work:
            shards = training.Shards(frame, recipe, work, settings.partitions)
            return _fit(shards, settings, recipe, source.inputs, source.annotator)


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


def _fit(
    engine: Engine,
    settings: TrainSettings,
    recipe: Recipe,
    inputs: dict[str, Any],
    annotator: dict[str, str] | None,
) -> Trained:
    geometry = Geometry(settings.grid, settings.window_size)
    if any(
        1 < size == extent for size, extent in zip(geometry.window, geometry.shape, strict=False)
    ):
        message = (
            f"The window {show(geometry.window)} spans the {show(geometry.shape[:2])} layers, so "
            "the cells along that axis will all hold the same words. Choose a smaller --window."
        )
        warnings.warn(message, ScgWarning, stacklevel=3)
    logger.info("Counting words")
    limits = settings.min_count, settings.max_vocabulary
    vocabulary = Vocabulary.select(engine.count_terms(*limits), *limits)
    if not vocabulary.terms:
        raise InputError(
            f"The vocabulary is empty: no word is counted {settings.min_count} or more times. "
            "Add documents, or lower --min-count."
        )
    survey = engine.encode(vocabulary, geometry.layers)
    tokens = int(vocabulary.counts.sum())
    logger.info(
        f"Training {show(geometry.shape)} cells on {survey.documents:,} documents, "
        f"{tokens:,} tokens and {len(vocabulary.terms):,} words"
    )
    start = initial_parameters(geometry, survey, settings)
    report = _reporter(settings.iterations, tokens)
    fit = em.fit(start, vocabulary.counts, engine.expect, settings, report)
    sizes = survey.documents, survey.sentences
    return Trained(fit, vocabulary, recipe, *sizes, _recorded(settings), inputs, annotator)


def _recorded(settings: TrainSettings) -> dict[str, Any]:
    """Return the settings that a model stores. Where the scratch files lay is not one of them."""
    return {key: value for key, value in settings.to_dict().items() if key != "work_dir"}


def _reporter(iterations: int, tokens: int) -> Callable[[em.History], None]:
    times = [time.monotonic()]

    def report(history: em.History) -> None:
        times.append(time.monotonic())
        done = len(history.log_likelihood)
        recent = times[1:][-11:] if done > 1 else times  # the first may include compiling
        left = round((recent[-1] - recent[0]) / (len(recent) - 1) * (iterations - done))
        logger.info(
            f"Iteration {done}/{iterations}: log-likelihood "
            f"{history.log_likelihood[-1] / tokens:.4f} a token, {left // 60}:{left % 60:02d} left",
            extra={"progress": (done, iterations)},
        )

    return report
