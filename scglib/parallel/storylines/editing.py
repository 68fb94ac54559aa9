"""The edits that need documents. Each returns the storylines as they are after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from scglib.errors import InputError
from scglib.parallel.storylines.centres import in_sample
from scglib.parallel.storylines.documents import Documents
from scglib.parallel.storylines.learning import survey_in
from scglib.parallel.storylines.members import by_storyline
from scglib.parallel.workers import R
from scglib.structure.cases import Told
from scglib.structure.drafting import Drafted, Drafter, labelled
from scglib.structure.growing import with_known_kind, with_parts
from scglib.structure.history import Given, Target
from scglib.structure.kinds import Kinds
from scglib.structure.line import Line
from scglib.structure.model import Structure
from scglib.structure.plan import Plan
from scglib.structure.restepping import Restepping, holding_enough
from scglib.structure.survey import Survey
from scglib.text.features.wording import Wording
from scglib.util.holders import least_holders
from scglib.util.wording import counted


@dataclass(frozen=True)
class Editing:
    structure: Structure
    documents: Documents
    plan: Plan

    def merge_storylines(self, ids: Sequence[int]) -> tuple[Structure, list[Given]]:
        """Return too the user's names that pass from the other storylines to the first."""
        structure, drafter, (kept, *gone) = self.structure, self._drafter, ids
        numbers = np.arange(structure.kinds.count)
        numbers[gone] = kept
        kinds, others = structure.kinds.renumbered(numbers), {n: structure.lines[n] for n in gone}
        line, before = structure.lines[kept], structure.kinds

        named = {(number, step) for number in gone for step in self._named_steps(number)}

        def join(_: int, members: Told) -> tuple[Drafted, dict[tuple[int, int], int]]:
            restepping = Restepping(line, members.cases, drafter.common_names)
            joined, became = restepping.joined(others, before.assign(members.cases)[0], named)
            return drafter.described(joined, members), became

        draft, became = self._of_members(kinds, [kept], join)[kept]
        left = {number: own for number, own in structure.lines.items() if number not in gone}
        merged = self._with_drafts(replace(structure, lines=left), kinds, {kept: draft})
        heirs = {Target(number): Target(kept) for number in gone}
        heirs |= {Target(*old): Target(kept, step) for old, step in became.items()}
        return merged, structure.inherited(heirs)

    def split_storyline(self, storyline: int, count: int) -> tuple[Structure, list[Given]]:
        """If the user has worked on its steps, every part has those. Their names are returned."""
        structure, drafter, plan = self.structure, self._drafter, self.plan
        ids = [storyline, *range(structure.next_id, structure.next_id + count - 1)]
        line, whole = structure.lines[storyline], structure.kinds
        kinds = self._of_members(
            whole, [storyline], lambda _, own: with_parts(whole, ids, own, plan)
        )[storyline]
        if not kinds:
            raise _too_few(Target(storyline), count)

        named = self._named_steps(storyline)
        is_edited = bool(named) or not np.array_equal(line.owners, np.arange(line.size))

        def draft(number: int, members: Told) -> Drafted:
            if number != storyline and not is_edited:
                return drafter.draft(members)
            refitted = Restepping(line, members.cases, drafter.common_names).refitted()
            return drafter.described(refitted, members)

        split = self._with_drafts(structure, kinds, self._of_members(kinds, ids, draft))
        parts = {number: split.lines[number]._replace(family=line.family) for number in ids}
        names = [
            Given(Target(number, step), name)
            for number in ids[1:]
            for step, name in named.items()
            if step in parts[number].step_ids
        ]
        return replace(split, lines=split.lines | parts), names

    def add_storyline(self, words: Sequence[str], examples: np.ndarray) -> Structure:
        """Give either some lemmas, or the hashes of some documents' ids."""
        structure, drafter, plan = self.structure, self._drafter, self.plan
        number, before = structure.next_id, structure.kinds

        def pick(wording: Wording, hashes: np.ndarray) -> np.ndarray:
            if words:
                return holding_enough(wording, wording.document_edges, words)
            return np.isin(hashes, examples)

        centred = partial(with_known_kind, before, number, plan=plan, words=words)
        if kinds := in_sample(self.documents, plan, centred, pick):
            names, language = self._survey.names, plan.language
            drafts, sizes = by_storyline(
                self.documents,
                kinds,
                names,
                language,
                lambda _, own: drafter.draft(own),
                only=[number],
            )
            if sizes[number] >= self._least:
                return self._with_drafts(structure, kinds, drafts)
        raise InputError(
            f"Fewer than {counted(self._least, 'document')} would follow that storyline. "
            "Give other words, or more examples."
        )

    def merge_steps(self, storyline: int, steps: Sequence[int]) -> tuple[Structure, list[Given]]:
        merged = self._restepped(storyline, lambda own: own.merged(steps), "")
        heirs = {Target(storyline, step): Target(storyline, steps[0]) for step in steps[1:]}
        return merged, self.structure.inherited(heirs)

    def split_step(self, storyline: int, step: int, count: int) -> Structure:
        seed, least = self.plan.seed, self._least
        refusal = str(_too_few(Target(storyline, step), count))
        return self._restepped(storyline, lambda own: own.split(step, count, seed, least), refusal)

    def add_step(self, storyline: int, words: Sequence[str]) -> Structure:
        least = self._least
        refusal = (
            f"Fewer than {counted(least, 'document')} of storyline {storyline} have a sentence "
            f"with {'those words' if words[1:] else 'that word'}. Give others."
        )
        return self._restepped(storyline, lambda own: own.added(words, least), refusal)

    def _named_steps(self, storyline: int) -> dict[int, str]:
        """Return the user's own names for a storyline's steps."""
        given = self.structure.given
        found = {
            step: given.get(Target(storyline, step))
            for step in self.structure.lines[storyline].step_ids
        }
        return {step: own.name for step, own in found.items() if own and own.by_user}

    def _restepped(
        self, storyline: int, change: Callable[[Restepping], Line | None], refusal: str
    ) -> Structure:
        """Change the steps alone. If `change` returns None, raise the `refusal`."""
        line, drafter = self.structure.lines[storyline], self._drafter

        def draft(_: int, members: Told) -> Drafted | None:
            changed = change(Restepping(line, members.cases, drafter.common_names))
            return changed and drafter.described(changed, members)

        if not (drafted := self._of_members(self.structure.kinds, [storyline], draft)[storyline]):
            raise InputError(refusal)
        changed = drafted.in_place_of(line)
        return replace(self.structure, lines=self.structure.lines | {storyline: changed})

    def _of_members(
        self, kinds: Kinds, ids: Sequence[int], work: Callable[[int, Told], R]
    ) -> dict[int, R]:
        names, language = self._survey.names, self.plan.language
        found, _ = by_storyline(self.documents, kinds, names, language, work, only=ids)
        if len(found) < len(ids):
            raise InputError(f"Too few documents of this corpus follow storyline {ids[0]}.")
        return found

    @staticmethod
    def _with_drafts(structure: Structure, kinds: Kinds, drafts: dict[int, Drafted]) -> Structure:
        others = [line for number, line in structure.lines.items() if number not in drafts]
        return structure.with_storylines(kinds, labelled(dict(sorted(drafts.items())), others))

    @property
    def _least(self) -> int:
        return least_holders(self.documents.count)

    @cached_property
    def _survey(self) -> Survey:
        return survey_in(self.documents, self.plan)

    @cached_property
    def _drafter(self) -> Drafter:
        shares = self._survey.term_shares
        return Drafter(self.plan, self.documents.count, shares, self.structure.names)


def _too_few(target: Target, count: int) -> InputError:
    return InputError(
        f"There are too few different documents in {target.in_words} to make {count} parts of it."
    )
