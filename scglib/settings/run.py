"""The settings of a whole run, and the list of every stage's."""

from dataclasses import dataclass

from scglib.settings.apply import TASKS, ScoreSettings
from scglib.settings.base import Settings, setting
from scglib.settings.edit import EDITS
from scglib.settings.evaluate import EVALUATIONS
from scglib.settings.explore import (
    CompareSettings,
    MapSettings,
    PageSettings,
    SimilarSettings,
    StorylineSettings,
)
from scglib.settings.outputs import RemoveSettings, StoreSettings, VacuumSettings
from scglib.settings.parsers import switch, whole
from scglib.settings.prepare import ExportSettings, PrepareSettings, Selection
from scglib.settings.sketches import QUERIES, SketchSettings
from scglib.settings.train import TrainSettings


@dataclass(frozen=True)
class RunSettings(Settings):
    stage = "run"

    retrain: bool = setting(
        False, switch, "", "if the corpus has changed, train on, and add storylines for new kinds"
    )


@dataclass(frozen=True)
class RunScoreSettings(ScoreSettings):
    """Coherence costs about as much as training, so a run leaves it out unless asked."""

    shuffles: int = setting(0, whole(0, 10_000), "N", "add coherence, against so many orders")


RUN_STAGES = (
    RunSettings,
    StoreSettings,
    PrepareSettings,
    Selection,
    TrainSettings,
    SketchSettings,
    RunScoreSettings,
    PageSettings,
)
STAGES = (
    *RUN_STAGES,
    ExportSettings,
    *QUERIES,
    MapSettings,
    StorylineSettings,
    CompareSettings,
    SimilarSettings,
    *TASKS,
    *EVALUATIONS,
    *EDITS,
    RemoveSettings,
    VacuumSettings,
)
