"""A document that is made of rows, such as a conversation: its turns, and how they are stored."""

import json
from collections.abc import Collection
from itertools import accumulate
from typing import Any, NamedTuple

from scglib.readers.records.build import from_sentences
from scglib.readers.records.values import as_string
from scglib.schema import SPEAKER, TURNS, Record, Skip, list_in


class Turn(NamedTuple):
    text: str
    columns: dict[str, Any]  # strings and lists
    # With an order of categories, the rank of its own. With no order, its mark from `survey`.
    mark: int | None = None
    moment: Any = 0  # sorts it within its group
    source: str | None = None  # the file and the line, of a turn that was just read
    line: int = 0

    @classmethod
    def of(cls, row: Record, source: str | None) -> "Turn":
        columns = {name: _entry(cell) for name, cell in row.columns.items() if name != TURNS}
        mark = int(row.columns[TURNS]) if TURNS in row.columns else None
        return cls(row.text, columns, mark, source=source, line=row.line)

    @property
    def slot(self) -> tuple[Any, str]:
        """When it was said, and by whom."""
        return self.moment, str(self.columns.get(SPEAKER))

    @property
    def said(self) -> tuple[Any, ...]:
        """What it has in common with itself, when it is delivered again."""
        return *self.slot, self.text


def values_in(turns: list[Turn], name: str) -> list[str]:
    """Return a column's values in turn, without its blanks."""
    return [as_string(turn.columns[name]) for turn in turns if name in turn.columns]


def document_of(
    key: str, line: int, turns: list[Turn], order_by: str | None, of_turns: Collection[str]
) -> Record | Skip:
    """Join turns. A column `of_turns` is a list if its values differ. Any other has its last."""
    columns, lists, gaps, earlier = {}, [], {}, {}
    for name in sorted({name for turn in turns for name in turn.columns}):
        entries, values = [turn.columns.get(name) for turn in turns], values_in(turns, name)
        differ = len(set(values)) > 1
        if name in (SPEAKER, order_by) or (differ and name in of_turns):
            columns[name] = as_string(entries)
            lists.append(name)
            continue
        columns[name] = values[-1]
        if differ:
            earlier[name] = entries
        elif None in entries:
            gaps[name] = [n for n, entry in enumerate(entries) if entry is None]
    layout = {"lengths": [len(turn.text) for turn in turns], "lists": lists, "gaps": gaps}
    if earlier:
        layout["earlier"] = earlier
    if any(turn.mark is not None for turn in turns):
        layout["marks"] = [turn.mark for turn in turns]
    columns[TURNS] = json.dumps(layout, separators=(",", ":"))
    return from_sentences(line, (turn.text for turn in turns), key, columns)


def lists_in(document: Record) -> list[str]:
    """Name the columns that have an entry for each turn."""
    return json.loads(document.columns[TURNS])["lists"]


def turns_of(document: Record) -> list[Turn]:
    """Undo `document_of`, exactly."""
    columns = dict(document.columns)
    layout = json.loads(columns.pop(TURNS))
    lengths = layout["lengths"]
    starts = accumulate((length + 1 for length in lengths), initial=0)
    marks = layout.get("marks", [None] * len(lengths))
    turns = [
        Turn(document.text[start : start + length], {}, mark)
        for start, length, mark in zip(starts, lengths, marks, strict=False)
    ]
    for name, cell in columns.items():
        entries = json.loads(cell) if name in layout["lists"] else [_entry(cell)] * len(turns)
        entries = layout.get("earlier", {}).get(name, entries)
        gaps = set(layout["gaps"].get(name, ()))
        for n, (turn, entry) in enumerate(zip(turns, entries, strict=True)):
            if entry is not None and n not in gaps:
                turn.columns[name] = entry
    return turns


def _entry(cell: str) -> Any:
    listed = list_in(cell)
    return cell if listed is None else listed
