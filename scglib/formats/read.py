"""Read one file, whatever its format."""

from collections.abc import Iterator

from scglib.formats import delimited, jsonl, plain, rows
from scglib.formats.decoding import Text
from scglib.formats.discover import InputFile
from scglib.formats.source import open_source
from scglib.schema import Note, Record, Skip
from scglib.settings.reading import ReadSettings


def read_file(file: InputFile, settings: ReadSettings) -> Iterator[Record | Skip | Note]:
    with open_source(file) as source:
        if source.head.startswith(b"PAR1"):
            yield from rows.read_parquet(source, settings)
            return
        text = Text(source, settings.encoding)
        if text.head.lstrip().startswith("{") or ".jsonl" in file.name:
            yield from jsonl.read_jsonl(text, settings)
        elif ".csv" in file.name or ".tsv" in file.name:
            yield from delimited.read_delimited(text, settings)
        else:
            yield from plain.read_document(text, settings)
