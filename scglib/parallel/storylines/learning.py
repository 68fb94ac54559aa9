"""The stages of learning storylines, and of changing those that a model has."""

import logging
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from scglib.parallel.storylines.centres import in_sample, refined, sample_size
from scglib.parallel.storylines.documents import Documents
from scglib.parallel.storylines.meanings import meanings_of
from scglib.parallel.storylines.members import by_storyline
from scglib.store.storyline_checkpoints import StorylineCheckpoints
from scglib.structure.cases import Told
from scglib.structure.drafting import Drafted, Drafter, assembled, labelled
from scglib.structure.growing import with_new_kinds
from scglib.structure.kinds import NONE
from scglib.structure.line import Line, rechecked
from scglib.structure.model import Structure
from scglib.structure.plan import Plan
from scglib.structure.seeding import Seeds, find_seeds
from scglib.structure.survey import Survey, survey_of
from scglib.structure.tree import parts_of
from scglib.util.wording import counted

logger = logging.getLogger(__name__)

ROUNDS = 2  # in which all documents move the centres, unless all were in the sample


def learn(
    documents: Documents, plan: Plan, checkpoints: StorylineCheckpoints | None = None
) -> Structure | None:
    """Return None if the documents have no words in common."""
    if checkpoints and (structure := checkpoints.load_structure()):
        logger.info("Taking up the storylines of the last attempt")
        return structure
    logger.info(f"Learning storylines from {counted(documents.count, 'document')}")
    if not (seeds := _seeds(documents, plan, checkpoints)):
        return None
    if (cases := seeds.survey.cases) < (sampled := sample_size(documents)) / 2:
        logger.warning(
            f"Storylines count copies and running stories once, and {sampled:,} of these documents "
            f"tell only {counted(cases, 'case')}. A text that is only repeated makes no storyline."
        )
    logger.info(f"Learning the steps of {counted(seeds.kinds.count, 'storyline')}")
    drafter = Drafter(plan, documents.count, seeds.survey.term_shares, seeds.survey.common_names)
    drafts, sizes = by_storyline(
        documents,
        seeds.kinds,
        seeds.survey.names,
        plan.language,
        lambda _, members: drafter.draft(members),
        seeds.shares,
    )
    structure = assembled(seeds, drafts, sizes, plan, documents.count)
    if structure and len(structure.lines) < (plan.storylines or 0):
        logger.warning(f"The documents give only {counted(len(structure.lines), 'storyline')}.")
    if checkpoints and structure:
        checkpoints.save_structure(structure)
    return structure


def carried_over(earlier: Structure, documents: Documents, plan: Plan) -> Structure:
    """Keep the storylines and steps, and claim only the order that these documents show."""

    def recheck(number: int, members: Told | None) -> Line:
        return rechecked(earlier.lines[number], members and members.cases, earlier.names)

    names = survey_in(documents, plan).names
    lines, _ = by_storyline(documents, earlier.kinds, names, plan.language, recheck)
    return replace(earlier, lines={n: lines.get(n) or recheck(n, None) for n in earlier.lines})


def with_new_storylines(earlier: Structure, documents: Documents, plan: Plan) -> Structure:
    """Add a storyline for each kind of document that those of a model do not serve."""
    logger.info("Looking for new kinds of document")
    kinds, first_id, count = earlier.kinds, earlier.next_id, documents.count
    grown, stabilities = in_sample(
        documents,
        plan,
        lambda sample: with_new_kinds(kinds, first_id, sample, plan, count),
        lambda wording, _: kinds.assign(wording)[0] == NONE,
    )
    if not stabilities:
        return earlier
    drafts = _drafts(replace(earlier, kinds=grown), documents, plan, stabilities)
    sound = [
        number for number in stabilities if number in drafts and drafts[number].candidates.clear
    ]
    if not sound:
        return earlier
    # The centre of a vague group goes, since it would draw documents from the storylines.
    numbers = np.append(np.arange(first_id), np.full(len(stabilities), NONE))
    numbers[sound] = first_id + np.arange(len(sound))
    grown = grown.only(np.flatnonzero(~np.isin(grown.owners, list(stabilities.keys() - sound))))
    lines = labelled({number: drafts[number] for number in sound}, earlier.lines.values())
    new = {int(numbers[n]): line._replace(stability=stabilities[n]) for n, line in lines.items()}
    return earlier.with_storylines(grown.renumbered(numbers), new)


