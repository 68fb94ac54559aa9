"""Read one number, or one length of time, as people write it."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

_NUMBER = re.compile(r"[-+]?(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", re.ASCII)
ELAPSED = re.compile(r"\d{1,9}(:\d\d){1,2}([.,]\d{1,9})?", re.ASCII)  # as in subtitles
_DAYS = re.compile(rf"(\d{{1,9}}) days?,? ({ELAPSED.pattern})", re.ASCII)  # as pandas writes them
_SECONDS_IN: dict[str, int | Decimal] = {"d": 86_400, "h": 3_600, "m": 60, "min": 60, "s": 1}
_SECONDS_IN["ms"] = Decimal("0.001")
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?(min|ms|[dhms]) ?", re.ASCII)
_DURATION = re.compile(f"({_AMOUNT.pattern}){{1,5}}", re.ASCII)  # 1m20s


def comma_in(values: Iterable[str]) -> str:
    """Return what a comma stands for: nothing if all can group thousands, or else a point."""
    numbers = (value for value in values if "," in value and number_of(value, ".") is not None)
    return "" if all(map(_GROUPED.fullmatch, numbers)) else "."


def number_of(value: str, comma: str) -> Decimal | None:
    plain = value.replace(",", comma).replace("−", "-")
    return Decimal(plain) if _NUMBER.fullmatch(plain) else None


def seconds_of(value: str) -> Decimal | None:
    """Return the length of 1:02:03, 62:03, 1h2m3s or "0 days 01:02:03"."""
    if days := _DAYS.fullmatch(value):
        return int(days[1]) * _SECONDS_IN["d"] + (seconds_of(days[2]) or Decimal())
    if ELAPSED.fullmatch(value):
        parts = reversed(value.replace(",", ".").split(":"))
        return sum((Decimal(part) * 60**place for place, part in enumerate(parts)), Decimal())
    if _DURATION.fullmatch(value):
        amounts = _AMOUNT.findall(value)
        return sum((Decimal(count) * _SECONDS_IN[unit] for count, unit in amounts), Decimal())
    return None


def natural(name: str) -> tuple[Any, ...]:
    """Return a key that sorts names with their numbers by value: day-9 before day-10."""
    words = re.split(r"([0-9]{1,30})", name)
    return tuple((int(word), word) if n % 2 else word for n, word in enumerate(words))
