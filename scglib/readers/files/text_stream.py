"""Turn a file's bytes into text with \\n line ends, in bounded pieces."""

import io
import json
from collections.abc import Callable, Iterator

from scglib.errors import InputError
from scglib.readers.files.byte_stream import BLOCK, ByteStream
from scglib.readers.records.build import MAX_RECORD, has_surrogates

# From the stand-in that "surrogateescape" gives a byte, to that byte in Windows-1252.
_WINDOWS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


class LongLine(str):
    """The start of a line that is longer than any record may be. The rest has been dropped."""


class TextStream:
    """The text of a file, to be read once. `head` is its start."""

    def __init__(self, source: ByteStream, encoding: str | None) -> None:
        self.file = source.file
        self.guessed = False  # some bytes were not UTF-8, and were read as Windows-1252
        name = _encoding_of(source.head, encoding)
        errors = "surrogateescape" if name.startswith("utf-8") and not encoding else "replace"
        self._stream = io.TextIOWrapper(source, name, errors)  # type: ignore[type-var]
        self.head = self._read(self._stream.read, len(source.head)).lstrip("\ufeff")

    def pieces(self) -> Iterator[str]:
        yield self.head
        while piece := self._read(self._stream.read, BLOCK):
            yield piece

    def lines(self) -> Iterator[str]:
        """Yield the lines without their ends. Only \\n, \\r and \\r\\n end a line."""
        *lines, start = self.head.split("\n")
        yield from lines
        while line := start + self._read(self._stream.readline, MAX_RECORD + 1):
            start, text = "", line.removesuffix("\n")
            yield LongLine(text[:BLOCK]) if len(text) > MAX_RECORD else text
            while line and not line.endswith("\n"):
                line = self._read(self._stream.readline, BLOCK)

    def _read(self, read: Callable[[int], str], most: int) -> str:
        try:
            text = read(most)
        except UnicodeError as error:
            raise InputError(
                f"{self.file.path} is not {self._stream.encoding} ({error}). Check --encoding."
            ) from None
        if self._stream.errors == "replace" or text.isascii() or not has_surrogates(text):
            return text
        self.guessed = True
        return text.translate(_WINDOWS)


def _encoding_of(head: bytes, named: str | None) -> str:
    """A byte-order mark wins. Without one, UTF-16 in Latin script has a zero in every pair."""
    if (marked := json.detect_encoding(head)) in ("utf-8-sig", "utf-16", "utf-32"):
        return marked
    start = head[:2048]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if not named and max(even, odd) > len(start) / 4 and min(even, odd) < len(start) / 40:
        return "utf-16-le" if odd > even else "utf-16-be"
    return named or "utf-8"
