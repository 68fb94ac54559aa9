"""Remember the files that a corpus has read, so that the next addition need not read them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from scglib import __version__
from scglib.errors import ScgError
from scglib.parallel.corpus.records import Numbered
from scglib.parallel.corpus.tally import IntakeCounts
from scglib.readers.files.discover import InputFile
from scglib.settings.prepare import PrepareSettings
from scglib.store.atomic import write_whole
from scglib.store.checksums import CHECKSUM, sealed
from scglib.store.snapshot import CACHE, StoredCorpus
from scglib.util.paths import AnyPath

RECORD = "sources.json"
# What a record counts as when it is met again. Any other reason stays as it was.
AGAIN = {None: "known", "repeated": "known", "conflict": "changed"}


class SourceFiles:
    """The files that are given now. The record is a cache, and holds for one state of a corpus."""

    def __init__(
        self, files: Sequence[InputFile], corpus: StoredCorpus | None, settings: PrepareSettings
    ) -> None:
        self._files, self._settings = files, settings
        self._unchanged: dict[int, dict[str, int]] = {}  # the records of each, by reason
        earlier = _load(corpus, settings) if corpus else {}
        for number, file in enumerate(files):
            if (counts := earlier.get(_key(file))) is not None:
                self._unchanged[number] = counts
            elif settings.on_change == "replace":
                break  # the last record of an id stands, so later files may overrule this one

    @property
    def to_read(self) -> list[Numbered]:
        return [(n, file) for n, file in enumerate(self._files) if n not in self._unchanged]

    @property
    def unread(self) -> Counter[str | None]:
        """The records of the other files, by what would become of them."""
        total: Counter[Any] = Counter()
        for counts in self._unchanged.values():
            total.update(counts)
        return total

    def remember(self, cache: AnyPath, documents: int, tally: IntakeCounts) -> None:
        """Record the files, in the cache of a state that holds so many documents."""
        if not self.to_read or self._settings.is_grouped:  # a group's turns may be in any file
            return
        known = {_key(self._files[number]): own for number, own in self._unchanged.items()}
        for number, file in self.to_read:
            counts: Counter[Any] = Counter()
            for reason, count in tally.by_file[number].items():
                counts[AGAIN.get(reason, reason)] += count
            # A duplicate is let in once its original has been corrected.
            may_change = "duplicate" in counts and self._settings.on_change == "replace"
            if file.stamp and not may_change and file.printable not in tally.passed_over:
                known[_key(file)] = counts
        content = sealed({"holds_for": _holds_for(documents, self._settings), "files": known})
        with suppress(ScgError, OSError):  # the files are then read again
            write_whole(cache / RECORD, json.dumps(content).encode())


def _load(corpus: StoredCorpus, settings: PrepareSettings) -> Mapping[str, dict[str, int]]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        content = json.loads((cache_of(corpus) / RECORD).read_bytes())
        is_whole = sealed(content)[CHECKSUM] == content[CHECKSUM]
        if is_whole and content["holds_for"] == _holds_for(corpus.manifest["documents"], settings):
            return content["files"]
    return {}


def cache_of(corpus: StoredCorpus) -> AnyPath:
    """It is within the corpus even at a URI, since the next run may be on another machine."""
    return corpus.root / CACHE / corpus.manifest["state"]


def _holds_for(documents: int, settings: PrepareSettings) -> list[Any]:
    """Rows can be deleted from a Delta table with no new state, and their number shows that."""
    return [__version__, settings.to_dict(), documents]


def _key(file: InputFile) -> str:
    return f"{file.printable}\n{file.name}\n{file.size}\n{file.stamp}"
