"""The storyline that each document follows, and the step of each of its sentences."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.paths import scores_of
from scglib.analysis.scorer import USABLE, EncodedBatch, Scorer
from scglib.structure.kinds import NONE, or_none
from scglib.structure.model import Placed, Structure


class Followed(NamedTuple):
    status: str
    storyline: int | None = None
    closeness: float | None = None
    score: float | None = None
    steps: list[int | None] | None = None
    label: str | None = None
    name: str | None = None


_TYPES = [
    pa.string(),
    pa.int32(),
    pa.float64(),
    pa.float64(),
    pa.list_(pa.int32()),
    *[pa.string()] * 2,
]
SCHEMA = pa.schema(zip(Followed._fields, _TYPES, strict=True))


def follow(scorer: Scorer, encoded: EncodedBatch) -> list[Followed]:
    if not scorer.structure:
        return [Followed(status) for status in encoded.statuses]
    followed, closeness, steps = scorer.structure.place(encoded.batch, encoded.usable)
    own_steps = np.split(steps, encoded.documents.document_starts[1:-1])
    columns = or_none(followed), closeness.tolist(), scores_of(scorer, encoded).tolist(), own_steps
    rows = []
    for status, storyline, near, score, own in zip(encoded.statuses, *columns, strict=False):
        if status not in USABLE:
            rows.append(Followed(status))
        elif storyline is None:
            rows.append(Followed(status, None, near, score))
        else:
            called = scorer.structure.lines[storyline].label, scorer.structure.name_of(storyline)
            rows.append(Followed(status, storyline, near, score, or_none(own), *called))
    return rows


def place(structure: Structure | None, encoded: EncodedBatch) -> Placed:
    if structure:
        return structure.place(encoded.batch, encoded.usable)
    lengths = encoded.documents.lengths
    return Placed(np.full(len(lengths), NONE), np.zeros(len(lengths)), np.full(lengths.sum(), NONE))
