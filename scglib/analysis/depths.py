"""How far through a grid each word lies."""

from scglib.grid.documents import Vocabulary
from scglib.grid.em import Fit


def depths_of(fit: Fit, vocabulary: Vocabulary) -> dict[str, float]:
    """Return each word's expected layer."""
    expected = fit.parameters.histograms() * (fit.cell_tokens + 1e-9)
    depths = expected @ fit.parameters.geometry.coordinates[2] / expected.sum(axis=1)
    return dict(zip(vocabulary.terms, depths.tolist(), strict=True))
