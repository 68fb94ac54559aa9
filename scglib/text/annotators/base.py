"""The interface that every annotator has."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from scglib.errors import InputError, ScgWarning
from scglib.schema import SENTENCES, Identity, Sentence, language_of, sentences_column

# Raise this with any change to the code or lists here that changes an annotator's output.
RULES_VERSION = 2


class Annotator(Protocol):
    """Turns text into sentences. docs/annotators.md gives the conventions of the output.

    To use your own, write a class with these members that takes no arguments, and name it as
    `annotator="package.module:Class"`. It is created once in each process.

    Attributes:
        version: Stored with the corpus. Change it whenever the output would change.
    """

    version: str

    def annotate(self, text: str) -> list[Sentence]:
        """Split, tokenise, tag and lemmatise a document."""

    def annotate_split(self, sentences: Sequence[str]) -> list[Sentence]:
        """Return exactly one `Sentence` for each string."""


class NamedAnnotator(Annotator, Protocol):
    name: str  # what `load_annotator` takes
    language: str | None  # None if it may be any


def annotate_rows(annotator: Annotator, rows: Iterable[Mapping[str, Any]]) -> pa.Array:
    """Return each row's own `sentences`, or else annotate its `split`, or else its `text`."""
    rows = list(rows)
    is_given = np.array([row.get("sentences") is not None for row in rows], bool)
    given = pa.array([row["sentences"] for row in compress(rows, is_given)], SENTENCES)
    others = [
        row.get("text") or [] if row.get("split") is None else row["split"]
        for row in compress(rows, ~is_given)
    ]
    found = _annotate_many(annotator, others)
    if not len(given):
        return found
    order = np.argsort(is_given, kind="stable")
    return pa.concat_arrays([found, given]).take(np.argsort(order))


def _annotate_many(annotator: Annotator, documents: list[str | list[str]]) -> pa.Array:
    if hasattr(annotator, "annotate_many"):
        return annotator.annotate_many(documents)
    columns = [pa.array([], SENTENCES)]
    for document in documents:
        if isinstance(document, str):
            sentences = annotator.annotate(document)
        else:
            sentences = annotator.annotate_split(document) if document else []
        columns.append(sentences_column([sentences]))  # Python's objects can now be freed
    return pa.concat_arrays(columns)


def check_annotator(earlier: Identity | None, now: Identity | None, owner: str) -> None:
    """Refuse text from another annotator than `owner` was made with. Warn of another version."""
    if not earlier or not now:
        return
    # The first release recorded no language, whatever its annotator's was.
    is_known = "language" in earlier or earlier["name"] != now["name"]
    if is_known and language_of(earlier) != language_of(now):
        raise InputError(
            f"{owner} is of --language {language_of(earlier)}, not {language_of(now)}. "
            "Build anew in another folder."
        )
    if earlier["name"] != now["name"]:
        raise InputError(
            f"{owner} was made with the annotator {earlier['name']}, not {now['name']}. "
            f"Use --annotator {earlier['name']}, or build anew in another folder."
        )
    if earlier["version"] == now["version"]:
        return
    message = (
        f"{owner} was made with version {earlier['version']} of the annotator {now['name']}, and "
        f"the new text gets version {now['version']}. Some lemmas may differ."
    )
    warnings.warn(message, ScgWarning, stacklevel=2)
