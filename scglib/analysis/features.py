"""A document as a vector, for a classifier or any other later stage."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.scorer import EncodedBatch, Scorer
from scglib.structure.kinds import NONE, or_none
from scglib.text.features.wording import Wording
from scglib.util.ragged import starts_from


class Features(NamedTuple):
    status: str
    storyline: int | None
    label: str | None
    steps: list[int | None] | None
    features: list[float]
    name: str | None = None


_TYPES = [
    pa.string(),
    pa.int32(),
    pa.string(),
    pa.list_(pa.int32()),
    pa.list_(pa.float64()),
    pa.string(),
]
SCHEMA = pa.schema(zip(Features._fields, _TYPES, strict=True))


def names_of(scorer: Scorer) -> list[str]:
    lines = scorer.structure.lines if scorer.structure else {}
    steps = (f"step {n}.{step}" for n, line in lines.items() for step in line.step_ids)
    cells = (f"cell {cell}" for cell in range(scorer.members[0].geometry.cells))
    return [*(f"storyline {n}" for n in lines), *steps, *cells]


def features(scorer: Scorer, encoded: EncodedBatch) -> list[Features]:
    """Give the closeness to each storyline, 1 for each step that is told, and the use of each cell.

    A document with no result gets zeros, since a later stage would fail on a null.
    """
    count, structure = len(encoded.statuses), scorer.structure
    cells = np.zeros((count, scorer.members[0].geometry.cells))
    for row in np.flatnonzero(encoded.usable).tolist():
        expected = scorer.aligning_model.posteriors(encoded.documents.one(row)).sum(axis=0)
        cells[row] = np.minimum(expected, 1).round(6)
    if not structure:
        pairs = zip(encoded.statuses, cells.tolist(), strict=True)
        return [Features(status, None, None, None, vector) for status, vector in pairs]
    followed, _, steps = structure.place(encoded.batch, encoded.usable)
    near = structure.kinds.closeness(Wording.of(encoded.batch, ()))[:, list(structure.lines)]
    firsts = starts_from(np.array([line.size for line in structure.lines.values()]))
    owners = np.repeat(np.arange(count), encoded.documents.lengths)[steps != NONE]
    places = np.searchsorted(list(structure.lines), followed[owners])
    told = np.zeros((count, firsts[-1]))  # by every id that a step has had
    told[owners, firsts[places] + steps[steps != NONE]] = 1
    each = zip(firsts, structure.lines.values(), strict=False)
    told = told[:, [first + step for first, line in each for step in line.step_ids]]
    vectors = np.hstack([near.round(6) * encoded.usable[:, None], told, cells]).tolist()
    own_steps, rows = np.split(steps, encoded.documents.document_starts[1:-1]), []
    for status, storyline, own, vector in zip(
        encoded.statuses, or_none(followed), own_steps, vectors, strict=False
    ):
        if storyline is None:
            rows.append(Features(status, None, None, None, vector))
        else:
            label, name = structure.lines[storyline].label, structure.name_of(storyline)
            rows.append(Features(status, storyline, label, or_none(own), vector, name))
    return rows
