"""Where in the grid each sentence lies, and which of its words belong there."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.scorer import USABLE, EncodedBatch, Scorer
from scglib.grid.documents import Documents
from scglib.schema import STRINGS
from scglib.structure.kinds import or_none
from scglib.util.rows import Rows


class AlignedSentence(NamedTuple):
    """Where one sentence lies in the grid.

    Attributes:
        text: The sentence.
        cell: Its cell on the likeliest path.
        x: That cell's column.
        y: Its row.
        z: Its layer.
        confidence: The probability of that cell, over all paths.
        salient: The sentence's words that most belong there.
        step: Its step, numbered within the document's storyline, or None.
    """

    text: str
    cell: int
    x: int
    y: int
    z: int
    confidence: float
    salient: list[str]
    step: int | None = None


class Alignment(NamedTuple):
    """A document's path through the grid.

    Attributes:
        status: "ok", or the reason why the document has no result.
        sentences: One entry for each sentence.
        storyline: The model's storyline that it follows, or None.
    """

    status: str
    sentences: list[AlignedSentence]
    storyline: int | None = None

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame with a row for each sentence."""
        return Rows(AlignedSentence, self.sentences).to_pandas()


_PLACE = [
    ("text", pa.string()),
    *((name, pa.int32()) for name in ("cell", "x", "y", "z")),
    ("confidence", pa.float64()),
    ("salient", STRINGS),
]
SCHEMA = pa.schema([("status", pa.string()), ("sentences", pa.list_(pa.struct(_PLACE)))])
WITH_STORYLINES = pa.schema(
    [
        ("status", pa.string()),
        ("sentences", pa.list_(pa.struct([*_PLACE, ("step", pa.int32())]))),
        ("storyline", pa.int32()),
    ]
)


def align(scorer: Scorer, encoded: EncodedBatch, salient: int) -> list[Alignment]:
    """Align to the first grid: an ensemble's members have nothing in common but their shape."""
    rows = [
        Alignment(status, _places(scorer, encoded.documents.one(n), encoded.texts(n), salient))
        if status in USABLE
        else Alignment(status, [])
        for n, status in enumerate(encoded.statuses)
    ]
    if not scorer.structure:
        return rows
    followed, _, steps = scorer.structure.place(encoded.batch, encoded.usable)
    own_steps = np.split(steps, encoded.documents.document_starts[1:-1])
    return [
        Alignment(row.status, _with_steps(row.sentences, or_none(own)), storyline)
        for row, storyline, own in zip(rows, or_none(followed), own_steps, strict=False)
    ]


def _with_steps(sentences: list[AlignedSentence], steps: list[int | None]) -> list[AlignedSentence]:
    return [sentence._replace(step=step) for sentence, step in zip(sentences, steps, strict=False)]


def _places(
    scorer: Scorer, document: Documents, texts: list[str], most: int
) -> list[AlignedSentence]:
    model, axes = scorer.aligning_model, scorer.members[0].geometry.coordinates
    path, posteriors = model.path(document), model.posteriors(document)
    places = []
    for text, span, cell, cells in zip(texts, document.spans(), path, posteriors, strict=True):
        x, y, z = (int(axis[cell]) for axis in axes)
        words = _salient(scorer, document.tokens[span], cells)[:most]
        places.append(
            AlignedSentence(text, int(cell), x, y, z, min(float(cells[cell]), 1.0), words)
        )
    return places


def _salient(scorer: Scorer, tokens: np.ndarray, cells: np.ndarray) -> list[str]:
    """Rank the words by Σ q π / μ, as in Figure 5. One that is no likelier here is left out."""
    parameters, words = scorer.members[0], np.unique(tokens[scorer.are_shown[tokens]])
    ratios = parameters.words[words] @ cells / parameters.unigram[words]
    best = np.argsort(-ratios, kind="stable")
    return [scorer.vocabulary.terms[word] for word in words[best[ratios[best] > 1]]]
