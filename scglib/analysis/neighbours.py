"""The documents that are most like one, in their words and in the way that they go."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix, hstack

from scglib.analysis.scorer import EncodedBatch, Scorer
from scglib.structure.kinds import NONE, or_none
from scglib.structure.model import Structure
from scglib.structure.vectors import membership, sparse_unit
from scglib.text.features.wording import Wording
from scglib.util.masking import masked

PATH_WEIGHT = 0.1
OPENING = 300  # characters


class Neighbour(NamedTuple):
    """A document that is like another.

    Attributes:
        id: Its id.
        similarity: From 0 to 1: nine tenths `words`, and a tenth `path`.
        words: The cosine of the two documents' TF-IDF, without names and numbers.
        path: The cosine of their steps and transitions. It is 0 unless they share a storyline.
        storyline: The one that it follows, or None.
        opening: The start of its text.
        name: What its storyline is called, or None.
    """

    id: str
    similarity: float
    words: float
    path: float
    storyline: int | None
    opening: str
    name: str | None = None


class Profiles(NamedTuple):
    """Some documents, as rows of length 1."""

    words: csr_matrix
    paths: csr_matrix
    storylines: np.ndarray

    @classmethod
    def of(
        cls, structure: Structure, encoded: EncodedBatch, traced: np.ndarray | None = None
    ) -> "Profiles":
        """Paths take the most time, and are found only in the storylines that are `traced`."""
        wording = Wording.of(encoded.batch, ())
        followed = np.where(encoded.usable, structure.kinds.assign(wording)[0], NONE)
        wanted = followed if traced is None else np.where(np.isin(followed, traced), followed, NONE)
        parts = [
            _paths(structure, n, encoded.batch, np.flatnonzero(wanted == n))
            for n in structure.lines
        ]
        return cls(structure.kinds.vectors(wording), hstack(parts, format="csr"), followed)

    def likeness(self, others: "Profiles") -> np.ndarray:
        """Return (3, these, others): the similarity, and its parts `words` and `path`."""
        words, paths = ((self[n] @ others[n].T).toarray() for n in range(2))
        both = (1 - PATH_WEIGHT) * words + PATH_WEIGHT * paths
        return np.minimum([both, words, paths], 1).round(9)


def nearest(
    reader: Scorer,
    structure: Structure,
    query: Profiles,
    own_id: str | None,
    top: int,
    batch: pa.RecordBatch,
) -> list[Neighbour]:
    """A document is not its own neighbour."""
    encoded, ids = reader.read(batch), batch["id"].to_pylist()
    theirs = Profiles.of(structure, encoded, query.storylines)
    scores, words, paths = query.likeness(theirs)[:, 0].tolist()
    others = (n for n, score in enumerate(scores) if score and ids[n] != own_id)
    storylines, rows = or_none(theirs.storylines), []
    for n in sorted(others, key=lambda n: (-scores[n], ids[n]))[:top]:
        opening = masked(" ".join(encoded.texts(n)[:10]))[:OPENING]
        name = None if (storyline := storylines[n]) is None else structure.name_of(storyline)
        rows.append(Neighbour(ids[n], scores[n], words[n], paths[n], storyline, opening, name))
    return rows


def best_of(top: int, some: list[Neighbour], more: list[Neighbour]) -> list[Neighbour]:
    return sorted(some + more, key=lambda row: (-row.similarity, row.id))[:top]


def _paths(
    structure: Structure, storyline: int, batch: pa.RecordBatch, members: np.ndarray
) -> csr_matrix:
    """Return which of a storyline's steps and moves each document has."""
    line = structure.lines[storyline]
    count = line.size
    if not len(members):
        return csr_matrix((len(batch), count * (count + 1)))
    sentences = line.flow.read(Wording.of(batch.take(members), structure.names))
    steps, continued = line.steps(sentences), sentences.continued
    items = np.concatenate([steps, count * (1 + steps[continued]) + steps[continued + 1]])
    owners = members[np.concatenate([sentences.owners, sentences.owners[continued]])]
    held = membership(owners, len(batch)) @ membership(items, count * (count + 1)).T
    return sparse_unit((held > 0).astype(float))
