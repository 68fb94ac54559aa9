"""A model's storylines, as tables."""

from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from scglib.schema import STRINGS
from scglib.store.kinds import StructureField
from scglib.structure.emphasis import Emphasis
from scglib.structure.flow import Flow
from scglib.structure.kinds import NONE, Kinds
from scglib.structure.labels import Word
from scglib.structure.line import Line
from scglib.structure.model import Structure
from scglib.structure.tree import Tree
from scglib.util.ragged import lists_of, starts_from, starts_of
from scglib.util.rows import to_builtins

WHOLE, REAL, WEIGHTS = pa.int32(), pa.float64(), pa.list_(pa.float32())
REALS, FLAGS = pa.list_(REAL), pa.list_(pa.bool_())
WORDS = pa.list_(pa.struct([("lemma", pa.string()), ("form", pa.string())]))
VECTORS = ("weights", "positions", "spreads", "start", "end")
TABLES = {
    "names": pa.schema({"name": pa.string()}),
    "centres": pa.schema(
        {"term": pa.string(), "rarity": REAL, "centres": pa.list_(WHOLE), "weights": WEIGHTS}
    ),
    "kinds": pa.schema({"centre": WHOLE, "storyline": WHOLE, "least": REAL, "size": REAL}),
    "tree": pa.schema({"kept": WHOLE, "joined": WHOLE}),
    "flows": pa.schema(
        {
            "storyline": WHOLE,
            "label": pa.string(),
            "keywords": WORDS,
            "stability": REAL,
            "step_words": pa.list_(WORDS),
            "features": STRINGS,
            **dict.fromkeys(VECTORS, REALS),
            "moves": pa.list_(REALS),
            "ordered": pa.bool_(),
            "settled": FLAGS,
            "follows": pa.list_(FLAGS),
            "emissions": pa.list_(WEIGHTS),
        }
    ),
}


def field_of(structure: Structure) -> StructureField:
    """Return what the manifest holds of them."""
    source, lead = structure.kinds.emphasis
    return StructureField(
        learned_from=structure.learned_from,
        families=structure.tree.families,
        source=source,
        lead=lead,
    )


def tables_of(structure: Structure) -> dict[str, pa.Table]:
    return tables_of_kinds(structure.kinds) | {
        "names": pa.table([structure.names], schema=TABLES["names"]),
        "tree": table_of_tree(structure.tree),
        "flows": pa.concat_tables(_flow(*entry) for entry in enumerate(structure.lines)),
    }


def tables_of_kinds(kinds: Kinds) -> dict[str, pa.Table]:
    centres, owners = kinds.centres, kinds.owners
    entries = (lists_of(centres.indptr, values) for values in (centres.indices, centres.data))
    about = [
        np.arange(len(owners)),
        pa.array(owners, mask=owners == NONE),
        kinds.least,
        kinds.sizes,
    ]
    return {
        "centres": pa.table([kinds.terms, kinds.rarities, *entries], schema=TABLES["centres"]),
        "kinds": pa.table(about, schema=TABLES["kinds"]),
    }


def table_of_tree(tree: Tree) -> pa.Table:
    return pa.table(list(tree.joins.T), schema=TABLES["tree"])


def _flow(number: int, line: Line) -> pa.Table:
    fields = {"storyline": number, **vars(line.flow), **line._asdict()}
    emissions = fields.pop("emissions")  # too many to go through Python's numbers
    row = {
        name: value.tolist() if isinstance(value, np.ndarray) else to_builtins(value)
        for name, value in fields.items()
        if name != "flow"
    }
    features, steps = emissions.shape
    by_feature = lists_of(starts_from(np.full(features, steps)), emissions.ravel())
    schema = TABLES["flows"]
    table = pa.Table.from_pylist([row], schema).drop_columns(["emissions"])
    return table.append_column(schema[-1], [lists_of(np.array([0, features]), by_feature)])


def structure_of(field: StructureField, tables: dict[str, pa.Table]) -> Structure:
    flows = tables["flows"]
    rows = flows.drop_columns(["emissions"]).to_pylist()
    lines = [_line(row, cell) for row, cell in zip(rows, flows["emissions"], strict=True)]
    joins = np.column_stack([column.to_numpy() for column in tables["tree"].columns])
    return Structure(
        tables["names"]["name"].to_pylist(),
        kinds_of(tables, field["source"], field["lead"]),
        lines,
        Tree(joins.astype(np.int64), field["families"]),
        field["learned_from"],
    )


def kinds_of(tables: dict[str, pa.Table], source: str, lead: float) -> Kinds:
    terms, about = tables["centres"], tables["kinds"]
    weights, numbers = (terms[name].combine_chunks() for name in ("weights", "centres"))
    entries = np.array(weights.flatten()), np.array(numbers.flatten()), starts_of(numbers)
    return Kinds(
        terms["term"].to_pylist(),
        terms["rarity"].to_numpy(),
        csr_matrix(entries, (len(terms), len(about))),
        about["least"].to_numpy(),
        about["size"].to_numpy(),
        about["storyline"].fill_null(NONE).to_numpy().astype(np.int64),
        Emphasis(source, lead),
    )


def _line(row: dict[str, Any], emissions: pa.ListScalar) -> Line:
    flow = Flow(
        features=row["features"],
        emissions=np.array(emissions.values.flatten()).reshape(-1, len(row["start"])),
        ordered=row["ordered"],
        **{name: np.array(row[name]) for name in (*VECTORS, "moves")},
    )
    keywords, *step_words = (
        [Word(**word) for word in words] for words in (row["keywords"], *row["step_words"])
    )
    flags = np.array(row["settled"]), np.array(row["follows"])
    return Line(row["label"], keywords, flow, step_words, *flags, row["stability"])
