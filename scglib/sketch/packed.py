"""Whole numbers in as few bytes each as the largest needs, such as three for Gigaword's ranks."""

import numpy as np
import pyarrow as pa

SPARE = 2  # rows at the end: a number is read as part of a wider word

Words = tuple[np.ndarray, int]  # for compiled code: each number is its word, under the mask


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
        size = max(values.itemsize, 4 if _width(most) <= 4 else 8)
        same = values.astype(f"<{values.dtype.kind}{size}", copy=False)
        wide = np.ascontiguousarray(same).view(np.uint8).reshape(-1, size)
        raw[: len(values)] = wide[:, : _width(most)]
        return cls(raw)

    @property
    def words(self) -> Words:
        return self._words, self._mask or -1

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, places: np.ndarray | slice) -> np.ndarray:
        values = self._words[places].astype(np.int64)
        if self._mask:
            values &= self._mask
        return values

    def runs(self, firsts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return rising ranges, end to end. Arrow copies each at once, where numpy would index."""
        width = self.raw.shape[1]
        edges = np.append(np.column_stack([firsts, ends]), ends[-1:].sum()) * width
        buffers = [None, pa.py_buffer(edges), pa.py_buffer(self.raw)]
        ranges = pa.Array.from_buffers(pa.large_binary(), len(edges) - 1, buffers)
        raw = np.frombuffer(ranges.take(np.arange(0, len(ranges), 2)).buffers()[2], np.uint8)
        raw = raw[: int((ends - firsts).sum()) * width]
        if not self._mask:
            return raw.view(self._words.dtype)
        return Packed(np.append(raw, self.raw[-SPARE:]).reshape(-1, width))[:]


def packed_bytes(count: int, most: int) -> int:
    return (count + SPARE) * _width(most)


def _width(most: int) -> int:
    return max(1, (int(most).bit_length() + 7) // 8)
