"""Show the results of a model's tasks."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from scglib.cli.console import aligned
from scglib.cli.render.storylines import quoted, spoken
from scglib.readers.records.build import shorten

if TYPE_CHECKING:
    from scglib.structure.model import Structure

Row = dict[str, Any]


def named(row: Row, structure: "Structure | None") -> Row:
    """Add the names of a result's storyline, and of its sentences' steps."""
    if not structure or (storyline := row.get("storyline")) is None:
        return row
    if isinstance(row.get("sentences"), list):
        sentences = [
            own | {"name": structure.name_of(storyline, own["step"])} for own in row["sentences"]
        ]
        row = row | {"sentences": sentences}
    return row | {"name": structure.name_of(storyline)}


def format_results(task: str, rows: Iterable[Row]) -> Iterator[str]:
    if task == "score":
        yield from _scores(rows)
        return
    render = {
        "align": format_alignment,
        "reorder": _reordering,
        "endings": format_ranking,
        "next": _forecast,
    }[task]
    for number, row in enumerate(rows):
        if number:
            yield ""
        yield from render(row)


def format_alignment(row: Row) -> list[str]:
    steps = ["step"] if row.get("storyline") is not None else []
    names = ["name"] * len(steps)
    header = (*steps, "layer", "cell", "confidence", *names, "salient", "sentence")
    places = [
        (
            *(str(s[name]) for name in (*steps, "z", "cell")),
            f"{s['confidence']:.2f}",
            *(shorten(s[key], 40) for key in names),
            ", ".join(s["salient"]),
            _one(s["text"]),
        )
        for s in row["sentences"]
    ]
    title = _title(row)
    if places and "storyline" in row:
        title += f": storyline {_storyline(row)}" if steps else ": no storyline"
    return [title, *aligned([header, *places] if places else [], range(len(steps) + 3), "  ")]


def format_ranking(row: Row) -> list[str]:
    names = ["score", "normalised", "unnormalised", "pmi"]
    names = [name for name in names if any(e[name] is not None for e in row["endings"])]
    endings = [
        (
            str(ending["rank"] or ""),
            *(_number(ending[name]) for name in names),
            _one(ending["text"]) + _flag(ending) + (" (right)" if n == row.get("answer") else ""),
        )
        for n, ending in enumerate(row["endings"])
    ]
    table = [("rank", *names, "ending"), *endings] if endings else []
    story = [f"  {_one(sentence)}" for sentence in row.get("story", ())]
    return [_title(row), *story, *aligned(table, range(len(names) + 1), "  ")]


def _scores(rows: Iterable[Row]) -> list[str]:
    counts = "sentences", "tokens", "unknown"
    values = "log_likelihood", "per_token", "coherence"
    table, more = [], []
    for row in rows:
        more = ["storyline"] if "storyline" in row else []
        table.append(
            (
                _name(row),
                row["status"],
                *(f"{row[name]:,}" for name in counts),
                *(_number(row[name]) for name in values),
                *(_storyline(row) for _ in more),
            )
        )
    return aligned([("id", "status", *counts, *values, *more), *table], right=range(2, 8))


def _forecast(row: Row) -> list[str]:
    if row["storyline"] is None:
        return [_title(row)]
    lines = [f"{_name(row)}: storyline {_storyline(row)}, at step {row['step']}"]
    if not row["ordered"]:
        lines.append("  No order was found in its steps, so these are only the commonest.")
    steps = [(f"{s['chance']:.0%}", f"step {s['step']}", spoken(s)) for s in row["next"]]
    *shown, last = aligned([*steps, (f"{row['ends']:.0%}", "it ends", "")], [0], "  ")
    for line, step in zip(shown, row["next"], strict=True):
        lines += [line, *quoted(step["example"], 10)]
    return [*lines, last]


def format_neighbours(found: Row) -> list[str]:
    if not found["results"]:
        return ["No other document has any of its words."]
    names = "similarity", "words", "path"
    rows = [
        (
            *(_number(row[name]) for name in names),
            _storyline(row),
            row["id"],
            shorten(row["opening"], 80),
        )
        for row in found["results"]
    ]
    return aligned([(*names, "storyline", "id", "opening"), *rows], range(3))


def _reordering(row: Row) -> list[str]:
    title = _title(row)
    if row["score"] is not None:
        how = "the best order" if row["exact"] else "the best order found"
        title += f": {how} scores {row['score']:.2f}, and the given one {row['given_score']:.2f}"
    pairs = zip(map(str, row["order"]), map(_one, row["sentences"]), strict=True)
    return [title, *aligned(pairs, [0], "  ")]


def _title(row: Row) -> str:
    return _name(row) + _flag(row)


def _storyline(row: Row) -> str:
    return "none" if row["storyline"] is None else f"{row['storyline']} ({row['name']})"


def _flag(row: Row) -> str:
    return f" ({row['status']})" if row["status"] != "ok" else ""


def _name(row: Row) -> str:
    return str(row["id"] or f"{row['source']}, line {row['line']}")


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _one(text: str) -> str:
    return " ".join(text.split())
