"""From samples to joint PMI: log of the joint probability over the product of the marginals."""

from typing import NamedTuple

import numpy as np

from scglib.sketch.sampling import Samples

Z_95 = 1.959964
SMOOTHING = 2


class Estimates(NamedTuple):
    score: np.ndarray
    pmi: np.ndarray
    low: np.ndarray  # of the 95% interval for the PMI that the whole corpus would give
    high: np.ndarray


def with_exact_margins(samples: Samples) -> Estimates:
    """Scale up the support, within what the exact frequencies allow, and rank by smoothed PMI."""
    terms, total = len(samples.df), samples.documents
    unseen = samples.df - samples.counts
    least = samples.support + np.maximum(unseen.sum(0) - (terms - 1) * (total - samples.size), 0)
    most = samples.support + unseen.min(0)
    chance = np.log(samples.df / total).sum(0)
    pmi, low, high = (
        np.log(np.clip(share * total, least, most) / total) - chance for share in _share(samples)
    )
    expected = samples.seed_support * samples.df[-1] / total
    score = np.log((samples.support + SMOOTHING) / (expected + SMOOTHING))
    return Estimates(score, pmi, low, high)


def as_in_the_paper(samples: Samples) -> Estimates:
    """Take every probability from the sample, and rank by raw PMI (section 2)."""
    chance = np.log(samples.counts / samples.size).sum(0)
    pmi, low, high = (np.log(share) - chance for share in _share(samples))
    return Estimates(pmi, pmi, low, high)


def _share(samples: Samples) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the share of documents that hold every term, and Wilson's interval for it.

    The sample is drawn without replacement, so the interval closes as it nears the whole corpus.
    """
    share = samples.support / samples.size
    unsampled = (samples.documents - samples.size) / max(samples.documents - 1, 1)
    spread = Z_95**2 * unsampled / samples.size
    centre = (share + spread / 2) / (1 + spread)
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return share, np.minimum(centre - half, share), np.maximum(centre + half, share)
