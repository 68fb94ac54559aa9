"""Name storylines and steps by words that many of their members hold, and few others do."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from scglib.structure.vectors import in_columns, membership
from scglib.text.features.coded import Coded
from scglib.text.features.token_arrays import HAS_LETTER_OR_DIGIT, among, matches
from scglib.text.features.wording import LIGHT, NAME, NUMBER, Wording, are_telling

IN_A_LABEL, KEYWORDS = 3, 10
# A word of a label, as it is written, is to be in a fifth of all members. The sample that chose it
# flatters it, the more so the fewer members it has.
LEAST_SHARE, MARGIN = 0.2, 1.0
LEAST_IN_A_STEP = 0.15  # of the documents that have a step, for a word of its label
LEAST_LIFT = 1.5  # for that word, against the other steps' sentences


REPORTING = ("say", "tell", "today", "yesterday")  # these may mark a step, but no kind


class Word(NamedTuple):
    lemma: str
    form: str  # its commonest


class Naming(NamedTuple):
    label: str
    keywords: list[Word]
    is_clear: bool  # whether enough members hold each word of the label


class Candidates(NamedTuple):
    """The words that may name a storyline, the best first."""

    words: list[Word]
    clear: list[Word]  # those that enough members hold


class StepLabel(NamedTuple):
    words: list[Word]
    one_word: float  # the share of the step's sentences that hold one of them
    two_words: float


def shares_of(values: Coded, starts: np.ndarray, wanted: list[str]) -> np.ndarray:
    """Return the share of some spans of tokens that holds each of the `wanted` values."""
    return in_columns(*values.tally(starts), wanted).getnnz(axis=0) / max(len(starts) - 1, 1)


def candidates_of(members: Wording, overall: dict[str, float]) -> Candidates:
    """`overall` is each term's share of all documents."""
    counts, terms = members.terms.tally(members.document_edges)
    shares = counts.getnnz(axis=0) / counts.shape[0]
    lifts = shares / [overall.get(term, 1) for term in terms.to_pylist()]
    # The small second term ranks the words of a storyline that is the whole collection.
    ranked = np.argsort(-shares * (np.log(lifts) + 0.02), kind="stable")
    fitting = _nameable(members, (*LIGHT, *REPORTING)) & (lifts > 0.99)
    best = ranked[fitting[ranked]][: 3 * KEYWORDS]
    words = written(members, terms.take(best).to_pylist())
    forms = [word.form.lower() for word in words]
    least = min(LEAST_SHARE + MARGIN / np.sqrt(counts.shape[0]), 0.5)
    common = shares_of(members.forms.lower(), members.document_edges, forms) >= least
    return Candidates(words, [word for word, enough in zip(words, common, strict=True) if enough])


def name_storyline(candidates: Candidates, taken: set[str]) -> Naming:
    """`taken` is the other storylines' labels."""
    words, clear = candidates
    label = _label(clear or words, taken)
    keywords = list(dict.fromkeys([*label, *words]))[: max(KEYWORDS, len(label))]
    return Naming(_joined(label), keywords, len(clear) >= 2)


def name_steps(members: Wording, steps: np.ndarray, count: int) -> list[StepLabel]:
    counts, terms = members.terms.tally(members.sentence_starts)
    lengths = np.diff(members.document_starts)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    everywhere, nameable = counts.getnnz(axis=0), _nameable(members, LIGHT)
    labels: list[StepLabel] = []
    for step in range(count):
        own, told = np.flatnonzero(steps == step), members.keeping(steps == step)
        own_counts = counts[own]
        inside = own_counts.getnnz(axis=0)
        shares = inside / max(len(own), 1)
        lifts = (shares + 0.003) / ((everywhere - inside) / max(len(steps) - len(own), 1) + 0.003)
        # By documents, so that one that repeats a word does not name the step.
        tellers = (membership(owners[own], len(lengths)) @ own_counts).getnnz(axis=0)
        ranked = np.argsort(-tellers * (np.log(lifts) if count > 1 else 1), kind="stable")
        ranked = ranked[nameable[ranked] & (inside[ranked] > 0)]
        having = len(np.unique(owners[own]))
        sound = (tellers >= LEAST_IN_A_STEP * having) & ((lifts >= LEAST_LIFT) | (count == 1))
        best = ranked[sound[ranked]]
        words = written(told, terms.take(best[:KEYWORDS]).to_pylist())
        words = _label(_as_told(told, words), {_joined(other.words) for other in labels})
        held = in_columns(own_counts, terms, [word.lemma for word in words]).getnnz(axis=1)
        one, two = (np.sum(held >= least) / max(len(own), 1) for least in (1, 2))
        labels.append(StepLabel(words, one, two))
    return labels


def written(wording: Wording, terms: list[str]) -> list[Word]:
    """Find each term's commonest form. The capitals of openings and headlines do not count."""
    places = np.flatnonzero(wording.terms.among(terms))
    firsts = np.isin(places, wording.sentence_starts)
    # Tokens with the same term and form, and both first in a sentence or neither, count together.
    pairs = wording.terms.codes[places].astype(np.int64) * len(wording.forms.distinct)
    keys = 2 * (pairs + wording.forms.codes[places]) + firsts
    _, earliest, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.argsort(earliest)
    earliest, counts = earliest[order], counts[order]
    found = (values.values_at(places[earliest]) for values in (wording.terms, wording.forms))
    tallies: dict[str, dict[str, int]] = {term: {} for term in terms}
    for term, form, first, count in zip(*found, firsts[earliest], counts, strict=True):
        own = form.lower() if (first and form.istitle()) or (form.isupper() and form[3:]) else form
        tallies[term][own] = tallies[term].get(own, 0) + count
    return [Word(term, max(forms, key=forms.__getitem__)) for term, forms in tallies.items()]


def _as_told(wording: Wording, words: list[Word]) -> list[Word]:
    """Put the first few words in the order in which sentences tend to have them."""

    def place(word: Word) -> float:
        found = np.flatnonzero(wording.terms.among([word.lemma]))
        sentences = np.searchsorted(wording.sentence_starts, found, "right") - 1
        return float(np.median(found - wording.sentence_starts[sentences]))

    return [*sorted(words[:IN_A_LABEL], key=place), *words[IN_A_LABEL:]]


def _nameable(wording: Wording, light: tuple[str, ...]) -> np.ndarray:
    """Tell which terms may name. Function words and the like do only if there is nothing else."""
    terms, lemmas = wording.terms.distinct, wording.lemmas
    unmasked = np.bincount(wording.terms.codes)
    # A mask is no lemma, and gets the count after the last: 0.
    places = pc.index_in(terms, lemmas.distinct).fill_null(len(lemmas.distinct)).to_numpy()
    in_all = np.bincount(lemmas.codes, minlength=len(lemmas.distinct) + 1)[places]
    words = matches(terms, HAS_LETTER_OR_DIGIT) & ~among(terms, [NAME, NUMBER])
    telling = are_telling(terms, wording.language) & matches(
        terms, r"^([\p{Han}\p{Hangul}]|[^,@/\d]{2,})$"
    )
    telling &= ~among(terms, light) & (2 * unmasked > in_all)  # or it is a name, wrongly tagged
    return telling if telling.any() else words


def _label(words: list[Word], taken: set[str]) -> list[Word]:
    """Take the first few words, and more if another label has just those."""
    words = list({word.form.lower(): word for word in words}.values())
    lengths = range(IN_A_LABEL, len(words))
    return words[: next((n for n in lengths if _joined(words[:n]) not in taken), len(words))]


def _joined(words: list[Word]) -> str:
    return ", ".join(word.form for word in words)
