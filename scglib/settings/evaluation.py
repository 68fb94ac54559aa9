"""The settings of the paper's two tasks, and what each changes in training."""

from dataclasses import dataclass
from typing import Any

from scglib.settings.base import Settings, setting
from scglib.settings.parsers import real, strings, switch, whole
from scglib.settings.tasks import EndingsSettings

# benchmarks/settings.py weighs these against others, without the test sets.
TUNED: dict[str, dict[str, Any]] = {
    "ordering": {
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
NOT_EVALUATED = ("warm_start", "partitions", "work_dir")  # it trains from nothing, in one process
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

    def weight(self, preset: str) -> float:
        default = 0.0 if preset == "paper" else EndingsSettings().pmi_weight
        return default if self.pmi_weight is None else self.pmi_weight
