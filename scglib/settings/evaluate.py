"""The settings of the papers' tasks, and what each changes in training."""

from dataclasses import dataclass
from typing import Any

from scglib.settings.apply import EndingsSettings
from scglib.settings.base import Settings, preset_setting, setting
from scglib.settings.parsers import (
    count_or_all,
    counts,
    kind_of_terms,
    name,
    one_of,
    real,
    strings,
    switch,
    whole,
)
from scglib.settings.sketches import RANKS
from scglib.settings.train import MOST_STORYLINES, OF_STORYLINES

# The papers' tasks are of one kind of document, and need neither storylines nor a measure of order.
PLAIN = {"anchor": 0.0, "sharing": 0.0, "reserve": 0, "storylines": 0, "end": "none"}
# benchmarks/settings.py weighs these against others, without the test sets.
TUNED: dict[str, dict[str, Any]] = {
    "ordering": {
        **PLAIN,
        "grid": (4, 4, 8),
        "window": (2, 2),
        "iterations": 15,
        "init": "random",
        "stop_words": "none",
        "min_count": 4,
        "end": "learned",
        "temper": 0.3,
        "smoothing": 0.1,
        "prior": 0.05,
        "move_prior": 0.1,
        "ensemble": 10,
    },
    "cloze": {
        **PLAIN,
        "grid": (8, 8, 5),
        "iterations": 30,
        "init": "random",
        "stop_words": "english",
        "sentiment": True,
        "feature_weight": 3,
        "temper": 0.3,
        "smoothing": 0.3,
        "ensemble": 5,
    },
}
# An evaluation trains from nothing, in one process.
NOT_EVALUATED = ("warm_start", "partitions", "work_dir", "task_gb", "reserve", *OF_STORYLINES)
# Frozen, and laid over the paper preset. The paper gives no window for ordering, and no min_count.
PAPER: dict[str, dict[str, Any]] = {
    "ordering": {"grid": (3, 3, 15), "window": (2, 2), "iterations": 3, "min_count": 1},
    "cloze": {"grid": (15, 15, 6), "window": (5, 5), "min_count": 5},
}


@dataclass(frozen=True)
class EvalSettings(Settings):
    stage = "eval"

    runs: int = setting(1, whole(1, 100), "N", "repeat with other seeds, and report the spread")
    examples: int = setting(0, whole(0), "N", "show so many test items, as Figures 4 and 5 do")


@dataclass(frozen=True)
class OrderingSettings(EvalSettings):
    stage = "ordering"

    drop_first: bool = setting(False, switch, "", "leave out each first sentence: the headline")
    reorder: bool = setting(False, switch, "", "also reorder shuffled documents, for Kendall's τ")


@dataclass(frozen=True)
class ClozeSettings(EvalSettings):
    stage = "cloze"

    ending_columns: tuple[str, ...] = setting((), strings, "COLUMN...", "as in scg endings")
    variants: bool = setting(False, switch, "", "train each variant of Table 1")
    pmi_weight: float | None = setting(
        None, real(0, 1e6), "WEIGHT", "of the PMI (default: as in endings; 0 for the paper)"
    )

    def weight(self, preset: str, temper: float) -> float:
        if preset == "paper" and self.pmi_weight is None:
            return 0.0
        return EndingsSettings(pmi_weight=self.pmi_weight).weight(temper)


@dataclass(frozen=True)
class TrialSettings(Settings):
    """What both trials of sketches take."""

    preset: str = preset_setting()
    terms: str = setting("verbs", kind_of_terms, "verbs|events|all|column:NAME", "as in scg sketch")
    hash_seed: int = setting(0, whole(-(2**63)), "S", "the seed of the documents' permutation")
    seed: int = setting(0, whole(0), "S", "the seed by which queries are drawn")
    min_df: int = setting(50, whole(0), "N", "leave out terms found in fewer documents")


@dataclass(frozen=True)
class AccuracySettings(TrialSettings):
    stage = "sketches"

    sizes: tuple[int, ...] = setting(
        (),
        counts(2),
        "K...",
        "the values of k (default: those that keep 10% to 80% of the postings)",
    )
    rank: str = setting("pmi", one_of(*RANKS), "|".join(RANKS), "the ranking to test")
    queries: int = setting(200, whole(1), "N", "how many to draw, of each kind and length")
    table_terms: tuple[str, ...] = setting(
        (),
        strings,
        "TERM...",
        "the seeds of Table 1 (default: plead admit convict, if they are common)",
    )


@dataclass(frozen=True)
class NarrativeSettings(TrialSettings):
    stage = "narrative-cloze"

    k: int | str = setting(10_000, count_or_all(2), "N|all", "as in scg sketch")
    queries: int = setting(2_000, whole(1), "N", "the most documents to hold out")
    context: int = setting(3, whole(1, 50), "N", "the nearest events that are given")


@dataclass(frozen=True)
class StructureSettings(Settings):
    stage = "structure"

    kind_column: str = setting("kind", name, "COLUMN", "each document's true kind")
    stage_column: str = setting("stages", name, "COLUMN", "a list of each sentence's true stage")
    storylines: int | None = setting(
        None,
        whole(1, MOST_STORYLINES),
        "N",
        "how many to learn (default: the number of true kinds)",
    )
    storylines_from: str = setting(
        "all", one_of("all", "opening"), "all|opening", "as in scg train"
    )
    encoder: str | None = setting(None, name, "MODEL", "as in scg train")
    steps: int | None = setting(None, whole(1, 50), "N", "as in scg train")
    seed: int = setting(0, whole(0), "S", "the first run's seed")
    runs: int = setting(1, whole(1, 100), "N", "repeat with other seeds, and report the means")


EVALUATIONS = (
    StructureSettings,
    OrderingSettings,
    ClozeSettings,
    AccuracySettings,
    NarrativeSettings,
)
