"""Hand out a file's bytes as UTF-8, whatever their encoding."""

import codecs
import io
import json
from collections.abc import Iterator

from scglib.errors import InputError
from scglib.readers.files.byte_stream import BLOCK, ByteStream, open_source
from scglib.readers.files.encoding import encoding_of, is_plain

_STRAY = "\udcff"  # stands for bytes that cannot be decoded; U+FFFD may be in the text itself
_MARK_STRAYS = "scglib-mark-strays"
codecs.register_error(_MARK_STRAYS, lambda error: (_STRAY, error.end))


class Utf8Stream(io.BufferedIOBase):
    """A byte-order mark wins over a `named` encoding, and that over a detected one.

    The encoding is detected at the first block that is not ASCII, so an ASCII file is read once.
    """

    def __init__(self, source: ByteStream, named: str | None, language: str | None) -> None:
        marked = json.detect_encoding(source.head)
        self.encoding = marked if marked in ("utf-8-sig", "utf-16", "utf-32") else named
        self.strays = 0  # the places that could not be decoded, each of which became U+FFFD
        self.first_stray_line = 0
        self._source = source
        self._language = language
        self._line = 1
        self._blocks = filter(None, self._recoded())

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        """Return the next block, whatever its size. This is all that io.TextIOWrapper calls."""
        return next(self._blocks, b"")

    def _recoded(self) -> Iterator[bytes]:
        block = self._source.read1()
        while not self.encoding and is_plain(block):
            if not block:
                return
            self._line += block.count(b"\n")
            yield block
            block = self._source.read1()
        self.encoding = self.encoding or encoding_of(self._from_the_start(), self._language)
        decoder = codecs.getincrementaldecoder(self.encoding)(_MARK_STRAYS)
        try:
            while block:
                yield self._as_utf8(decoder.decode(block))
                block = self._source.read1()
            yield self._as_utf8(decoder.decode(b"", final=True))
        except UnicodeError as error:
            raise InputError(
                f"{self._source.file.path} is not {self.encoding} ({error}). Check --encoding."
            ) from None

    def _from_the_start(self) -> Iterator[bytes]:
        """Yield the file's blocks, without moving the source on."""
        yield self._source.head
        if len(self._source.head) >= BLOCK:
            with open_source(self._source.file) as again:
                again.read1()  # its head
                yield from iter(again.read1, b"")

    def _as_utf8(self, text: str) -> bytes:
        if _STRAY in text:
            line = self._line + text.partition(_STRAY)[0].count("\n")
            self.first_stray_line = self.first_stray_line or line
            self.strays += text.count(_STRAY)
            text = text.replace(_STRAY, "\ufffd")
        self._line += text.count("\n")
        return text.encode(errors="replace")
