"""Results as JSON and Arrow take them."""

from typing import Any


def plain(value: Any) -> Any:
    """Turn named tuples into dicts, and other tuples into lists, at any depth."""
    if not isinstance(value, list | tuple):
        return value
    values = list(map(plain, value))
    return dict(zip(value._fields, values, strict=True)) if hasattr(value, "_fields") else values
