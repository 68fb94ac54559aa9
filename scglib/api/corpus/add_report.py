"""Tell the user what became of their records, and refuse what must not be published."""

import logging
import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow.compute as pc

from scglib.errors import InputError, ScgWarning
from scglib.parallel.corpus.tally import IntakeCounts, count_ids
from scglib.readers.records.turn_advice import LOOKS_LIKE_TURNS
from scglib.schema import ENGLISH, sentence_columns
from scglib.settings.prepare import PrepareSettings
from scglib.store.parquet import sample_of
from scglib.text.english.detect import looks_english
from scglib.text.languages import likely_language
from scglib.util.paths import LISTED, AnyPath
from scglib.util.wording import counted

logger = logging.getLogger(__name__)

FOREIGN_TEXTS, FOREIGN_CHARACTERS = 50, 2_000  # by which the language is named
BAD = ("malformed", "conflict")
# A few of these are no cause for a warning. Many are a sign of the wrong column.
HARMLESS = ("empty", "repeated", "superseded")
MANY = 0.25
ONE_WORD = 0.8  # of the sentences, for lists to be taken for tokens
MOST_CHANGED = 0.5  # of a file's ids
CLASHES = ("conflict", "changed", "superseded")
CLASHING_IDS = (
    " If the rows that share an id are the turns of one document, give that column as --group-by."
    " If ids start afresh in each file, give --id-column none."
)


def review(
    tally: IntakeCounts, settings: PrepareSettings, paths: list[str] | None, held: int
) -> None:
    """`held` is how many documents the corpus has."""
    for note in tally.notes:
        logger.log(logging.INFO if note.kind == "note" else logging.WARNING, note.text)
    counts, read = tally.counts, tally.turns or sum(tally.counts.values())
    if tally.turns:
        groups = counted(counts.get(None, 0) + counts.get("known", 0), "document")
        logger.info("Grouped %s into %s", counted(tally.turns, "row"), groups)
    bad = sum(counts.get(reason, 0) for reason in BAD)
    if bad > settings.max_bad_share * read:
        raise InputError(
            f"{bad:,} of {read:,} records are malformed or conflicting, which is more than "
            f"{100 * settings.max_bad_share:g}%. {' '.join(_examples(tally, *BAD))} "
            "Mend them, or raise --max-bad-share to set them aside."
        )
    if "changed" in counts and settings.on_change == "fail":
        raise InputError(f"{next(_examples(tally, 'changed'))} Use --on-change skip or replace.")
    _refuse_fresh_ids(tally, max(MOST_CHANGED, settings.max_bad_share), held)
    passed = [f"{path} ({what})" for path, what in tally.passed_over.items()]
    if paths and not counts.keys() & {None, "known", "changed", "duplicate", "removed"}:
        why = " ".join(_examples(tally, *filter(None, counts))) or "It holds no records."
        why += f" Passed over: {_some(passed)}." if passed else ""
        raise InputError(f"No documents were found in {_some(paths)}: the input is empty. {why}")
    if passed:
        logger.warning("Passed over %s", _some(passed))
    many = [reason for reason in HARMLESS if counts.get(reason, 0) > MANY * read]
    for line in _examples(tally, *BAD, "too_large", "changed", *many):
        logger.warning(line)


def _refuse_fresh_ids(tally: IntakeCounts, most: float, held: int) -> None:
    """A file whose ids start afresh clashes in all of its ids, or in all of the corpus's."""
    changed = tally.listed.filter(pc.equal(tally.listed["reason"], "changed"))
    for source, count in count_ids(changed).items():
        if count > 1 and count > most * min(tally.ids_by_source[source], held or math.inf):
            remedy = "make the ids unique" if tally.turns else "give --id-column none"
            raise InputError(
                f"{count:,} of the {tally.ids_by_source[source]:,} ids in {source or 'the input'} "
                "are held already with other texts, and those would be lost. If they are "
                "corrections, give --on-change replace. If ids start afresh in each file, "
                f"{remedy}, and use a new folder. --max-bad-share 1 sets them aside."
            )


def review_language(texts: Sequence[str], language: str) -> None:
    """Judge a sample of the new texts. Those that are too short to tell are judged together."""
    guesses = list(map(looks_english, texts))
    english, foreign = guesses.count(True), guesses.count(False)
    if language == ENGLISH and 2 * english < len(texts):
        others = (text for text, guess in zip(texts, guesses, strict=True) if not guess)
        sample = [text[:FOREIGN_CHARACTERS] for text in islice(others, FOREIGN_TEXTS)]
        if foreign <= english and looks_english(" ".join(sample)) is not False:
            return
        code = likely_language(sample)
        advice = f"It may be {code}: give --language {code}" if code else "Give --language CODE"
        _warn(
            "Most of the new text does not look like English, so expect poor lemmas and few verbs. "
            f"{advice}, in a new folder."
        )
    elif language != ENGLISH and english > foreign:
        _warn(f"Most of the new text looks like English, and --language is {language}.")


def review_sentences(files: Sequence[AnyPath]) -> None:
    """Say if the new documents have no order to learn, or their sentences are only words."""
    sample = sample_of(files, sentence_columns(["tags"]))
    lengths = [[len(own["tags"]) for own in row["sentences"]] for row in sample]
    sizes = [size for own in lengths for size in own]
    if 2 * sum(len(own) == 1 for own in lengths) > len(lengths):
        logger.warning(
            "Most of the new documents have one sentence, so there is no order to learn in them. "
            "If the text has no stops, give it as lists of sentences. If rows are turns, give "
            "--group-by."
        )
    elif sizes.count(1) > ONE_WORD * len(sizes):
        logger.warning(
            "Nearly every new sentence is one word. If the lists hold tokens, join them."
        )


def _warn(message: str) -> None:
    warnings.warn(message, ScgWarning, stacklevel=3)


def _examples(tally: IntakeCounts, *reasons: str) -> Iterator[str]:
    for reason in (reason for reason in reasons if reason in tally.counts):
        first, count = tally.examples[reason], tally.counts[reason]
        place = [f"{first['source']}, line {first['line']}"] if first["source"] else []
        place += [f'id "{first["id"]}"'] if first["id"] else []
        at = f" ({'first at' if count > 1 else 'at'} {', '.join(place)})" if place else ""
        what = "1 record is" if count == 1 else f"{count:,} records are"
        advice = _advice(tally) if reason in CLASHES and count > 1 else ""
        yield f"{what} set aside as {reason}{at}: {first['detail'].rstrip('.')}.{advice}"


def _advice(tally: IntakeCounts) -> str:
    if tally.turns:
        return " --on-change replace takes corrections."
    for note in tally.notes:
        if LOOKS_LIKE_TURNS in note.text:
            return " " + note.text[note.text.index(LOOKS_LIKE_TURNS) :]
    return CLASHING_IDS


def _some(paths: list[str]) -> str:
    more = f" and {len(paths) - LISTED:,} more" if len(paths) > LISTED else ""
    return ", ".join(paths[:LISTED]) + more
