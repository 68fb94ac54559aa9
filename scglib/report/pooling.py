"""Show a column's rare values as one, since a value that few documents have may name someone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scglib.analysis.comparing.values import REST, Values
from scglib.util.holders import least_holders


@dataclass(frozen=True)
class Pooled(Values):
    kind = "categories"
    is_ordered = False
    among: Values
    shared: frozenset[str]

    def of(self, cell: str | None) -> set[str]:
        return {name if name in self.shared else REST for name in self.among.of(cell)}

    def in_order(self, sizes: dict[str, int]) -> list[str]:
        named = {name: size for name, size in sizes.items() if name != REST}
        return self.among.in_order(named) + [REST] * (REST in sizes)


def pooled(values: Values, cells: Sequence[str | None]) -> Values:
    """Judge by a sample's cells. Periods and quantiles are groups already."""
    if values.kind != "categories":
        return values
    sizes = Counter(name for cell in cells for name in values.of(cell))
    least = least_holders(len(cells))
    return Pooled(values, frozenset(name for name, size in sizes.items() if size >= least))
