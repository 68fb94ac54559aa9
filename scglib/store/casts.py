"""The participants that sketches of events count: each document's cast."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.schema import CASTS
from scglib.sketch import bottomk
from scglib.sketch.hashing import participant_hashes, ranks_among
from scglib.sketch.sizes import LARGEST
from scglib.store.parquet import read_batches
from scglib.store.snapshot import StoredSketches
from scglib.text.events.derive import Events
from scglib.text.features.coded import Coded
from scglib.util.holders import least_holders
from scglib.util.masking import masked
from scglib.util.paths import AnyPath
from scglib.util.ragged import lists_of, starts_from, starts_of

BATCH_ROWS = 16_384
BUCKETS, BUCKET_SHIFT = 1 << 18, 63 - 18  # of hashes, by their first bits


class Casts(NamedTuple):
    """Every participant of some documents, in the order of those."""

    rows: pa.Table  # of CASTS

    @classmethod
    def read(cls, sketches: StoredSketches) -> "Casts":
        return cls(sketches.read("documents", CASTS))

    def hashes(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.int64), *map(_hashes, self.rows.to_batches())])

    def owners(self) -> np.ndarray:
        """Return the hash of each one's document."""
        return np.repeat(self.rows["hash"].to_numpy(), np.diff(starts_of(self.rows["sizes"])))


def cast_rows(events: Events, hashes: np.ndarray) -> tuple[pa.RecordBatch, bottomk.Part]:
    """Return the rows of some documents, and their participants as sketches take them."""
    starts, sizes = events.participant_starts, np.diff(starts_of(events.chains))
    sizes = np.minimum(sizes, np.iinfo(np.int16).max).astype(np.int16)
    facts = events.participants.nouns, sizes, events.openings
    lists = (lists_of(starts, values) for values in facts)
    rows = pa.RecordBatch.from_arrays([hashes, *lists], schema=CASTS)
    return rows, (events.chains, _hashes(rows))


def sorted_hashes(sketches: StoredSketches) -> np.ndarray:
    """Return every participant's hash, rising. There may be far more of them than documents."""
    hashes, first = np.empty(sketches.manifest["participants"], np.int64), 0
    for own in map(_hashes, _sizes(sketches)):
        hashes[first : first + len(own)] = own
        first += len(own)
    hashes.sort()
    return hashes


class Facts(NamedTuple):
    """What is stored of each participant, by rank."""

    sizes: np.ndarray  # up to LARGEST
    openings: np.ndarray
    nouns: np.ndarray  # places among the `names`
    names: list[str]  # "" is for no noun, and for one that too few documents use

    @classmethod
    def read(cls, sketches: StoredSketches) -> "Facts":
        hashes = sorted_hashes(sketches)
        sizes, openings, nouns = (np.zeros(len(hashes), kind) for kind in ("u1", "i2", "u2"))
        codes: dict[str, int] = {}
        holders = Counter[str]()
        for batch in sketches.batches("documents", CASTS.names, BATCH_ROWS):
            ranks = ranks_among(hashes, _hashes(batch))
            sizes[ranks] = np.minimum(batch["sizes"].flatten(), LARGEST)
            openings[ranks] = batch["openings"].flatten()
            coded = batch["nouns"].flatten().fill_null("").dictionary_encode()
            own = [codes.setdefault(name, len(codes)) for name in coded.dictionary.to_pylist()]
            nouns = nouns.astype(np.result_type(nouns, np.min_scalar_type(len(codes))), copy=False)
            nouns[ranks] = np.array(own, nouns.dtype).take(coded.indices)
            holders.update(_holders(coded, starts_of(batch["nouns"])))
        least = least_holders(sketches.manifest["documents"])
        names = [name if holders[name] >= least and masked(name) == name else "" for name in codes]
        return cls(sizes, openings, nouns, names)


def _holders(nouns: pa.DictionaryArray, starts: np.ndarray) -> dict[str, int]:
    """Count the documents that call a participant by each noun."""
    counts, distinct = Coded.of(nouns).tally(starts)
    return dict(zip(distinct.to_pylist(), counts.getnnz(axis=0).tolist(), strict=True))


def locate(sketches: StoredSketches, ranks: np.ndarray) -> list[tuple[int, int]]:
    """Return the document's hash, and the number in it, of the participants with these ranks.

    Only those whose hashes begin as one of theirs does are held and sorted.
    """
    counts = np.zeros(BUCKETS, np.int64)
    for batch in _sizes(sketches):
        counts += np.bincount(_hashes(batch) >> BUCKET_SHIFT, minlength=BUCKETS)
    starts, is_wanted = starts_from(counts), np.zeros(BUCKETS, bool)
    buckets = np.searchsorted(starts, ranks, "right") - 1
    is_wanted[buckets] = True

    parts = [np.zeros((0, 3), np.int64)]
    for batch in _sizes(sketches):
        hashes, firsts = _hashes(batch), starts_of(batch["sizes"])
        places = np.flatnonzero(is_wanted[hashes >> BUCKET_SHIFT])
        rows = np.searchsorted(firsts, places, "right") - 1
        owners = batch["hash"].to_numpy()[rows]
        parts.append(np.column_stack([hashes[places], owners, places - firsts[rows]]))
    held = np.concatenate(parts)
    among_held = ranks - starts[buckets] + starts_from(counts * is_wanted)[buckets]
    return [(key, number) for _, key, number in held[np.argsort(held[:, 0])[among_held]].tolist()]


def count_participants(files: Iterable[AnyPath]) -> int:
    return sum(len(batch["sizes"].flatten()) for batch in read_batches(files, ["sizes"]))


def _sizes(sketches: StoredSketches) -> Iterator[pa.RecordBatch]:
    return sketches.batches("documents", ["hash", "sizes"], BATCH_ROWS)


def _hashes(batch: pa.RecordBatch) -> np.ndarray:
    return participant_hashes(batch["hash"].to_numpy(), np.diff(starts_of(batch["sizes"])))
