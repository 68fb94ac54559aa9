"""What is asked of storylines, and what is known of their documents."""

from typing import NamedTuple

from scglib.schema import ENGLISH
from scglib.structure.emphasis import ALL


class Plan(NamedTuple):
    """A number that is None comes from the documents."""

    storylines: int | None = None
    families: int | None = None
    steps: int | None = None
    seed: int = 0
    source: str = ALL  # the sentences that decide a document's storyline
    language: str = ENGLISH
    is_text: bool = True  # or else lists of features, which are taken as they are
    encoder: str | None = None  # a sentence-embedding model, that teaches the centres
