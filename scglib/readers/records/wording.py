"""Judge from their words alone whether two turns are one, where their places leave that open."""

import re
from difflib import SequenceMatcher

STOCK_WORDS = 3  # a turn of no more, such as "Yes, thank you", may well be said twice
LONGEST = 2_000  # characters of a turn that are compared
RESPELLED = 0.75  # the share of their letters that a slip and its mending have in common

_WORD = re.compile(r"[^\s.,;:!?]+")
_PLAIN_MASK = re.compile(r"(?i)redacted|\*\*|xxx|##|█|[\[<{].+[\]>}]")
_MASK = re.compile(rf"{_PLAIN_MASK.pattern}|redact|delet|remov")
_DETAIL = re.compile(r"\d|@")


def is_telling(text: str) -> bool:
    """Tell whether a turn is unlikely to be said twice by chance."""
    return len(text[:LONGEST].split()) > STOCK_WORDS or bool(_DETAIL.search(text))


def is_mended(one: str, other: str) -> bool:
    """Tell whether one text is the other with something masked, taken out or respelled."""
    first, second = (_WORD.findall(text[:LONGEST].casefold()) for text in (one, other))
    steps = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    changes = [
        (" ".join(first[start:end]), " ".join(second[other_start:other_end]))
        for step, start, end, other_start, other_end in steps
        if step != "equal"
    ]
    has_context = len(changes) < len(steps)
    return all(_is_masked(*pair, has_context) or _is_respelled(*pair) for pair in changes)


def is_redacted(one: str, other: str) -> bool:
    """Tell whether that is so plain that it needs no neighbours to bear it out."""
    words, others = (set(_WORD.findall(text[:LONGEST])) for text in (one, other))
    is_one_masked = bool(_PLAIN_MASK.search(one)) != bool(_PLAIN_MASK.search(other))
    return is_one_masked and len(words & others) > 1 and is_mended(one, other)


def _is_masked(one: str, other: str, has_context: bool) -> bool:
    """With no other words in common, one of the two must be nothing but a mask."""
    if has_context:
        lost_a_detail = bool(_DETAIL.search(one)) != bool(_DETAIL.search(other))
        return lost_a_detail or any(map(_MASK.search, (one, other)))
    return any(_MASK.search(text) and " " not in text for text in (one, other))


def _is_respelled(one: str, other: str) -> bool:
    """Another number is another message."""
    return (
        not _DETAIL.search(one + other) and SequenceMatcher(None, one, other).ratio() >= RESPELLED
    )
