"""Turn a file's bytes into text with \\n line ends, in bounded pieces."""

import io
from collections.abc import Iterator

from scglib.errors import InputError
from scglib.readers.files.byte_stream import BLOCK, ByteStream
from scglib.readers.files.encoding import UTF8
from scglib.readers.files.utf8_stream import Utf8Stream
from scglib.readers.records.build import MAX_RECORD
from scglib.schema import Note

MOST_STRAYS = 20  # undecodable places that are damage; more are text in another encoding


class LongLine(str):
    """The start of a line that is longer than any record may be. The rest has been dropped."""


class TextStream:
    """The text of a file, to be read once. `head` is its start."""

    def __init__(
        self, source: ByteStream, encoding: str | None = None, language: str | None = None
    ) -> None:
        self.file = source.file
        self._is_named = encoding is not None
        self._bytes = Utf8Stream(source, encoding, language)
        self._stream = io.TextIOWrapper(self._bytes, UTF8)  # type: ignore[type-var]
        # The head is not checked for strays, since it may show that the file is not text at all.
        self.head = self._stream.read(len(source.head)).lstrip("\ufeff")

    def pieces(self) -> Iterator[str]:
        yield self._checked(self.head)
        while piece := self._checked(self._stream.read(BLOCK)):
            yield piece

    def lines(self) -> Iterator[str]:
        """Yield the lines without their ends. Only \\n, \\r and \\r\\n end a line."""
        *lines, start = self._checked(self.head).split("\n")
        yield from lines
        while line := start + self._checked(self._stream.readline(MAX_RECORD + 1)):
            start, text = "", line.removesuffix("\n")
            yield LongLine(text[:BLOCK]) if len(text) > MAX_RECORD else text
            while line and not line.endswith("\n"):
                line = self._stream.readline(BLOCK)

    def notes(self) -> Iterator[Note]:
        """Yield what the user should hear of the decoding, once the text has been read."""
        if self._is_named:
            return
        if not self._encoding.startswith("UTF"):
            yield Note(f"Read text that is not UTF-8 as {self._encoding}; --encoding overrules.")
        if self._bytes.strays:
            yield Note(f"Put U+FFFD in place of {self._strays}.", "warning")

    @property
    def _encoding(self) -> str:
        """The encoding's name, as people write it."""
        name = (self._bytes.encoding or UTF8).removesuffix("-sig")
        return name.upper().replace("CP125", "Windows-125")

    @property
    def _strays(self) -> str:
        return f"bytes that are not {self._encoding}, first at line {self._bytes.first_stray_line}"

    def _checked(self, text: str) -> str:
        if self._bytes.strays > MOST_STRAYS and not self._is_named:
            raise InputError(
                f"{self.file.path} has {self._strays}. It may mix two encodings. Save all of it as "
                "UTF-8, or name its --encoding, which reads any other bytes as U+FFFD."
            )
        return text
