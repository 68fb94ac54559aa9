"""What an unfinished document is likely to tell next."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.scorer import USABLE, EncodedBatch, Scorer
from scglib.structure.kinds import NONE
from scglib.structure.listing import Storyline
from scglib.text.features.wording import Wording
from scglib.util.rows import Rows

NO_STORYLINE = "no_storyline"


class NextStep(NamedTuple):
    """A step that may come next.

    Attributes:
        step: Its number within the storyline.
        label: Its most telling words.
        speaker: Who says it, if that is known.
        chance: The probability that the next sentence is of this step.
        example: A real sentence that stands for it, if the corpus is at hand.
        document: The id of that sentence's document.
        name: What it is called.
    """

    step: int
    label: str
    speaker: str | None
    chance: float
    example: str | None
    document: str | None
    name: str


class Forecast(NamedTuple):
    """How a document is likely to go on.

    Attributes:
        status: "ok", "no_storyline", or another reason why the document has no result.
        storyline: The one that it follows so far.
        label: That storyline's.
        ordered: Whether order was found in its steps. If not, the chances are only their shares.
        step: The likeliest step of its last sentence.
        ends: The probability that it stops here. With the chances of all steps, that makes 1.
        next: The likeliest steps, the best first.
        name: What its storyline is called.
    """

    status: str
    storyline: int | None
    label: str | None
    ordered: bool | None
    step: int | None
    ends: float | None
    next: list[NextStep]
    name: str | None = None

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame with a row for each of the next steps."""
        return Rows(NextStep, self.next).to_pandas()


_TEXT, _WHOLE, _REAL = pa.string(), pa.int32(), pa.float64()
_NEXT = pa.struct(zip(NextStep._fields, [_WHOLE, _TEXT, _TEXT, _REAL, *[_TEXT] * 3], strict=True))
_TYPES = [_TEXT, _WHOLE, _TEXT, pa.bool_(), _WHOLE, _REAL, pa.list_(_NEXT), _TEXT]
SCHEMA = pa.schema(zip(Forecast._fields, _TYPES, strict=True))


def forecast(
    scorer: Scorer, encoded: EncodedBatch, described: Sequence[Storyline], top: int
) -> list[Forecast]:
    statuses = (NO_STORYLINE if status in USABLE else status for status in encoded.statuses)
    rows = [Forecast(status, None, None, None, None, None, []) for status in statuses]
    if not (structure := scorer.structure):
        return rows
    followed = np.where(encoded.usable, structure.storylines(encoded.batch), NONE)
    by_id = {told.storyline: told for told in described}
    for number in np.unique(followed[followed != NONE]).tolist():
        own, line, told = np.flatnonzero(followed == number), structure.lines[number], by_id[number]
        flow, wording = line.flow, Wording.of(encoded.batch.take(own), structure.names)
        for row, now in zip(own, flow.so_far(flow.read(wording)), strict=True):
            chances = line.by_step(now @ flow.moves).tolist()
            steps = [
                NextStep(s.step, s.label, s.speaker, chances[s.step], s.example, s.document, s.name)
                for s in told.steps
            ]
            steps = sorted(steps, key=lambda step: -step.chance)[:top]
            last, ends = int(line.owners[now.argmax()]), float(now @ flow.end)
            rows[row] = Forecast(
                "ok", number, told.label, told.ordered, last, ends, steps, told.name
            )
    return rows
