"""Rank the candidate endings of a story (section 4.2)."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.cohesion import Cohesion
from scglib.analysis.scorer import EMPTY, NO_KNOWN_WORDS, OK, USABLE, EncodedBatch, Scorer, are_tied
from scglib.grid.documents import Documents
from scglib.util.ragged import gather, lists_of, starts_from, starts_of
from scglib.util.rows import Rows

NO_ENDINGS = "no_endings"


class Ending(NamedTuple):
    """One candidate ending.

    Attributes:
        text: The ending.
        status: "ok"; "empty", which has no rank; or "no_known_words", which ranks after "ok".
        rank: Its place, from 1. Endings that tie share one.
        score: `normalised`, plus the weighted `pmi`.
        normalised: `unnormalised`, less the ending's unigram score.
        unnormalised: The grid's score of the story with this ending.
        pmi: The PMI between the story's terms and the ending's, given sketches.
    """

    text: str
    status: str
    rank: int | None = None
    score: float | None = None
    normalised: float | None = None
    unnormalised: float | None = None
    pmi: float | None = None


class Ranking(NamedTuple):
    """A story's candidate endings, ranked.

    Attributes:
        status: "ok", or what is wrong. With "no_known_words", the ranking means little.
        best: The number of the first ending of rank 1, from 0.
        endings: The endings in the order given.
    """

    status: str
    best: int | None
    endings: list[Ending]

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame with a row for each ending."""
        return Rows(Ending, self.endings).to_pandas()


_ENDING = [("text", pa.string()), ("status", pa.string()), ("rank", pa.int32())]
_ENDING += [(name, pa.float64()) for name in Ending._fields[3:]]
SCHEMA = pa.schema(
    [("status", pa.string()), ("best", pa.int32()), ("endings", pa.list_(pa.struct(_ENDING)))]
)


def rank(
    scorer: Scorer, stories: EncodedBatch, cohesion: Cohesion | None, weight: float
) -> list[Ranking]:
    """The stories' batch has `endings` too: sentences of the same kind as the stories' own."""
    listed = stories.batch["endings"]
    kind = "sentences" if "sentences" in stories.batch.schema.names else "features"
    single = lists_of(np.arange(len(listed.flatten()) + 1), listed.flatten())
    endings, starts = scorer.read(pa.RecordBatch.from_arrays([single], [kind])), starts_of(listed)
    owners = np.repeat(np.arange(len(listed)), np.diff(starts))
    unnormalised = scorer.scores(_versions(stories.documents, endings.documents, owners))
    first = scorer.members[0]
    unigram = endings.documents.counts(len(first.unigram)) @ np.log(first.unigram)
    normalised = unnormalised - first.temper * unigram
    pmi = None
    if cohesion:
        told = cohesion.terms_in(stories.batch)
        pmi = cohesion.sums([told[n] for n in owners], cohesion.terms_in(endings.batch))
    scores = normalised if pmi is None else normalised + weight * pmi

    values = np.array([scores, normalised, unnormalised, *([] if pmi is None else [pmi])])
    states = [OK if status in USABLE else status for status in endings.statuses]
    texts = [endings.texts(e)[0] for e in range(len(owners))]
    given = [
        Ending(text, state if text else EMPTY) for text, state in zip(texts, states, strict=True)
    ]
    return [
        _ranked(status, given[start:end], values[:, start:end])
        for status, start, end in zip(stories.statuses, starts[:-1], starts[1:], strict=True)
    ]


def places_of(endings: list[Ending], scores: np.ndarray) -> list[int]:
    """Return each ending's place by these scores, from 1. Endings that tie share one.

    One with no known word comes after all that have one. Its score is near 0 for want of evidence,
    and so would beat any ending whose words are less likely here than overall.
    """
    known = np.array([ending.status == OK for ending in endings])
    places = []
    for is_known, score in zip(known, scores, strict=True):
        scores_higher = (scores > score) & ~are_tied(scores, score)
        ahead = (known & scores_higher) if is_known else (known | scores_higher)
        places.append(1 + int(ahead.sum()))
    return places


def _ranked(status: str, endings: list[Ending], values: np.ndarray) -> Ranking:
    real = [n for n, ending in enumerate(endings) if ending.status != EMPTY]
    status = OK if status in USABLE else status
    if status not in (OK, NO_KNOWN_WORDS):
        return Ranking(status, None, endings)
    if not real:
        return Ranking(NO_ENDINGS, None, endings)
    places = places_of([endings[n] for n in real], values[0, real])
    for n, place in zip(real, places, strict=True):
        endings[n] = Ending(*endings[n][:2], place, *values[:, n].tolist())
    status = status if any(ending.status == OK for ending in endings) else NO_KNOWN_WORDS
    return Ranking(status, [ending.rank for ending in endings].index(1), endings)


def _versions(stories: Documents, endings: Documents, owners: np.ndarray) -> Documents:
    """Return, for each ending, its story followed by it."""
    tokens = np.concatenate([stories.tokens, endings.tokens])
    edges = np.append(stories.sentence_starts, endings.sentence_starts[1:] + len(stories.tokens))
    told, starts = gather(stories.document_starts, owners)
    last = len(stories.sentence_starts) - 1 + np.arange(len(owners))
    both = Documents(tokens, edges, np.array([0, len(edges) - 1]))
    return both.regrouped(np.insert(told, starts[1:], last), starts_from(np.diff(starts) + 1))
