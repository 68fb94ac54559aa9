"""Gather the rows of a group into one document."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from scglib.errors import InputError
from scglib.readers.records import forms
from scglib.readers.records.build import MAX_DOCUMENT, MAX_RECORD, Item, shorten
from scglib.readers.records.deliveries import deliveries_of, shares_a_slot, without_copies
from scglib.readers.records.forms import Form
from scglib.readers.records.merging import Rule, joined
from scglib.readers.records.ordering import Moments, NoOrderError, fault_in, moments_of
from scglib.readers.records.survey import surveyed
from scglib.readers.records.turns import Turn, document_of, lists_in, turns_of, values_in
from scglib.schema import SPEAKER, TURNS, Note, Reason, Record, Skip
from scglib.settings.prepare import ReadSettings

MAX_TURNS = 50_000
MOST_COPIES = 10  # of a group at its limits, that all of the files together may hold
Found = tuple[str | None, Item]  # a file, and what was read from it


class _Size:
    def __init__(self, times: int = 1) -> None:
        self.times = times
        self.rows = self.characters = self.cells = 0

    def add(self, row: Record | Skip) -> str | None:
        """Count a row. Return the limit that is now passed, if one is."""
        self.rows += 1
        if isinstance(row, Record):
            self.characters += len(row.text)
            self.cells += sum(map(len, row.columns.values()))
        if self.characters > MAX_DOCUMENT * self.times:
            return f"the group's text has over {MAX_DOCUMENT * self.times:,} characters"
        if self.cells > MAX_RECORD * self.times:
            return f"the group's columns have over {MAX_RECORD * self.times:,} characters"
        if self.rows > MAX_TURNS * self.times:
            return f"the group has over {MAX_TURNS * self.times:,} rows"
        return None


class Group:
    """The rows that have one id, in the order of reading. Past the limits it keeps none of them."""

    def __init__(self, key: str, settings: ReadSettings) -> None:
        self.key, self.order_by = key, settings.order_by
        self.rows: list[Turn] = []
        self.aside: list[Found] = []
        self.excess: Found | None = None
        self._source: str | None = None
        self._in_file, self._in_all = _Size(), _Size(MOST_COPIES)

    def add(self, source: str | None, row: Record | Skip) -> None:
        if self.excess:
            return
        if source != self._source:
            self._source, self._in_file = source, _Size()
        if isinstance(row, Skip):
            self.aside.append((source, row))
        else:
            self.rows.append(Turn.of(row, source))
        if why := self._in_file.add(row) or self._in_all.add(row):
            self.excess = source, Skip(row.line, "too_large", why, self.key)
            self.rows, self.aside = [], []

    def items(
        self, form: Form, stored: Record | None = None, replacing: bool = False
    ) -> list[Found]:
        """Return the rows that are set aside, and then the document. `stored` is the corpus's."""
        if self.excess:
            return [self.excess]
        rows, found = [], list(self.aside)
        for row in self.rows:
            if fault := self._fault_in(row, form):
                found += self._set_aside([row], "malformed", fault)
            else:
                rows.append(row)
        if not rows:
            return found
        if stored and TURNS not in stored.columns:
            if not replacing:
                detail = "the corpus has this id as a document that was not made of rows"
                return self._set_aside(rows[:1], "changed", detail)
            stored = None
        try:
            return found + self._joined(rows, form, stored, replacing)
        except NoOrderError as why:
            detail = f'the values of "{self.order_by}" in its group {why}'
            return found + self._set_aside(rows, "malformed", detail)

    def _fault_in(self, row: Turn, form: Form) -> str | None:
        if not self.order_by or row.mark is not None:
            return None
        fault = fault_in(value := row.columns[self.order_by], form)
        return fault and f'"{shorten(value, 80)}" in the column "{self.order_by}" {fault}'

    def _joined(
        self, rows: list[Turn], form: Form, stored: Record | None, replacing: bool
    ) -> list[Found]:
        held = turns_of(stored) if stored else []
        moments = self._moments([*held, *rows], form)
        pairs = zip([*held, *rows], moments.keys, strict=True)
        timed = [turn._replace(moment=key) for turn, key in pairs]
        held, rows = sorted(timed[: len(held)], key=lambda turn: turn.moment), timed[len(held) :]
        files = (list(own) for _, own in groupby(rows, lambda row: row.source))
        deliveries = [own for file in files for own in deliveries_of(file, form)]
        exact = moments.are_exact and not any(map(shares_a_slot, [held, *deliveries]))
        of_turns = self._of_turns(deliveries, form) | set(lists_in(stored) if stored else ())

        found = []
        for number, delivery in enumerate(deliveries):
            deliveries[number], copies = without_copies(delivery, exact)
            detail = "an earlier row of its group is the same in every column"
            found += self._set_aside(copies, "repeated", detail)
        rule = Rule(bool(self.order_by), exact, forms.SHUFFLED in form, replacing, of_turns)
        turns, refused = joined(held, deliveries, rule)
        found += self._set_aside(refused, "changed", "this turn is held with another text")

        source, line = rows[0].source, rows[0].line
        if len(turns) > MAX_TURNS:
            return self._set_aside(rows[:1], "too_large", f"the group has over {MAX_TURNS:,} rows")
        if self.order_by and len(turns) > len(held) and _has_unordered_ties(turns, form):
            doubt = f'Rows of one group have the same "{self.order_by}", and may be out of order.'
            found.append((source, Note(doubt, "warning")))
        return [*found, (source, document_of(self.key, line, turns, self.order_by, of_turns))]

    def _moments(self, turns: list[Turn], form: Form) -> Moments:
        if not self.order_by:
            return Moments([0] * len(turns), are_exact=False)
        if any(self.order_by not in turn.columns for turn in turns):
            raise NoOrderError("are missing from the turns that the corpus holds")
        if all(turn.mark is not None for turn in turns):  # ordered categories
            return Moments([turn.mark for turn in turns], are_exact=True)
        return moments_of([turn.columns[self.order_by] for turn in turns], form)

    def _of_turns(self, deliveries: list[list[Turn]], form: Form) -> set[str]:
        """Name the columns that change within some delivery, of this group or of any other."""
        names = {name for turns in deliveries for turn in turns for name in turn.columns}
        return {SPEAKER, self.order_by or SPEAKER} | {
            name
            for name in names
            if forms.varies(name) in form
            or any(len(set(values_in(turns, name))) > 1 for turns in deliveries)
        }

    def _set_aside(self, rows: Iterable[Turn], reason: Reason, detail: str) -> list[Found]:
        return [(row.source, Skip(row.line, reason, detail, self.key)) for row in rows]


