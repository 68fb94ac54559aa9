"""The interface that every annotator has, and the way to get one by name."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from scglib.errors import InputError
from scglib.schema import Sentence


class Annotator(Protocol):
    """Turns English text into sentences. docs/annotators.md gives the conventions of the output."""

    name: str
    version: str  # changes whenever the output would

    def annotate(self, text: str) -> list[Sentence]:
        """Split, tokenise, tag and lemmatise a document."""

    def annotate_split(self, sentences: Sequence[str]) -> list[Sentence]:
        """Return exactly one `Sentence` for each string."""


def load_annotator(name: str = "default") -> Annotator:
    """Return the annotator called `name`, loading it once in each process."""
    return _load(name)


@lru_cache(maxsize=4)
def _load(name: str) -> Annotator:
    if name == "default":
        from scglib.text.default import DefaultAnnotator

        return DefaultAnnotator()
    raise InputError(f'There is no annotator "{name}". Use default.')
