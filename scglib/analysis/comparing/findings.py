"""From counts to findings: each part's differences, ranked, and the fork that matters most."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from scglib.analysis.comparing import testing
from scglib.analysis.comparing.counting import EVERY, PARTS, Counts, Items
from scglib.analysis.comparing.differences import Difference, differences
from scglib.analysis.comparing.testing import Tables
from scglib.analysis.comparing.values import Values
from scglib.structure.listing import Step, Storyline

MOST_TERMS = 200  # words or events that are listed
END, NO_STORYLINE = "(the end)", "(no storyline)"


class Fork(NamedTuple):
    """The step after which the values part most.

    Attributes:
        storyline: Its storyline.
        step: Its number there.
        label: Its label.
        example: A real sentence of it.
        branches: The transitions from it. The first is the one that tells most.
        name: What the step is called.
    """

    storyline: int
    step: int
    label: str
    example: str | None
    branches: list[Difference]
    name: str


class Findings(NamedTuple):
    documents: dict[str, int]  # by value, in order
    unassigned: dict[str, int]
    missing: int
    parts: dict[str, list[Difference]]
    tested: dict[str, int]  # by part
    differing: dict[str, int]
    valued: int  # the documents with any value


def findings(
    items: Items, counts: Counts, kind: Values, described: Mapping[int, Storyline]
) -> Findings:
    """List every storyline and step, the tested transitions, and the terms that differ."""
    sizes = {name: int(own[EVERY]) for name, own in counts.by_value.items()}
    values, singled = kind.in_order(sizes), kind.focus(sizes)
    both = np.array([counts.by_value[value] for value in values], np.int64)
    valued = counts.valued.astype(np.int64)
    everything = Tables(both, valued, both[:, items.bases], valued[items.bases])
    numbers = {part: np.arange(len(items.spans[part])) for part in PARTS if items.spans[part]}
    (none,) = items.spans["no_storyline"]
    if not described or not valued[none]:
        del numbers["no_storyline"]
    if described:  # an edit may have retired some ids
        steps = {(n, step.step) for n, line in described.items() for step in line.steps}
        numbers["storylines"] = np.array(list(described))
        numbers["steps"] = np.flatnonzero([tuple(own) in steps for own in items.steps.tolist()])
    numbers["words"] = np.flatnonzero(items.reader.are_shown)
    parts: dict[str, list[Difference]] = {part: [] for part in PARTS}
    tested, differing = {}, {}
    for part, own in numbers.items():
        tables = everything.only(own + items.spans[part].start)
        marks = testing.discoveries(tables, testing.FALSE_DISCOVERIES / len(numbers))
        found, strengths = np.asarray(marks.any(axis=0)), tables.strengths()
        focus = _foremost(strengths, marks)
        if singled is not None:
            focus[:] = values.index(singled)
        ranked = _ranked(strengths[focus, np.arange(len(own))], focus, found)
        if part == "transitions":
            ranked = ranked[tables.with_item[ranked] >= testing.LEAST]
        elif part in ("words", "events"):
            ranked = ranked[found[ranked]][:MOST_TERMS]
        about = [_about(part, number, items, described) for number in own[ranked].tolist()]
        parts[part] = differences(
            tables.only(ranked), values, focus[ranked], marks[:, ranked], about
        )
        tested[part], differing[part] = int(tables.testable.sum()), int(found.sum())
    sizes, unassigned = (
        dict(zip(values, both[:, item].tolist(), strict=True)) for item in (EVERY, none)
    )
    return Findings(sizes, unassigned, counts.missing, parts, tested, differing, int(valued[EVERY]))


def _foremost(strengths: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """Take each item's strongest rise, unless only falls pass the test."""
    passing = np.where(marks | ~marks.any(axis=0), strengths, 0)
    return np.where(passing.max(axis=0) > 0, passing.argmax(axis=0), passing.argmin(axis=0))


def _ranked(strengths: np.ndarray, focus: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Take the strongest rise and fall of each value, then the second, so that rare values show."""
    groups, sizes = 2 * focus + (strengths > 0), np.abs(strengths)
    order, rounds = np.lexsort((-sizes, ~found)), np.zeros(len(sizes), int)
    for group in np.unique(groups):
        own = order[groups[order] == group]
        rounds[own] = np.arange(len(own))
    return np.lexsort((-sizes, rounds * found, ~found))


def fork_of(transitions: list[Difference], described: Mapping[int, Storyline]) -> Fork | None:
    """Take the first transition of an ordered flow that differs and raises its value's rate."""
    for first in transitions:
        rate = first.rates[first.value].estimate or 0
        if first.storyline is None or first.from_ is None or not first.differs:
            break
        if described[first.storyline].ordered and rate > (first.other_rate or 0):
            own = (
                t for t in transitions if (t.storyline, t.from_) == (first.storyline, first.from_)
            )
            others = sorted((t for t in own if t is not first), key=lambda t: -t.documents)
            step = described[first.storyline].steps_by_id[first.from_]
            label, name = _called([step])
            return Fork(first.storyline, step.step, label, step.example, [first, *others], name)
    return None


def _about(
    part: str, number: int, items: Items, described: Mapping[int, Storyline]
) -> dict[str, Any]:
    about: dict[str, Any]
    if part == "storylines":
        label, name, about = described[number].label, described[number].name, {"storyline": number}
    elif part == "steps":
        storyline, step = items.steps[number].tolist()
        own = described[storyline].steps_by_id[step]
        (label, name), about = (
            _called([own]),
            {"storyline": storyline, "step": step, "example": own.example},
        )
    elif part == "transitions":
        storyline, source, target = items.move(number)
        steps = described[storyline].steps_by_id
        label, name = _called([steps[source], None if target is None else steps[target]])
        about = {"storyline": storyline, "from_": source, "to": target}
    elif part == "no_storyline":
        label, name, about = NO_STORYLINE, NO_STORYLINE, {}
    else:
        label = name = (items.reader.vocabulary.terms if part == "words" else items.terms)[number]
        about = {"term": name}
    return about | {"label": label, "name": name}


def _called(path: list[Step | None]) -> tuple[str, str]:
    """Return the label and the name of a step, or of a move. None is the end."""
    labels, names = [], []
    for step in path:
        speaker = f"{step.speaker}: " if step and step.speaker else ""
        labels.append(speaker + step.label if step else END)
        names.append(speaker + step.name if step else END)
    return " -> ".join(labels), " -> ".join(names)
