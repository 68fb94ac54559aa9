"""Show storylines, with their steps."""

import textwrap
from typing import Any

from scglib.cli.console import aligned
from scglib.readers.records.build import shorten
from scglib.schema import OTHER
from scglib.util.rows import to_builtins
from scglib.util.wording import counted

Row = dict[str, Any]

WIDTH, QUOTED = 100, 110  # characters of a line, and of an example
MAIN, MAIN_STEPS = 5, 8  # the storylines that a run prints, and the steps of each
ONWARD = 3  # the moves shown for a step
PLACES = ("start", "early", "middle", "late", "end")
LEGEND = (
    "Each step: the share of the storyline's documents that have it, where, and its words.",
    "> 2: step 2 comes next more often than by chance.  ~ 2: it often does, but as by chance.",
)


def format_storylines(found: Row, documents: int) -> list[str]:
    """`documents` is the number in the whole corpus."""
    lines = [line for row in found["storylines"] for line in (*_in_full(row), "")]
    sampled = counted(found["sampled"], "document")
    if found["selection"]:
        which = f"{sampled} drawn from the selection ({found['selection']})"
    else:
        which = f"all {sampled}" if found["sampled"] == documents else f"a sample of {sampled}"
    return [*lines, *LEGEND, _totals(found, which)]


def format_main(found: Row) -> list[str]:
    """The largest storylines, briefly."""
    rows = sorted(found["storylines"], key=lambda row: -row["share"])
    lines = []
    for row in rows[:MAIN]:
        lines += [_title(row), *_brief(row), ""]
    more = f"{counted(len(rows), 'storyline')} in all. " if rows[MAIN:] else ""
    which = f"{counted(found['sampled'], 'document')} that the model learned from"
    return [*lines, more + _totals(found, which)]


def _totals(found: Row, documents: str) -> str:
    return f"Of {documents}, {_percent(found['unassigned'])} follow no storyline."


def _title(row: Row) -> str:
    note = "" if row["ordered"] else "  (no order was found in its steps)"
    if all(step["label"] == OTHER for step in row["steps"]):
        note = "  (no words mark any step)"
    return f"{row['storyline']:>2} {_percent(row['share']):>4}  {row['label']}{note}"


def _brief(row: Row) -> list[str]:
    """The commonest steps that have words: those with a place in order, and then the rest."""
    named = sorted((s for s in row["steps"] if s["label"] != OTHER), key=lambda s: -s["share"])
    shown = sorted(named[:MAIN_STEPS], key=lambda step: (not step["settled"], step["step"]))
    steps = [(_place(step), _percent(step["share"]), spoken(step)) for step in shown]
    return aligned(steps, [1], " " * 9)


def _in_full(row: Row) -> list[str]:
    steps = [
        (str(step["step"]), _percent(step["share"]), _place(step), spoken(step), _next(row, step))
        for step in row["steps"]
    ]
    words = ", ".join(f"{word['word']} {word['share']:.0%}" for word in row["keywords"][:7])
    lines = [_title(row), *_wrapped(f"words: {words}")]
    for line, step in zip(aligned(steps, [0, 1], " " * 9), row["steps"], strict=True):
        lines += [line, *quoted(step["example"], 18)]
    if row["examples"]:
        lines.append(f"{' ' * 9}typical: {', '.join(row['examples'])}")
    return lines + [f"{' ' * 9}unusual: {odd['id']}. {odd['detail']}" for odd in row["unusual"]]


def spoken(step: Row) -> str:
    """Return a step's label, after its speaker if it has one."""
    return f"{shorten(step['speaker'], 20)}: {step['label']}" if step["speaker"] else step["label"]


def quoted(text: str | None, indent: int) -> list[str]:
    return [f"{' ' * indent}“{shorten(' '.join(text.split()), QUOTED)}”"] if text else []


def _place(step: Row) -> str:
    if not step["settled"] or step["position"] is None:
        return "varies"
    return PLACES[int(step["position"] * len(PLACES))]


def _next(row: Row, step: Row) -> str:
    moves = [move for move in row["transitions"] if move["from"] == step["step"]][:ONWARD]
    return "  ".join(
        f"{'>' if move['ordered'] else '~'} {move['to']} ({move['share']:.0%})" for move in moves
    )


def _percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=" " * 9, subsequent_indent=" " * 16)


def as_json(storylines: Any) -> Row:
    return {
        "storylines": to_builtins(storylines),
        "sampled": storylines.sampled,
        "selection": storylines.selection,
        "unassigned": storylines.unassigned,
    }
