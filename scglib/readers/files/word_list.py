"""Read a text file with one entry on each line, such as a stop list."""

from scglib.errors import InputError
from scglib.readers.files.byte_stream import open_source
from scglib.readers.files.discover import InputFile
from scglib.readers.files.text_stream import TextStream
from scglib.util.paths import size_of, to_path


def read_list(name: str, if_missing: str, language: str | None = None) -> list[str]:
    path = to_path(name)
    if not path.is_file():
        raise InputError(if_missing)
    with open_source(InputFile(str(path), path.name, size_of(path), named=True)) as source:
        return list(TextStream(source, language=language).lines())
