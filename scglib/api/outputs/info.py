"""Say what a folder holds."""

import json
from collections.abc import Mapping
from typing import Any

from xxhash import xxh3_64_hexdigest

from scglib.api.keywords import public
from scglib.schema import REPORT
from scglib.sketch.ranks import index_bytes
from scglib.store.kinds import ANY_KIND, SketchesManifest
from scglib.store.snapshot import DERIVED, PARTS, Snapshot, no_output
from scglib.store.summaries import last_summary
from scglib.util.paths import AnyPath, PathLike, to_path


@public()
def info(path: PathLike) -> dict[str, Any]:
    """Describe anything that scglib has stored.

    Args:
        path: A corpus, a model, sketches, results, or the folder of a run.

    Returns:
        The fields of its manifest, with `rows` for each table. `tables` lists the Parquet files of
        the current state, which are the ones for other tools to read. For a run, `out_of_step`
        names the parts that are not of the corpus as it is now.

    Example:
        >>> scglib.info("out/model")["grid"]
        [4, 4, 5]
    """
    if snapshot := Snapshot.find(path, ANY_KIND):
        return _describe(snapshot)
    folder = to_path(path)
    parts = {
        name: _describe(found)
        for name in PARTS
        if (found := Snapshot.find(folder / name, ANY_KIND))
    }
    if not parts:
        raise no_output(folder)
    return {
        "kind": "run",
        "format_version": max(part["format_version"] for part in parts.values()),
        "documents": next(iter(parts.values()))["documents"],
        "path": str(folder.resolve()),
        "tables": {
            f"{kind}/{name}": files
            for kind, part in parts.items()
            for name, files in part["tables"].items()
        },
        "parts": parts,
        "out_of_step": _out_of_step(folder, parts),
    }


def documents_key(corpus: Mapping[str, Any]) -> str:
    """Return a name for the set of documents that a corpus holds."""
    return xxh3_64_hexdigest(json.dumps(corpus["batches"], sort_keys=True).encode())


def _out_of_step(folder: AnyPath, parts: dict[str, dict[str, Any]]) -> list[str]:
    """Name the parts that are not of the corpus as it is now. A model is kept as that grows."""
    if not (corpus := parts.get("corpus")):
        return []
    made_of = {name: parts[name]["inputs"].get("batches") for name in DERIVED if name in parts}
    behind = [name for name, own in made_of.items() if own not in (None, corpus["batches"])]
    checked = parts.get("model", {}).get("checked") or {}
    if not checked.items() <= corpus["batches"].items():
        behind.insert(0, "model")
    scored_by = parts.get("scores", {}).get("model")
    if (
        "scores" not in behind
        and "model" in parts
        and scored_by not in (None, parts["model"]["id"])
    ):
        behind.append("scores")
    # The first release did not record what its page was of.
    page = last_summary(folder).get("page", {})
    is_stale = page["documents"] != documents_key(corpus) if page.get("documents") else bool(behind)
    is_stale |= page.get("model") not in (None, parts.get("model", {}).get("state"))
    return behind + [REPORT] * (is_stale and (folder / REPORT).exists())


def _describe(snapshot: Snapshot) -> dict[str, Any]:
    manifest = snapshot.manifest
    about = {
        **manifest,
        "path": str(snapshot.root),
        "rows": {
            name: sum(e["rows"] for e in entries) for name, entries in manifest["tables"].items()
        },
        "tables": {name: list(map(str, snapshot.files(name))) for name in manifest["tables"]},
    }
    if manifest["kind"] == "sketches":
        about["index"] = _index_sizes(manifest)
    if delta := manifest.get("delta"):
        about["delta"] = delta | {"path": str(snapshot.root / delta["table"])}
    return about


def _index_sizes(manifest: SketchesManifest) -> dict[str, int]:
    shape = manifest["terms"], manifest.get("participants", manifest["documents"])
    return {
        "directions": 2,
        "bytes": index_bytes(*shape, manifest["postings"]),
        "exact_bytes": index_bytes(*shape, manifest["exact_postings"]),
    }
