"""A self-contained page of each layer's words."""

from html import escape
from importlib.resources import files
from string import Template

import numpy as np

from scglib.report.words import Weighted, cell_words, layer_words
from scglib.settings.training import show
from scglib.store.models import Trained

CELL_WORDS = 5
LAYER_WORDS = 12


def render_page(model: Trained) -> str:
    geometry, tokens = model.fit.parameters.geometry, model.fit.cell_tokens
    # A few cells take far more than the rest, and would leave the others all one pale shade.
    fill = np.minimum(tokens / max(np.quantile(tokens, 0.97), 1e-9), 1)
    cells = [
        _cell(model, cell, words, fill[cell])
        for cell, words in enumerate(cell_words(model, CELL_WORDS))
    ]
    area = geometry.cells // geometry.layers
    shares = tokens.reshape(geometry.layers, area).sum(axis=1) / tokens.sum()
    overview, layers = [], []
    for z, words in enumerate(layer_words(model, LAYER_WORDS)):
        listed = escape(", ".join(word for word, _ in words))
        overview.append(
            f'<li><a href="#layer-{z}">Layer {z}</a> <span class="share">{shares[z]:.0%}</span> '
            f"<span>{listed}</span></li>"
        )
        layers.append(
            f'<section id="layer-{z}"><h2>Layer {z} <small>{listed}</small></h2>\n'
            f'<div class="layer" style="--columns:{geometry.shape[0]}">\n'
            + "\n".join(cells[z * area : (z + 1) * area])
            + "\n</div></section>"
        )
    assets = files("scglib.report")
    return Template((assets / "page.html").read_text("utf-8")).substitute(
        style=(assets / "page.css").read_text("utf-8"),
        documents=f"{model.documents:,}",
        facts=(
            f"{model.sentences:,} sentences · {len(model.vocabulary.terms):,} words · "
            f"grid {show(geometry.shape)} · window {show(geometry.window)} · "
            f"{len(model.fit.history.objective)} iterations"
        ),
        overview="\n".join(overview),
        layers="\n".join(layers),
    )


def _cell(model: Trained, cell: int, words: Weighted, fill: float) -> str:
    x, y, z = (axis[cell] for axis in model.fit.parameters.geometry.coordinates)
    share = model.fit.cell_tokens[cell] / model.fit.cell_tokens.sum()
    spans = " ".join(
        f'<span style="--weight:{(weight / words[0][1]) ** 0.5:.2f}">{escape(word)}</span>'
        for word, weight in words
    )
    title = f"Cell {cell} (x {x}, y {y}, z {z}): {share:.2%} of the text"
    return f'<div class="cell" title="{title}" style="--fill:{fill:.2f}">{spans}</div>'
