"""Choose the words that stand for a cell, a path or a layer."""

import numpy as np

from scglib.analysis.paths import words_by_layer
from scglib.store.models import TrainedModel

Weighted = list[tuple[str, float]]
FAINT_TO_STRONG = (0.008, 0.06)  # the probability of a cell's likeliest word
LEAST = 1e-3  # a word's probability in a cell; below it, the most distinctive are only noise


def relevant(
    model: TrainedModel, column: np.ndarray, weights: list[float], most: int
) -> list[np.ndarray]:
    """Return a cell's best words at each weight λ, by λ log p + (1 - λ) log(p / overall p).

    That is the relevance of Sievert and Shirley (2014). The column is 0 for what is not a word.
    """
    words = np.flatnonzero(column >= min(LEAST, max(column.max(), 1e-30)))
    scores = (relevance(model, words, column[words], weight) for weight in weights)
    return [words[np.argsort(-score, kind="stable")[:most]] for score in scores]


def relevance(
    model: TrainedModel, words: np.ndarray, chances: np.ndarray, weight: float
) -> np.ndarray:
    return np.log(chances) - (1 - weight) * np.log(model.fit.parameters.unigram[words])


def strength(column: np.ndarray) -> float:
    """Say from 0 to 1 how far any word stands out in a cell. Where none does, type is small."""
    return float(np.interp(np.log(column.max() + 1e-30), np.log(FAINT_TO_STRONG), [0, 1]))


def by_cell(model: TrainedModel, table: np.ndarray) -> np.ndarray:
    """Turn π or h into a row for each cell, without the features that are not shown."""
    return np.ascontiguousarray(table.T * model.are_shown)


def path_words(model: TrainedModel, counts: np.ndarray) -> list[list[str]]:
    """Return the words of each place on a path, which do not repeat, from (vocabulary, places)."""
    table = counts + 1e-12
    chosen: list[list[str]] = []
    for words, own in zip(
        _distinctive(model, table / table.sum(axis=0), 40), counts.T, strict=True
    ):
        used = {word for place in chosen for word in place}
        chosen.append([word for word, _ in words if word not in used][:3] if own.any() else [])
    return chosen


def layer_words(model: TrainedModel, most: int) -> list[Weighted]:
    counts = words_by_layer(model.fit)
    return _distinctive(model, counts / counts.sum(axis=0), most)


def _distinctive(model: TrainedModel, table: np.ndarray, most: int) -> list[Weighted]:
    """Rank each column's words by p log(p / overall p): both likely there, and likelier there."""
    terms = model.vocabulary.terms
    overall, shown = model.vocabulary.frequencies, model.are_shown
    chosen = []
    for column in table.T:
        weights = shown * column * np.log(column / overall)
        best = np.argsort(-weights, kind="stable")[:most]
        chosen.append([(terms[word], float(weights[word])) for word in best if weights[word] > 0])
    return chosen
