"""Shade cells by how much text they hold, or colour them by one of the user's columns."""

from collections import Counter
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from scglib.analysis.comparing.values import Values
from scglib.analysis.paths import Journeys
from scglib.errors import InputError
from scglib.readers.records.build import shorten
from scglib.structure.vectors import membership
from scglib.util.masking import masked

# Okabe and Ito's colours, which stay apart under colour-blindness.
PALETTE = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00")
LETTERS = "ABCDEF"
BLUES = ("#f7fafd", "#86bce6")
RAMP = ("#7fb2dd", "#f5f2e8", "#f2a950")
LEAST = 3  # sentences, for a cell to be coloured
MOST_VALUES = 300
WHITE = "#fafbfc"


def by_text(tokens: np.ndarray) -> dict[str, Any]:
    # A few cells take far more than the rest, and would leave the others all one pale shade.
    shares = np.minimum(tokens / max(np.quantile(tokens, 0.97), 1e-9), 1)
    fills = [blend(BLUES, share) for share in shares]
    return {"name": "amount of text", "fills": fills, "ramp": BLUES, "ends": ["less", "more"]}


def by_column(
    column: str, values: Values, entries: list[str | None], journeys: Journeys, cells: int
) -> dict[str, Any]:
    """Many numbers or dates get a ramp, and other values a colour each. A list counts for all."""
    each = list(map(values.of, entries))
    sizes = Counter(name for own in each for name in sorted(own))
    if not sizes:
        raise InputError(
            f'No sampled document has a value in "{column}". Choose another --color-by.'
        )
    names = values.in_order(dict(sizes.most_common(MOST_VALUES)))
    codes = {name: code for code, name in enumerate(names)}
    pairs = [(row, codes[name]) for row, own in enumerate(each) for name in own if name in codes]
    having = csr_matrix(
        (np.ones(len(pairs)), tuple(zip(*pairs, strict=True))), (len(each), len(names))
    )
    counts = (membership(journeys.cells, cells) @ having[journeys.owners]).toarray().astype(int)
    shown = [shorten(masked(name)) for name in names]
    found = {
        "name": column,
        "values": [[own, sizes[name]] for own, name in zip(shown, names, strict=True)],
        # For each cell, the number of each value and its sentences there.
        "counts": [np.column_stack([c.nonzero()[0], c[c > 0]]).ravel().tolist() for c in counts],
    }
    if values.is_ordered and len(names) > len(PALETTE):
        return found | _by_median(shown, counts)
    return found | _by_commonest(shown, counts, np.bincount(journeys.cells, minlength=cells))


def blend(stops: tuple[str, ...], share: float) -> str:
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    places = np.linspace(0, 1, len(stops))
    return "#" + bytes(round(np.interp(share, places, channel)) for channel in channels).hex()


def _by_median(names: list[str], counts: np.ndarray) -> dict[str, Any]:
    """A median, unlike a mean, is a value that documents have."""
    totals = counts.sum(axis=1)
    medians = (2 * counts.cumsum(axis=1) >= totals[:, None]).argmax(axis=1)
    shown = totals >= min(LEAST, totals.max())
    low, high = medians[shown].min(), medians[shown].max()
    shares = (medians - low) / max(high - low, 1)
    fills = [
        blend(RAMP, share) if seen else WHITE for share, seen in zip(shares, shown, strict=True)
    ]
    return {"fills": fills, "ramp": RAMP, "ends": [names[low], names[high]]}


def _by_commonest(names: list[str], counts: np.ndarray, totals: np.ndarray) -> dict[str, Any]:
    named = counts[:, : len(PALETTE)]
    shares = named.max(axis=1) / np.maximum(totals, 3 * LEAST)
    shares *= shares >= 0.25
    pairs = zip(named.argmax(axis=1), shares, strict=True)
    fills = [blend((WHITE, PALETTE[code]), 0.65 * share**0.7) for code, share in pairs]
    # Pale tints of any six hues are alike to some readers.
    letters = np.where(shares > 0, np.take(list(LETTERS), named.argmax(axis=1)), "").tolist()
    categories = list(map(list, zip(names, PALETTE, LETTERS, strict=False)))
    return {"fills": fills, "letters": letters, "categories": categories}
