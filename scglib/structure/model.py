"""A collection's storylines, each with its steps: how they are learned, and applied."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.schema import ENGLISH
from scglib.structure.kinds import NONE, Kinds, find_kinds
from scglib.structure.labels import Candidates, Naming, candidates_of, name_storyline
from scglib.structure.line import Line, learn_line, rechecked
from scglib.structure.pruning import are_personal, holders_of, kinds_with, line_with, strings_in
from scglib.structure.threads import in_threads, one_thread
from scglib.text.features.wording import Wording
from scglib.util.holders import least_holders
from scglib.util.ragged import gather

MOST_SENTENCES = 30_000  # that one storyline's steps are learned from
LEAST_MEMBERS = 5  # of a storyline, if their number is not given


class Placed(NamedTuple):
    storylines: np.ndarray  # of each document, or NONE
    closeness: np.ndarray
    steps: np.ndarray  # of each sentence, or NONE


@dataclass(frozen=True)
class Structure:
    names: list[str]  # those that are common enough to count as words in steps
    kinds: Kinds
    lines: list[Line]

    def learned(self) -> list[np.ndarray]:
        """Return the arrays that decide each document's storyline and steps."""
        flows = (line.flow for line in self.lines)
        of_flows = (array for flow in flows for array in (flow.emissions, flow.moves))
        return [self.kinds.centres, self.kinds.least, *of_flows]

    def strings(self) -> set[str]:
        """Return all that it keeps of documents' words and speakers."""
        return {*self.names, *strings_in(self.kinds, self.lines)}

    def keeping(self, kept: Set[str]) -> "Structure | None":
        """Return it with only these strings, and the same ids. None if no kind has a term left."""
        kinds = kinds_with(self.kinds, kept)
        lines = [line_with(line, kept) for line in self.lines]
        names = [name for name in self.names if name in kept]
        return Structure(names, kinds, lines) if kinds.terms else None

    def storylines(self, batch: pa.RecordBatch) -> np.ndarray:
        return self.kinds.assign(Wording.of(batch, ()))[0]

    def place(self, batch: pa.RecordBatch, usable: np.ndarray | bool = True) -> Placed:
        wording = Wording.of(batch, ())
        storylines, closeness = self.kinds.assign(wording)
        storylines = np.where(usable, storylines, NONE)
        steps = np.full(wording.document_starts[-1], NONE)
        for number in np.unique(storylines[storylines != NONE]):
            flow, own = self.lines[number].flow, np.flatnonzero(storylines == number)
            sentences, _ = gather(wording.document_starts, own)
            steps[sentences] = flow.steps(flow.read(wording.take(own).unmasking(self.names)))
        return Placed(storylines, closeness, steps)


def learn(
    sample: pa.RecordBatch,
    storylines: int | None,
    steps: int | None,
    seed: int,
    earlier: Structure | None = None,
    language: str = ENGLISH,
) -> Structure | None:
    """Learn from documents in no particular order. An `earlier` structure keeps its storylines."""
    wording = Wording.of(sample, (), language)
    with one_thread():
        if earlier:
            names, kinds = earlier.names, earlier.kinds
            namings = [Naming(line.label, line.keywords, True) for line in earlier.lines]
        elif found := find_kinds(wording, storylines, seed):
            names = wording.common_names()
            kinds, namings = _named(found, wording, pruning=not storylines)
        else:
            return None
        members = list(_members(kinds, wording))

        def line(number: int) -> Line:
            if earlier and not members[number].documents:
                return rechecked(earlier.lines[number], members[number], names)
            return learn_line(members[number], names, namings[number], steps, seed)

        lines = in_threads(line, range(len(members)))
    learned = Structure(names, kinds, lines)
    inherited = earlier.strings() if earlier else set()
    is_text = "sentences" in sample.schema.names
    return learned.keeping(inherited | _shared(learned, wording, is_text))


def _shared(structure: Structure, wording: Wording, is_text: bool) -> set[str]:
    """Return the strings that enough documents hold. A small storyline has others too."""
    strings = sorted(structure.strings())
    holders = holders_of(strings, wording.unmasking(structure.names))
    wanted = holders >= least_holders(wording.documents)
    return set(compress(strings, wanted & ~are_personal(strings) if is_text else wanted))


def carried_over(earlier: Structure, sample: pa.RecordBatch) -> Structure:
    """Keep the storylines and steps, and claim only the order that these documents show."""
    pairs = zip(earlier.lines, _members(earlier.kinds, Wording.of(sample, ())), strict=True)
    return replace(earlier, lines=[rechecked(*pair, earlier.names) for pair in pairs])


def _members(kinds: Kinds, wording: Wording) -> Iterator[Wording]:
    """Yield each kind's first documents. Copies are left out: they would vouch for any order."""
    followed, lengths = kinds.assign(wording)[0], np.diff(wording.document_starts)
    texts = wording.lemmas.spans(wording.document_edges)
    originals = np.unique(texts.codes, return_index=True)[1]
    for kind in range(len(kinds.least)):
        own = originals[followed[originals] == kind]
        yield wording.take(own[: 1 + np.searchsorted(lengths[own].cumsum(), MOST_SENTENCES)])


def _named(kinds: Kinds, wording: Wording, pruning: bool) -> tuple[Kinds, list[Naming]]:
    """Put the largest kind first, and name each. If `pruning`, drop the tiny and the vague."""
    told = wording.without_boilerplate()
    counts, terms = told.terms.tally(told.document_edges)
    overall = dict(zip(terms.to_pylist(), counts.getnnz(axis=0) / wording.documents, strict=True))

    def candidates(members: np.ndarray) -> Candidates:
        return candidates_of(wording.take(members).without_boilerplate(), overall)

    while True:
        followed, _ = kinds.assign(wording)
        sizes = np.bincount(followed[followed != NONE], minlength=len(kinds.least))
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        namings: list[Naming] = []
        for own in in_threads(candidates, [np.flatnonzero(followed == kind) for kind in order]):
            namings.append(name_storyline(own, {naming.label for naming in namings}))
        sound = np.array([naming.is_clear for naming in namings]) & (sizes[order] >= LEAST_MEMBERS)
        if not pruning or sound.all() or not sound.any():
            return kinds.only(order), namings
        kinds = kinds.only(order[sound])
