"""Compare all of a corpus's documents by one column."""

import logging
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from scglib.analysis.comparing import counting
from scglib.analysis.comparing.differences import Difference
from scglib.analysis.comparing.findings import Findings, Fork, findings, fork_of
from scglib.analysis.comparing.testing import LEAST
from scglib.analysis.comparing.values import Values, entries_in, singled_out, values_for
from scglib.api.apply.tasks import reader_of
from scglib.api.corpus.source import Source
from scglib.api.explore.learning import with_count
from scglib.api.explore.listed import Listed
from scglib.api.explore.sample import Sample, column_named
from scglib.api.sketches.index import SketchIndex, snapshot_of
from scglib.errors import InputError
from scglib.listing import quotes
from scglib.listing.describe import with_quotes
from scglib.listing.members import Members
from scglib.parallel.workers import fold
from scglib.readers.records.forms import Form, form_of
from scglib.schema import ANNOTATION
from scglib.settings.explore import CompareSettings
from scglib.sketch.hashing import hashes_of
from scglib.store.models import TrainedModel
from scglib.structure.labels import written
from scglib.text.features.terms import TermKind, term_kind
from scglib.text.features.wording import Wording

logger = logging.getLogger(__name__)

SAMPLED = 20_000  # documents by which a column's values are decided
MOST_TERMS = 20_000  # of the sketches; the commonest


class OneValueError(InputError):
    pass


class _Column(NamedTuple):
    """What some documents show of a column."""

    lowest: list[tuple[int, str]]  # the cells of those whose ids hash lowest, with the hashes
    form: Form  # of every cell

    @classmethod
    def of(cls, name: str, batch: pa.RecordBatch) -> "_Column":
        """Blank cells are left out, so that a column which few documents have is still seen."""
        pairs = zip(hashes_of(batch["id"], 0).tolist(), counting.cells_of(batch, name), strict=True)
        filled = sorted((hashed, cell) for hashed, cell in pairs if cell)
        entries = {entry for cell in {cell for _, cell in filled} for entry in entries_in(cell)}
        return cls(filled[:SAMPLED], form_of(entries))

    def plus(self, other: "_Column") -> "_Column":
        return _Column(sorted(self.lowest + other.lowest)[:SAMPLED], self.form | other.form)


class Compared(NamedTuple):
    column: str
    kind: str  # of its values
    found: Findings
    fork: Fork | None


def compare(
    model: TrainedModel, source: Source, settings: CompareSettings, sketches: SketchIndex | None
) -> Compared:
    column, values = values_in(source, settings)
    return compare_in(Sample(with_count(model, source), source), source, column, values, sketches)


def values_in(source: Source, settings: CompareSettings) -> tuple[str, Values]:
    """Return the column that is meant, and the values that it gives."""
    if not settings.by:
        raise InputError(f"Give --by a column: {', '.join(source.columns) or 'there is none'}.")
    if settings.by.lower() in ("id", "text") and settings.by not in source.columns:
        raise InputError(
            f'The values of "{settings.by}" are unique. Give --by a column whose values many '
            f"documents share. Your columns are: {', '.join(source.columns) or 'none'}."
        )
    column = column_named(source.columns, settings.by, "--by")
    period = settings.period or ("year" if settings.by.lower() != column.lower() else None)
    seen = fold(source.rows((), [column]), partial(_Column.of, column), _Column.plus)
    sampled = [cell for _, cell in seen.lowest]
    values = values_for(column, sampled, settings.bins, period, seen.form)
    if settings.value is not None:
        values = singled_out(values, settings.value, column, sampled)
    return column, values


def compare_in(
    sample: Sample,
    source: Source,
    column: str,
    values: Values,
    sketches: SketchIndex | None,
) -> Compared:
    model, each = sample.model, sample.members
    if model.listing:
        described = with_quotes(model.listing.storylines, each)
    else:
        described = Listed(sample).listing().storylines
    terms, kind = _terms_of(sketches)
    items = counting.Items(reader_of(model), terms, kind)
    logger.info("Counting the documents by %s", column)
    columns = [column, *model.recipe.columns, *([kind.user_column] if kind else [])]
    held = [name for name in dict.fromkeys(columns) if name in source.columns]
    fields = list(dict.fromkeys([*ANNOTATION, *(kind.fields if kind else ())]))
    count = partial(counting.count, items, column, values)
    counts = fold(source.rows(fields, held), count, counting.Counts.plus, "Counting")
    sizes = {name: int(own[counting.EVERY]) for name, own in counts.by_value.items()}
    if len(sizes) < 2:
        raise OneValueError(f'"{column}" has only one value, {min(sizes)}. Choose another --by.')
    by_id = {line.storyline: line for line in described}
    found = findings(items, counts, values, by_id)
    found.parts["words"] = _as_written(found.parts["words"], sample.wording)
    moves = {number: quotes.of_moves(members) for number, members in each.items()}
    quoted = partial(_quoted, moves=moves, each=each)
    found.parts["transitions"] = [
        quoted(row, is_branch=False) for row in found.parts["transitions"]
    ]
    fork = None if values.kind == "periods" else fork_of(found.parts["transitions"], by_id)
    if fork:
        fork = fork._replace(branches=[quoted(row, is_branch=True) for row in fork.branches])
        branches = {(row.storyline, row.from_, row.to): row for row in fork.branches}
        found.parts["transitions"] = [
            branches.get((row.storyline, row.from_, row.to), row)
            for row in found.parts["transitions"]
        ]
    return Compared(column, values.kind, found, fork)


def _quoted(
    row: Difference, is_branch: bool, moves: dict[int, Any], each: dict[int, Members]
) -> Difference:
    """Give a transition a sentence that it leads to, and a fork's branch those sentences' words."""
    if row.storyline is None or row.to is None:  # the end has no sentence of its own
        return row
    if (sentences := moves[row.storyline].get((row.from_, row.to))) is None:
        return row
    if not is_branch:
        return row._replace(example=quotes.quote(each[row.storyline], sentences[0]).text)
    words, example = quotes.words_of(each[row.storyline], sentences)
    return row._replace(words=words, example=example.text)


def _terms_of(sketches: SketchIndex | None) -> tuple[list[str], TermKind | None]:
    """The sketches only name the terms. They are counted again, in every document."""
    if sketches is None:
        return [], None
    counts = sketches.frequencies()
    common = sorted(counts, key=lambda term: (-counts[term], term))[:MOST_TERMS]
    kind = term_kind(snapshot_of(sketches).manifest["settings"]["terms"])
    return [term for term in common if counts[term] >= LEAST], kind


def _as_written(words: list[Difference], wording: Wording) -> list[Difference]:
    """Label each lemma with its commonest form: "born", not "bear"."""
    seen = set(wording.lemmas.distinct.to_pylist())
    lemmas = [word.label for word in words if word.label in seen]
    forms = dict(written(wording._replace(terms=wording.lemmas), lemmas))
    shown = (forms.get(word.label, word.label) for word in words)
    return [word._replace(label=form, name=form) for word, form in zip(words, shown, strict=True)]