def with_new_steps(earlier: Structure, documents: Documents, plan: Plan) -> Structure:
    """Keep the storylines and their names. One that has no document here keeps its steps too."""
    drafts, lines = _drafts(earlier, documents, plan, earlier.lines), {}
    for number, line in earlier.lines.items():
        if draft := drafts.get(number):
            lines[number] = draft.in_place_of(line)
        else:
            lines[number] = rechecked(line, None, earlier.names)
    return replace(earlier, lines=lines)


def cut(whole: Structure, branches: dict[int, int], documents: Documents, plan: Plan) -> Structure:
    """Make a storyline of each branch, with steps and a name of its own.

    A branch of one storyline stays as it is, and one with no document here is like its first.
    """
    parts, numbers = parts_of(branches), np.full(whole.kinds.count, NONE)
    numbers[list(branches)] = list(branches.values())
    lines = {branch: whole.lines[ids[0]] for branch, ids in enumerate(parts)}
    families = {branch: line.family for branch, line in lines.items() if line.family is not None}
    alone: dict[int | None, int] = {
        ids[0]: branch for branch, ids in enumerate(parts) if len(ids) == 1
    }
    names = [
        given._replace(target=target._replace(storyline=alone.get(target.storyline)))
        for target, given in whole.given.items()
        if target.storyline is None or target.storyline in alone
    ]
    changes = tuple(change._replace(names=names, replaced={}) for change in whole.changes[:1])
    kinds = whole.kinds.renumbered(numbers)
    joined = replace(whole, kinds=kinds, lines=lines, next_id=len(lines), changes=changes)
    drafts = _drafts(joined, documents, plan, lines.keys() - alone.values())
    made = labelled(dict(sorted(drafts.items())), [lines[branch] for branch in alone.values()])
    are_finer = len({line.family for line in whole.lines.values()}) < len(lines)
    return replace(joined, lines=lines | made).with_families(families if are_finer else {})


def _seeds(
    documents: Documents, plan: Plan, checkpoints: StorylineCheckpoints | None
) -> Seeds | None:
    count = documents.count
    seeds, done = checkpoints.load_seeds() if checkpoints else (None, 0)
    if seeds:
        logger.info("Taking up the storylines of the last attempt")
    else:
        meanings = meanings_of(documents, plan.encoder, plan.source) if plan.encoder else None
        seeds = in_sample(documents, plan, lambda own: find_seeds(own, plan, count, meanings))
    # Rounds by words would undo what an encoder has taught.
    rounds = ROUNDS if sample_size(documents) < count and not plan.encoder else 0
    while seeds:
        if checkpoints:
            checkpoints.save_seeds(seeds, done)
        if done >= rounds:
            break
        seeds, done = refined(documents, seeds, plan.language), done + 1
    return seeds


def survey_in(documents: Documents, plan: Plan) -> Survey:
    return in_sample(documents, plan, lambda sample: survey_of(sample, plan.is_text)[0])


def _drafts(
    structure: Structure, documents: Documents, plan: Plan, wanted: Collection[int]
) -> dict[int, Drafted]:
    """Learn each `wanted` storyline that has documents here."""
    logger.info(f"Learning the steps of {counted(len(wanted), 'storyline')}")
    survey = survey_in(documents, plan)
    drafter = Drafter(plan, documents.count, survey.term_shares, structure.names)

    def draft(_: int, members: Told) -> Drafted:
        return drafter.draft(members)

    kinds = structure.kinds
    return by_storyline(documents, kinds, survey.names, plan.language, draft, only=wanted)[0]
