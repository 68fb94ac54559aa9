"""Read a table of names, with the columns `storyline`, `step` and `name`."""

import re
from collections.abc import Iterator

from scglib.errors import InputError
from scglib.readers.files.discover import InputFile
from scglib.readers.read import read_file
from scglib.schema import Record, Skip
from scglib.settings.prepare import NO_ID, ReadSettings
from scglib.util.paths import PathLike, size_of, to_path

MOST_BYTES = 50_000_000  # 2,000 storylines, with all of their steps and examples, take less
COLUMNS = "A table of names has the columns storyline, step and name."
_ADVICE = re.compile(r" [^.]* --[a-z][^.]*\.$")  # about flags that only documents have


def read_names(name: PathLike) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row that has a name, after the words that say where it is."""
    if not (path := to_path(name)).is_file():
        raise InputError(f"There is no file {name}.")
    if (size := size_of(path)) > MOST_BYTES:
        raise InputError(f"{name} has over {MOST_BYTES // 10**6} MB. {COLUMNS}")
    file = InputFile(str(path), path.name, size, named=True)
    try:
        items = list(read_file(file, ReadSettings("name", NO_ID)))
    except InputError as error:
        raise InputError(f"{_ADVICE.sub('', str(error))} {COLUMNS}") from None
    for item in items:
        if isinstance(item, Skip) and item.reason not in ("empty", "other_type"):
            raise InputError(f"{name}, line {item.line}: {item.detail}. {COLUMNS}")
        if isinstance(item, Record):
            yield f"{name}, line {item.line}", item.columns | {"name": item.text}
