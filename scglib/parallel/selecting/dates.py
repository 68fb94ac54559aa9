"""Let a condition compare a column's times, however they were typed, with those that it names."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, NamedTuple

from sqlglot import exp

from scglib.errors import InputError
from scglib.parallel.selecting.condition import COMPARISONS
from scglib.readers.records import forms
from scglib.readers.records.build import shorten
from scglib.readers.records.forms import Form
from scglib.readers.records.times import Time, looks_like_a_time, time_of
from scglib.schema import list_in

logger = logging.getLogger(__name__)

ISO = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z| ?[-+][\d:]+| UTC)?)?)?)?")
HOUR = 3600
_ORDERING = (exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
_ON_TEXT = (exp.Substring, exp.Split, exp.SplitPart, exp.Left, exp.Right, exp.Length)
_ON_TEXT += (exp.RegexpLike, exp.RegexpExtract, exp.RegexpReplace, exp.Anonymous)  # type: ignore[assignment]


@dataclass
class Use:
    """How a condition uses one column."""

    as_time: bool = False
    as_text: bool = False
    literals: list[str] = field(default_factory=list)  # the dates that it is compared with
    typed: str | None = None  # one of those that is not in ISO's form, and is used to order


def use_of(tree: exp.Expression, name: str, holds_numbers: bool) -> Use:
    use = Use()
    for column in tree.find_all(exp.Column):
        if column.name.lower() == name.lower():
            _add(use, column.parent, holds_numbers)
    return use


def _add(use: Use, node: Any, holds_numbers: bool) -> None:
    if node is None or isinstance(node, exp.Is):
        return
    literals = [own.this for own in node.iter_expressions() if own.is_string]
    if isinstance(node, exp.Like | exp.ILike):
        is_time = not holds_numbers and any(re.match(r"\d{4}[-%]", own) for own in literals)
    elif isinstance(node, (*COMPARISONS, exp.Between, exp.In)):
        dates = [own for own in literals if ISO.fullmatch(own) and (own[4:] or not holds_numbers)]
        use.literals += dates
        is_time = bool(dates) or not (literals or holds_numbers)
        typed = (own for own in literals if own not in dates and _is_a_time(own))
        if isinstance(node, _ORDERING):
            use.typed = use.typed or next(typed, None)
    else:
        has_format = node.args.get("format") and not isinstance(node, exp.TimeToStr)
        is_time = not (holds_numbers or has_format or isinstance(node, _ON_TEXT))
    use.as_time |= is_time
    use.as_text |= not is_time


def _is_a_time(value: str) -> bool:
    return any(time_of(value, day_first) for day_first in (True, False))


class Survey(NamedTuple):
    """What the different values of a column show. Those of its parts add up."""

    dates: int = 0
    others: int = 0
    unreadable: int = 0  # of the others, those that look like times
    form: Form = frozenset()
    offsets: frozenset[int] = frozenset()
    examples: tuple[tuple[str, str], ...] = ()  # a value of each sort that was seen

    @classmethod
    def of(cls, cells: Iterable[str | None]) -> "Survey":
        dates = others = unreadable = 0
        signs, offsets, examples = set[str](), set[int](), dict[str, str]()
        for cell in filter(None, cells):
            if not ISO.fullmatch(cell):
                examples.setdefault("typed", cell)
            for value in _entries(cell):
                signs.update(own := list(forms.signs_of(value)))
                examples.update(dict.fromkeys(own, value))
                one, other = (forms.date_of(value, first, frozenset()) for first in (True, False))
                if time := one or other:
                    dates += 1
                    offsets.update([] if time.offset is None else [time.offset])
                    if one and other and one != other:
                        examples["doubtful"] = value
                    if time.zone and time.offset is None:
                        examples["zone"] = value
                elif not ISO.fullmatch(value):
                    others += 1
                    unreadable += looks_like_a_time(value)
                    examples["unreadable" if looks_like_a_time(value) else "other"] = value
        found = frozenset(signs), frozenset(offsets), tuple(examples.items())
        return cls(dates, others, unreadable, *found)

    def plus(self, other: "Survey") -> "Survey":
        return Survey(
            self.dates + other.dates,
            self.others + other.others,
            self.unreadable + other.unreadable,
            self.form | other.form,
            self.offsets | other.offsets,
            tuple(dict(other.examples + self.examples).items()),
        )


class Reading(NamedTuple):
    """Writes a column's times in one form, in which they sort as text."""

    day_first: bool
    form: Form
    in_utc: bool  # or else each by its own clock

    def of(self, cell: str | None) -> str | None:
        """A conversation, which has a time for each turn, has that of its first."""
        written = (self._written(value) for value in _entries(cell or ""))
        return next(filter(None, written), None)

    def _written(self, value: str) -> str | None:
        if len(value) < len("2024-01-31") and ISO.fullmatch(value):
            return value
        time = forms.date_of(value, self.day_first, self.form)
        if not time:
            return None
        local = time.local - timedelta(seconds=(time.offset or 0) if self.in_utc else 0)
        return local.isoformat(" ").removesuffix(" 00:00:00")


