"""A bounded cache for functions of one word."""

from collections.abc import Callable
from typing import TypeVar

from scglib.text.characters import MAX_TOKEN_CHARACTERS

Value = TypeVar("Value")


class Memo(dict[str, Value]):
    """`memo[word]` is `function(word)`. It holds at most `size` short words, then starts again.

    A hit costs one dictionary look-up, where `lru_cache` would also reorder a linked list.
    """

    def __init__(self, function: Callable[[str], Value], size: int) -> None:
        self._function = function
        self._size = size

    def __missing__(self, word: str) -> Value:
        value = self._function(word)
        if len(word) <= MAX_TOKEN_CHARACTERS:
            if len(self) >= self._size:
                self.clear()
            self[word] = value
        return value
