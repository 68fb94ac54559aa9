"""Measure a model's storylines in a sample of documents."""

from collections import Counter

import numpy as np
import pyarrow as pa

from scglib.analysis.paths import Journeys
from scglib.analysis.scorer import EncodedBatch
from scglib.listing import members as chosen
from scglib.listing import quotes
from scglib.listing.members import Members
from scglib.listing.words import path_words
from scglib.store.models import TrainedModel
from scglib.structure.labels import shares_of
from scglib.structure.listing import Keyword, Listing, Step, Storyline, Transition
from scglib.text.features.wording import SPOKEN_BY
from scglib.util.holders import least_holders
from scglib.util.masking import masked

LEAST_MOVE = 0.05  # of a step's sentences, for a transition to be listed
ONE_SPEAKER = 0.8  # of a step's sentences, for it to be called that speaker's
LEAST_VISITS = 0.25  # of the documents in a storyline's busiest layer, for another layer to count


def describe(
    model: TrainedModel,
    each: list[Members],
    sample: EncodedBatch,
    journeys: Journeys,
    quoting: bool,
) -> Listing:
    """Unless `quoting`, the result has no sentence and no id of any document."""
    found, speakers = [], _shared_speakers(sample.batch)
    for number, members in enumerate(each):
        line, steps = members.line, _steps(members, speakers)
        share, quoted = members.count / len(sample.batch), quoting and members.count > 0
        examples = chosen.typical(members) if quoted else []
        storyline = Storyline(
            number,
            line.label,
            share,
            *_path(model, sample, journeys, members),
            examples,
            keywords=_keywords(members),
            ordered=line.is_ordered,
            steps=_quoted(steps, members) if quoted else steps,
            transitions=_transitions(members),
            unusual=chosen.unusual(members) if quoted else [],
        )
        found.append(storyline)
    return Listing(found, len(sample.batch))


def with_quotes(storylines: list[Storyline], each: list[Members]) -> list[Storyline]:
    """Give each step its example, from a sample of any corpus."""
    return [
        line._replace(steps=_quoted(line.steps, members))
        for line, members in zip(storylines, each, strict=True)
    ]


def _quoted(steps: list[Step], members: Members) -> list[Step]:
    best = {n: quotes.quote(members, own[0]) for n, own in quotes.of_steps(members).items()}
    return [
        step._replace(example=best[n].text, document=best[n].document) if n in best else step
        for n, step in enumerate(steps)
    ]


def _keywords(members: Members) -> list[Keyword]:
    words, wording = members.line.keywords, members.wording
    shares = shares_of(wording.lemmas, wording.document_edges, [word.lemma for word in words])
    return [Keyword(word.form, share) for word, share in zip(words, shares.tolist(), strict=True)]


def _steps(members: Members, speakers: set[str]) -> list[Step]:
    line, steps = members.line, []
    for step, label in enumerate(line.step_labels):
        own, place = members.sentences.positions[members.steps == step], [None] * 3
        if len(own):
            place = np.append(own.mean(), np.quantile(own, [0.25, 0.75])).tolist()
        position, low, high = place
        share, settled = float(members.step_shares[step]), bool(line.settled[step])
        who = _speaker(members, step, speakers)
        steps.append(Step(step, label, share, position, low, high, settled, None, None, who))
    return steps


def _shared_speakers(batch: pa.RecordBatch) -> set[str]:
    """Return those who speak in enough documents to be named, unless by an address or a number."""
    if "speakers" not in batch.schema.names:
        return set()
    holders = Counter(name for own in batch["speakers"].to_pylist() for name in set(own) if name)
    least = least_holders(len(batch))
    return {name for name, count in holders.items() if count >= least and masked(name) == name}


def _speaker(members: Members, step: int, shared: set[str]) -> str | None:
    if (speakers := members.wording.speakers) is None:
        return None
    counts = Counter(speakers.filter(pa.array(members.steps == step)).to_pylist())
    usual = (
        name for name in counts if name in shared and counts[name] >= ONE_SPEAKER * counts.total()
    )
    return next((name.removeprefix(SPOKEN_BY) for name in usual), None)


def _transitions(members: Members) -> list[Transition]:
    steps, follows = members.steps, members.line.follows
    counts = members.sentences.moves(steps, len(follows))
    shares = counts / np.maximum(np.bincount(steps, minlength=len(counts)), 1)[:, None]
    return [
        Transition(source, target, float(row[target]), bool(follows[source, target]))
        for source, row in enumerate(shares)
        for target in np.argsort(-row, kind="stable").tolist()
        if row[target] >= LEAST_MOVE
    ]


def _path(
    model: TrainedModel, sample: EncodedBatch, journeys: Journeys, members: Members
) -> tuple[list[int], list[list[str]]]:
    """Return the members' busiest cell in each layer that they visit, and their words there."""
    if not members.count:
        return [], []
    geometry, cells = model.fit.parameters.geometry, journeys.cells[members.sentence_numbers]
    layers = geometry.coordinates[2][cells]
    visited = np.zeros((members.count, geometry.layers), bool)
    visited[members.sentences.owners, layers] = True
    shown = np.flatnonzero(visited.sum(axis=0) >= LEAST_VISITS * visited.sum(axis=0).max())
    told = sample.documents.regrouped(members.sentence_numbers, members.sentences.starts)
    counts = told.counts(len(model.vocabulary.terms)).T @ (layers[:, None] == shown)
    return [int(np.bincount(cells[layers == z]).argmax()) for z in shown], path_words(model, counts)