def reading_for(name: str, use: Use, survey: Survey) -> Reading | None:
    """Return how to read a column, or None if the condition is right about it as it stands."""
    examples = {sort: shorten(value, 80) for sort, value in survey.examples}
    clocks = [time for own in use.literals if own[10:] and (time := time_of(own, True))]
    if 2 * (survey.dates + survey.unreadable) <= survey.dates + survey.others:
        return None
    if use.typed:
        raise InputError(
            f"--where would compare '{use.typed}' as text. Write dates as '2024-01-31'."
        )
    if not use.as_time or ("typed" not in examples and not clocks):
        return None
    if use.as_text:
        raise InputError(f'--where uses "{name}" both as a date and as text. Use it in one way.')
    _check_dates(name, survey, examples)
    in_utc = _is_in_utc(name, clocks, survey, examples)
    return Reading(forms.day_orders(survey.form)[0], survey.form, in_utc)


def _check_dates(name: str, survey: Survey, examples: dict[str, str]) -> None:
    if survey.unreadable:
        raise InputError(
            f'"{examples["unreadable"]}" in the column "{name}" could not be read as a date, '
            "so --where cannot compare it. Write dates as 2024-01-31."
        )
    if forms.may_start_with_year(survey.form):
        raise InputError(
            f'In "{name}", day and year cannot be told apart, as in {examples["typed"]}. Say '
            f"which in --where, as in to_date({name}, 'yy/MM/dd')."
        )
    if {forms.DAY_FIRST, forms.MONTH_FIRST} <= survey.form:
        raise InputError(
            f'"{name}" has the day first in {examples[forms.DAY_FIRST]}, and the month first in '
            f"{examples[forms.MONTH_FIRST]}. Write its dates as 2024-01-31."
        )
    if "doubtful" in examples and len(forms.day_orders(survey.form)) > 1:
        raise InputError(
            f'In "{name}", day and month cannot be told apart, as in {examples["doubtful"]}. Say '
            f"which in --where, as in to_date({name}, 'dd/MM/yyyy')."
        )
    if survey.others:
        logger.warning(f'Some values of "{name}", such as "{examples["other"]}", are no dates.')


def _is_in_utc(name: str, clocks: list[Time], survey: Survey, examples: dict[str, str]) -> bool:
    """A date is where it was written. A time of day needs a zone, if the column has several."""
    is_zoned = any(time.offset is not None for time in clocks)
    if is_zoned and "zone" in examples:
        raise InputError(
            f'The zone of "{examples["zone"]}" in the column "{name}" is not known. Write each '
            "time with its offset, as in 2024-01-31 14:05+09:00."
        )
    are_several = survey.offsets and max(survey.offsets) - min(survey.offsets) > HOUR
    if are_several and any(time.offset is None for time in clocks):
        raise InputError(
            f'The times of "{name}" are in several zones. Give the time in --where one too, as in '
            "'2024-01-31 14:05+00:00'."
        )
    return is_zoned


def _entries(cell: str) -> Iterator[str]:
    return (str(entry).strip() for entry in list_in(cell) or [cell] if entry)
