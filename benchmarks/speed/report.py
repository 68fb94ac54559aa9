"""Write the figures into docs/performance.md, between its marks."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks.speed import costs, scaling
from benchmarks.speed.tools import Figures
from scglib.grid.sampling import growing_samples
from scglib.settings.train import TrainSettings

PAGE = Path(__file__).parents[2] / "docs" / "performance.md"
GIGAWORD, CORES, RATE = 4e9, 256, 100e6  # words; and the bytes a second of one process
BIOGRAPHIES, WORDS, CELLS = 27e6, 20_000, 1_350  # their words; and the model of conf/cluster.toml
STAGES = ("prepare", "train", "sketch", "score", "map")
QUERIES = {
    "any": "any one term",
    "1": "1 common term",
    "2": "2 common terms",
    "3": "3 common terms",
}


def write(figures: Figures) -> None:
    page = PAGE.read_text("utf-8")
    for part in (
        machines,
        peers,
        notes,
        stages,
        training,
        limits,
        growth,
        nights,
        cost_checks,
        iterations,
        gigaword,
    ):
        name = part.__name__.replace("cost_checks", "costs")
        start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
        page = re.sub(f"(?s){start}.*?{end}", f"{start}{part(figures)}\n{end}", page)
    PAGE.write_text(page, "utf-8")


def machines(figures: Figures) -> str:
    """Parts can be repeated one at a time, so they need not all be from one machine."""
    parts = defaultdict(list)
    for name, machine in sorted(figures["machines"].items()):
        parts[machine].append(f"`{name}`")
    return "\n".join(f"- {machine}: {', '.join(names)}" for machine, names in parts.items())


def peers(figures: Figures) -> str:
    whole, em, built = figures["whole"], figures["iteration"], figures["building"]
    rows = [
        ("`scg run` on all biographies", "MLlib's LDA", whole["ours"], whole["mllib"]),
        ("Its `prepare`", "our annotator alone", whole["stages"]["prepare"], whole["annotator"]),
        ("`scg demo`", "the first release", whole["demo"], whole["released_demo"]),
    ]
    rows += [
        (f"EM iteration, {stage}", "dense matrices in BLAS", em[stage]["ours"], em[stage]["dense"])
        for stage in ("early", "late")
    ]
    work = f"Building sketches of {built['postings'] / 1e6:.0f}M postings"
    rows.append((work, "Spark SQL's `row_number`", built["ours"], built["window"]))
    rows.append((work, "Spark's `theta_sketch_agg`", built["ours"], built["theta"]))
    rows.append(("The same from any DataFrame", "the same", built["dataframe"], built["theta"]))
    rows += [
        (f"Top 25 of {QUERIES[case]}, {name}", "SciPy", own["ours"][n], own["scipy"][n])
        for n, name in enumerate(("median", "mean"))
        for case, own in figures["querying"].items()
    ]
    million = (1e6 / figures["annotating"][name] for name in ("ours", "spacy"))
    rows.append(("Annotating a million tokens", "spaCy", *million))
    million = (1e6 / figures["deriving"][name] for name in ("ours", "spacy"))
    rows.append(("Events of a million stored tokens", "spaCy's tagger and parser", *million))
    return _table(
        ("Work", "Against", "Ours", "Theirs", "Times as fast"),
        ((what, peer, _time(a), _time(b), _ratio(b / a)) for what, peer, a, b in rows),
    )


def notes(figures: Figures) -> str:
    paper, text, events = figures["paper"], figures["annotating"], figures["deriving"]
    return (
        f"- The paper's size is {paper['documents']:,} documents and "
        f"{paper['exact_postings'] / 1e6:.0f}M postings. One `scg sketch` with a 4 GB heap takes "
        f"{_time(paper['seconds'])}, and keeps {paper['postings'] / 1e6:.0f}M. Its JVM peaks at "
        f"{_size(paper['jvm'])}, the Python driver at {_size(paper['driver'])} and the workers at "
        f"{_size(paper['workers'])}. A whole `scg pmi` then takes {_time(paper['command'])}.\n"
        f"- Over its first 4M tokens, while its caches fill, the annotator is "
        f"{_ratio(text['at_first'] / text['spacy'])} times as fast as spaCy. Their verbs' lemmas "
        f"agree with an F1 of {text['agreement']:.2f}.\n"
        f"- Our events agree with those from spaCy's trees at an F1 of {events['agreement']:.2f}."
    )


def stages(figures: Figures) -> str:
    seconds = figures["whole"]["stages"]
    return _table(("Stage", *STAGES), [("Time", *(_time(seconds[name]) for name in STAGES))])


def training(figures: Figures) -> str:
    names = {
        "full": "Full-batch (`--batches 1`)",
        "sampled": "Growing samples (the default)",
        "narrow": "The same with `--table-bits 16`",
    }
    rows = []
    for case, name in names.items():
        own = figures["sampling"][case]
        order = f"{own['accuracy']:.3f} ({own['low']:.3f} to {own['high']:.3f})"
        rows.append(
            (name, _time(own["seconds"]), f"{own['gap']:+.4f}", order, f"{own['depth']:.3f}")
        )
    return _table(
        ("EM", "Time", "Held-out nats a token, against full-batch", "Order", "Depth"), rows
    )


def nights(figures: Figures) -> str:
    found = figures["nightly"]
    return (
        f"- The run's folder had at most {found['early_files']} files in nights 11 to 26, and "
        f"{found['late_files']} in nights 85 to 100.\n"
        f"- The median of the next eight nights took {_time(found['old'])}. In turns with those, a "
        f"new folder with the same documents took {_time(found['new'])}."
    )


def limits(figures: Figures) -> str:
    em = figures["iteration"]
    own, gigabytes = em["late"]["e_step"], em["table_gb"]
    rows = [
        (f"Arithmetic, at BLAS's {em['peak_gflops']:.0f} GFLOPS", em["arithmetic_seconds"]),
        (f"The tables' traffic alone, {gigabytes:.0f} GB", em["traffic_seconds"]),
        (
            f"The same from main memory, at {em['memory_gb_a_second']:.0f} GB a second",
            gigabytes / em["memory_gb_a_second"],
        ),
    ]
    header = ("Limit, on one core", "Would take", f"Our E-step ({_time(own)}), as a multiple")
    return _table(header, ((what, _time(least), _ratio(own / least)) for what, least in rows))


def growth(figures: Figures) -> str:
    small, large = figures["scaling"].values()
    rows = [("Time", "seconds", _time), ("Python driver", "driver", _size)]
    rows += [("Python workers", "workers", _size), ("All at once", "all", _size)]
    return _table(
        ("", *(f"{count / 1e6:,.0f}M tokens" for count in scaling.TOKENS.values()), "Growth"),
        (
            (what, show(small[k]), show(large[k]), f"{large[k] / small[k]:.2f}")
            for what, k, show in rows
        ),
    )


def cost_checks(figures: Figures) -> str:
    found, rows = figures["costs"], []
    for name, (grid, sentences) in costs.CASES.items():
        cells, own = math.prod(grid), found[name]
        expected = sum(
            _modelled(figures, costs.TOKENS, costs.TOKENS / costs.SENTENCE, costs.WORDS, cells)
        )
        most = 8 * own["table_mb"] + 24 * cells * sentences / 2**20
        rows.append(
            (
                f"{cells:,}",
                f"{sentences:,}",
                _time(own["seconds"]),
                _time(expected),
                _size(own["mb"]),
                _size(most),
            )
        )
    header = (
        "Cells",
        "Sentences in a document",
        "An iteration",
        "Predicted",
        "Memory",
        "At most",
    )
    c, m = (seconds * 1e9 for seconds in _modelled(figures, 1, 0, 1, 1))
    return f"{_table(header, rows)}\n\nThe first row sets c at {c:.2f} ns, and m at {m:.0f} ns."


def _modelled(
    figures: Figures, tokens: float, sentences: float, words: int, cells: int
) -> tuple[float, float]:
    """Return the seconds of an E-step on one core, and of an M-step."""
    base, wider = figures["costs"]["base"], cells / math.prod(costs.CASES["base"][0])
    more = (tokens + 7 * sentences) / (costs.TOKENS * (1 + 7 / costs.SENTENCE))
    maximizing = base["seconds"] - base["e_step"]
    return base["e_step"] * more * wider, maximizing * words / costs.WORDS * wider


def _on_gigaword(figures: Figures, case: str) -> tuple[float, float]:
    """Return the seconds that a full-batch iteration computes, and that it moves tables."""
    found = figures["sampling"]
    # The biographies' E-step is on two cores, and on the default grid.
    scale = GIGAWORD / BIOGRAPHIES * 2 / CORES * CELLS / 320
    computing = found[case]["e_step"] * scale + _modelled(figures, 0, 0, WORDS, CELLS)[1]
    return computing, found[case]["tables"] * 4 * WORDS * CELLS / RATE


def iterations(figures: Figures) -> str:
    rows = []
    for bits, case in ((32, "sampled"), (16, "narrow")):
        computing, moving = _on_gigaword(figures, case)
        tables, share = figures["sampling"][case]["tables"], moving / (moving + computing)
        rows.append((bits, f"{tables:.1f}", _time(moving), _time(computing), f"{share:.0%}"))
    header = "`--table-bits`", "Tables moved (measured)", "Moving", "Computing", "Moving's share"
    return _table(header, rows)


def gigaword(figures: Figures) -> str:
    small, large = (run["stages"] for run in figures["scaling"].values())
    more = scaling.TOKENS["large"] - scaling.TOKENS["small"]

    def scaled(stage: str, cores: int = CORES) -> float:
        return large[stage] + (large[stage] - small[stage]) * GIGAWORD / more * 2 / cores

    computing, moving = _on_gigaword(figures, "narrow")
    tokens = round(figures["sampling"]["tokens"] * GIGAWORD / BIOGRAPHIES)
    plan = growing_samples(TrainSettings(), tokens, 9_900_000, WORDS * CELLS, is_warm=False)
    passes = sum(stretch.share for stretch in plan.stretches)
    maximizing = _modelled(figures, 0, 0, WORDS, CELLS)[1]
    iterating = passes * computing + len(plan.stretches) * (moving + maximizing)
    rows = [
        ("Prepare", "shared among the cores", scaled("prepare")),
        (
            "Train",
            f"the same, and EM: {passes:.1f} passes in 30 iterations",
            scaled("train") + iterating,
        ),
        ("Sketch", "shared among the cores", scaled("sketch")),
        ("Score", "the same, with more cells", scaled("score") * CELLS / 320),
        ("Draw", "on the driver alone", scaled("map", 2)),
    ]
    rows.append(("All", "", sum(row[2] for row in rows)))
    return _table(
        ("Stage", "How it is scaled", "Minutes"),
        ((stage, how, f"{seconds / 60:.0f}") for stage, how, seconds in rows),
    )


def _table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * (lines[0].count("|") - 1) + "|", *lines[1:]])


def _ratio(value: float) -> str:
    if value < 2:
        return f"{value:.2f}"
    return f"{value:.1f}" if value < 20 else f"{value:,.0f}"


def _time(seconds: float) -> str:
    return f"{_ratio(seconds * 1e3)} ms" if seconds < 1 else f"{_ratio(seconds)} s"


def _size(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB"
