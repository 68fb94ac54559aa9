"""Choose the words that stand for a cell or a layer."""

import numpy as np

from scglib.store.models import Trained

Weighted = list[tuple[str, float]]


def cell_words(model: Trained, most: int) -> list[Weighted]:
    """Return each cell's words, from its π, as in Figure 2 of the paper."""
    return _distinctive(model, model.fit.parameters.words, most)


def layer_words(model: Trained, most: int) -> list[Weighted]:
    parameters = model.fit.parameters
    expected = parameters.histograms() * np.maximum(model.fit.cell_tokens, 1e-9)
    by_layer = expected.reshape(len(expected), parameters.geometry.layers, -1).sum(axis=2)
    return _distinctive(model, by_layer / by_layer.sum(axis=0), most)


def _distinctive(model: Trained, table: np.ndarray, most: int) -> list[Weighted]:
    """Rank each column's words by p log(p / overall p): both likely there, and likelier there."""
    terms, counts = model.vocabulary.terms, model.vocabulary.counts
    overall, shown = counts / counts.sum(), model.recipe.are_words(terms)
    chosen = []
    for column in table.T:
        weights = shown * column * np.log(column / overall)
        best = np.argsort(-weights, kind="stable")[:most]
        chosen.append([(terms[word], float(weights[word])) for word in best if weights[word] > 0])
    return chosen
