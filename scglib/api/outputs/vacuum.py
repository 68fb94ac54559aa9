"""Delete the files that no state needs any more."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scglib.api.keywords import public
from scglib.api.outputs.spark_policy import on_spark
from scglib.errors import InputError
from scglib.schema import MANIFESTS
from scglib.settings.outputs import VacuumSettings
from scglib.store.draft import DATA, WORK
from scglib.store.garbage import states_in, unneeded
from scglib.store.kinds import ANY_KIND, Manifest
from scglib.store.manifests import numbers_in, read_manifest
from scglib.store.snapshot import PARTS, Snapshot, no_output
from scglib.store.summaries import clear_summaries, fold_summaries
from scglib.util.paths import AnyPath, Entry, PathLike, files_under, to_path


@dataclass(frozen=True)
class Vacuumed:
    """What `vacuum` deleted, or would delete.

    Attributes:
        files: Their paths.
        bytes: Their total size.
    """

    files: list[str]
    bytes: int


@public(VacuumSettings)
def vacuum(path: PathLike, older_than: float | None = None, dry_run: bool = False) -> Vacuumed:
    """Delete the files that no reader or writer can still need.

    Those are the files of superseded states, and what killed jobs have left.

    Args:
        path: Any output, or the folder of a run.

    Returns:
        The files, and their total size.

    Example:
        >>> scglib.vacuum("out", older_than=24).files
        []
    """
    settings = VacuumSettings.among({"older_than": older_than, "dry_run": dry_run})
    folder, cutoff = to_path(path).resolve(), time.time() - 3600 * settings.older_than
    candidates = [folder, *(folder / name for name in PARTS)]
    if not (roots := [root for root in candidates if (root / MANIFESTS).is_dir()]):
        raise no_output(to_path(path))
    outputs = {root: Snapshot.find(root, ANY_KIND) for root in roots}
    for root in roots:  # any refusal comes before any deleting
        _require_manifests(root)
    sizes: dict[str, int] = {}
    for root, output in outputs.items():
        found = unneeded(root, cutoff)
        if not settings.dry_run:
            _delete(root, found)
        sizes |= {str(root / entry.name): entry.size for entry in found}
        if output and (delta := output.manifest.get("delta")) and delta["version"] is not None:
            with on_spark(output.storage):
                sizes |= _vacuum_delta(root / delta["table"], settings)
    if not settings.dry_run:
        fold_summaries(folder, cutoff)
        clear_summaries(folder, cutoff)
    return Vacuumed(list(sizes), sum(sizes.values()))


def _require_manifests(root: AnyPath) -> None:
    """Refuse an output that has lost a manifest. Its files would look like a killed job's."""
    states = states_in(root, DATA)
    used = {state for other in _beside(root) for state in other["inputs"].get("batches", ())}
    doubtful = (states - states_in(root, WORK)) | (states & used)  # a killed job leaves its work
    for number in reversed(numbers_in(root)):
        if doubtful:
            manifest = read_manifest(root, number)
            paths = (entry["path"] for own in manifest["tables"].values() for entry in own)
            doubtful -= {manifest["state"], *(path.split("/")[1] for path in paths)}
    for state in sorted(doubtful):
        if any(entry.name.endswith(".parquet") for entry in files_under(root / DATA / state)):
            raise InputError(
                f"{root} has lost a manifest: none lists the finished {DATA}/{state}. "
                f"Nothing was deleted. Restore {MANIFESTS}, or delete that data yourself."
            )


def _beside(root: AnyPath) -> Iterator[Manifest]:
    for other in (root.parent / name for name in PARTS if name != root.name):
        with suppress(InputError):
            if found := Snapshot.find(other, ANY_KIND):
                yield found.manifest


def _delete(root: AnyPath, entries: list[Entry]) -> None:
    for entry in entries:
        (root / entry.name).unlink(missing_ok=True)
    if isinstance(root, Path):
        folders = {parent for entry in entries for parent in Path(entry.name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # it is not empty
                (root / folder).rmdir()


def _vacuum_delta(folder: AnyPath, settings: VacuumSettings) -> dict[str, int]:
    from scglib.spark.tables import delta

    before = [entry for entry in files_under(folder) if entry.name.endswith(".parquet")]
    named = set(delta.vacuum(folder, settings.older_than, settings.dry_run))
    left = {entry.name for entry in files_under(folder)} - (named if settings.dry_run else set())
    return {str(folder / entry.name): entry.size for entry in before if entry.name not in left}
