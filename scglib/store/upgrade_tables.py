"""Give the storylines of a model of format 2 the tables that the current format has."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from scglib.store import structures
from scglib.store.snapshot import StoredModel
from scglib.structure import listing
from scglib.structure.emphasis import Emphasis
from scglib.structure.kinds import Kinds
from scglib.structure.tree import Tree


def storyline_tables_of_format_2(snapshot: StoredModel) -> dict[str, pa.Table]:
    """There, each storyline had one dense centre, and there was no tree."""
    schemas = structures.TABLES
    flows = _filled(snapshot, "flows", schemas["flows"], ["stability"])
    listed = _filled(snapshot, "storylines", listing.SCHEMA, ["family", "stability", "parts"])
    parts = pa.array([[number] for number in range(len(listed))], listing.SCHEMA[-1].type)
    limits = snapshot.read("flows", pa.schema({"least": pa.float64(), "size": pa.float64()}))
    terms = _filled(snapshot, "centres", schemas["centres"], ["centres"])
    weights = terms["weights"].combine_chunks().flatten().to_numpy().reshape(-1, len(flows))
    kinds = Kinds(
        terms["term"].to_pylist(),
        terms["rarity"].to_numpy(),
        csr_matrix(weights),
        limits["least"].to_numpy(),
        limits["size"].to_numpy(),
        np.arange(len(flows)),
        Emphasis(),
    )
    return structures.tables_of_kinds(kinds) | {
        "names": snapshot.read("names", schemas["names"]),
        "tree": structures.table_of_tree(Tree.of(kinds, listed["documents"].to_numpy(), 0)),
        "flows": flows,
        "storylines": listed.drop_columns(["parts"]).append_column("parts", [parts]),
    }


def _filled(snapshot: StoredModel, name: str, schema: pa.Schema, new: list[str]) -> pa.Table:
    """Read a table that lacks some columns, and add those as nulls."""
    table = snapshot.read(name, pa.schema(field for field in schema if field.name not in new))
    for column in new:
        table = table.append_column(column, [pa.nulls(len(table), schema.field(column).type)])
    return table
