"""Find the candidate endings among a record's other columns."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from scglib.formats.columns import fold
from scglib.formats.values import as_string

_LISTS = ("endings", "candidates", "choices", "options")
# The last is Story Cloze's own name.
_NUMBERED = re.compile(r"(?:ending|candidate|choice|option|randomfifthsentencequiz)(\d{1,4})")
WHERE_BY_DEFAULT = "Give a list in the column endings, or one each in ending1, ending2"
WHERE = f"{WHERE_BY_DEFAULT}, or name --ending-columns."


def ending_columns(names: Iterable[str], wanted: Sequence[str]) -> list[str]:
    """Return the columns that hold endings, in order."""
    folded = {fold(name): name for name in names}
    if wanted:
        return [folded[key] for key in map(fold, wanted) if key in folded]
    numbered = ((_NUMBERED.fullmatch(key), name) for key, name in folded.items())
    ordered = sorted((int(match[1]), name) for match, name in numbered if match)
    return [folded[key] for key in _LISTS if key in folded][:1] or [name for _, name in ordered]


def endings_of(columns: Mapping[str, str | None], wanted: Sequence[str]) -> list[str]:
    """Return a record's endings. A blank one in a list stays, to keep the others in place."""
    found = []
    for cell in filter(None, map(columns.get, ending_columns(columns, wanted))):
        listed = [cell]
        if cell.startswith("["):
            with suppress(ValueError, RecursionError):
                listed = list(map(as_string, json.loads(cell)))
        found += listed
    return found
