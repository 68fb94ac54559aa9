"""Rank the candidate endings of a story (section 4.2)."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.analysis.cohesion import Cohesion
from scglib.analysis.grids import NO_KNOWN_WORDS, OK, USABLE, Grids, Passages, are_tied
from scglib.grid.documents import Documents
from scglib.ragged import gather, lists_of, starts_from, starts_of

NO_ENDINGS = "no_endings"


class Ending(NamedTuple):
    text: str
    rank: int | None = None  # from 1; endings that tie share one
    score: float | None = None  # `normalised`, plus the weighted `pmi`
    normalised: float | None = None  # `unnormalised`, less the ending's unigram score
    unnormalised: float | None = None  # the grid's score of the story with this ending
    pmi: float | None = None  # between the story's terms and the ending's, given sketches


class Ranking(NamedTuple):
    status: str  # with no_known_words, in the story or in all endings, the ranking means little
    best: int | None  # the number of the first ending of rank 1, from 0
    endings: list[Ending]  # as they were given


_ENDING = [("text", pa.string()), ("rank", pa.int32())]
_ENDING += [(name, pa.float64()) for name in Ending._fields[2:]]
SCHEMA = pa.schema(
    [("status", pa.string()), ("best", pa.int32()), ("endings", pa.list_(pa.struct(_ENDING)))]
)


def rank(
    grids: Grids, stories: Passages, cohesion: Cohesion | None, weight: float
) -> list[Ranking]:
    """The stories' batch has `endings` too: sentences of the same kind as the stories' own."""
    listed = stories.batch["endings"]
    kind = "sentences" if "sentences" in stories.batch.schema.names else "features"
    single = lists_of(np.arange(len(listed.flatten()) + 1), listed.flatten())
    endings, starts = grids.read(pa.RecordBatch.from_arrays([single], [kind])), starts_of(listed)
    owners = np.repeat(np.arange(len(listed)), np.diff(starts))
    unnormalised = grids.scores(_versions(stories.documents, endings.documents, owners))
    first = grids.members[0]
    unigram = endings.documents.counts(len(first.unigram)) @ np.log(first.unigram)
    normalised = unnormalised - first.temper * unigram
    pmi = None
    if cohesion:
        told = cohesion.terms_in(stories.batch)
        pmi = cohesion.sums([told[n] for n in owners], cohesion.terms_in(endings.batch))
    scores = normalised if pmi is None else normalised + weight * pmi

    rows, values = [], [scores, normalised, unnormalised, *([] if pmi is None else [pmi])]
    for n, status in enumerate(stories.statuses):
        own = range(starts[n], starts[n + 1])
        texts, status = [endings.texts(e)[0] for e in own], OK if status in USABLE else status
        if status not in (OK, NO_KNOWN_WORDS) or not own:
            fault = NO_ENDINGS if status in (OK, NO_KNOWN_WORDS) else status
            rows.append(Ranking(fault, None, list(map(Ending, texts))))
            continue
        if not any(endings.statuses[e] in USABLE for e in own):
            status = NO_KNOWN_WORDS
        ranks = [
            1 + int(((scores[own] > s) & ~are_tied(scores[own], s)).sum()) for s in scores[own]
        ]
        found = map(Ending, texts, ranks, *(column[own].tolist() for column in values))
        rows.append(Ranking(status, ranks.index(1), list(found)))
    return rows


def _versions(stories: Documents, endings: Documents, owners: np.ndarray) -> Documents:
    """Return, for each ending, its story followed by it."""
    tokens = np.concatenate([stories.tokens, endings.tokens])
    edges = np.append(stories.sentence_starts, endings.sentence_starts[1:] + len(stories.tokens))
    told, starts = gather(stories.document_starts, owners)
    last = len(stories.sentence_starts) - 1 + np.arange(len(owners))
    both = Documents(tokens, edges, np.array([0, len(edges) - 1]))
    return both.regrouped(np.insert(told, starts[1:], last), starts_from(np.diff(starts) + 1))
