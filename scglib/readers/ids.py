"""Read a file of ids: one on each line, or a column of any table."""

from collections.abc import Callable, Collection

from scglib.errors import InputError
from scglib.readers import detect
from scglib.readers.files.byte_stream import open_source
from scglib.readers.files.discover import InputFile
from scglib.readers.files.text_stream import TextStream
from scglib.readers.read import read_file
from scglib.schema import Record, Skip
from scglib.settings.prepare import IdReading
from scglib.util.paths import size_of, to_path


def read_ids(
    name: str, column: str | None, knows_any: Callable[[Collection[str]], bool]
) -> list[str]:
    """An id may itself have a comma or a quote, so lines that the corpus knows stay as they are."""
    if not (path := to_path(name)).is_file():
        raise InputError(f"There is no file {name}. Check --ids-file.")
    file, kind = InputFile(str(path), path.name, size_of(path), named=True), "auto"
    with open_source(file) as source:
        if not detect.by_signature(source.head, file.name):
            text = TextStream(source)
            found = detect.by_text(text.head, file.name, IdReading())
            if found in ("text", "csv"):
                kind, lines = "csv", [line.strip() for line in text.lines()]
                odd = [line for line in lines if set(line) & set(',;\t|"')]
                if not column and odd and knows_any(odd):
                    return lines
            if found == "text" and text.head.lstrip().startswith("["):
                kind = "json"
    ids = []
    for item in read_file(file, IdReading(id_column=column, format=kind)):
        if isinstance(item, Skip) and item.reason != "other_type":  # a repeated header
            fault = "it has no id" if item.reason == "empty" else item.detail
            raise InputError(f"{name}, line {item.line}: {fault}. No id was removed.")
        if isinstance(item, Record):
            ids += item.sentences or [item.id or item.text]
    return [_unquoted(own) if kind == "csv" else own for own in ids]


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == "'" else cell
