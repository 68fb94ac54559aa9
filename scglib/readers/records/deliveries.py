"""Make deliveries of one file's rows of a group: runs of turns, in order, none of them twice."""

from collections import Counter
from collections.abc import Hashable
from itertools import pairwise
from math import gcd

from scglib.readers.records import forms
from scglib.readers.records.forms import Form
from scglib.readers.records.turns import Turn
from scglib.readers.records.values import as_string


def deliveries_of(rows: list[Turn], form: Form) -> list[list[Turn]]:
    """A file may be several exports, one after another. Each is a delivery, oldest turn first."""
    is_falling = _runs_backwards(rows, form)
    exports = _exports(rows, is_falling)
    turned = (export[::-1] if is_falling else export for export in exports)
    return [sorted(export, key=lambda turn: turn.moment) for export in turned]


def shares_a_slot(turns: list[Turn]) -> bool:
    """Tell whether a speaker says two things at one moment, so that the order is not exact."""
    return len({turn.slot for turn in turns}) < len({turn.said for turn in turns})


def without_copies(turns: list[Turn], exact: bool) -> tuple[list[Turn], list[Turn]]:
    """Return the turns, and the rows that are copies of them in every column.

    Within a minute a thing can be said twice. So unless the order is exact, rows are copies only
    if all of them come as many times, as after a join.
    """
    names = list(map(_whole, turns))
    counts = Counter(names)
    if len(counts) == len(turns):
        return turns, []
    times = gcd(*counts.values()) if len({turn.moment for turn in turns}) > 1 else 1
    kept: list[Turn] = []
    copies: list[Turn] = []
    seen = Counter[Hashable]()
    for turn, name in zip(turns, names, strict=True):
        seen[name] += 1
        is_copy = seen[name] > 1 if exact else (seen[name] - 1) % times > 0
        (copies if is_copy else kept).append(turn)
    return kept, copies


def _whole(turn: Turn) -> Hashable:
    return turn.text, frozenset((name, as_string(cell)) for name, cell in turn.columns.items())


def _runs_backwards(rows: list[Turn], form: Form) -> bool:
    """Go by the column's files if they all run one way, and otherwise by these rows."""
    shown = form & {forms.OLDEST_FIRST, forms.NEWEST_FIRST, forms.SHUFFLED}
    if shown in ({forms.OLDEST_FIRST}, {forms.NEWEST_FIRST}):
        return forms.NEWEST_FIRST in shown
    steps = [(one.moment, other.moment) for one, other in pairwise(rows)]
    falls = sum(other < one for one, other in steps)
    return falls > 0 and falls > 3 * sum(one < other for one, other in steps)


def _exports(rows: list[Turn], is_falling: bool) -> list[list[Turn]]:
    """Cut the rows where they go back in time, if they always go back to turns that came before."""
    starts, seen = [0], set()
    for n, (before, turn) in enumerate(pairwise(rows), 1):
        seen.add(before.slot)
        if before.moment < turn.moment if is_falling else turn.moment < before.moment:
            if turn.slot not in seen:
                return [rows]
            starts.append(n)
    exports = [rows[start:end] for start, end in pairwise([*starts, len(rows)])]
    # Shuffled rows can go back to a moment by chance, if it holds several turns.
    is_chance = len(exports) > 1 and shares_a_slot(rows) and min(map(len, exports)) < 2
    return [rows] if is_chance else exports
