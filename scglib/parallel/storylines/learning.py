"""The stages of learning storylines, and of changing those that a model has."""

import logging
from dataclasses import replace

from scglib.parallel.storylines.centres import in_sample, refined, sample_size
from scglib.parallel.storylines.documents import Documents
from scglib.parallel.storylines.members import by_storyline
from scglib.store.storyline_checkpoints import StorylineCheckpoints
from scglib.structure.cases import Told
from scglib.structure.drafting import Drafted, Drafter, assembled, labelled
from scglib.structure.line import Line, rechecked
from scglib.structure.model import Structure
from scglib.structure.plan import Plan
from scglib.structure.pruning import line_with
from scglib.structure.seeding import Seeds, find_seeds
from scglib.structure.survey import Survey, survey_of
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

    names = _survey(documents, plan).names
    lines, _ = by_storyline(documents, earlier.kinds, names, plan.language, recheck)
    numbers = range(len(earlier.lines))
    return replace(earlier, lines=[lines.get(n) or recheck(n, None) for n in numbers])


def with_new_steps(earlier: Structure, documents: Documents, plan: Plan) -> Structure:
    """Keep the storylines and their labels. One that has no document here keeps its steps too."""
    drafts, lines = _drafts(earlier, documents, plan, [True] * len(earlier.lines)), []
    for number, line in enumerate(earlier.lines):
        if draft := drafts.get(number):
            kept = {name: getattr(line, name) for name in ("label", "keywords", "stability")}
            lines.append(line_with(draft.line, draft.shared)._replace(**kept))
        else:
            lines.append(rechecked(line, None, earlier.names))
    return replace(earlier, lines=lines)


def cut(whole: Structure, count: int, documents: Documents, plan: Plan) -> Structure:
    """Make a storyline of each of so many branches of the tree, with steps and a label of its own.

    A branch of one storyline stays as it is, and one with no document here is like its largest.
    """
    branches = whole.tree.branches(count)
    parts = [(branches == branch).nonzero()[0] for branch in range(count)]
    lines = [whole.lines[own[0]] for own in parts]
    kinds, tree = whole.kinds.renumbered(branches), whole.tree.above(count)
    joined = replace(whole, kinds=kinds, lines=lines, tree=tree)
    several = [len(own) > 1 for own in parts]
    drafts = _drafts(joined, documents, plan, several)
    new = sorted(drafts)
    made = dict(zip(new, labelled([drafts[number] for number in new]), strict=True))
    return replace(joined, lines=[made.get(number, line) for number, line in enumerate(lines)])


def _seeds(
    documents: Documents, plan: Plan, checkpoints: StorylineCheckpoints | None
) -> Seeds | None:
    count = documents.count
    seeds, done = checkpoints.load_seeds() if checkpoints else (None, 0)
    if seeds:
        logger.info("Taking up the storylines of the last attempt")
    else:
        seeds = in_sample(documents, plan.language, lambda own: find_seeds(own, plan, count))
    rounds = ROUNDS if sample_size(documents) < count else 0
    while seeds:
        if checkpoints:
            checkpoints.save_seeds(seeds, done)
        if done >= rounds:
            break
        seeds, done = refined(documents, seeds, plan.language), done + 1
    return seeds


def _survey(documents: Documents, plan: Plan) -> Survey:
    return in_sample(documents, plan.language, lambda sample: survey_of(sample, plan.is_text)[0])


def _drafts(
    structure: Structure, documents: Documents, plan: Plan, wanted: list[bool]
) -> dict[int, Drafted]:
    """Learn each `wanted` storyline that has documents here."""
    logger.info(f"Learning the steps of {counted(sum(wanted), 'storyline')}")
    survey = _survey(documents, plan)
    drafter = Drafter(plan, documents.count, survey.term_shares, structure.names)

    def draft(number: int, members: Told) -> Drafted | None:
        return drafter.draft(members) if wanted[number] else None

    found, _ = by_storyline(documents, structure.kinds, survey.names, plan.language, draft)
    return {number: drafted for number, drafted in found.items() if drafted}
