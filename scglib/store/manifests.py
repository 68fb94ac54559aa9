"""Find the manifest that describes an output's current state.

In Parquet that is the highest numbered. With a Delta table, a manifest is written before the
commit that publishes it, so it is the highest that accounts for the rows that the table holds.
Only a corpus's `removed` ids wait for no commit, so that no other job's commit can undo them.
"""

import json
import re
from typing import Any, cast

from scglib.errors import InputError
from scglib.schema import MANIFESTS
from scglib.store.checksums import CHECKSUM, is_intact
from scglib.store.delta_state import DeltaState
from scglib.store.kinds import KINDS, Manifest
from scglib.store.parquet import damaged, reading
from scglib.store.upgrade import upgraded
from scglib.util.paths import AnyPath, children

FORMAT_VERSION = max(kind.format_version for kind in KINDS.values())  # the newest that can be read
REQUIRED = {"kind", "state", "number", "follows", "created", "batches", "tables"}
REQUIRED |= {"documents", "settings", "inputs"}


def numbers_in(folder: AnyPath) -> list[int]:
    names = (path.name for path in children(folder / MANIFESTS))
    return [int(name[:8]) for name in names if re.fullmatch(r"[0-9]{8}\.json", name)]


def path_of(folder: AnyPath, number: int) -> AnyPath:
    return folder / MANIFESTS / f"{number:08d}.json"


def current(folder: AnyPath) -> tuple[int, Manifest | None]:
    """Return the highest number that is taken, and the current manifest if there is one."""
    if not (numbers := numbers_in(folder)):
        return 0, None
    latest = read_manifest(folder, numbers[-1])
    if not latest.get("delta"):
        return numbers[-1], latest
    table = DeltaState.of(folder, latest["delta"]["table"])
    numbers = numbers_in(folder)  # again, since the table may have just got a newer commit
    if not (found := _accounting_for(table, folder, numbers)):
        return numbers[-1], None
    if "removed" in (newest := read_manifest(folder, numbers[-1])["tables"]):
        found["tables"]["removed"] = newest["removed"]
    return numbers[-1], table.laid_over(found)


def _accounting_for(table: DeltaState, folder: AnyPath, numbers: list[int]) -> Manifest | None:
    wider, once_filled = None, False
    followed: set[int | None] = set()
    for manifest in (read_manifest(folder, number) for number in reversed(numbers)):
        once_filled |= bool(manifest["batches"]) and manifest["number"] in followed
        followed.add(manifest["follows"])
        if table.version is None and once_filled:
            raise damaged(folder / table.name, "its Delta log is missing")
        if manifest["batches"] == table.batches:
            return manifest
        if not wider and table.version is not None and _covers(manifest, table.batches):
            wider = manifest  # rows have been deleted by another tool
    if table.batches and not wider:
        raise InputError(
            f"{folder / table.name} holds rows that scglib did not write. "
            "RESTORE the table to the version before they were added."
        )
    return wider


def _covers(manifest: Manifest, held: dict[str, int]) -> bool:
    state, written = manifest["state"], manifest["batches"]
    landed = state in held or state not in written or not held
    return landed and all(rows <= written.get(batch, 0) for batch, rows in held.items())


def refuse_newer(written: dict[str, Any], folder: AnyPath) -> Any:
    """Return the format's version."""
    if isinstance(version := written.get("format_version"), int) and version > FORMAT_VERSION:
        writer = f" by scglib {written['scglib']}" if "scglib" in written else ""
        raise InputError(
            f"{folder} is in format {version}{writer}, and this scglib reads up to format "
            f"{FORMAT_VERSION}. Upgrade scglib."
        )
    return version


def read_manifest(folder: AnyPath, number: int) -> Manifest:
    with reading(path := path_of(folder, number)):
        manifest = json.loads(content := path.read_bytes())
    version = refuse_newer(manifest, folder) if isinstance(manifest, dict) else None
    if not isinstance(version, int) or not manifest.keys() >= REQUIRED:
        raise damaged(path, "fields are missing")
    kind = KINDS.get(str(manifest["kind"]))
    if kind and (missing := set(kind.required) - manifest.keys()):
        raise damaged(path, f"it lacks {min(missing)}")
    with reading(path):
        if "delta" in manifest and manifest["delta"]["table"] not in manifest["tables"]:
            raise ValueError("it names no Delta table")
        for entry in (entry for entries in manifest["tables"].values() for entry in entries):
            if not re.fullmatch(r"data/\w+/[\w-]+/\w[\w.-]*", entry["path"]):
                raise ValueError("it lists a file outside its folder")
            int(entry["rows"] + entry["bytes"])
        # Damage leaves the layout as it was written. An edit by another tool does not.
        if content.startswith(b'{\n "') and not is_intact(manifest):
            raise ValueError("its checksum is wrong")
        manifest.pop(CHECKSUM, None)
        return cast(Manifest, upgraded(manifest))
