"""Learn each storyline from its own documents, and then put the storylines together."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from scglib.structure.cases import Told
from scglib.structure.kinds import NONE
from scglib.structure.labels import Candidates, candidates_of, name_storyline
from scglib.structure.line import Line, learn_line
from scglib.structure.model import Structure
from scglib.structure.plan import Plan
from scglib.structure.pruning import are_personal, holders_of, line_with, strings_in
from scglib.structure.seeding import Seeds
from scglib.structure.tree import Tree
from scglib.util.holders import least_holders


class Drafted(NamedTuple):
    """A storyline before it is labelled, which takes the other storylines' labels."""

    line: Line
    candidates: Candidates
    shared: set[str]  # its strings that enough documents hold

    def labelled(self, taken: set[str]) -> Line:
        label, keywords = name_storyline(self.candidates, taken)
        return line_with(self.line._replace(label=label, keywords=keywords), self.shared)


class Drafter(NamedTuple):
    """What a task knows of the whole corpus, as it learns one storyline."""

    plan: Plan
    documents: int
    term_shares: dict[str, float]  # of the cases, for each term that enough of them hold
    common_names: list[str]

    def draft(self, members: Told) -> Drafted:
        plan, names, cases = self.plan, self.common_names, members.cases
        line = learn_line(cases, names, plan.steps, plan.seed)
        candidates = candidates_of(cases.without_boilerplate(), self.term_shares)
        strings = sorted(strings_in(line._replace(keywords=candidates.words)))
        holders = holders_of(strings, members.documents.unmasking(names))
        are_shared = holders >= least_holders(self.documents)
        are_shared |= [string in self.term_shares for string in strings]
        if plan.is_text:
            are_shared &= ~are_personal(strings)
        return Drafted(line, candidates, set(compress(strings, are_shared)))


def assembled(
    seeds: Seeds, drafts: dict[int, Drafted], sizes: np.ndarray, plan: Plan, documents: int
) -> Structure | None:
    """Put the largest storyline first. Unless their number is given, leave out the vague.

    `sizes` is the number of documents that follow each of the seeds' storylines.
    """
    order = sorted(drafts, key=lambda number: (-sizes[number], number))
    if not plan.storylines:
        sound = [n for n in order if drafts[n].candidates.clear and not seeds.are_vague[n]]
        order = sound or order
    if not order:
        return None
    numbers = np.full(seeds.kinds.count, NONE)
    numbers[order] = np.arange(len(order))
    kinds = seeds.kinds.renumbered(numbers)
    lines = [
        line._replace(stability=round(float(seeds.stabilities[number]), 3))
        for line, number in zip(labelled([drafts[n] for n in order]), order, strict=True)
    ]
    tree = Tree.of(kinds, sizes[order], plan.families)
    return Structure(seeds.survey.common_names, kinds, lines, tree, documents)


def labelled(drafts: list[Drafted]) -> list[Line]:
    lines: list[Line] = []
    taken: set[str] = set()
    for draft in drafts:
        lines.append(draft.labelled(taken))
        taken.add(lines[-1].label)
    return lines
