"""A model's storylines, as tables."""

from typing import Any

import numpy as np
import pyarrow as pa

from scglib.schema import STRINGS
from scglib.structure import listing
from scglib.structure.flow import Flow
from scglib.structure.kinds import Kinds
from scglib.structure.labels import Word
from scglib.structure.line import Line
from scglib.structure.listing import Listing
from scglib.structure.model import Structure
from scglib.util.rows import to_builtins

REALS, FLAGS = pa.list_(pa.float64()), pa.list_(pa.bool_())
WORDS = pa.list_(pa.struct([("lemma", pa.string()), ("form", pa.string())]))
VECTORS = ("weights", "positions", "spreads", "start", "end")
TABLES = {
    "storylines": listing.SCHEMA,
    "names": pa.schema([("name", pa.string())]),
    "centres": pa.schema(
        [("term", pa.string()), ("rarity", pa.float64()), ("weights", pa.list_(pa.float32()))]
    ),
    "flows": pa.schema(
        [
            ("storyline", pa.int32()),
            ("label", pa.string()),
            ("keywords", WORDS),
            ("least", pa.float64()),
            ("size", pa.float64()),
            ("step_words", pa.list_(WORDS)),
            ("features", STRINGS),
            ("emissions", pa.list_(pa.list_(pa.float32()))),
            *((name, REALS) for name in VECTORS),
            ("moves", pa.list_(REALS)),
            ("ordered", pa.bool_()),
            ("settled", FLAGS),
            ("follows", pa.list_(FLAGS)),
        ]
    ),
}


def tables_of(structure: Structure, listed: Listing) -> dict[str, pa.Table]:
    kinds = structure.kinds
    described = [
        row | {"documents": round(row["share"] * listed.sampled)}
        for row in to_builtins(listed.storylines)
    ]
    flows = [
        _row(line)
        | {"storyline": number, "least": kinds.least[number], "size": kinds.sizes[number]}
        for number, line in enumerate(structure.lines)
    ]
    centres = [kinds.terms, kinds.rarities, list(kinds.centres)]
    return {
        "storylines": pa.Table.from_pylist(described, TABLES["storylines"]),
        "names": pa.table([structure.names], schema=TABLES["names"]),
        "centres": pa.table(centres, schema=TABLES["centres"]),
        "flows": pa.Table.from_pylist(flows, TABLES["flows"]),
    }


def _row(line: Line) -> dict[str, Any]:
    fields = {**vars(line.flow), **line._asdict()}
    del fields["flow"]
    return {
        name: value.tolist() if isinstance(value, np.ndarray) else to_builtins(value)
        for name, value in fields.items()
    }


def from_tables(tables: dict[str, pa.Table], sampled: int) -> tuple[Structure, Listing]:
    rows, centres = tables["flows"].to_pylist(), tables["centres"]
    kinds = Kinds(
        centres["term"].to_pylist(),
        centres["rarity"].to_numpy(),
        centres["weights"].combine_chunks().flatten().to_numpy().reshape(-1, len(rows)),
        *(np.array([row[name] for row in rows]) for name in ("least", "size")),
    )
    structure = Structure(tables["names"]["name"].to_pylist(), kinds, list(map(_line, rows)))
    storylines = list(map(listing.storyline_of, tables["storylines"].to_pylist()))
    return structure, Listing(storylines, sampled)


def _line(row: dict[str, Any]) -> Line:
    flow = Flow(
        features=row["features"],
        emissions=np.array(row["emissions"], np.float32).reshape(-1, len(row["start"])),
        ordered=row["ordered"],
        **{name: np.array(row[name]) for name in (*VECTORS, "moves")},
    )
    keywords, *step_words = (
        [Word(**word) for word in words] for words in (row["keywords"], *row["step_words"])
    )
    flags = np.array(row["settled"]), np.array(row["follows"])
    return Line(row["label"], keywords, flow, step_words, *flags)
