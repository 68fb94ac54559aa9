"""Refuse a model that will not fit in memory, before any time is spent on it."""

import math
from dataclasses import replace
from typing import NamedTuple

from scglib.errors import InputError
from scglib.settings.train import TrainSettings, show_size
from scglib.util import machine

GB = 1 << 30
BASE = 300 << 20  # Python, its libraries and the compiled kernels
# The most float32 tables of vocabulary x cells that are held at once (docs/performance.md).
DRIVER_TABLES, HELD_OUT_TABLES, TASK_TABLES, TASK_TABLES_OF_A_MEMBER = 8, 4, 4, 4


class Bytes(NamedTuple):
    driver: float
    task: float


def needs(settings: TrainSettings, words: int) -> Bytes:
    """Return the memory that training takes. A task has to score with the model too."""
    table = 4 * words * math.prod(settings.grid)
    driver = DRIVER_TABLES + settings.ensemble - 1
    if settings.holdout:
        driver += HELD_OUT_TABLES
    if settings.batches != 1:
        driver += 1  # the running average
    task = TASK_TABLES + TASK_TABLES_OF_A_MEMBER * settings.ensemble
    return Bytes(BASE + driver * table, BASE + task * table)


def check_size(settings: TrainSettings, words: int, task_memory: int | None) -> None:
    """Raise if memory is short, and name settings that would fit. No `task_memory`, no tasks."""
    driver = settings.driver_gb * GB if settings.driver_gb else machine.memory()
    task = settings.task_gb * GB if settings.task_gb and task_memory else task_memory
    limit, need = Bytes(driver or math.inf, task or math.inf), needs(settings, words)

    def fits(own: TrainSettings, count: int) -> bool:
        return all(wanted <= held for wanted, held in zip(needs(own, count), limit, strict=True))

    if fits(settings, words):
        return
    who, flag, wanted, held = "The driver", "--driver-gb", need.driver, limit.driver
    if need.driver <= limit.driver:
        who, flag, wanted, held = "A task", "--task-gb", need.task, limit.task
    width, height, layers = settings.grid
    counts = (n for step in (1000, 100) for n in range(words // step * step, 0, -step))
    grids = ((n, max(1, height * n // width), layers) for n in range(width, 0, -1))
    remedies = []
    if count := next((n for n in counts if fits(settings, n)), None):
        remedies.append(f"--max-vocabulary {count}")
    if grid := next((g for g in grids if fits(replace(settings, grid=g, window=None), words)), ()):
        remedies.append(f"--grid {show_size(grid)}")
    advice = f"{' or '.join(remedies)} would fit. " if remedies else ""
    raise InputError(
        f"{who} needs about {wanted / GB:.2f} GB for {show_size(settings.grid)} cells and "
        f"{words:,} words, and has {held / GB:.2f} GB. {advice}If it has more, say so with {flag}."
    )
