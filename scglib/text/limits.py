"""Keeps sentences to a length that every later stage can take."""

from collections.abc import Iterator

MAX_SENTENCE_TOKENS = 1000


def cut_long(text: str, words: list[str]) -> Iterator[tuple[str, slice]]:
    """Yield the text and the tokens of each piece of a sentence. Nearly always there is one."""
    start = 0
    for first in range(0, len(words), MAX_SENTENCE_TOKENS):
        piece = slice(first, first + MAX_SENTENCE_TOKENS)
        end = len(text)
        if piece.stop < len(words):
            end = start
            for word in words[piece]:
                end = text.index(word, end) + len(word)
        yield text[start:end].strip(), piece
        start = end
