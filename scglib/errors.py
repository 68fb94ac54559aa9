"""The errors and the warning that scglib raises. Each message says what, where and what to do."""

import difflib
from collections.abc import Iterable


class ScgError(Exception):
    """A failure that its message explains in full. `scg` prints it and exits with 1."""


class InputError(ScgError, ValueError):
    """Something wrong in the input, the settings or the installation. `scg` exits with 2."""


class DiskFullError(ScgError):
    def __str__(self) -> str:
        return (
            f"There is no space left for {self.args[0]}. This stage published nothing. "
            "Free some, as `scg vacuum` may, and run it again."
        )


class ScgWarning(UserWarning):
    """The work goes on, but its result may not be what was meant."""


def suggest(word: str, known: Iterable[str], most: int = 3) -> str:
    """Return " Did you mean ...?" for the known words nearest to `word`, or "" if none is near."""
    near = difflib.get_close_matches(word.lower(), list(known), n=most, cutoff=0.6)
    return f" Did you mean {' or '.join(near)}?" if near else ""
