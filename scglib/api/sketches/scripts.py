"""Grow scripts, and put their events in order."""

import logging
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from scglib.analysis.paths import depths_of
from scglib.api.sketches import event_scripts as events
from scglib.api.sketches.event_scripts import Branch, Filler
from scglib.api.sketches.evidence import Evidence, Example
from scglib.errors import InputError
from scglib.settings.sketches import ScriptSettings
from scglib.sketch.chains import Chains, Step
from scglib.sketch.cliques import Cliques
from scglib.sketch.copies import independent_support
from scglib.sketch.discovery import strongest
from scglib.sketch.precedence import Link, as_linked, as_told, links_of, precedence
from scglib.sketch.ranking import Ranker
from scglib.sketch.ranks import RankIndex
from scglib.store.index_cache import Participants
from scglib.store.models import TrainedModel
from scglib.text.english.lexicon import verb_forms

logger = logging.getLogger(__name__)

THIN_DF, THIN_SUPPORT = 5, 2
ENGLISH_VERBS = 0.95  # of the postings


class Addition(NamedTuple):
    """One step in the growth of a script.

    Attributes:
        term: The event that was added.
        score: What it was chosen by.
        support: The sampled documents behind that score; by the pairwise method, those of its
            weakest pair. For events, the participants that have it and any earlier one.
        given: The terms that it was chosen to go with.
        backed_off: Whether those were fewer than the chain so far.
    """

    term: str
    score: float
    support: int
    given: list[str]
    backed_off: bool


class Script(NamedTuple):
    """A chain of events that go together.

    Attributes:
        terms: The events, in the order in which documents tell them.
        links: One between each event and the next.
        seeds: The events that it grew from.
        steps: The other events, in the order in which they were added.
        support: The sampled units that hold every event.
        examples: Documents that tell it, given a corpus.
        unit: "document" or, in sketches of events, "participant". All of its numbers count those.
            The rest is only for events.
        text: The script as sentences: "X (man, suspect) is arrested -> X is charged".
        fillers: What its participants are most often called.
        branches: The events that happen in place of its own.
        partial: The sampled participants that have two or more of its events.
        exact: Whether the sample is all of the participants.
    """

    terms: list[str]
    links: list[Link]
    seeds: list[str]
    steps: list[Addition]
    support: int
    examples: tuple[Example, ...] = ()
    unit: str = "document"
    text: str | None = None
    fillers: Sequence[Filler] = ()
    branches: Sequence[Branch] = ()
    partial: int | None = None
    exact: bool | None = None


Grown = tuple[list[int], list[Step]]  # seeds, and what grew from them


def find(
    ranker: Ranker,
    seeds: list[int],
    asked: ScriptSettings,
    model: TrainedModel | None,
    evidence: Evidence | None,
    participants: Participants | None,
) -> list[Script]:
    index, cliques = ranker.sampler.index, None
    if len(seeds) > asked.length:
        raise InputError(f"{len(seeds)} terms do not fit in a script of --length {asked.length}.")
    if participants:
        cliques = _cliques(ranker)
    if cliques and participants and not asked.method and asked.rank == "smoothed":
        grown = _grow_cliques(cliques, seeds, asked, participants.openings)
    else:
        grown = _grow_chains(ranker, seeds, asked, cliques.terms if cliques else None)
    depths = depths_of(model.fit, model.vocabulary) if model else None
    if depths and cliques:
        verbs = zip(index.terms, events.verbs_of(index), strict=True)
        depths = {term: depths[verb] for term, verb in verbs if verb in depths}
    found = [_script(index, own, steps, depths, bool(cliques)) for own, steps in grown]
    chains = [[bisect_left(index.terms, term) for term in script.terms] for script in found]
    if evidence:
        examples = evidence.examples(chains, asked.examples, whole=False)
        found = [script._replace(examples=own) for script, own in zip(found, examples, strict=True)]
    if not cliques or not participants:
        return found
    return [
        script._replace(**events.more_of(cliques, participants, chain, script.links))
        for script, chain in zip(found, chains, strict=True)
    ]


def warn_if_short(found: list[Script], seeds: int, length: int) -> None:
    """A script of events often ends early, and needs no word unless it has not begun."""
    if found and seeds and found[0].unit == "participant":
        length = min(seeds + 1, length)
    if not found or (seeds and len(found[0].terms) < length):
        what = "No further term goes with these" if seeds else "No script was found"
        logger.warning(f"{what}. Try a lower --min-df or --min-support.")


