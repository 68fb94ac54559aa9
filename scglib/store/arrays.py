"""Scratch files of arrays: `.npy` images end to end, written without a seek."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np


def write_arrays(path: Path, arrays: Iterable[np.ndarray]) -> None:
    """Write arrays in order. `np.save` seeks, which Databricks Volumes refuse."""
    with path.open("wb") as file:
        for array in map(np.ascontiguousarray, arrays):
            header = np.lib.format.header_data_from_array_1_0(array)
            np.lib.format.write_array_header_1_0(file, header)
            file.write(array.reshape(-1).view(np.uint8).data)


def read_arrays(path: Path) -> Iterator[np.ndarray]:
    size = path.stat().st_size
    with path.open("rb") as file:
        while file.tell() < size:
            yield np.lib.format.read_array(file, allow_pickle=False)


def map_array(path: Path) -> np.ndarray:
    """Map a file's first array, which processes then share. Writes to it stay private."""
    return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
