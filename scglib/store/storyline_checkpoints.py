"""Keep what has been learned of storylines, so that the same command can go on. This is a cache."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from scglib.store import structures
from scglib.store.checkpoints import folder_for, read_sealed, write_sealed
from scglib.structure.cases import Names
from scglib.structure.emphasis import Emphasis
from scglib.structure.model import Structure
from scglib.structure.seeding import Seeds
from scglib.structure.survey import Survey
from scglib.util.paths import AnyPath, remove_tree

Tables = dict[str, pa.Table]
OF_SEEDS = ["share", "stability", "is_vague"]


class StorylineCheckpoints:
    """A file for the centres, and one for all storylines, in a folder named for their inputs."""

    def __init__(self, parent: AnyPath, depends_on: Any) -> None:
        self.folder = folder_for(parent, depends_on)

    def save_seeds(self, seeds: Seeds, rounds: int) -> None:
        survey, names = seeds.survey, seeds.survey.names
        tables = structures.tables_of_kinds(seeds.kinds) | {
            "seeds": pa.table([seeds.shares, seeds.stabilities, seeds.are_vague], OF_SEEDS),
            "holders": pa.table({"holders": survey.holders}),
            "names": pa.table({"name": names.names, "share": names.shares}),
        }
        about = [rounds, seeds.kinds.emphasis, survey.cases, names.least, survey.common_names]
        self._save("seeds", about, tables)

    def load_seeds(self) -> tuple[Seeds | None, int]:
        """Return the rounds that have moved them too."""
        if not (found := self._load("seeds")):
            return None, 0
        (rounds, emphasis, cases, least, common), tables = found
        kinds = structures.kinds_of(tables, Emphasis(*emphasis))
        names, shares = (column.combine_chunks() for column in tables["names"].columns)
        terms, holders = pa.array(kinds.terms), tables["holders"]["holders"].to_numpy()
        survey = Survey(terms, holders, cases, Names(names, shares.to_numpy(), least), common)
        shares, stabilities, are_vague = (tables["seeds"][name].to_numpy() for name in OF_SEEDS)
        return Seeds(kinds, shares, stabilities, are_vague, survey), rounds

    def save_structure(self, structure: Structure) -> None:
        self._save("storylines", structures.field_of(structure), structures.tables_of(structure))

    def load_structure(self) -> Structure | None:
        found = self._load("storylines")
        return structures.structure_of(*found) if found else None

    def clear(self) -> None:
        remove_tree(self.folder)

    def _save(self, name: str, about: Any, tables: Tables) -> None:
        def arrays() -> Iterator[np.ndarray]:
            yield np.frombuffer(json.dumps([about, list(tables)]).encode(), np.uint8)
            for table in tables.values():
                sink = pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, table.schema) as stream:
                    stream.write_table(table)
                yield np.frombuffer(sink.getvalue(), np.uint8)

        write_sealed(self.folder / f"{name}.npy", arrays())

    def _load(self, name: str) -> tuple[Any, Tables] | None:
        if not (arrays := read_sealed(self.folder / f"{name}.npy")):
            return None
        about, names = json.loads(next(arrays).tobytes())
        return about, {own: pa.ipc.open_stream(next(arrays).tobytes()).read_all() for own in names}
