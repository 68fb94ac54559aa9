"""Results as JSON, Arrow and pandas take them."""

from collections.abc import Iterable
from typing import Any, TypeVar

from scglib.errors import InputError

T = TypeVar("T")


class Rows(list[T]):
    """A list of named tuples, which `to_pandas` turns into a table."""

    def __init__(self, kind: Any, rows: Iterable[T] = ()) -> None:
        super().__init__(rows)
        self._columns = list(kind._fields)  # of an empty table

    def to_pandas(self) -> Any:
        """Return a pandas DataFrame with a row for each tuple."""
        return data_frame(to_builtins(self), self._columns)


def data_frame(rows: list[dict[str, Any]], columns_if_empty: list[str]) -> Any:
    try:
        import pandas as pd
    except ImportError:
        raise InputError("to_pandas needs pandas: pip install pandas.") from None
    return pd.DataFrame(rows, columns=None if rows else columns_if_empty)


def to_builtins(value: Any) -> Any:
    """Turn named tuples into dicts, and other tuples into lists, at any depth."""
    if isinstance(value, dict):
        return {key: to_builtins(part) for key, part in value.items()}
    if not isinstance(value, list | tuple):
        return value
    if (names := getattr(value, "_fields", None)) is None:
        return list(map(to_builtins, value))
    return {name.rstrip("_"): to_builtins(part) for name, part in zip(names, value, strict=True)}
