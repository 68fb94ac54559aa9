"""One spelling for a value of the user's, whichever program wrote it as text."""

import re
from functools import lru_cache

import numpy as np

from scglib.schema import nfc

# A number with a leading zero, or with more digits than a float holds, is a code.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_TIME = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[ T]([0-9]{2}:[0-9]{2}:[0-9]{2})")
_LARGEST_SINGLE = 2**24  # no larger float32 has a fraction


@lru_cache(maxsize=10_000)
def spelled(value: str) -> str:
    """Return the value as a feature has it, or "" if it is missing.

    Spark writes 4 as "4.0" or "4.00", and pandas writes true as "True".
    """
    value = nfc(value).strip()
    if value == "NaN":
        return ""
    if value in ("True", "TRUE", "False", "FALSE"):
        return value.lower()
    if time := _TIME.fullmatch(value):
        day, clock = time.groups()
        return day if clock == "00:00:00" else f"{day}T{clock}"
    return _number(float(value)) if _NUMBER.fullmatch(value) else value


def _number(number: float) -> str:
    if number.is_integer():
        return str(int(number)) if abs(number) < 1e16 else repr(number)
    if abs(number) < _LARGEST_SINGLE and float(np.float32(number)) == number:
        # A float32 of 0.1 reaches Python as 0.10000000149011612, and Spark writes it as 0.1.
        return repr(float(str(np.float32(number))))
    return repr(number)
