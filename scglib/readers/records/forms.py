"""What a column's rows show about how to read each one of them.

One row cannot say whether 01/02/2024 starts with the day, and another row of its column can. Each
such fact is a sign. A form is a set of signs, so those of any parts of a column just add up.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from scglib.readers.records.numbers import ELAPSED, comma_in, number_of
from scglib.readers.records.times import (
    LONGEST,
    NORTH_AMERICAN,
    NUMERIC,
    Time,
    time_of,
    time_of_count,
)

Form = frozenset[str]

DAY_FIRST = "day first"
MONTH_FIRST = "month first"
YEAR_LAST = "year last"
DECIMAL_COMMA = "decimal comma"
SECONDS = "seconds"  # the clock is finer than minutes
STOPWATCH = "stopwatch"  # 45:10 is no time of day, and so 05:10 is none either
AMERICAN_ZONES = "North American zones"  # so CST is Chicago's, and not China's
# These are of the rows of turns, as they stand in their files.
OLDEST_FIRST = "oldest first"
NEWEST_FIRST = "newest first"
SHUFFLED = "shuffled"

_FIRST_PART, _LAST_PART = "first part %d", "last part %d"  # of a date such as 24/01/31
_SECONDS = re.compile(r"\d:\d\d:(?!00(?![.,]\d*[1-9]))\d\d")
_AMERICAN = re.compile(rf"\b({'|'.join(NORTH_AMERICAN)})\b")
_CENTRAL = -6 * 3600


def varies(column: str) -> str:
    """Return the sign that a column is each turn's, since it changes within a conversation."""
    return f"varies: {column}"


def form_of(values: Iterable[str]) -> Form:
    return frozenset(sign for value in values for sign in signs_of(value))


def signs_of(value: str) -> Iterator[str]:
    if len(value) > LONGEST:
        return
    if numeric := NUMERIC.match(value):
        one, other = int(numeric[1]), int(numeric[2])
        if other <= 12 < one <= 31:
            yield DAY_FIRST
        if one <= 12 < other <= 31:
            yield MONTH_FIRST
        if len(numeric[3]) == 2:
            last = int(numeric[3])
            may_be_year = one > 12 and other <= 12 and 1 <= last <= 31
            yield from (_FIRST_PART % one, _LAST_PART % last) if may_be_year else [YEAR_LAST]
    if comma_in([value]):
        yield DECIMAL_COMMA
    if _SECONDS.search(value):
        yield SECONDS
    if ELAPSED.fullmatch(value) and int(value.partition(":")[0]) > 23:
        yield STOPWATCH
    if _AMERICAN.search(value):
        yield AMERICAN_ZONES


def comma_of(form: Form) -> str:
    return "." if DECIMAL_COMMA in form else ""


def day_orders(form: Form) -> tuple[bool, ...]:
    """Return whether the day comes first: both answers, unless the column shows just one."""
    if (DAY_FIRST in form) == (MONTH_FIRST in form):
        return True, False
    return (DAY_FIRST in form,)


@lru_cache(64)
def may_start_with_year(form: Form) -> bool:
    """Tell whether dates such as 24/01/31 vary more at their end, as they do if that is the day."""
    firsts, lasts = (
        [n for n in range(100) if part % n in form] for part in (_FIRST_PART, _LAST_PART)
    )
    if YEAR_LAST in form or not firsts:
        return False
    return lasts[-1] - lasts[0] > firsts[-1] - firsts[0] + 1


def read_time(value: str, day_first: bool, form: Form) -> Time | None:
    """Read a value of a column of times, in which a large number counts from 1970."""
    if may_start_with_year(form) and NUMERIC.match(value):
        return None
    if (number := number_of(value, comma_of(form))) and (counted := time_of_count(number)):
        return counted
    time = time_of(value, day_first)
    if time and time.zone == "CST" and AMERICAN_ZONES in form:
        return time._replace(offset=_CENTRAL)
    return time


def date_of(value: str, day_first: bool, form: Form) -> Time | None:
    """Do the same, unless the value has no year. Such values can only be put in order."""
    time = read_time(value, day_first, form)
    return None if not time or time.lacks else time
