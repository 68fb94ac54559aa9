"""One storyline, and the steps that it is fit to show."""

from typing import NamedTuple

import numpy as np

from scglib.schema import OTHER
from scglib.structure.flow import Flow, Sentences
from scglib.structure.labels import Naming, Word, name_steps
from scglib.structure.regularities import regularities
from scglib.structure.steps import flow_by_content, flow_by_form, pooled
from scglib.text.features.wording import Wording

# Steps by form hold if documents are this short, or so many sentences have a place or are
# recognised. Otherwise they are only the subtopics of a few documents each.
SHORT, PLACED, RECOGNISED = 12, 0.75, 0.75
# A step by content holds if so many of its sentences have one word of its label, and two.
ONE_WORD, TWO_WORDS = 0.35, 0.15


class Line(NamedTuple):
    """One storyline."""

    label: str
    keywords: list[Word]
    flow: Flow
    step_words: list[list[Word]]  # each step's label
    settled: np.ndarray  # whether each step has a place of its own in the documents
    follows: np.ndarray  # (steps, steps): whether a move is commoner than in shuffled documents

    @property
    def is_ordered(self) -> bool:
        """Whether any step has a place, or a step that it leads to."""
        return bool(self.settled.any() or (self.follows.sum() > self.follows.trace()))

    @property
    def step_labels(self) -> list[str]:
        return [", ".join(w.form for w in words) or OTHER for words in self.step_words]


def learn_line(
    members: Wording, names: list[str], naming: Naming, count: int | None, seed: int
) -> Line:
    """Seek steps by the sentences' form and order and, failing that, by their content."""
    counted = members.unmasking(names)
    flow, sentences = flow_by_form(counted, count, seed)
    has_order = flow.ordered
    settled, follows, recognised, placed = regularities(flow, sentences, has_order)
    are_pools = np.zeros(len(settled), bool)
    if sentences.lengths.mean() > SHORT and placed < PLACED and recognised < RECOGNISED:
        flow, sentences = flow_by_content(counted, count, seed)
        flow, are_pools = _without_vague(flow, sentences, members, pooling=not count)
        settled, follows, *_ = regularities(flow, sentences, has_order)
    labels = name_steps(members, flow.steps(sentences), len(settled))
    words = [
        [] if is_pool else label.words for label, is_pool in zip(labels, are_pools, strict=True)
    ]
    return Line(naming.label, naming.keywords, flow, words, settled, follows)


def rechecked(line: Line, members: Wording, names: list[str]) -> Line:
    if not members.documents:
        return line._replace(
            settled=np.zeros_like(line.settled), follows=np.zeros_like(line.follows)
        )
    sentences = line.flow.read(members.unmasking(names))
    settled, follows, *_ = regularities(line.flow, sentences, line.flow.ordered or line.is_ordered)
    return line._replace(settled=settled, follows=follows)


def _without_vague(
    flow: Flow, sentences: Sentences, wording: Wording, pooling: bool
) -> tuple[Flow, np.ndarray]:
    """Pool the steps that no words mark. Tell which of the new flow's steps are such."""
    labels = name_steps(wording, flow.steps(sentences), len(flow.start))
    vague = np.array([label.one_word < ONE_WORD or label.two_words < TWO_WORDS for label in labels])
    if not pooling or not vague.any():
        return flow, vague
    flow, numbers = pooled(flow, sentences, np.where(vague, len(vague), np.arange(len(vague))))
    return flow, numbers == len(vague)