def relaxed_for(ranker: Ranker, seeds: list[int], asked: ScriptSettings) -> ScriptSettings:
    """Lower the default limits for events to which they would add nothing, and say so."""
    if asked.preset == "paper" or _cliques(ranker).grow(seeds, len(seeds) + 1):
        return asked
    lower = replace(asked, min_df=THIN_DF, min_support=THIN_SUPPORT)
    ranker = ranker._replace(min_df=THIN_DF, min_support=THIN_SUPPORT)
    if len(seeds) >= asked.length or not _cliques(ranker).grow(seeds, len(seeds) + 1):
        return asked
    logger.warning(
        f"The evidence is thin: an event here may rest on as few as {THIN_SUPPORT} participants."
    )
    return lower


def _cliques(ranker: Ranker) -> Cliques:
    index = ranker.sampler.index
    usable = _usable(index, events.verbs_of(index)) & events.telling(index)
    return Cliques(ranker, usable, events.groups_of(index))


def _grow_chains(
    ranker: Ranker, seeds: list[int], asked: ScriptSettings, among: np.ndarray | None
) -> list[Grown]:
    """`among` is the terms that may be added, or None for any."""
    chains, index = Chains(ranker, asked.method or "joint"), ranker.sampler.index
    if seeds and not len(index.shared_by(seeds)):
        logger.warning(
            "The seeds meet in none of the sample, so the script grows from some of them."
        )
    if seeds:
        return [(seeds, chains.grow(seeds, asked.length, among))]
    everything = np.arange(len(index.terms))
    usable = _usable(index, index.terms) if among is None else np.isin(everything, among)
    return [([seed], steps) for seed, steps in strongest(chains, asked.length, asked.top, usable)]


def _grow_cliques(
    cliques: Cliques, seeds: list[int], asked: ScriptSettings, openings: np.ndarray
) -> list[Grown]:
    """Where every script is told in the same few sentences, those are the collection's scripts."""
    if seeds:
        return [(seeds, cliques.grow(seeds, asked.length))]
    wary = partial(independent_support, cliques.index, openings)
    found = cliques.strongest(asked.length, asked.top, wary)
    kept: list[Grown] = []
    used: set[int] = set()
    for first, *steps in found or cliques.strongest(asked.length, asked.top, len):
        chain = [first.term, *(step.term for step in steps)]
        if len(kept) < asked.top and len(used.intersection(chain)) <= len(chain) // 4:
            kept.append(([first.term], steps))
            used.update(chain)
    return kept


def _usable(index: RankIndex, verbs: list[str]) -> np.ndarray:
    """Among English verbs, pass over the tagger's slips, such as the words of foreign titles."""
    known = np.array([verb.rpartition("-")[2] in verb_forms() for verb in verbs], bool)
    return known | (index.df[known].sum() < ENGLISH_VERBS * index.df.sum())


def _script(
    index: RankIndex,
    seeds: list[int],
    steps: list[Step],
    depths: dict[str, float] | None,
    of_events: bool,
) -> Script:
    chain = seeds + [step.term for step in steps]
    names, before = [index.terms[term] for term in chain], precedence(index, chain)
    order = as_linked(before, index.df[chain]) if of_events else as_told(before)
    if depths is not None:
        order = _by_depth(order, names, depths)
    terms = [names[n] for n in order]
    additions = [
        Addition(names[n], score, support, [index.terms[term] for term in given], len(given) < n)
        for n, (_, given, score, support) in enumerate(steps, len(seeds))
    ]
    links = links_of(terms, before[np.ix_(order, order)])
    return Script(terms, links, names[: len(seeds)], additions, len(index.shared_by(chain)))


def _by_depth(order: list[int], names: list[str], depths: dict[str, float]) -> list[int]:
    """A term that the grid lacks, such as a stop word, keeps its place."""
    if unknown := [name for name in names if name not in depths]:
        logger.warning(f"The model lacks {', '.join(unknown)}: placed by position in the text.")
    known = iter(sorted((n for n in order if names[n] in depths), key=lambda n: depths[names[n]]))
    return [next(known) if names[n] in depths else n for n in order]
