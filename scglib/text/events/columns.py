"""A string for each of some tokens. There are far fewer distinct strings than tokens."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.util.ragged import encoded

NONE = -1  # no token, or no string


def at(values: np.ndarray, places: np.ndarray, missing: int | bool = False) -> np.ndarray:
    """Look up some places, of which any may be NONE."""
    found = values.take(places)
    found[places == NONE] = missing
    return found


@dataclass(frozen=True)
class Vocabulary:
    """The distinct strings of a column. A string's code is its place among them."""

    array: pa.Array

    def __len__(self) -> int:
        return len(self.array)

    @cached_property
    def strings(self) -> list[str]:
        return self.array.to_numpy(zero_copy_only=False).tolist()

    @cached_property
    def codes(self) -> dict[str, int]:
        return dict(zip(self.strings, range(len(self)), strict=True))


@dataclass(frozen=True)
class Column:
    """Strings as codes. Every test of the code NONE is false."""

    vocabulary: Vocabulary
    codes: np.ndarray

    @classmethod
    def of(cls, strings: pa.Array) -> "Column":
        coded = encoded(strings.cast(pa.string()).fill_null("") if strings.null_count else strings)
        return cls(Vocabulary(coded.dictionary), coded.indices.to_numpy().astype(np.intp))

    def lower(self) -> "Column":
        """Return the strings in lower case, with plain apostrophes."""
        own = Column.of(pc.replace_substring(pc.utf8_lower(self.vocabulary.array), "’", "'"))
        return Column(own.vocabulary, own.codes.take(self.codes))

    def at(self, tokens: np.ndarray) -> "Column":
        """Return the strings of some tokens, of which any may be NONE."""
        return Column(self.vocabulary, at(self.codes, tokens, NONE))

    def distinct(self) -> "Column":
        """Return each string once, in the order of the codes."""
        return Column(self.vocabulary, np.arange(len(self.vocabulary)))

    def to_arrow(self) -> pa.Array:
        """Return the strings, with null for NONE."""
        return self.vocabulary.array.take(pa.array(self.codes, mask=self.codes == NONE))

    def among(self, choices: Collection[str]) -> np.ndarray:
        known, table = self.vocabulary.codes, self._table(bool)
        table[[known[choice] for choice in choices if choice in known]] = True
        return table.take(self.codes)

    def matching(self, pattern: str) -> np.ndarray:
        used, table = self._used_codes, self._table(bool)
        found = pc.match_substring_regex(self.vocabulary.array.take(used), pattern)
        table[used] = found.to_numpy(zero_copy_only=False)
        return table.take(self.codes)

    def mapped(self, function: Callable[[str], Any], dtype: type) -> np.ndarray:
        """Return the function's value for each string, and 0 for NONE."""
        used, table, strings = self._used_codes, self._table(dtype), self.vocabulary.strings
        table[used] = [function(strings[code]) for code in used.tolist()]
        return table.take(self.codes)

    @cached_property
    def _used_codes(self) -> np.ndarray:
        """The codes that occur. A few tokens use a small part of the vocabulary."""
        is_used = self._table(bool)
        is_used[self.codes] = True
        return np.flatnonzero(is_used[:-1])

    def _table(self, dtype: type) -> np.ndarray:
        """Return a zero for each code, and a last one that NONE leads to."""
        return np.zeros(len(self.vocabulary) + 1, dtype)
