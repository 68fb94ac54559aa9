"""Find texts that are nearly the same, by one-permutation MinHash (Li, Owen and Zhang 2012)."""

import numpy as np

from scglib.sketch.hashing import scrambled

BINS = 32  # of a signature
BAND = 4  # bins; texts are compared only if some such run of them is the same
NEAR = 0.7  # the share of their pairs of adjacent tokens that two near-copies have in common
EMPTY = np.iinfo(np.uint32).max


def signatures(tokens: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return (texts, BINS): in each bin, the lowest hash of a pair of adjacent tokens."""
    lengths = np.diff(starts)
    own = scrambled(tokens.astype(np.uint64) + np.uint64(1)).astype(np.uint64)
    before = np.roll(own, 1)
    before[starts[:-1][lengths > 0]] = 0
    hashes = scrambled(before * np.uint64(3) + own)
    places = np.repeat(np.arange(len(lengths)), lengths) * BINS + hashes % BINS
    found = np.full(len(lengths) * BINS, EMPTY, np.uint32)
    np.minimum.at(found, places, (hashes >> 32).astype(np.uint32))
    return found.reshape(-1, BINS)


def originals(signed: np.ndarray) -> np.ndarray:
    """Return the numbers of some texts, early ones first, such that every other is a copy of one.

    A copy of a copy may differ enough to count, so texts from one template do not all run together.
    """
    kept, left = np.zeros(0, np.int64), np.arange(len(signed))
    while len(left):
        are_new = ~are_copies(signed[left])
        kept, left = np.append(kept, left[are_new]), left[~are_new]
        left = left[~are_copies(signed[np.append(kept, left)], len(kept))[len(kept) :]]
    return np.sort(kept)


def are_copies(signed: np.ndarray, among: int | None = None) -> np.ndarray:
    """Tell which texts are near-copies of an earlier one, `among` the first so many.

    Each is compared with the first that has its signature, and the first with each band of it.
    """
    before = np.arange(len(signed)).clip(max=len(signed) if among is None else among)
    found = np.zeros(len(signed), bool)
    for band in (signed, *np.hsplit(signed, BINS // BAND)):
        keys = np.ascontiguousarray(band).view(f"V{band.shape[1] * band.itemsize}").ravel()
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        later = np.flatnonzero((firsts[groups] < before) & ~found)
        own, theirs = signed[later], signed[firsts[groups[later]]]
        used = (own != EMPTY) | (theirs != EMPTY)
        found[later] = ((own == theirs) & used).sum(axis=1) >= NEAR * used.sum(axis=1)
    return found
