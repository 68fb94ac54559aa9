"""Let tasks read Parquet files themselves. The JVM hands lists to Python one value at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scglib.parallel.workers import Batches, R, Workers, shares_of
from scglib.store.parquet import TOKENS, Where, open_parquet, read_group
from scglib.util.paths import AnyPath, size_of

PIECE_BYTES = 16 << 20  # a larger file's row groups are shared out
LEAST_TASK_BYTES, MOST_TASK_BYTES = 32 << 20, 256 << 20


class Piece(NamedTuple):
    """The `number`th of so many runs of a file's row groups."""

    file: AnyPath
    number: int
    pieces: int


@dataclass(frozen=True)
class Scan:
    """`Rows` in some files. Those of the `TOKENS` that `columns` names come as codes."""

    workers: Workers
    files: Sequence[AnyPath]
    columns: list[str] | None
    where: Where | None = None

    def count(self) -> int:
        return sum(replace(self, columns=["id"]).map(lambda batches: sum(map(len, batches))))

    def map(self, task: Callable[[Batches], R], doing: str = "") -> list[R]:
        pieces, sizes, columns, where = [], [], self.columns, self.where
        for file in self.files:
            count = 1 + (size := size_of(file)) // PIECE_BYTES
            pieces += [Piece(file, number, count) for number in range(count)]
            sizes += [size / count] * count
        runs = shares_of(sizes, self.workers.cores, LEAST_TASK_BYTES, MOST_TASK_BYTES)
        shares = [pieces[run.start : run.stop] for run in runs]
        return self.workers.map(lambda own: task(_read(own, columns, where)), shares, doing)


def _read(pieces: list[Piece], columns: list[str] | None, where: Where | None) -> Batches:
    coded = [name for name in TOKENS if name in (columns or ())]
    for path, number, count in pieces:
        with open_parquet(path, coded) as file:
            groups = file.num_row_groups
            for group in range(groups * number // count, groups * (number + 1) // count):
                yield from read_group(file, group, columns, where)
