"""Record an edit in a model's storylines, and undo one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scglib.structure.growing import without_terms
from scglib.structure.history import Change, Given
from scglib.structure.model import Structure


def recorded(
    before: Structure, after: Structure, command: str, made: str, names: Sequence[Given]
) -> Structure:
    """Return the storylines `after` an edit, with how they differ from those `before` it."""
    change = Change(
        command,
        made,
        list(names),
        added=[number for number in after.lines if number not in before.lines],
        replaced={n: line for n, line in before.lines.items() if after.lines.get(n) is not line},
        owners=before.kinds.owners,
        centres=len(after.kinds.owners) - len(before.kinds.owners),
        terms=after.kinds.terms[len(before.kinds.terms) :],
    )
    return replace(after, changes=(*before.changes, change))


def undone(structure: Structure) -> Structure:
    """Take back the last edit. Storylines that training has added since then stay.

    The ids that the edit gave are retired, and not given again.
    """
    *earlier, last = structure.changes
    lines = {number: line for number, line in structure.lines.items() if number not in last.added}
    for number, line in last.replaced.items():
        lines[number] = line.with_size(lines.get(number, line).size)
    kinds, first = structure.kinds, len(last.owners)
    kinds = replace(kinds, owners=np.append(last.owners, kinds.owners[first:]))
    kinds = kinds.only(np.delete(np.arange(len(kinds.owners)), slice(first, first + last.centres)))
    kinds = without_terms(kinds, np.isin(np.array(kinds.terms, object), last.terms))
    return replace(
        structure, kinds=kinds, lines=dict(sorted(lines.items())), changes=tuple(earlier)
    )
