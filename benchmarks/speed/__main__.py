"""Run the benchmarks, and write their figures into docs/performance.md.

python -m benchmarks.speed [NAME...]

Each runs in a process of its own. Data is made once, in SCG_BENCH (scg-bench), from SCG_DATA.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.speed import report
from benchmarks.speed.tools import CORPORA, corpus, machine

# Each one's function, and the cores that it has.
BENCHMARKS = {
    "iteration": ("iteration:measure", 1),
    "whole": ("whole:measure", 2),
    "preparing": ("preparing:measure", 2),
    "kinds": ("kinds:measure", 2),
    "sampling": ("sampling:measure", 2),
    "nightly": ("nightly:measure", 1),
    "costs": ("costs:measure", 1),
    "building": ("building:measure", 2),
    "paper": ("querying:build", 2),
    "querying": ("querying:measure", 1),
    "annotating": ("annotating:measure", 1),
    "deriving": ("deriving:measure", 1),
    "scaling": ("scaling:measure", 2),
}
FIGURES = Path(__file__).with_name("figures.json")
CALL = "import json, pkgutil, sys; print(json.dumps(pkgutil.resolve_name(sys.argv[1])()))"


def run(name: str) -> object:
    function, count = BENCHMARKS[name]
    cores = sorted(os.sched_getaffinity(0))[:count]
    printed = subprocess.check_output(
        [sys.executable, "-c", CALL, f"benchmarks.speed.{function}"],
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    return json.loads(printed, parse_float=lambda text: float(f"{float(text):.4g}"))


def main(names: list[str]) -> None:
    if unknown := set(names) - BENCHMARKS.keys():
        raise SystemExit(f"There is no benchmark {min(unknown)}. Use {', '.join(BENCHMARKS)}.")
    for name in CORPORA:
        corpus(name)
    for name in names or BENCHMARKS:
        found = run(name)
        print(name, json.dumps(found), flush=True)
        figures = json.loads(FIGURES.read_text()) | {name: found}
        figures["machines"][name] = machine()
        FIGURES.write_text(json.dumps(figures, indent=1) + "\n")
    if figures.keys() >= BENCHMARKS.keys():
        report.write(figures)


if __name__ == "__main__":
    main(sys.argv[1:])
