"""Write the next state of an output. Nothing shows until its manifest is published."""

import json
import os
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from scglib import __version__
from scglib.errors import InputError, ScgError
from scglib.store.snapshot import CACHE, FORMAT_VERSION, MANIFESTS, PathLike, Snapshot, local_path

DATA = "data"
WORK = "_work"


def previous_state(path: PathLike, kind: str) -> Snapshot | None:
    """Return what an output folder holds so far. A folder of other things is refused."""
    folder = local_path(path)
    nearest = next(parent for parent in (folder, *folder.absolute().parents) if parent.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and a folder is needed. Choose another --out.")
    if nearest == folder and not (folder / MANIFESTS).is_dir():
        others = sorted(entry.name for entry in folder.iterdir() if entry.name[0] != ".")
        if others:
            raise InputError(
                f"{folder} holds other files, such as {others[0]}. Choose a new or empty folder."
            )
    return Snapshot.find(folder, kind)


class Draft:
    """A context that, unless `publish` is called, leaves the folder as it found it.

    `previous` is the state that the work builds on: if another is published first, this one fails.
    """

    def __init__(self, path: PathLike, kind: str, previous: Snapshot | None) -> None:
        self.path, self.kind, self.previous = local_path(path), kind, previous
        self.root = self.path.resolve()
        self.state = uuid.uuid4().hex[:16]
        self.work = self.root / WORK / self.state
        self._data = self.root / DATA / self.state
        self._published = False

    def __enter__(self) -> "Draft":
        manifests = self.root / MANIFESTS
        self._made = [folder for folder in (manifests, *manifests.parents) if not folder.exists()]
        try:
            manifests.mkdir(parents=True, exist_ok=True)
            self.work.mkdir(parents=True)
        except OSError as error:
            raise InputError(f"{self.path} cannot be written: {error.strerror}.") from None
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        if not self._published:
            shutil.rmtree(self._data, ignore_errors=True)
        with suppress(OSError):
            self._data.parent.rmdir()
        # This stops at the first folder that is not empty, such as that of another writer's work.
        with suppress(OSError):
            for folder in (self.work.parent, *self._made):
                if folder.name != MANIFESTS or not self._data.parent.exists():
                    folder.rmdir()

    def folder(self, table: str) -> Path:
        """Return the folder, not yet made, for a table's new files."""
        return self._data / table

    def write(self, table: str, rows: pa.Table) -> None:
        self.folder(table).mkdir(parents=True)
        pq.write_table(rows, self.folder(table) / "part-00000.parquet", compression="zstd")

    def rows(self, table: str) -> int:
        """Return how many rows have been written to a table's new files."""
        return sum(pq.read_metadata(path).num_rows for path in self.folder(table).glob("*.parquet"))

    def publish(self, tables: list[str], append: Sequence[str] = (), **fields: Any) -> Snapshot:
        """Make the new files current. The tables in `append` keep their previous files too."""
        earlier = {name: self.previous.manifest["tables"][name] for name in append if self.previous}
        manifest = {
            "kind": self.kind,
            "format_version": FORMAT_VERSION,
            "state": self.state,
            "created": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "scglib": __version__,
            **fields,
            "tables": {name: earlier.get(name, []) + self._entries(name) for name in tables},
        }
        number = self.previous.number + 1 if self.previous else 1
        content = json.dumps(manifest, indent=1, allow_nan=False).encode()
        # Set first: an interrupt just after the manifest appears must not remove its files.
        self._published = True
        try:
            _create(self.root / MANIFESTS / f"{number:08d}.json", content, self.work)
        except FileExistsError:
            self._published = False
            raise ScgError(
                f"Another job wrote to {self.path} first, so this one published nothing. "
                "Run it again."
            ) from None
        if self.previous:
            shutil.rmtree(self.root / CACHE, ignore_errors=True)
        return Snapshot(self.path, self.root, number, json.loads(content))

    def _entries(self, table: str) -> list[dict[str, Any]]:
        entries = []
        for path in sorted(self.folder(table).glob("*.parquet")):
            with suppress(OSError), path.open("rb") as file:  # not every mount can sync
                os.fsync(file.fileno())
            rows, name = pq.read_metadata(path).num_rows, path.relative_to(self.root).as_posix()
            entries.append({"path": name, "rows": rows, "bytes": path.stat().st_size})
        return entries


def _create(path: Path, content: bytes, scratch: Path) -> None:
    """Create a file whole, or raise FileExistsError."""
    staged = scratch / path.name
    with staged.open("wb") as file:
        file.write(content)
        file.flush()
        with suppress(OSError):
            os.fsync(file.fileno())
    try:
        os.link(staged, path)
    except FileExistsError:
        raise
    except OSError:  # no hard links here, so only one writer at a time is safe
        if path.exists():
            raise FileExistsError(path) from None
        staged.rename(path)
