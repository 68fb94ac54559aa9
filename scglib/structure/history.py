"""The edits that a user has made to a model's storylines, and the names that they gave."""

import re
from collections.abc import Iterable, Set
from typing import NamedTuple

import numpy as np

from scglib.structure.line import Line


class Target(NamedTuple):
    """A storyline, one of its steps, or else a family."""

    storyline: int | None = None
    step: int | None = None
    family: int | None = None

    def __str__(self) -> str:
        if self.storyline is None:
            return f"f{self.family}"
        return str(self.storyline) if self.step is None else f"{self.storyline}.{self.step}"

    @property
    def in_words(self) -> str:
        if self.storyline is None:
            return f"family {self.family}"
        return f"{'storyline' if self.step is None else 'step'} {self}"


class Given(NamedTuple):
    """A name from an edit."""

    target: Target
    name: str
    by_user: bool = True  # or else by a language model

    def has_any(self, words: Set[str]) -> bool:
        """Tell whether it has one of some words, which are in lower case."""
        return not words.isdisjoint(re.findall(r"\w+", self.name.lower()))


class Change(NamedTuple):
    """One edit, with all that is needed to undo it."""

    command: str  # in the words of `scg edit`
    made: str  # when
    names: list[Given]
    added: list[int]  # storylines
    replaced: dict[int, Line]  # storylines, as they were
    owners: np.ndarray  # of the centres, as they were
    centres: int  # how many it added after those
    terms: list[str]  # that it added for them


def names_in(changes: Iterable[Change]) -> dict[Target, Given]:
    """Return each target's last name from the user, or else its last from a language model."""
    every = [given for change in changes for given in change.names]
    return {given.target: given for given in sorted(every, key=lambda given: given.by_user)}
