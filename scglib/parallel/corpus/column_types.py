"""The narrowest type that holds each of the user's columns exactly."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from scglib.schema import TURNS

# From the narrowest. Leading zeros and long digits stay strings.
PATTERNS = {
    "boolean": r"^(true|false)\z",
    "bigint": r"^-?(0|[1-9][0-9]{0,17})\z",
    "double": r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?\z",
}
TYPES = {"boolean": pa.bool_(), "bigint": pa.int64(), "double": pa.float64(), "string": pa.string()}
Fits = dict[str, set[str]]  # for each column, the types that hold all of its values


def typed_column(columns: pa.Array, name: str, kind: str = "string") -> pa.Array:
    """Return one of the user's columns from the `columns` of some documents."""
    return pc.map_lookup(columns, pa.scalar(name), "first").cast(TYPES[kind])


def fits_of(columns: pa.Array) -> Fits:
    """Look at the `columns` of some documents."""
    pairs = pa.struct([columns.type.key_field, columns.type.item_field])
    keys, values = columns.view(pa.list_(pa.field("entries", pairs, False))).flatten().flatten()
    matched = {name: pc.match_substring_regex(values, rule) for name, rule in PATTERNS.items()}
    groups = pa.table({"key": keys, **matched}).group_by("key", use_threads=False)
    rows = groups.aggregate([(name, "all") for name in PATTERNS]).to_pylist()
    return {row["key"]: {name for name in PATTERNS if row[f"{name}_all"]} for row in rows}


def in_common(each: Iterable[Fits]) -> Fits:
    common: Fits = {}
    for fits in each:
        for name, types in fits.items():
            common[name] = common.get(name, types) & types
    return common


def narrowest(fits: Fits) -> dict[str, str]:
    return {
        name: next((kind for kind in PATTERNS if kind in fits[name]), "string")
        for name in sorted(fits.keys() - {TURNS})
    }


def widened(earlier: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """Return the narrowest type of each column that holds both its earlier values and the new."""
    types = earlier | new
    for name in earlier.keys() & new.keys():
        if len(both := {earlier[name], new[name]}) > 1:
            types[name] = "double" if both == {"bigint", "double"} else "string"
    return types
