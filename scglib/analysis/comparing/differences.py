"""What a comparison says of each item."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from scglib.analysis.comparing.testing import Tables
from scglib.sketch.estimators import wilson

Z = 1.959963984540054


class Proportion(NamedTuple):
    """A part of some documents, with Wilson's 95% interval.

    Attributes:
        estimate: The part, from 0 to 1. None if there are no documents.
        low: The interval's lower end.
        high: Its upper end.
    """

    estimate: float | None
    low: float
    high: float


class Difference(NamedTuple):
    """How the documents with a storyline, a step, a transition, a word or an event divide.

    Attributes:
        label: Its most telling words, or the word or the event itself.
        documents: Those that have it.
        among: Those that could: all documents, or a step's storyline's, or for a transition those
            with its first step.
        counts: Those that have it, by value.
        rates: For each value, the share of this item's documents that have the value.
        shares: For each value, the share of its documents that have this item, out of `among`.
        value: The one that was asked for, the rarer of two, or else the one that differs most.
        other_rate: That value's rate among the documents that lack this item.
        other_share: This item's share of the documents that lack that value.
        p: From Fisher's exact test. None if under five documents have it, or lack it.
        differs: Whether the difference is significant, with false discoveries held to 5%.
        differs_in: The values for which it is significant.
        storyline: For a storyline, a step or a transition.
        step: For a step.
        from_: A transition's first step. In JSON and in tables it is "from".
        to: Its second, or None if the document ends.
        example: A real sentence of the step, or one that the transition leads to.
        words: For a fork's branch, the words that mark the sentences which it leads to.
        term: A word's lemma, or an event.
        name: What it is called.
    """

    label: str
    documents: int
    among: int
    counts: dict[str, int]
    rates: dict[str, Proportion]
    shares: dict[str, Proportion]
    value: str
    other_rate: float | None
    other_share: float | None
    p: float | None
    differs: bool
    differs_in: Sequence[str] = ()
    storyline: int | None = None
    step: int | None = None
    from_: int | None = None
    to: int | None = None
    example: str | None = None
    words: str | None = None
    term: str | None = None
    name: str = ""


def differences(
    tables: Tables,
    values: list[str],
    focus: np.ndarray,
    marks: np.ndarray,
    about: list[dict[str, Any]],
) -> list[Difference]:
    """`focus` is each item's value, and `about` its label and its other attributes."""
    rows, p_values = [], tables.p_values().min(axis=0).tolist()
    for n, (own, is_tested) in enumerate(zip(about, tables.testable.tolist(), strict=True)):
        both, sizes = tables.both[:, n], tables.with_value[:, n]
        having, total, value = int(tables.with_item[n]), int(tables.total[n]), int(focus[n])
        row = Difference(
            own["label"],
            having,
            total,
            dict(zip(values, both.tolist(), strict=True)),
            dict(zip(values, proportions(both, np.full(len(both), having)), strict=True)),
            dict(zip(values, proportions(both, sizes), strict=True)),
            values[value],
            _part(sizes[value] - both[value], total - having),
            _part(having - both[value], total - sizes[value]),
            p_values[n] if is_tested else None,
            bool(marks[:, n].any()),
            [values[own] for own in np.flatnonzero(marks[:, n])],
        )
        rows.append(row._replace(**own))
    return rows


def proportions(parts: np.ndarray, wholes: np.ndarray) -> list[Proportion]:
    lows, highs = wilson(parts, wholes, np.array([[-Z], [Z]])).round(12).tolist()
    return list(map(Proportion, map(_part, parts, wholes), lows, highs))


def _part(part: Any, whole: Any) -> float | None:
    return float(part / whole) if whole else None
