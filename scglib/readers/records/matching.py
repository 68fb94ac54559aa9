"""Find which turns of a delivery are ones that are held already, with their text or another.

A turn is known by its moment and its speaker. Where those do not tell it from another, as within
one minute or with no order at all, it is known by its neighbours. Both lists are in order.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from difflib import SequenceMatcher
from itertools import islice

from scglib.readers.records.survey import FIRST_IN_FILE
from scglib.readers.records.turns import Turn
from scglib.readers.records.wording import is_mended, is_redacted, is_telling

Pairs = dict[int, int]  # from a turn of the delivery to the held one that it is

MOST_TRIED = 50  # held turns that one of the delivery is tried against


def by_moment(
    held: list[Turn], new: list[Turn], exact: bool, shuffled: bool, replacing: bool
) -> Pairs:
    """Match turns that have an order. If it is `exact`, a speaker has one turn at a moment."""
    if not exact and not shuffled:
        if held[-1].moment == new[0].moment:
            return _across_a_cut(held, new)
        if new[-1].moment == held[0].moment:
            pairs = _across_a_cut(held[::-1], new[::-1]).items()
            return {len(new) - 1 - own: len(held) - 1 - other for own, other in pairs}
    same = _paired(held, new, {}, lambda turn: turn.said)
    by_slot = _paired(held, new, same, lambda turn: turn.slot)
    only_corrects = replacing and not shuffled and len(by_slot) == len(new)
    if exact:  # a turn may have been put down to the wrong speaker
        renamed = _paired(held, new, by_slot, lambda turn: (turn.moment, turn.text))
        return by_slot | {n: other for n, other in renamed.items() if is_telling(new[n].text)}
    if only_corrects or (same and _skips_none(held, new, by_slot)):
        return by_slot
    return _with_mended(held, new, same)


def by_neighbours(held: list[Turn], new: list[Turn], expected: int | None) -> Pairs:
    """Match turns that have no order. `expected` is where the delivery before this one ended."""
    for start, length in _overlaps(held, new):
        if length > 1 or start in (0, expected) or _is_one_row(held, start, new[0]):
            return {n: start + n for n in range(length)}
    if len(held) > 1 and _has_all(new, held) and len(new) == len(held):
        return _paired(held, new, {}, lambda turn: turn.said)
    return _aligned(held, new, first_decides=False) or _with_mended(held, new, {}, is_redacted)


def _across_a_cut(held: list[Turn], new: list[Turn]) -> Pairs:
    """The delivery starts at the moment where the held turns end. It may overlap them or go on."""
    first = next(n for n, turn in enumerate(held) if turn.moment == new[0].moment)
    last = held[first:]
    if len(last) > 1 and _has_all(new, last):  # in any order, as ties may come
        pairs = _paired(last, new, {}, lambda turn: turn.said)
    elif overlaps := _overlaps(last, new):
        start, length = overlaps[0]
        pairs = {n: start + n for n in range(length)}
    else:
        opening = [turn for turn in new if turn.moment == new[0].moment]
        pairs = _aligned(last, opening, first_decides=True) or _with_mended(last, opening, {})
    return {own: first + other for own, other in pairs.items()}


def _overlaps(held: list[Turn], new: list[Turn]) -> list[tuple[int, int]]:
    """Return each start from which the two agree until one ends, and that length, longest first."""
    old, fresh = [turn.said for turn in held], [turn.said for turn in new]
    starts = [n for n, said in enumerate(old) if said == fresh[0]]
    found = []
    for start in dict.fromkeys(starts[:MOST_TRIED] + starts[-MOST_TRIED:]):
        length = min(len(old) - start, len(fresh))
        if old[start : start + length] == fresh[:length]:
            found.append((start, length))
    return sorted(found, key=lambda own: (-own[1], held[own[0]].mark != new[0].mark, -own[0]))


def _is_one_row(held: list[Turn], number: int, turn: Turn) -> bool:
    """Tell whether a lone turn was delivered again, or said again."""
    earlier, is_last = held[number], number == len(held) - 1
    if earlier.mark in (turn.mark, None):
        return True
    if FIRST_IN_FILE in (earlier.mark, turn.mark):  # a cut has taken its mark
        return is_last or is_telling(turn.text)
    return False


def _has_all(turns: list[Turn], wanted: list[Turn]) -> bool:
    return Counter(turn.said for turn in wanted) <= Counter(turn.said for turn in turns)


def _aligned(held: list[Turn], new: list[Turn], first_decides: bool) -> Pairs:
    """Lay one list beside the other. Return the pairs if more turns agree than differ.

    One turn that agrees must be telling. If `first_decides`, it is enough that the first new is.
    """
    matcher = SequenceMatcher(None, [turn.said for turn in held], [turn.said for turn in new])
    steps = matcher.get_opcodes()
    pairs, agreeing, differing = {}, 0, 0
    for number, (step, start, end, new_start, new_end) in enumerate(steps):
        old, fresh = range(start, end), range(new_start, new_end)
        is_first, is_last = number == 0, number == len(steps) - 1
        if is_first and not is_last:  # what comes before the first match ends where that begins
            old, fresh = old[::-1], fresh[::-1]
        if not is_first and not is_last:
            differing += abs(len(old) - len(fresh))
        for other, own in zip(old, fresh, strict=False):
            if held[other].slot != new[own].slot:
                differing += 1
                continue
            pairs[own] = other
            if step == "equal" or (len(steps) > 1 and is_mended(held[other].text, new[own].text)):
                agreeing += 1
            else:
                differing += 1
    same = (n for n, other in pairs.items() if held[other].text == new[n].text)
    telling = {n for n in same if is_telling(new[n].text)}
    agree = agreeing > differing and (agreeing > 1 or telling)
    return pairs if agree or (first_decides and 0 in telling) else {}


def _skips_none(held: list[Turn], new: list[Turn], pairs: Pairs) -> bool:
    """Tell whether a delivery has every held turn between its first moment and its last."""
    paired = set(pairs.values())
    first, last = new[0].moment, new[-1].moment
    return all(n in paired for n, turn in enumerate(held) if first < turn.moment < last)


def _paired(
    held: list[Turn], new: list[Turn], known: Pairs, name: Callable[[Turn], Hashable]
) -> Pairs:
    """Add to the pairs: each new turn gets a held one of the same name, while there are any."""
    waiting = _waiting(held, known.values(), name)
    names = ((n, name(turn)) for n, turn in enumerate(new) if n not in known)
    return known | {n: waiting[own].popleft() for n, own in names if waiting[own]}


def _with_mended(
    held: list[Turn], new: list[Turn], known: Pairs, mends: Callable[[str, str], bool] = is_mended
) -> Pairs:
    """Add the turns whose words show them to be corrections."""
    pairs, waiting = dict(known), _waiting(held, known.values(), lambda turn: turn.slot)
    for n, turn in enumerate(new):
        for other in islice(() if n in known else waiting[turn.slot], MOST_TRIED):
            if held[other].text != turn.text and mends(held[other].text, turn.text):
                pairs[n] = other
                waiting[turn.slot].remove(other)
                break
    return pairs


def _waiting(
    held: list[Turn], taken: Iterable[int], name: Callable[[Turn], Hashable]
) -> dict[Hashable, deque[int]]:
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for n in sorted(set(range(len(held))).difference(taken)):
        waiting[name(held[n])].append(n)
    return waiting
