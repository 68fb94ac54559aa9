"""Read one published state of an output."""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from scglib.errors import InputError

FORMAT_VERSION = 1
MANIFESTS = "_manifests"
CACHE = "_cache"
FIELDS = {"kind", "format_version", "state", "documents", "settings", "inputs", "tables"}
OWN_FIELDS = {
    "model": {"members", "history", "recipe"},
    "sketches": {"terms", "postings", "exact_postings"},
}
NOUNS = {
    "corpus": "a corpus",
    "model": "a model",
    "sketches": "a set of sketches",
    "results": "a table of results",
}
MAKERS = {"corpus": "prepare", "model": "train", "sketches": "sketch"}

PathLike = str | os.PathLike[str]


def local_path(path: PathLike) -> Path:
    if re.match(r"[a-z][a-z0-9+.-]+:/", str(path)):
        raise InputError(f"{path} is a URI. Give a path on a local or mounted file system.")
    if not str(path):
        raise InputError("The path is empty. Name a folder.")
    return Path(path).expanduser()


@dataclass(frozen=True)
class Snapshot:
    path: Path  # as the user gave it, for messages
    root: Path  # absolute
    number: int
    manifest: dict[str, Any]

    @classmethod
    def find(cls, path: PathLike, kind: str | None = None) -> "Snapshot | None":
        """Return the latest state, or None if nothing is published there."""
        folder = local_path(path)
        numbered = sorted((folder / MANIFESTS).glob("[0-9]" * 8 + ".json"))
        if not numbered:
            return None
        manifest = _read_manifest(numbered[-1])
        if kind and manifest["kind"] != kind:
            found = NOUNS.get(manifest["kind"], manifest["kind"])
            raise InputError(f"{folder} holds {found}, and {NOUNS[kind]} is needed here.")
        return cls(folder, folder.resolve(), int(numbered[-1].stem), manifest)

    @classmethod
    def open(cls, path: PathLike, kind: str) -> "Snapshot":
        if found := cls.find(path, kind):
            return found
        folder = local_path(path)
        if (folder / kind / MANIFESTS).is_dir():
            raise InputError(f"{folder} is not {NOUNS[kind]}. Did you mean {folder / kind}?")
        problem = f"is not {NOUNS[kind]}" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}. `scg {MAKERS[kind]}` makes {NOUNS[kind]}.")

    def writes(self, table: str) -> list[str]:
        """Return the states that wrote a table's files, oldest first."""
        return list(dict.fromkeys(map(_writer, self.manifest["tables"][table])))

    def files(self, table: str, writes: list[str] | None = None) -> list[Path]:
        """Return a table's files, having checked that each is there, at the size it was written."""
        entries = [e for e in self.manifest["tables"][table] if not writes or _writer(e) in writes]
        paths = [self.root / entry["path"] for entry in entries]
        for path, entry in zip(paths, entries, strict=True):
            if not path.is_file() or path.stat().st_size != entry["bytes"]:
                raise _damaged(path, "it is missing, or its size has changed")
        return paths

    def size(self, table: str) -> int:
        return sum(entry["bytes"] for entry in self.manifest["tables"][table])

    def read(self, table: str, schema: pa.Schema) -> pa.Table:
        batches = self.batches(table, schema.names, rows=65_536)
        parts = [pa.Table.from_batches([batch]).cast(schema) for batch in batches]
        return pa.concat_tables([schema.empty_table(), *parts])

    def batches(self, table: str, columns: list[str] | None, rows: int) -> Iterator[pa.RecordBatch]:
        for path in self.files(table):
            with _reading(path), pq.ParquetFile(path) as file:
                yield from file.iter_batches(rows, columns=columns)

    def rows_where(
        self, table: str, key: str, test: Callable[[pa.Table], Any], columns: list[str]
    ) -> Iterator[pa.RecordBatch]:
        """Yield the rows whose `key` passes a test. Other columns are read only where some do."""
        for path in self.files(table):
            with _reading(path), pq.ParquetFile(path) as file:
                for group in range(file.num_row_groups):
                    left = test(file.read_row_group(group, [key]))
                    batches = file.iter_batches(1_024, [group], [key, *columns])
                    while left.any():
                        batch = next(batches)
                        wanted, left = left[: len(batch)], left[len(batch) :]
                        if wanted.any():
                            yield batch if wanted.all() else batch.filter(pa.array(wanted))

    @property
    def cache(self) -> Path:
        """Where data derived from this state may be kept."""
        return self.root / CACHE / self.manifest["state"]


def _writer(entry: dict[str, Any]) -> str:
    return entry["path"].split("/")[1]  # data/STATE/TABLE/FILE


def _read_manifest(path: Path) -> dict[str, Any]:
    with _reading(path):
        manifest = json.loads(path.read_bytes())
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path.parent.parent} is in format {version}, and this scglib reads up to format "
            f"{FORMAT_VERSION}. Upgrade scglib."
        )
    if not isinstance(version, int) or not manifest.keys() >= FIELDS:
        raise _damaged(path, "fields are missing")
    if missing := OWN_FIELDS.get(str(manifest["kind"]), set()) - manifest.keys():
        raise _damaged(path, f"it lacks {min(missing)}")
    return manifest


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise InputError(f"{path} cannot be read: permission denied.") from None
    except (OSError, ValueError) as error:
        raise _damaged(path, str(error).strip().splitlines()[0].rstrip(".")) from None


def _damaged(path: Path, why: str) -> InputError:
    return InputError(f"{path} is damaged ({why}). Restore it, or build again in a new folder.")
