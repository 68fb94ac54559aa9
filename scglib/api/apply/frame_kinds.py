"""The frames that are read in this process: pandas', and any that offers Arrow's stream."""

from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from scglib.errors import InputError
from scglib.readers.records.values import Ranked
from scglib.util.paths import why


class ArrowFrame(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def is_pandas_frame(value: Any) -> bool:
    return _offers(value, "iloc") and _offers(value, "columns") and not _offers(value, "compute")


def is_polars_frame(value: Any) -> bool:
    return _offers(value, "hstack") and _offers(value, "to_arrow")


def is_spark_frame(value: Any) -> bool:
    return _offers(value, "mapInArrow")


def is_frame(value: Any) -> bool:
    """Tell a frame of any kind, readable or not. Iterating over one may give its columns."""
    if _offers(value, "columns") or _offers(value, "__dataframe__"):
        return True
    is_column = _offers(value, "dtype") or _offers(value, "num_chunks")
    return _offers(value, "__arrow_c_stream__") and not is_column


def table_of(frame: Any) -> pa.Table:
    """Read a frame that is not pandas'. A stream can be read only once."""
    kind = f"{type(frame).__module__.partition('.')[0]}.{type(frame).__name__}"
    advice = "Give a DataFrame of pandas or polars, or an Arrow table. Collect a lazy one first."
    if is_spark_frame(frame):
        raise InputError("A Spark DataFrame goes to transform, which runs any task on it.")
    if not _offers(frame, "__arrow_c_stream__"):
        raise InputError(f"A {kind} cannot be read. {advice}")
    try:
        # Polars streams its strings as views, which pyarrow 14 does not know.
        return frame.to_arrow() if is_polars_frame(frame) else pa.table(frame)
    except pa.ArrowException as error:
        raise InputError(f"This {kind} cannot be read: {why(error)}. {advice}") from None


def rows_of(frame: Any) -> list[dict[str, Any]]:
    """Return a frame's rows as plain values. Pandas' index counts as columns, if it is named."""
    if is_pandas_frame(frame):
        named = [name for name in frame.index.names if name and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        names = list(map(str, frame.columns))
        columns = [frame.iloc[:, number] for number in range(len(names))]
    else:
        table = table_of(frame)
        names, columns = table.column_names, table.columns
    if len(set(names)) < len(names):
        raise InputError("Two columns of the DataFrame have the same name. Rename one.")
    return [dict(zip(names, row, strict=True)) for row in zip(*map(_cells, columns), strict=True)]


def _cells(column: Any) -> list[Any]:
    """The values of an ordered category keep their ranks, for --order-by."""
    if isinstance(column, pa.ChunkedArray):
        is_ordered = pa.types.is_dictionary(column.type) and column.type.ordered
        names = column.unify_dictionaries().chunks[:1] if is_ordered else []
        categories = names[0].dictionary.to_pylist() if names else []
    else:
        categories = column.dtype.categories.tolist() if getattr(column.dtype, "ordered", 0) else []
    ranked = {name: Ranked.of(name, rank) for rank, name in enumerate(categories)}
    return [ranked.get(cell) for cell in plain(column)] if ranked else plain(column)


def plain(value: Any) -> Any:
    """Turn arrays, tuples and Series into lists, and pandas' missing values into None."""
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif isinstance(value, pa.Array | pa.ChunkedArray):
        value = value.to_pylist()
    elif _offers(value, "iloc") and not is_frame(value):
        value = value.astype(object).where(value.notna(), None).tolist()
    elif _offers(value, "to_list"):
        value = value.to_list()
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def _offers(value: Any, name: str) -> bool:
    """Ask the class: a frame has its columns as attributes, and a lazy one may start work."""
    return hasattr(type(value), name)
