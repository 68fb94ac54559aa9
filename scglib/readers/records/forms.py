"""What a column's rows show about how to read each one of them.

One row cannot say whether 01/02/2024 starts with the day, and another row of its column can. Each
such fact is a sign. A form is a set of signs, so those of any parts of a column just add up.
"""

import re
from collections.abc import Iterable, Iterator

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
DECIMAL_COMMA = "decimal comma"
SECONDS = "seconds"  # the clock is finer than minutes
STOPWATCH = "stopwatch"  # 45:10 is no time of day, and so 05:10 is none either
AMERICAN_ZONES = "North American zones"  # so CST is Chicago's, and not China's
# These are of the rows of turns, as they stand in their files.
OLDEST_FIRST = "oldest first"
NEWEST_FIRST = "newest first"
SHUFFLED = "shuffled"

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


def read_time(value: str, day_first: bool, form: Form) -> Time | None:
    """Read a value of a column of times, in which a large number counts from 1970."""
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
