"""What a language model is told of each family, storyline and step. docs/privacy.md lists it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from scglib.listing import quotes
from scglib.listing.members import Members
from scglib.schema import OTHER
from scglib.structure.history import Target
from scglib.structure.listing import Listing, Storyline
from scglib.structure.model import Structure
from scglib.structure.runs import SHOWN, joined
from scglib.text.features.wording import NAME
from scglib.util.masking import masked

SENTENCES = 6  # of a step, or of a storyline's openings
LONGEST = 250  # characters of each
KEYWORDS = 8
IN_A_FAMILY = 12  # storylines
ASK = "Give them one short heading, of at most six words. Reply with the heading alone."
# An endpoint first gets these invented prompts and replies. Without them, a small model chatters.
EXAMPLES = (
    (
        "Some documents are of one kind. Their keywords are: parcel, late, tracking.\n\n"
        "They begin like this:\n- My parcel has not come.\n- Where is the order from X?",
        "late deliveries",
    ),
    (
        'Some sentences tell one step of "earthquake". Their keywords are: killed, injured.\n\n'
        "- At least N people were killed.\n- N more were injured in X.",
        "counts the dead and injured",
    ),
    ("Some related kinds of document:\n- tennis final\n- football transfer", "sport"),
)


def prompts_for(
    structure: Structure, listing: Listing, each: dict[int, Members], with_steps: bool
) -> dict[Target, str]:
    """Leave out what the user has named. `each` is some members of each storyline, if any."""
    prompts, shared = {}, set(structure.kinds.terms)
    for line in listing.storylines:
        members = each.get(line.storyline)
        prompts[Target(line.storyline)] = _of_storyline(line, members, shared)
        if with_steps:
            prompts |= _of_steps(line, members, shared)
    for family in listing.families(structure):
        lines = [line for line in listing.storylines if line.family == family.family]
        largest = sorted(lines, key=lambda line: -line.documents)[:IN_A_FAMILY]
        kinds = _bullets(line.name for line in largest)
        prompts[Target(family=family.family)] = f"Some related kinds of document:\n{kinds}\n\n{ASK}"
    given = {target for target, own in structure.given.items() if own.by_user}
    return {target: masked(prompt) for target, prompt in prompts.items() if target not in given}


def _of_storyline(line: Storyline, members: Members | None, shared: set[str]) -> str:
    words = ", ".join(keyword.word for keyword in line.keywords[:KEYWORDS])
    parts = [f"Some documents are of one kind. Their keywords are: {words}."]
    if members and members.count:
        openings = members.sentences.starts[np.argsort(-members.closeness, kind="stable")]
        parts.append(f"They begin like this:\n{_bullets(_texts(members, openings, shared))}")
    return "\n\n".join([*parts, ASK])


def _of_steps(line: Storyline, members: Members | None, shared: set[str]) -> dict[Target, str]:
    ranked, prompts = quotes.of_steps(members) if members else {}, {}
    for step in (step for step in line.steps if step.name != OTHER):
        words = step.name if step.label == OTHER else step.label
        parts = [f'Some sentences tell one step of "{line.name}". Their keywords are: {words}.']
        if members and step.step in ranked:
            # From all of the better half, since the very best are much alike.
            better = ranked[step.step][: max(len(ranked[step.step]) // 2, SENTENCES)]
            spread = better[:: max(len(better) // SENTENCES, 1)]
            parts.append(_bullets(_texts(members, spread, shared)))
        prompts[Target(line.storyline, step.step)] = "\n\n".join([*parts, ASK])
    return prompts


def _texts(members: Members, sentences: np.ndarray, shared: set[str]) -> Iterator[str]:
    """Write some different sentences with a mask for every word that is not `shared`."""
    wording, seen = members.wording, set[str]()
    for sentence in sentences[: 5 * SENTENCES]:
        places = np.arange(*wording.sentence_starts[sentence : sentence + 2])[:LONGEST]
        pairs = zip(wording.terms.values_at(places), wording.forms.values_at(places), strict=True)
        tokens = (_token(term, form, shared) for term, form in pairs)
        text = joined(token for token, _ in groupby(tokens))[:LONGEST]
        if text not in seen and len(seen) < SENTENCES:
            seen.add(text)
            yield text


def _token(term: str, form: str, shared: set[str]) -> str:
    if term in SHOWN:
        return SHOWN[term]
    return form if term in shared or not re.search(r"\w", form) else SHOWN[NAME]


def _bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {text}" for text in texts)
