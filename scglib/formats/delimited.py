"""Read CSV and TSV, and carry on after a damaged row."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scglib.errors import InputError
from scglib.formats.decoding import LongLine, Text
from scglib.formats.records import MAX_RECORD, Item, too_large
from scglib.formats.tables import HEADER_SEARCH, Cells, find_header, is_blank, read_table, width
from scglib.schema import Note, Skip
from scglib.settings.reading import ReadSettings

_HINT = re.compile(r'"?sep=(.)"?[ ,;\t]*\n', re.IGNORECASE)  # Excel's own


class Layout(NamedTuple):
    delimiter: str
    header: Cells
    body: int  # the lines up to the header's end
    titled: bool  # there are rows above the header
    named: bool  # the header names a text column
    agreement: float  # the share of the first rows that are as wide as the header


def find_layout(head: str, settings: ReadSettings, prefer: str = ",") -> Layout | None:
    """Return the delimiter and header that best explain the start of a file."""
    hint = _HINT.match(head)
    delimiters = hint[1] if hint else "\t" if settings.format == "tsv" else prefer + ",;\t|"
    lines = head.replace("\0", "").split("\n")
    if hint:
        lines[0] = ""
    layouts = (_layout(lines, delimiter, settings) for delimiter in dict.fromkeys(delimiters))
    return max(
        filter(None, layouts),
        key=lambda found: (found.named, len(found.header[1]) > 1, found.agreement),
        default=None,
    )


def _layout(lines: list[str], delimiter: str, settings: ReadSettings) -> Layout | None:
    reader = _reader((line + "\n" for line in lines), delimiter, strict=False)
    rows, starts, ends = [], [], []
    start = 1
    for cells in reader:
        if not is_blank(cells):
            rows.append(cells)
            starts.append(start)
            ends.append(reader.line_num)
        start = reader.line_num + 1
        if len(rows) == HEADER_SEARCH:
            break
    if not rows:
        return None
    n, named = find_header(rows, settings)
    agreement = sum(len(row) == len(rows[n]) for row in rows[n + 1 :]) / max(len(rows) - n - 1, 1)
    return Layout(delimiter, (starts[n], rows[n]), ends[n], n > 0, named, agreement)


def read_delimited(text: Text, settings: ReadSettings, prefer: str = ",") -> Iterator[Item]:
    layout = find_layout(text.head, settings, prefer)
    if layout is None:
        if any(piece.strip(' \t\n\0,;|"') for piece in itertools.islice(text.pieces(), 1, None)):
            raise InputError(f"{text.file.path} has no header near its start. Move it to the top.")
        return
    if layout.titled:
        yield Note("Passed over the rows above a table's header.")
    lines = itertools.islice(enumerate(text.lines(), 1), layout.body, None)
    yield from read_table(layout.header, _Rows(lines, layout), settings, text.file.path)


def _reader(lines: Iterable[str], delimiter: str, strict: bool = True) -> "csv._reader":
    # The limit is the whole process's, and is 128 KB unless raised.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


class _OversizeError(Exception):
    pass


class _Rows:
    """The rows below a header. The lines that an open quote swallowed are read again."""

    def __init__(self, lines: Iterator[tuple[int, str]], layout: Layout) -> None:
        self._lines = lines
        self._delimiter = layout.delimiter
        self._least, self._most = width(layout.header[1]), len(layout.header[1])
        self._again: deque[tuple[int, str]] = deque()
        self._taken: list[tuple[int, str]] = []  # the lines of the row being read
        self._size = 0
        self._credit = 4 * MAX_RECORD  # what may be read again, so that the work stays linear

    def __iter__(self) -> Iterator[Cells | Skip]:
        reader = _reader(self._feed(), self._delimiter)
        broken = False  # the last row had a bad quote, so the next lines may be its remains
        while True:
            self._taken, self._size = [], 0
            try:
                cells = next(reader)
            except StopIteration:
                return
            except (csv.Error, _OversizeError):
                row = self._recover()
                broken = isinstance(row, Skip) and row.reason == "malformed"
                reader = _reader(self._feed(), self._delimiter)
                yield row
                continue
            if is_blank(cells):
                continue
            row = self._check(cells)
            if isinstance(row, Skip) and broken and len(cells) < self._least:
                continue
            broken = False
            yield row

    def _next_line(self) -> tuple[int, str] | None:
        return self._again.popleft() if self._again else next(self._lines, None)

    def _feed(self) -> Iterator[str]:
        while numbered := self._next_line():
            line = numbered[1]
            self._taken.append(numbered)
            self._size += len(line) + 1
            if self._size > MAX_RECORD or isinstance(line, LongLine):
                raise _OversizeError
            yield line.replace("\0", "") + "\n"

    def _fits(self, cells: list[str]) -> bool:
        return len(cells) >= self._least and is_blank(cells[self._most :])

    def _check(self, cells: list[str]) -> Cells | Skip:
        number, line = self._taken[0]
        if self._fits(cells):
            return number, cells
        if self._most == 1 and len(self._taken) == 1:
            return number, [line]
        detail = f"the row has {len(cells)} cells, and the header has {self._least}"
        return Skip(number, "malformed", detail)

    def _recover(self) -> Cells | Skip:
        number, line = self._taken[0]
        self._again.extendleft(reversed(self._taken[1:]))
        if self._size > MAX_RECORD or isinstance(line, LongLine):
            return too_large(number)
        return Skip(number, "malformed", "a quote is not closed, or not doubled")
