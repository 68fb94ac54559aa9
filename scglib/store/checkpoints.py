"""Keep training's progress, so that the same command can take it up again. This is a cache."""

import json
import logging
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain, islice
from typing import Any, Protocol

import numpy as np
from xxhash import xxh3_64, xxh3_64_hexdigest

from scglib import __version__
from scglib.errors import ScgError
from scglib.grid.em import Fit, History, Progress
from scglib.grid.parameters import Parameters, Statistics
from scglib.store.arrays import append_arrays, read_arrays
from scglib.store.atomic import replacing
from scglib.util.paths import AnyPath, children, remove_tree, why

logger = logging.getLogger(__name__)

CHECKPOINTS = "_checkpoints"
COUNTS = ("counts", "starts", "ends", "moves", "claims")
SPACING = 10  # training goes on for this many times as long as the last checkpoint took to write


class Shares(Protocol):
    """Where a mixture's state for each token is."""

    @property
    def shards(self) -> int: ...
    def saved_shares(self) -> Iterable[np.ndarray]: ...
    def restore_shares(self, shares: Iterable[np.ndarray]) -> None: ...


class Checkpoints:
    """One file for each grid of an ensemble, in a folder named for all that it depends on."""

    def __init__(self, parent: AnyPath, depends_on: Any, shares: Shares) -> None:
        self.folder, self._shares, self._due = folder_for(parent, depends_on), shares, 0.0

    @property
    def others(self) -> bool:
        return any(path != self.folder for path in children(self.folder.parent))

    def load(self, member: int, like: Parameters) -> Progress | None:
        if not (arrays := read_sealed(self.folder / f"{member}.npy")):
            return None
        about, cell_tokens = json.loads(next(arrays).tobytes()), next(arrays)
        by_layer = next(arrays) if like.sharing else None
        latest, *best = (
            replace(like, **{name: next(arrays) for name in like.learned()})  # type: ignore[arg-type]
            for _ in range(about["grids"])
        )
        if latest.words.shape != like.words.shape:  # it is of another vocabulary
            return None
        running = Statistics(*islice(arrays, len(COUNTS))) if about["running"] else None  # type: ignore[arg-type]
        self._shares.restore_shares(islice(arrays, about["shards"]))
        kept = Fit(best[0] if best else latest, History(**about["history"]), cell_tokens, by_layer)
        return Progress(latest, kept, running)

    def save(self, member: int, progress: Progress, force: bool = False) -> None:
        if (start := time.monotonic()) < self._due and not force:
            return
        latest, kept, running = progress
        grids = [latest] if kept.parameters is latest else [latest, kept.parameters]
        shares = self._shares.saved_shares()
        about = {
            "history": asdict(kept.history),
            "grids": len(grids),
            "running": bool(running),
            "shards": self._shares.shards,
        }
        arrays = chain(
            [np.frombuffer(json.dumps(about).encode(), np.uint8), kept.cell_tokens],
            [] if kept.by_layer is None else [kept.by_layer],
            *(grid.learned().values() for grid in grids),
            [getattr(running, name) for name in COUNTS] if running else [],
            shares,
        )
        is_written = write_sealed(self.folder / f"{member}.npy", arrays)
        self._due = time.monotonic() + (SPACING * (time.monotonic() - start) if is_written else 600)

    def clear(self) -> None:
        remove_tree(self.folder)


def folder_for(parent: AnyPath, depends_on: Any) -> AnyPath:
    key = xxh3_64_hexdigest(json.dumps([__version__, depends_on], sort_keys=True).encode())
    return parent / f"scg-{key}"


def write_sealed(path: AnyPath, arrays: Iterable[np.ndarray]) -> bool:
    """Write arrays and their checksum, and tell whether that worked. Training goes on if not."""
    try:
        with replacing(path) as file:
            append_arrays(file, _sealed(arrays))
    except (OSError, ScgError) as error:
        logger.warning(f"No checkpoint could be written to {path.parent}: {why(error)}.")
        return False
    return True


def read_sealed(path: AnyPath) -> Iterator[np.ndarray] | None:
    """Return those arrays, or None if they are missing or damaged."""
    if not path.exists():
        return None
    try:
        if not _is_sealed(read_arrays(path)):
            raise ValueError("its checksum is wrong")
    except Exception as error:  # numpy's parser of headers raises several kinds
        logger.warning(f"Passing over the checkpoint {path}: {why(error)}.")
        return None
    return read_arrays(path)


def _sealed(arrays: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    digest = xxh3_64()
    for array in arrays:
        _feed(digest, array)
        yield array
    yield np.frombuffer(digest.digest(), np.uint8)


def _is_sealed(arrays: Iterable[np.ndarray]) -> bool:
    digest, sealed = xxh3_64(), False
    for array in arrays:
        sealed = array.nbytes == 8 and array.tobytes() == digest.digest()
        _feed(digest, array)
    return sealed


def _feed(digest: xxh3_64, array: np.ndarray) -> None:
    digest.update(f"{array.dtype.str}{array.shape}".encode())
    digest.update(np.ascontiguousarray(array).data)
