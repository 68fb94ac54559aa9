"""The settings of each stage."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from scglib.errors import InputError
from scglib.settings.base import Settings, preset_setting, setting
from scglib.settings.parsers import (
    count_or_all,
    extents,
    file_or,
    name,
    one_of,
    real,
    string,
    strings,
    switch,
    whole,
)
from scglib.settings.reading import ReadSettings

MOST_CELLS = 1_000_000  # far beyond use: with 20,000 words, one table would take 80 GB


@dataclass(frozen=True)
class PrepareSettings(ReadSettings):
    annotator: str = setting("default", name, "NAME", "default, spacy[:MODEL] or sparknlp[:MODELS]")
    dedupe: bool = setting(False, switch, "", "skip a text that is already in under another id")
    on_change: str = setting(
        "skip", one_of("skip", "fail"), "skip|fail", "what to do when a known id has new text"
    )
    max_bad_share: float = setting(
        0.05, real(0, 1), "SHARE", "fail if more of the records are malformed or conflicting"
    )


@dataclass(frozen=True)
class Selection(Settings):
    """Which of a corpus's documents to use. The default is all of them."""

    stage = "select"

    where: str = setting("", string, "SQL", "use the documents that meet this condition")
    containing: tuple[str, ...] = setting(
        (), strings, "TERM...", "use the documents that hold every term; a,b means a or b"
    )
    sample: int | str = setting(
        "all", count_or_all(1), "N|all", "use this many documents, chosen by a hash of their ids"
    )


@dataclass(frozen=True)
class TrainSettings(Settings):
    stage = "train"
    paper: ClassVar[Mapping[str, Any]] = {
        "iterations": 200,
        "tolerance": 0.0,
        "stop_words": "none",
        "prior": 0.01,
        "start": "uniform",
        "init": "random",
    }

    preset: str = preset_setting()
    grid: tuple[int, int, int] = setting(
        (8, 8, 5), extents("8x8x5"), "XxYxZ", "the cells across, down and deep"
    )
    window: tuple[int, int] | None = setting(
        None, extents("3x3"), "XxY", "the cells that share words (default: a third of the grid)"
    )
    iterations: int = setting(30, whole(1), "N", "the most EM iterations")
    tolerance: float = setting(
        1e-6, real(0, 1), "GAIN", "stop when the objective gains less, relative; 0 never stops"
    )
    seed: int = setting(0, whole(0), "S", "the seed of the starting point")
    min_count: int = setting(5, whole(1), "N", "leave out words seen fewer times")
    max_vocabulary: int = setting(20_000, whole(1), "N", "keep at most this many words")
    stop_words: str = setting(
        "english",
        file_or("english", "none"),
        "english|none|FILE",
        "the lemmas to leave out; a file has one on each line",
    )
    prior: float = setting(
        0.02, real(1e-6, 1e3), "COUNT", "the count added to a word in each cell, on average"
    )
    start: str = setting(
        "learned", one_of("learned", "uniform"), "learned|uniform", "where documents may begin"
    )
    init: str = setting(
        "position",
        one_of("position", "random"),
        "position|random",
        "position: each layer starts from the words of its part of the documents",
    )
    partitions: int | None = setting(
        None, whole(1), "N", "the tasks in an iteration (default: one for each core)"
    )
    work_dir: str | None = setting(
        None, name, "DIR", "a scratch folder that the driver and every task can reach"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if math.prod(self.grid) > MOST_CELLS:
            raise InputError(f"--grid {show(self.grid)} has more than {MOST_CELLS:,} cells.")
        if any(size > extent for size, extent in zip(self.window_size, self.grid, strict=False)):
            raise InputError(
                f"The window {show(self.window_size)} is larger than the grid's "
                f"{show(self.grid[:2])} layers. Choose a smaller --window or a larger --grid."
            )

    @property
    def window_size(self) -> tuple[int, int]:
        """The window. The default stays narrower than the grid, or all cells would be alike."""
        width, height = (max(1, min(n - 1, max(2, round(n / 3)))) for n in self.grid[:2])
        return self.window or (width, height)


@dataclass(frozen=True)
class SketchSettings(Settings):
    stage = "sketch"

    k: int | str = setting(
        10_000, count_or_all(2), "N|all", "the documents kept for each term; all is an exact index"
    )
    terms: str = setting("verbs", one_of("verbs", "all"), "verbs|all", "the lemmas to index")
    hash_seed: int = setting(0, whole(-(2**63)), "S", "the seed of the documents' permutation")


@dataclass(frozen=True)
class PmiSettings(Settings):
    stage = "pmi"
    paper: ClassVar[Mapping[str, Any]] = {"min_df": 50}

    preset: str = preset_setting()
    top: int = setting(25, whole(1), "N", "how many terms to list")
    min_df: int = setting(50, whole(0), "N", "leave out terms found in fewer documents")


RUN_STAGES = (PrepareSettings, Selection, TrainSettings, SketchSettings)
STAGES = (*RUN_STAGES, PmiSettings)


def show(sizes: tuple[int, ...]) -> str:
    return "x".join(map(str, sizes))
