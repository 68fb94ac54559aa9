"""Join a delivery of a group's turns to those that are held, which it may repeat or correct."""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from scglib.readers.records.matching import Pairs, by_moment, by_neighbours
from scglib.readers.records.turns import Turn


class Rule(NamedTuple):
    """How one group's deliveries are joined."""

    ordered: bool
    exact: bool  # a speaker has one turn at each moment
    shuffled: bool  # the rows' places in their files mean nothing
    replacing: bool  # a correction is taken
    of_turns: Collection[str]  # the columns that are each turn's, and not the whole group's


class _Merged(NamedTuple):
    turns: list[Turn]
    refused: list[Turn]  # corrections that were not taken
    end: int  # the place after the delivery's last turn


def joined(
    held: list[Turn], deliveries: list[list[Turn]], rule: Rule
) -> tuple[list[Turn], list[Turn]]:
    """Return all of the turns in order, and the corrections that were not taken.

    With an order, the deliveries are joined to each other first, so that one's correction of
    another holds on every night that both are read. With none, the held turns say which is first.
    """
    refused: list[Turn] = []
    if rule.ordered and len(deliveries) > 1:
        together, refused = _in_turn(deliveries[0], deliveries[1:], rule)
        deliveries = [together]
    turns, more = _in_turn(held, deliveries, rule)
    return turns, refused + more


def _in_turn(
    held: list[Turn], deliveries: list[list[Turn]], rule: Rule
) -> tuple[list[Turn], list[Turn]]:
    refused, end = [], None
    for new in deliveries:
        if not held:
            held, end = new, len(new)
            continue
        if rule.ordered:
            pairs = by_moment(held, new, rule.exact, rule.shuffled, rule.replacing)
        else:
            pairs = by_neighbours(held, new, end)
        held, more, end = _merge(held, new, pairs, rule)
        refused += more
    return held, refused


def _merge(held: list[Turn], new: list[Turn], pairs: Pairs, rule: Rule) -> _Merged:
    """A held turn takes the later values of its columns and, if replacing, the later text."""
    later = _later_values(held, new, pairs, rule.of_turns)
    turns = [turn._replace(columns=turn.columns | later) for turn in held] if later else list(held)
    refused = []
    for own, other in pairs.items():
        turn, earlier = new[own], held[other]
        if rule.replacing:
            turns[other] = earlier._replace(text=turn.text, columns=turn.columns)
        else:
            turns[other] = earlier._replace(columns=turns[other].columns | turn.columns)
            refused += [turn] if turn.text != earlier.text else []
    last = len(new) - 1
    placed: list[tuple[float, Turn, bool]] = [
        *((place, turn, place == pairs.get(last)) for place, turn in enumerate(turns)),
        *((place, new[n], n == last) for place, n in _places(held, new, pairs)),
    ]
    placed.sort(key=lambda entry: (entry[1].moment, entry[0]))
    end = 1 + [is_last for *_, is_last in placed].index(True)
    return _Merged([turn for _, turn, _ in placed], refused, end)


def _later_values(
    held: list[Turn], new: list[Turn], pairs: Pairs, of_turns: Collection[str]
) -> dict[str, object]:
    """Return the group's own values that a delivery changes, in any turn that it repeats."""
    return {
        name: value
        for own, other in sorted(pairs.items())
        for name, value in new[own].columns.items()
        if name not in of_turns and held[other].columns.get(name, value) != value
    }


def _places(held: list[Turn], new: list[Turn], pairs: Pairs) -> list[tuple[float, int]]:
    """Return where each turn to add goes among the held ones of its moment, and its number.

    It follows the turn that it followed in the delivery, or else precedes the one that it preceded.
    """
    places = []
    for moment, own in groupby(range(len(new)), lambda n: new[n].moment):
        numbers = list(own)
        ends_here = new[0].moment < moment == new[-1].moment  # so a cut fell after these
        first_known = next((pairs[n] for n in numbers if n in pairs), 0 if ends_here else len(held))
        place = first_known - 0.5
        for n in numbers:
            if n in pairs:
                place = pairs[n] + 0.5
            else:
                places.append((place, n))
    return places
