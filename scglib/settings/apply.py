"""The settings of what a trained model is asked to do."""

from dataclasses import dataclass

from scglib.settings.base import Settings, setting
from scglib.settings.parsers import file_or, real, strings, whole

PMI_WEIGHT = 0.1  # for an untempered grid; benchmarks/pmi_weight.py weighs it against others


@dataclass(frozen=True)
class ScoreSettings(Settings):
    stage = "score"

    shuffles: int = setting(
        30, whole(0, 10_000), "N", "the orders that coherence is measured against; 0 leaves it out"
    )


@dataclass(frozen=True)
class AlignSettings(Settings):
    stage = "align"

    salient: int = setting(3, whole(0), "N", "the most salient words to list for a sentence")


@dataclass(frozen=True)
class ReorderSettings(Settings):
    stage = "reorder"

    beam: int = setting(64, whole(1, 10_000), "N", "the orders kept at each step of the search")


@dataclass(frozen=True)
class EndingsSettings(Settings):
    stage = "endings"

    ending_columns: tuple[str, ...] = setting(
        (), strings, "COLUMN...", "where the endings are (default: endings, or ending1, ending2)"
    )
    sketches: str | None = setting(
        None,
        file_or(),
        "SKETCHES",
        "add the PMI between a story's terms and an ending's",
        accepts="PathLike | SketchIndex",
    )
    pmi_weight: float | None = setting(
        None,
        real(0, 1e6),
        "WEIGHT",
        f"what that PMI is multiplied by (default: {PMI_WEIGHT} times the model's --temper)",
    )

    def weight(self, temper: float) -> float:
        """Return the PMI's weight. Tempering shrinks a grid's scores, so the default follows it."""
        return PMI_WEIGHT * temper if self.pmi_weight is None else self.pmi_weight


@dataclass(frozen=True)
class NextSettings(Settings):
    stage = "next"

    top: int = setting(3, whole(1), "N", "the most steps to list")


@dataclass(frozen=True)
class FollowSettings(Settings):
    stage = "storylines"


@dataclass(frozen=True)
class FeaturesSettings(Settings):
    stage = "features"


TASKS = (ScoreSettings, AlignSettings, ReorderSettings, EndingsSettings, NextSettings)