def _has_unordered_ties(turns: list[Turn], form: Form) -> bool:
    """Ties keep their file's order, which says nothing unless the files all run one way."""
    is_unclear = forms.SHUFFLED in form or {forms.OLDEST_FIRST, forms.NEWEST_FIRST} <= form
    return is_unclear and any(one.moment == other.moment for one, other in pairwise(turns))


def one_result(found: list[Found]) -> list[Found]:
    """A task gives a group one row, so its blank, repeated and changed rows are left out."""
    skips = [(source, item) for source, item in found if isinstance(item, Skip)]
    others = [(source, item) for source, item in found if not isinstance(item, Skip)]
    faulty = [(source, item) for source, item in skips if item.reason in ("malformed", "too_large")]
    return [*faulty, *others] if others else [*(faulty or skips)[:1]]


def grouped(found: Iterable[Found], settings: ReadSettings) -> Iterator[Found]:
    """Gather rows for a task, in this process. Groups come in the order of their first rows."""
    groups: dict[str, Group] = {}
    signs: set[str] = set()
    fault: Skip | None = None
    for source, own in groupby(found, lambda pair: pair[0]):
        for item in surveyed((item for _, item in own), settings):
            if isinstance(item, Skip) and item.reason == "malformed":
                fault = fault or item
            if isinstance(item, Note) and item.kind == "sign":
                signs.add(item.text)
            elif isinstance(item, Note) or item.id is None:
                yield source, item
            else:
                if item.id not in groups:
                    groups[item.id] = Group(item.id, settings)
                groups[item.id].add(source, item)
    if fault and not any(group.rows or group.excess for group in groups.values()):
        raise InputError(f"No row can be grouped. At the first, {fault.detail.rstrip('.')}.")
    form, has_warned = frozenset(signs), False
    for group in groups.values():
        for source, item in one_result(group.items(form, replacing=True)):
            if isinstance(item, Skip) and item.reason == "malformed" and not has_warned:
                yield source, Note(f'A row of "{item.id}" is malformed: {item.detail}.', "warning")
                has_warned = True
            yield source, item
