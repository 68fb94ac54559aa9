"""Put the values of --order-by in order, or say why they have none. Nothing is guessed."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from scglib.readers.records import forms
from scglib.readers.records.build import shorten
from scglib.readers.records.forms import Form
from scglib.readers.records.numbers import ELAPSED, natural, number_of, seconds_of
from scglib.readers.records.times import COMPACT, EPOCH, Time, looks_like_a_time, seconds_since_1970

CYCLES = {"date": timedelta(days=1), "year": timedelta(days=366)}  # by what a time lacks
# A gap of over this share of a day, or of a year, shows that the times go round its end.
WRAPPING, DOUBTFUL = 0.75, 0.5
EARLIEST_ZONE, LATEST_ZONE = 14 * 3600, -12 * 3600


class NoOrderError(ValueError):
    """Its message completes: "the values of the column ..."."""


class Moments(NamedTuple):
    keys: list[Any]  # one for each value; they sort, and equal ones are one moment
    are_exact: bool  # whether the values are so fine that a speaker has one turn at each


def fault_in(value: str, form: Form) -> str | None:
    """Say why a value can be put in no order, whatever the others are."""
    if _is_quantity(value, form) or _is_time(value, form):
        return None
    if looks_like_a_time(value):
        return "could not be read as a time; write times as 2024-01-31 14:05"
    if len(value) > 1 and not any(map(str.isdigit, value)):
        return "is neither a number nor a time; number the rows"
    return None


def moments_of(values: Sequence[str], form: Form) -> Moments:
    """Order the values of one group. Raises NoOrderError if they can be read in several orders."""
    numbers = [number_of(value, forms.comma_of(form)) for value in values]
    if all(number is not None for number in numbers):
        return _of_numbers(values, numbers)
    lengths = list(map(seconds_of, values))
    if None not in lengths and not _are_clock_times(values, form):
        return Moments(lengths, True)
    if _are_names(values, form):
        return Moments(list(map(natural, values)), True)
    return Moments(_of_times(values, form), forms.SECONDS in form)


def _is_quantity(value: str, form: Form) -> bool:
    return number_of(value, forms.comma_of(form)) is not None or seconds_of(value) is not None


def _is_time(value: str, form: Form) -> bool:
    return any(forms.read_time(value, day_first, form) for day_first in (True, False))


def _are_clock_times(values: Sequence[str], form: Form) -> bool:
    """A stopwatch goes from 59:58 to 1:00:02, and a clock that omits :00 from 9:58 to 9:58:02."""
    if forms.STOPWATCH in form or not all(map(ELAPSED.fullmatch, values)):
        return False
    firsts: dict[int, set[int]] = {1: set(), 2: set()}  # by the number of colons
    for value in values:
        firsts[value.count(":")].add(int(value.partition(":")[0]))
    is_mixed = firsts[1] and firsts[2] and not firsts[1] & firsts[2]
    return not is_mixed and all(_is_time(value, form) for value in values)


def _are_names(values: Sequence[str], form: Form) -> bool:
    """Among 1.2.9 and 1.10.1, 1.2.10 is no date."""
    are_names = [not _is_quantity(value, form) and not _is_time(value, form) for value in values]
    shapes = {re.sub(r"\d+", "0", value) for value in values}
    return all(are_names) or (any(are_names) and len(shapes) == 1)


def _of_numbers(values: Sequence[str], numbers: list[Any]) -> Moments:
    seconds: list[Any] = list(map(seconds_since_1970, numbers))
    if None not in seconds:
        return Moments(seconds, any(second % 60 for second in seconds))
    return Moments(numbers, not all(map(COMPACT.fullmatch, values)))


def _of_times(values: Sequence[str], form: Form) -> list[timedelta]:
    """Try each reading that the column allows. They must all give the same order."""
    readings: dict[bool, list[Any]] = {
        first: [forms.read_time(value, first, form) for value in values] for first in (True, False)
    }
    whole = {first: times for first, times in readings.items() if None not in times}
    if not whole:
        odd = values[readings[True].index(None)]
        other = next((own for own in values if own != odd), odd)
        raise NoOrderError(
            f'are not of one kind, as "{shorten(odd)}" and "{shorten(other)}" are; '
            "give numbers, or times such as 2024-01-31 14:05"
        )
    allowed = [whole[first] for first in forms.day_orders(form) if first in whole]
    first, *others = (_keys(times, values) for times in allowed or whole.values())
    if any(_ranks(other) != _ranks(first) for other in others):
        pairs = zip(values, readings[True], readings[False], strict=True)
        example = next(value for value, one, other in pairs if one != other)
        raise NoOrderError(
            f'have an order that depends on which part of "{shorten(example)}" is the month; '
            "write the dates as 2024-01-31"
        )
    return first


def _keys(times: Sequence[Time], values: Sequence[str]) -> list[timedelta]:
    lacking = max(times, key=lambda time: time.lacks)
    example = shorten(values[times.index(lacking)])
    if len({time.lacks for time in times}) > 1:
        raise NoOrderError(f'do not all have a {lacking.lacks}, and "{example}" has none')
    keys = _instants(times, values)
    if not lacking.lacks:
        return keys
    cycle = CYCLES[lacking.lacks]
    keys = [key % cycle for key in keys] if lacking.lacks == "date" else keys
    gaps = ((later - key, later) for key, later in pairwise(sorted(keys)))
    gap, start = max(gaps, default=(timedelta(), keys[0]))
    if gap > WRAPPING * cycle:
        return [(key - start) % cycle for key in keys]
    if gap > DOUBTFUL * cycle:
        raise NoOrderError(
            f'have no {lacking.lacks}, as in "{example}", and are too far apart to tell which '
            f"is first; add the {lacking.lacks}"
        )
    return keys


def _instants(times: Sequence[Time], values: Sequence[str]) -> list[timedelta]:
    """A zone that is not known does no harm if it is the only one, or if it changes no order."""

    def supposing(zone: str | None, offset: int) -> list[timedelta]:
        supposed = (offset if time.zone == zone else 0 for time in times)
        return [
            time.local - EPOCH - timedelta(seconds=guess if time.offset is None else time.offset)
            for time, guess in zip(times, supposed, strict=True)
        ]

    keys = supposing(None, 0)
    if len({(time.zone, time.offset) for time in times}) == 1:
        return keys
    pairs = zip(times, values, strict=True)
    for zone, value in {time.zone: value for time, value in pairs if time.offset is None}.items():
        if _ranks(supposing(zone, EARLIEST_ZONE)) != _ranks(supposing(zone, LATEST_ZONE)):
            fault = f'the zone "{zone}" is not known' if zone else "some have no zone"
            raise NoOrderError(
                f'are in several zones, and {fault}, as in "{shorten(value)}"; '
                "write each with its offset, as in 2024-01-31 14:05+09:00"
            )
    return keys


def _ranks(keys: Sequence[timedelta]) -> list[int]:
    rank_of = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return [rank_of[key] for key in keys]
