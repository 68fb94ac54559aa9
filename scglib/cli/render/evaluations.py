"""Show the results of `scg eval`."""

from typing import Any

from scglib.cli.console import aligned
from scglib.cli.render import results
from scglib.util.wording import counted

VARIANTS = {"mixture": "unigram mixture", "clusters": "Brown clusters", "sentiment": "sentiment"}
CONTROLS = {
    "pmi": "PMI alone",
    "endings_only": "control: the endings alone",
    "other_story": "control: another item's story",
}
BASELINES = {"position": "position alone", "kmeans": "k-means on TF-IDF", "lda": "LDA"}
METHODS = {
    "joint": "joint PMI",
    "pairwise": "pairwise PMI",
    "frequency": "frequency",
    "joint_with_frequency": "joint PMI + log frequency",
    "pairwise_with_frequency": "pairwise PMI + log frequency",
}
UNAIDED = {
    "rare_kinds": "rare kinds, the mean F1 of each true kind's best storyline",
    "agreement": "agreement between seeds, as adjusted mutual information",
}


def format_structure(found: dict[str, Any]) -> list[str]:
    methods = {"storylines and steps": found}
    methods |= {BASELINES[name]: row for name, row in found["baselines"].items()}
    rows = [
        (name, *("" if row[key] is None else f"{row[key]:.3f}" for key in ("kinds", "steps")))
        for name, row in methods.items()
    ]
    return [
        f"{counted(found['documents'], 'document')}, {_seeds(found)}: adjusted mutual information",
        *aligned([("", "kinds", "steps"), *rows], [1, 2]),
        f"{found['unassigned']:.1%} of the documents follow no storyline.",
        f"When their number is not given, {found['found']:,.0f} are found.",
        *(f"  {name}: {found[key]:.3f}" for key, name in UNAIDED.items() if found[key] is not None),
    ]


def format_ordering(found: dict[str, Any]) -> list[str]:
    tested = f"{counted(found['items'], 'pair')} from {counted(found['documents'], 'document')}"
    lines = [line for row in found["examples"] for line in (*results.format_alignment(row), "")]
    lines += [f"{tested}, {_seeds(found)}", *_table({"original preferred": found})]
    if found["kendall_tau"] is not None:
        lines.append(f"Kendall's τ of reorder: {found['kendall_tau']:.3f}")
    return lines


def format_cloze(found: dict[str, Any]) -> list[str]:
    lines = [line for row in found["examples"] for line in (*results.format_ranking(row), "")]
    own = " + ".join(["grid", *(name for key, name in VARIANTS.items() if found["settings"][key])])
    names = {"grid": own, "unnormalised": f"{own}, unnormalised", "plain": "grid"}
    names |= {key: f"grid + {name}" for key, name in VARIANTS.items()} | CONTROLS
    rows = {f"{own} + PMI": found} if found["pmi_weight"] else {}
    rows |= {name: found["parts"][part] for part, name in names.items() if part in found["parts"]}
    return [*lines, f"{counted(found['items'], 'item')}, {_seeds(found)}", *_table(rows)]


def _seeds(found: dict[str, Any]) -> str:
    noun = "seeds" if len(found["seeds"]) > 1 else "seed"
    return f"{noun} {', '.join(map(str, found['seeds']))}"


def _table(rows: dict[str, dict[str, Any]]) -> list[str]:
    table = [("", "accuracy", "95% interval", "spread")]
    for name, row in rows.items():
        spread = "" if row["spread"] is None else f"{row['spread']:.3f}"
        table.append(
            (name, f"{row['accuracy']:.3f}", f"{row['low']:.3f} to {row['high']:.3f}", spread)
        )
    return aligned([row[: 4 if table[1][3] else 3] for row in table], right=[1, 2, 3])


def format_accuracy(found: dict[str, Any]) -> list[str]:
    shares = {row["k"]: row["share"] for row in found["memory"]}
    kinds = list(dict.fromkeys((row["queries"], row["seeds"]) for row in found["recall"]))
    recalls = [("k", "postings", *(f"{seeds} {kind}" for kind, seeds in kinds))]
    for k in found["sizes"]:
        own = (f"{row['found'][9]:.2f}" for row in found["recall"] if row["k"] == k)
        recalls.append((f"{k:,}", f"{shares[k]:.0%}", *own))
    lists = [
        (
            " ".join(row["seeds"]),
            f"{row['k']:,}",
            ", ".join(f"{top['term']} ({top['true_rank']})" for top in row["top"])
            or "none in the sample",
        )
        for row in sorted(found["table"], key=lambda row: len(row["seeds"]))
    ]
    low, high = found["seed_frequencies"]
    return [
        "The top terms in the sketches, with their true ranks:",
        *aligned([("seeds", "k", "terms"), *lists], [1], "  "),
        "",
        "How many of the true top 3 are in the top 10, by the number and kind of seeds",
        f"(each seed is in {low:,} to {high:,} of {counted(found['documents'], found['unit'])}):",
        *aligned(recalls, range(len(recalls[0])), "  "),
    ]


def format_narrative(found: dict[str, Any]) -> list[str]:
    def shown(row: dict[str, float], key: str) -> tuple[str, str]:
        return f"{row[key]:.3f}", f"{row['low']:.3f} to {row['high']:.3f}"

    rows = [
        (METHODS[name], *shown(row, "recall"), *shown(found["multiple_choice"][name], "accuracy"))
        for name, row in found["recall_at_50"].items()
    ]
    header = ("", "recall@50", "95% interval", "1 of 5", "95% interval")
    return [
        f"{counted(found['items'], 'held-out event')}, each among {found['candidates']:,} terms",
        *aligned([header, *rows], [1, 2, 3, 4]),
    ]
