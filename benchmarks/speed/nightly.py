"""A hundred nights, each with a small delivery, a run and a vacuum."""

import json
import shutil
import statistics
from pathlib import Path

from benchmarks.speed.tools import WORK, Figures, biographies, require, scg

FIRST, NIGHTS, EACH = 4_000, 100, 10  # documents at the start, nights, and documents in each
COUNTED, TIMED = 16, 8  # nights; small files wait to be merged for eight
SOURCE, OLD, NEW = WORK / "deliveries", WORK / "nightly", WORK / "first-night"


def measure() -> Figures:
    for folder in (SOURCE, OLD):
        shutil.rmtree(folder, ignore_errors=True)
    SOURCE.mkdir(parents=True)
    texts, files = biographies("short"), []
    for night in range(NIGHTS + 1):
        _deliver(texts, night)
        _night(OLD)
        files.append(sum(path.is_file() for path in OLD.rglob("*")))
    # The first ten nights are passed over, since a vacuum keeps the last ten summaries.
    early, late = max(files[11:][:COUNTED]), max(files[-COUNTED:])
    return {"early_files": early, "late_files": late, **side_by_side(texts)}


def side_by_side(texts: list[str]) -> Figures:
    """Take turns with a folder that got the same documents at once: a machine's speed drifts."""
    shutil.rmtree(NEW, ignore_errors=True)
    _night(NEW)
    turns = []
    for night in range(NIGHTS + 1, NIGHTS + 1 + TIMED):
        _deliver(texts, night)
        turns.append((_night(OLD), _night(NEW)))
    summaries = (json.loads((out / "summary.json").read_bytes()) for out in (OLD, NEW))
    counts = {(summary["documents"], summary["scored"]) for summary in summaries}
    require(counts == {(FIRST + night * EACH, EACH)}, "the documents")
    old, new = map(statistics.median, zip(*turns, strict=True))
    return {"old": old, "new": new}


def _deliver(texts: list[str], night: int) -> None:
    end = FIRST + night * EACH
    rows = ({"id": n, "text": texts[n]} for n in range(end - EACH if night else 0, end))
    (SOURCE / f"{night}.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")


def _night(out: Path) -> float:
    seconds = scg("run", SOURCE, "--out", out)["seconds"]
    scg("vacuum", out, "--older-than", 0)
    return seconds
