"""Compare storylines and steps with known kinds and stages, which training never sees."""

import logging
from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from sklearn.metrics import adjusted_mutual_info_score

from scglib.errors import InputError
from scglib.evaluate import baselines
from scglib.evaluate.experiment import Item, annotated, read_documents
from scglib.parallel.storylines.documents import Documents
from scglib.parallel.storylines.learning import learn
from scglib.schema import ENGLISH
from scglib.settings.evaluate import StructureSettings
from scglib.settings.prepare import ReadSettings
from scglib.settings.train import MOST_STORYLINES
from scglib.structure.kinds import NONE
from scglib.structure.model import Structure
from scglib.structure.plan import Plan
from scglib.text.features.recipe import Recipe
from scglib.text.features.sources import entries_of
from scglib.util.ragged import starts_of

logger = logging.getLogger(__name__)

UNKNOWN = -1  # in place of a true kind or stage
LEAST_OF_A_KIND = 30  # documents, for it to count among the rare kinds


class Truth(NamedTuple):
    kinds: np.ndarray  # of each document
    stages: np.ndarray  # of each sentence
    owners: np.ndarray  # each sentence's document

    @property
    def has_stages(self) -> bool:
        return bool((self.stages != UNKNOWN).any())

    def agreement(self, kinds: np.ndarray | None, steps: np.ndarray) -> dict[str, float | None]:
        """Steps are judged within each true kind, and weighted by its labelled sentences."""
        found: dict[str, float | None] = {"kinds": None, "steps": None}
        if kinds is not None and self.kinds.max() > 0:
            known = self.kinds != UNKNOWN
            found["kinds"] = adjusted_mutual_info_score(self.kinds[known], kinds[known])
        if kinds is not None:  # a step is numbered within its storyline
            steps = kinds[self.owners] * (steps.max() + 2) + steps
        within, labelled = self.kinds[self.owners], self.stages != UNKNOWN
        parts = [labelled & (within == kind) for kind in np.unique(within[labelled])]
        if parts:
            scores = [adjusted_mutual_info_score(self.stages[part], steps[part]) for part in parts]
            found["steps"] = float(np.average(scores, weights=[part.sum() for part in parts]))
        return found

    def rare_kinds(self, storylines: np.ndarray) -> float | None:
        """Return the mean, over the true kinds, of the F1 of the storyline that matches best."""
        known = self.kinds != UNKNOWN
        sizes, found = np.bincount(self.kinds[known]), storylines[known]
        if len(sizes) < 2 or sizes.max() < LEAST_OF_A_KIND:
            return None
        shared = np.zeros((len(sizes), max(found.max(), 0) + 1))
        np.add.at(shared, (self.kinds[known][found != NONE], found[found != NONE]), 1)
        scores = 2 * shared / np.add.outer(sizes, shared.sum(axis=0))
        return float(scores.max(axis=1)[sizes >= LEAST_OF_A_KIND].mean())


def evaluate(path: str, given: Mapping[str, Any]) -> dict[str, Any]:
    settings, reading = StructureSettings.among(given), ReadSettings.among(given)
    items, language = read_documents(path, reading), reading.language or ENGLISH
    table = pa.Table.from_batches(annotated([items], reading)).select(["id", "sentences"])
    batch = table.combine_chunks().to_batches()[0]
    lengths = np.diff(starts_of(batch["sentences"]))
    truth = _truth(items, lengths, settings, path)
    count = settings.storylines or min(max(int(truth.kinds.max()) + 1, 1), MOST_STORYLINES)
    documents = Documents.here(batch, lengths.mean(), Recipe())

    def learned(plan: Plan) -> Structure:
        if not (structure := learn(documents, plan)):
            raise InputError(f"The documents of {path} have no words in common.")
        return structure

    seeds, runs, unassigned = list(range(settings.seed, settings.seed + settings.runs)), [], []
    others: dict[str, list[dict[str, float | None]]] = {}
    unaided = []
    for seed in seeds:
        logger.info(f"Seed {seed}: learning storylines, and then the baselines")
        steps = settings.steps if truth.has_stages else 1  # they would not be judged
        plan = Plan(
            count, None, steps, seed, settings.storylines_from, language, encoder=settings.encoder
        )
        structure = learned(plan)
        kinds, _, placed = structure.place(batch)
        free = learned(plan._replace(storylines=None, steps=1))
        unaided.append(free.storylines(batch))
        found = {"rare_kinds": truth.rare_kinds(unaided[-1]), "found": len(free.lines)}
        runs.append(truth.agreement(kinds, placed) | found)
        unassigned.append(np.mean(kinds == NONE))
        each = round(np.mean([line.size for line in structure.lines.values()]))
        for name, guess in baselines.guesses(batch, count, each, seed, language).items():
            others.setdefault(name, []).append(truth.agreement(*guess))
    between = [adjusted_mutual_info_score(*pair) for pair in combinations(unaided, 2)]
    return {
        **_means(runs),
        "agreement": float(np.mean(between)) if between else None,
        "baselines": {name: _means(own) for name, own in others.items()},
        "unassigned": float(np.mean(unassigned)),
        "documents": len(items),
        "storylines": count,
        "seeds": seeds,
        "runs": runs,
    }


def _means(runs: list[dict[str, Any]]) -> dict[str, float | None]:
    return {
        key: None if value is None else float(np.mean([run[key] for run in runs]))
        for key, value in runs[0].items()
    }


def _truth(items: list[Item], lengths: np.ndarray, settings: StructureSettings, path: str) -> Truth:
    kinds, stages = [], []
    for item, length in zip(items, lengths.tolist(), strict=True):
        record = item.record
        listed = entries_of(record.columns.get(settings.stage_column), length + len(record.blanks))
        if len(listed) != length + len(record.blanks):
            raise item.error(
                f'"{settings.stage_column}" has {len(listed)} entries for {length} sentences. Give '
                "the text as a list of sentences, and one stage or null for each."
            )
        own = entries_of(record.columns.get(settings.kind_column), 1)
        kinds.append(own[0] if len(own) == 1 else None)  # a list of several is no one kind
        stages += [stage for n, stage in enumerate(listed) if n not in record.blanks]
    truth = Truth(_numbered(kinds), _numbered(stages), np.repeat(np.arange(len(items)), lengths))
    names = sorted({name for item in items for name in item.record.columns})
    defaults, lacking = StructureSettings(), []
    for key in ("kind_column", "stage_column"):
        if (name := getattr(settings, key)) not in names:
            lacking.append(name)
            if name != getattr(defaults, key) or len(lacking) == 2:
                raise InputError(
                    f'{path} has no column "{name}". It has: {", ".join(names) or "no others"}. '
                    "Name the right ones with --kind-column and --stage-column."
                )
    return truth


def _numbered(values: list[Any]) -> np.ndarray:
    numbers: dict[str, int] = {}
    return np.array(
        [UNKNOWN if v in (None, "") else numbers.setdefault(str(v), len(numbers)) for v in values]
    )
