"""What a corpus keeps out. It holds only digests, since an id can be a name or an address."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.schema import REMOVED
from scglib.store.parquet import read_batches
from scglib.store.snapshot import StoredCorpus


class Ban(NamedTuple):
    """A row of the table `removed`. An id has one for each text that it is known to have had."""

    id_digest: str
    digest: str | None
    removed: str  # when


@dataclass(frozen=True)
class Bans:
    rows: tuple[Ban, ...] = ()

    @classmethod
    def of(cls, corpus: StoredCorpus | None) -> "Bans":
        batches = read_batches(corpus.files("removed"), None) if corpus else ()
        return cls(tuple(_ban_of(row) for batch in batches for row in batch.to_pylist()))

    @cached_property
    def ids(self) -> frozenset[str]:
        """The digests of the ids."""
        return frozenset(ban.id_digest for ban in self.rows)

    @cached_property
    def texts(self) -> frozenset[str]:
        """The digests of the texts."""
        return frozenset(ban.digest for ban in self.rows if ban.digest)

    def has(self, name: str) -> bool:
        return bool(self.rows) and id_digest(name) in self.ids

    def cover(self, ids: pa.Array) -> np.ndarray:
        if not self.rows:
            return np.zeros(len(ids), bool)
        return np.array([self.has(name) for name in ids.to_pylist()], bool)


def id_digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]


def table_of(bans: Iterable[Ban]) -> pa.Table:
    return pa.Table.from_pylist([ban._asdict() for ban in bans], REMOVED)


def _ban_of(row: dict[str, str]) -> Ban:
    """Formats 1 and 2 have the id itself, and no text's digest."""
    return Ban(id_digest(row["id"]), None, row["removed"]) if "id" in row else Ban(**row)
