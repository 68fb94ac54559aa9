"""Choose the right ending of a story (section 4.2, Table 1 and Figure 4)."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from scglib.analysis.cohesion import Cohesion
from scglib.analysis.endings import Ranking, places_of, rank
from scglib.analysis.scorer import Scorer
from scglib.api.apply import local_batches
from scglib.api.train import fitting
from scglib.evaluate import experiment
from scglib.evaluate.exact import index_of_lists
from scglib.evaluate.experiment import Item
from scglib.evaluate.measures import accuracy
from scglib.readers.records import candidates
from scglib.readers.records.columns import fold
from scglib.schema import Sentence, sentences_column
from scglib.settings.evaluate import ClozeSettings
from scglib.settings.prepare import ReadSettings
from scglib.settings.train import TrainSettings
from scglib.sketch.sampling import Sampler
from scglib.text.features.terms import KINDS
from scglib.util.ragged import lists_of, starts_of
from scglib.util.rows import to_builtins

logger = logging.getLogger(__name__)

ANSWERS = ("answerrightending", "answer")  # each counts from 1
VARIANTS = ("mixture", "clusters", "sentiment")  # each is a setting, and a row of Table 1


def evaluate(train: str, test: str, given: Mapping[str, Any]) -> dict[str, Any]:
    reading = ReadSettings.among(given)
    settings, options = experiment.settings_for("cloze", given), ClozeSettings.among(given)
    weight = options.weight(settings.preset, settings.temper)
    items = experiment.read_test(test, reading)
    answers = [answer_of(item, options.ending_columns) for item in items]
    tested = local_batches.with_endings(
        experiment.annotated([items], reading)[0],
        options.ending_columns,
        experiment.annotator_of(reading),
    )
    experiment.check_features(tested, settings)
    batches = experiment.annotated(experiment.read_training(train, reading), reading)
    cohesion = exact_cohesion(batches) if weight else None

    marks: dict[str, list[np.ndarray]] = defaultdict(list)
    examples: list[dict[str, Any]] = []
    for scorer in experiment.trained(batches, settings, options.runs, reading):
        logger.info("Testing")
        rankings = rank(scorer, scorer.read(tested), cohesion, weight)
        for part, field in _PARTS.items():
            if field != "pmi" or cohesion:
                marks[part].append(marks_of(rankings, answers, field))
        for part, batch in _controls(tested).items():
            others = rank(scorer, scorer.read(batch), cohesion, weight)
            marks[part].append(marks_of(others, answers, "score"))
        examples = examples or _examples(scorer, tested, rankings[: options.examples], answers)
    bare = settings.to_dict() | dict.fromkeys(VARIANTS, False)
    for variant in ("plain", *VARIANTS) if options.variants else ():
        varied = TrainSettings.resolve(bare | ({} if variant == "plain" else {variant: True}))
        if varied == settings:
            marks[variant] = marks["grid"]
            continue
        logger.info("The variant: %s", variant)
        for scorer in experiment.trained(batches, varied, options.runs, reading):
            rankings = rank(scorer, scorer.read(tested), None, 0)
            marks[variant].append(marks_of(rankings, answers, "normalised"))
    return {
        **accuracy(marks.pop("all")),
        "items": len(items),
        "parts": {part: accuracy(runs) for part, runs in marks.items()},
        "pmi_weight": weight,
        "seeds": experiment.seeds(settings, options.runs),
        "settings": fitting.recorded(settings),
        "examples": examples,
    }


_PARTS = {"all": "score", "grid": "normalised", "unnormalised": "unnormalised", "pmi": "pmi"}


def marks_of(rankings: list[Ranking], answers: list[int], field: str) -> np.ndarray:
    """Endings that tie for the best share the credit, as do all of a story that has no ranking."""
    marks = []
    for ranking, answer in zip(rankings, answers, strict=True):
        values = np.array([getattr(ending, field) or 0.0 for ending in ranking.endings])
        best = np.array(places_of(ranking.endings, values)) == 1
        marks.append(best[answer] / best.sum())
    return np.array(marks)


def exact_cohesion(batches: list[pa.RecordBatch], terms: str = "all") -> Cohesion:
    """Index the training stories as `scg sketch -k all` does."""
    lists = pa.concat_arrays([KINDS[terms].in_rows(batch) for batch in batches])
    return Cohesion(Sampler(index_of_lists(lists), "all"), KINDS[terms])


def _controls(tested: pa.RecordBatch) -> dict[str, pa.RecordBatch]:
    """Return the items with their stories blanked, and with each one's taken from another."""
    starts = starts_of(tested["sentences"])
    blank = sentences_column([[Sentence("", [], [], [], [])] * int(starts[-1])]).flatten()
    others = tested["sentences"].take(np.roll(np.arange(len(tested)), len(tested) // 2))
    return {
        name: pa.RecordBatch.from_arrays([stories, tested["endings"]], ["sentences", "endings"])
        for name, stories in (("endings_only", lists_of(starts, blank)), ("other_story", others))
    }


def _examples(
    scorer: Scorer, tested: pa.RecordBatch, rankings: list[Ranking], answers: list[int]
) -> list[dict[str, Any]]:
    stories = scorer.read(tested[: len(rankings)])
    return [
        {"id": tested["id"][n].as_py(), "story": stories.texts(n), "answer": answers[n], **row}
        for n, row in enumerate(to_builtins(rankings))
    ]


def answer_of(item: Item, wanted: Sequence[str] = ()) -> int:
    columns = item.record.columns
    endings = candidates.endings_of(columns, wanted)
    if (count := len(endings)) < 2:
        raise item.error(f"it has fewer than two endings. {candidates.WHERE}")
    if not all(ending.strip() for ending in endings):
        raise item.error("one of its endings is blank.")
    answer = next((value for name, value in columns.items() if fold(name) in ANSWERS), "")
    with suppress(ValueError):
        return range(1, count + 1).index(float(answer))  # type: ignore[arg-type]
    raise item.error(
        f'it needs AnswerRightEnding or answer, a number from 1 to {count}, not "{answer}".'
    )
