"""Go through a file's rows of turns, for what only the rows together can show."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from zlib import crc32

from scglib.readers.records import forms
from scglib.readers.records.build import Item
from scglib.readers.records.ordering import NoOrderError, moments_of
from scglib.schema import TURNS, Note, Record
from scglib.settings.prepare import ReadSettings

FIRST_IN_FILE = 0  # in place of a mark
OPEN_GROUPS = 20_000  # whose last row is remembered
MOST_STEPS = 500  # from one turn to the next, that say which way a file runs
OFTEN = 0.1  # a column that changes within more of the groups is each turn's own
AGAINST = 0.25  # the share of them that may run the other way, as where two exports are joined


def surveyed(
    items: Iterable[Item], settings: ReadSettings, in_order: bool = True
) -> Iterator[Item]:
    """Yield the items, and then a note for each sign of their form.

    A table's rows are not `in_order`. Rows that nothing orders get a mark.
    """
    if not settings.is_grouped:
        yield from items
        return
    survey, mark = _Survey(settings.order_by), FIRST_IN_FILE
    for item in items:
        if isinstance(item, Record):
            survey.add(item)
            if not settings.order_by:
                item.columns[TURNS], mark = str(mark), _mark_after(item)
        yield item
    yield from (Note(sign, "sign") for sign in sorted(survey.signs(in_order)))


def _mark_after(row: Record) -> int:
    """A row's mark tells it from another with its text, under any file name and at any line.

    It is made of the row before. It holds none of that one's text, which may have to be removed.
    """
    return crc32(f"{row.id} {len(row.text)}".encode())


@dataclass
class _Seen:
    """What a group's rows have held so far."""

    values: dict[str, str]  # the last of each column
    rows: int = 1
    changed: set[str] = field(default_factory=set)


class _Survey:
    def __init__(self, order_by: str | None) -> None:
        self.order_by = order_by
        self._signs: set[str] = set()  # of the order's values
        self._groups: dict[str | None, _Seen] = {}
        self._longer = 0  # groups of several rows
        self._varying: Counter[str] = Counter()  # those in which each column changes
        self._steps: Counter[bool] = Counter()  # by whether they go forwards

    def add(self, row: Record) -> None:
        if self.order_by:
            self._signs.update(forms.signs_of(row.columns[self.order_by]))
        if seen := self._groups.get(row.id):
            self._follow(seen, row.columns)
            return
        if len(self._groups) == OPEN_GROUPS:
            self._groups = dict(list(self._groups.items())[OPEN_GROUPS // 2 :])
        self._groups[row.id] = _Seen(dict(row.columns))

    def signs(self, in_order: bool) -> set[str]:
        often = (name for name, count in self._varying.items() if count > OFTEN * self._longer)
        direction = self._direction() if in_order else [forms.SHUFFLED]
        return self._signs.union(map(forms.varies, often), direction)

    def _follow(self, seen: _Seen, values: dict[str, str]) -> None:
        changed = {name for name, cell in values.items() if seen.values.get(name, cell) != cell}
        if self.order_by in changed and self._steps.total() < MOST_STEPS:
            self._step(seen.values[self.order_by], values[self.order_by])
        if not changed <= seen.changed:
            self._varying.update(changed - seen.changed)
            seen.changed |= changed
        self._longer += seen.rows == 1
        seen.rows += 1
        seen.values.update(values)

    def _direction(self) -> list[str]:
        if not (steps := self._steps.total()):
            return []
        if self._steps[False] <= AGAINST * steps:
            return [forms.OLDEST_FIRST]
        return [forms.NEWEST_FIRST if self._steps[True] <= AGAINST * steps else forms.SHUFFLED]

    def _step(self, earlier: str, later: str) -> None:
        with suppress(NoOrderError):
            one, other = moments_of([earlier, later], frozenset(self._signs)).keys
            self._steps[one < other] += one != other
