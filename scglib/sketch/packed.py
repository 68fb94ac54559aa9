"""Whole numbers in as few bytes each as the largest needs, such as three for Gigaword's ranks."""

import numpy as np

SPARE = 2  # rows at the end: a number is read as part of a wider word


class Packed:
    def __init__(self, raw: np.ndarray) -> None:
        """`raw` is (numbers + SPARE, width) bytes, least significant first."""
        rows, width = raw.shape
        word = 1 << (width - 1).bit_length()
        self.raw, self._mask = raw, (1 << 8 * width) - 1 if word != width else 0
        self._words: np.ndarray = np.ndarray(rows - SPARE, f"<u{word}", raw.data, 0, (width,))

    @classmethod
    def of(cls, values: np.ndarray, most: int) -> "Packed":
        raw = np.zeros((len(values) + SPARE, _width(most)), np.uint8)
        wide = np.ascontiguousarray(values, "<i8").view(np.uint8).reshape(-1, 8)
        raw[: len(values)] = wide[:, : _width(most)]
        return cls(raw)

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, places: np.ndarray | slice) -> np.ndarray:
        values = self._words[places].astype(np.int64)
        if self._mask:
            values &= self._mask
        return values


def packed_bytes(count: int, most: int) -> int:
    return (count + SPARE) * _width(most)


def _width(most: int) -> int:
    return max(1, (int(most).bit_length() + 7) // 8)
