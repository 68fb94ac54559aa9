"""Write a user's value as a string, the same way whichever format it came from."""

import base64
import datetime
import json
import math
from decimal import Decimal
from typing import Any

from scglib.readers.records.build import clean


class Ranked(str):
    """A value of an ordered category, which sorts by its rank and not by its spelling."""

    rank: int

    @classmethod
    def of(cls, value: Any, rank: int) -> "Ranked":
        ranked = cls(as_string(value))
        ranked.rank = rank
        return ranked


def as_string(value: Any) -> str:
    """Return the value's canonical form, or "" for a null."""
    if isinstance(value, str):
        return clean(value)
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)
    if isinstance(value, Decimal):
        digits = format(value, "f")
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return _bytes_as_string(value)
    if isinstance(value, dict | list | tuple):
        return clean(json.dumps(value, ensure_ascii=False, default=as_string))
    return str(value)


def _bytes_as_string(value: bytes) -> str:
    try:
        if b"\0" not in value:
            return clean(value.decode())
    except UnicodeDecodeError:
        pass
    return base64.b64encode(value).decode()
