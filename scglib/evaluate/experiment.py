"""What both tasks do: read the files, settle the settings, and train once for each run."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from scglib.analysis.scorer import Scorer
from scglib.api.apply import local_batches
from scglib.api.apply.tasks import scorer_of
from scglib.api.corpus.recipe import recipe_for
from scglib.api.train import fitting
from scglib.errors import InputError
from scglib.grid.in_process import LocalEngine
from scglib.readers.files.discover import find_inputs
from scglib.schema import ENGLISH, Record, Skip
from scglib.settings.evaluate import NOT_EVALUATED, PAPER, TUNED
from scglib.settings.prepare import ReadSettings
from scglib.settings.train import TrainSettings
from scglib.text.annotators.registry import name_for
from scglib.text.features.recipe import Recipe

logger = logging.getLogger(__name__)

PLAIN = ReadSettings()


class Item(NamedTuple):
    """A test record."""

    source: str
    record: Record

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.source}, line {self.record.line}: {problem}")


def settings_for(task: str, given: Mapping[str, Any]) -> TrainSettings:
    base = PAPER if given.get("preset") == "paper" else TUNED
    own = dict(base[task])
    if "grid" in given:  # a window suits only the grid that it was chosen for
        own.pop("window", None)
    chosen = {key: value for key, value in given.items() if key not in NOT_EVALUATED}
    return TrainSettings.resolve(own | TrainSettings.pick(chosen))


def read_training(path: str, reading: ReadSettings = PLAIN) -> list[list[local_batches.Found]]:
    groups = list(local_batches.read_in_groups(find_inputs([path])[0], reading))
    skips = [item for group in groups for _, item in group if isinstance(item, Skip)]
    if len(skips) == sum(map(len, groups)):
        raise InputError(f"No documents were found in {path}.")
    if skips:
        first = f"first at line {skips[0].line}: {skips[0].detail}"
        logger.warning(f"Training without {len(skips):,} of the records of {path} ({first}).")
    return [[found for found in group if isinstance(found[1], Record)] for group in groups]


def read_test(path: str, reading: ReadSettings = PLAIN) -> list[Item]:
    """Refuse a record that cannot be used, since leaving it out would change the accuracy."""
    return _items(path, reading, ())


def read_documents(path: str, reading: ReadSettings) -> list[Item]:
    """Like `read_test`, but pass over the records that are no documents, as `prepare` does."""
    return _items(path, reading, ("empty", "other_type"))


def _items(path: str, reading: ReadSettings, passed_over: tuple[str, ...]) -> list[Item]:
    items = []
    for group in local_batches.read_in_groups(find_inputs([path])[0], reading):
        for source, item in group:
            if not isinstance(item, Skip):
                items.append(Item(str(source), item))
            elif item.reason not in passed_over:
                raise InputError(f"{source}, line {item.line}: {item.detail}. Mend or remove it.")
    if not items:
        raise InputError(f"No documents were found in {path}.")
    return items


def annotator_of(reading: ReadSettings = PLAIN) -> str:
    return name_for("default", reading.language)


def annotated(groups: list[list[Any]], reading: ReadSettings = PLAIN) -> list[pa.RecordBatch]:
    logger.info(f"Annotating {sum(map(len, groups)):,} documents")
    return [local_batches.batch_of(group, annotator_of(reading)) for group in groups if group]


def check_features(tested: pa.RecordBatch, settings: TrainSettings) -> None:
    Recipe(columns=settings.features).features(tested)


def trained(
    batches: list[pa.RecordBatch], settings: TrainSettings, runs: int, reading: ReadSettings = PLAIN
) -> Iterator[Scorer]:
    language = reading.language or ENGLISH
    for seed in seeds(settings, runs):
        own = replace(settings, seed=seed)
        yield scorer_of(
            fitting.fit(LocalEngine(batches), own, recipe_for(own, language), language=language)
        )


def seeds(settings: TrainSettings, runs: int) -> list[int]:
    """Return each run's first seed. No two runs share a member."""
    return [settings.seed + run * settings.ensemble for run in range(runs)]
