"""Every layer as a figure for print, after Figure 2 of the grid paper."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from scglib.errors import InputError
from scglib.listing.words import layer_words, relevance, relevant, strength
from scglib.report.colours import blend
from scglib.report.lettering import INK, printable, width_of
from scglib.report.verdict import unfolds
from scglib.store.models import TrainedModel

# In points.
WIDTH, HEIGHT, PADDING, GAP, TITLE = 54, 34, 2, 14, 20
LARGEST, SMALLEST, LEADING = 10.0, 5.5, 1.2


def draw_layers(
    model: TrainedModel,
    table: np.ndarray,
    colouring: dict[str, Any],
    weight: float,
    layers: tuple[int, ...] = (),
) -> Figure:
    """`table` is each cell's words. A trellis is one panel, with a row for each layer."""
    width, height, depth = model.fit.parameters.geometry.shape
    ids, trellis = np.arange(width * height * depth), 1 in (width, height)
    shown = list(layers or range(depth))
    if shown[-1] >= depth:
        raise InputError(f"--layers must be from 0 to {depth - 1}, not {shown[-1]}.")
    panels = ids.reshape(depth, height, width)[shown]
    panels = panels.reshape(1, len(shown), -1) if trellis else panels
    size = panels.shape[2] * WIDTH, panels.shape[1] * HEIGHT
    across = min(len(panels), math.ceil(math.sqrt(len(panels) * size[1] / size[0] * 1.5)))
    left, down = GAP + 40 * trellis, math.ceil(len(panels) / across)
    room, entries = max(left + across * (size[0] + GAP), 330), _entries(colouring)
    columns = max(1, int(room // (9 * max(map(width_of, entries[0])) + 50)))
    foot = 2 * TITLE + 15 * math.ceil(len(entries[0]) / columns)
    whole = room, down * (size[1] + TITLE + GAP) + foot
    figure = Figure(figsize=(whole[0] / 72, whole[1] / 72))
    titles = layer_words(model, 8)
    for number, cells in enumerate(panels):
        row, column = divmod(number, across)
        corner = left + column * (size[0] + GAP), whole[1] - (row + 1) * (size[1] + TITLE + GAP)
        axes = figure.add_axes(tuple(np.divide([*corner, *size], [*whole, *whole])))
        _shade(axes, cells, colouring["fills"])
        for (y, x), cell in np.ndenumerate(cells):
            _write(axes, x, y, _lines(model, table[cell], weight))
            if "letters" in colouring:
                axes.text(x * WIDTH + 1, y * HEIGHT + 4.5, colouring["letters"][cell], size=4.5)
        if trellis:
            axes.set_yticks((np.arange(len(shown)) + 0.5) * HEIGHT, [f"Layer {z}" for z in shown])
            axes.tick_params(length=0, labelsize=9)
        else:
            _title(axes, shown[number], [word for word, _ in titles[shown[number]]], size[0])
    claim = " Layers are position in the text." if unfolds(model.order) else ""
    figure.legend(
        [Patch(facecolor=colour, edgecolor="#c5ced6") for colour in entries[1]],
        entries[0],
        title=f"Colour: {_label(colouring['name'])}.{claim}",
        loc="lower center",
        ncols=columns,
        frameon=False,
        fontsize=9,
        title_fontsize=9,
    )
    return figure


def _shade(axes: Axes, cells: np.ndarray, fills: list[str]) -> None:
    rows, columns = cells.shape
    colours = [[to_rgb(fills[cell]) for cell in row] for row in cells]
    edges = np.arange(columns + 1) * WIDTH, np.arange(rows + 1) * HEIGHT
    axes.pcolormesh(*edges, colours, edgecolors="white", linewidth=0.6)
    axes.set(xticks=[], yticks=[], xlim=(0, columns * WIDTH), ylim=(rows * HEIGHT, 0))
    for spine in axes.spines.values():
        spine.set(color="#c5ced6", linewidth=0.5)


def _lines(model: TrainedModel, column: np.ndarray, weight: float) -> list[tuple[str, float]]:
    """Return the words that fit in a cell, one on a line, with their sizes."""
    (words,) = relevant(model, column, [weight], 8)
    scores, lines, room = relevance(model, words, column[words], weight), [], HEIGHT - 2.0 * PADDING
    for word, score in zip(words, scores, strict=True):
        text = printable(model.vocabulary.terms[word])
        wanted = SMALLEST + (LARGEST - SMALLEST) * strength(column) * math.exp(
            1.5 * (score - scores[0])
        )
        size = min(wanted, (WIDTH - 2 * PADDING) / width_of(text), room / LEADING)
        if size >= SMALLEST:
            lines.append((text, size))
            room -= size * LEADING
    return lines


def _write(axes: Axes, x: int, y: int, lines: list[tuple[str, float]]) -> None:
    top = (y + 0.5) * HEIGHT - sum(size for _, size in lines) * LEADING / 2
    for text, size in lines:
        axes.text((x + 0.5) * WIDTH, top + 0.88 * size, text, size=size, ha="center", color=INK)
        top += size * LEADING


def _title(axes: Axes, layer: int, words: list[str], room: float) -> None:
    titles = (printable(f"Layer {layer}: {', '.join(words[:n])}") for n in range(len(words), 0, -1))
    fitting = next((title for title in titles if 11 * width_of(title) <= room), f"Layer {layer}")
    axes.set_title(fitting, loc="left", size=11, color=INK, pad=5)


def _entries(colouring: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Return the legend's labels and colours."""
    if "categories" in colouring:
        entries = [(f"{key} {name}", fill) for name, fill, key in colouring["categories"]]
    else:
        ends = zip(colouring["ends"], (0, 1), strict=True)
        entries = [(label, blend(colouring["ramp"], share)) for label, share in ends]
    return [_label(label) for label, _ in entries], [colour for _, colour in entries]


def _label(text: str) -> str:
    return printable(text if len(text) <= 26 else f"{text[:26]}…")
