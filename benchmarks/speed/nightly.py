"""A hundred nights, each with a small delivery, a run and a vacuum."""

import json
import shutil
import statistics

from benchmarks.speed.tools import WORK, Figures, biographies, require, scg

FIRST, NIGHTS, EACH = 4_000, 100, 10  # documents at the start, nights, and documents in each
COMPARED = 16  # nights, which is twice as many as small files may wait to be merged


def measure() -> Figures:
    source, out, texts = WORK / "deliveries", WORK / "nightly", biographies("short")
    for folder in (source, out):
        shutil.rmtree(folder, ignore_errors=True)
    source.mkdir(parents=True)
    seconds, files = [], []
    for night in range(NIGHTS + 1):
        end = FIRST + night * EACH
        rows = ({"id": n, "text": texts[n]} for n in range(end - EACH if night else 0, end))
        (source / f"{night}.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
        seconds.append(scg("run", source, "--out", out)["seconds"])
        scg("vacuum", out, "--older-than", 0)
        files.append(sum(path.is_file() for path in out.rglob("*")))
    summary = json.loads((out / "summary.json").read_bytes())
    require((summary["documents"], summary["scored"]) == (end, EACH), "the documents")
    # The first ten nights are passed over, since a vacuum keeps the last ten summaries.
    return {
        name: {"seconds": statistics.median(seconds[own]), "files": max(files[own])}
        for name, own in (("early", slice(11, 11 + COMPARED)), ("late", slice(-COMPARED, None)))
    }
