"""Say what a folder holds."""

from typing import Any

from scglib.errors import InputError
from scglib.sketch.ranks import index_bytes
from scglib.store.snapshot import FORMAT_VERSION, MAKERS, PathLike, Snapshot, local_path


def info(path: PathLike) -> dict[str, Any]:
    """Describe a corpus, a model, sketches, or the folder of a whole run.

    `tables` lists the Parquet files of the current state, which are the ones for other tools.
    """
    if snapshot := Snapshot.find(path):
        return _describe(snapshot)
    folder = local_path(path)
    parts = {kind: _describe(found) for kind in MAKERS if (found := Snapshot.find(folder / kind))}
    if not parts:
        problem = "holds no corpus, model or sketches" if folder.exists() else "does not exist"
        raise InputError(f"{folder} {problem}. Name a folder that was given to scg as --out.")
    return {
        "kind": "run",
        "format_version": FORMAT_VERSION,
        "documents": next(iter(parts.values()))["documents"],
        "path": str(folder.resolve()),
        "tables": {
            f"{kind}/{name}": files
            for kind, part in parts.items()
            for name, files in part["tables"].items()
        },
        "parts": parts,
    }


def _describe(snapshot: Snapshot) -> dict[str, Any]:
    manifest = snapshot.manifest
    return {
        **manifest,
        **({"index": _index_sizes(manifest)} if manifest["kind"] == "sketches" else {}),
        "path": str(snapshot.root),
        "rows": {
            name: sum(e["rows"] for e in entries) for name, entries in manifest["tables"].items()
        },
        "tables": {name: list(map(str, snapshot.files(name))) for name in manifest["tables"]},
    }


def _index_sizes(manifest: dict[str, Any]) -> dict[str, int]:
    shape = manifest["terms"], manifest["documents"]
    return {
        "directions": 2,
        "bytes": index_bytes(*shape, manifest["postings"]),
        "exact_bytes": index_bytes(*shape, manifest["exact_postings"]),
    }
