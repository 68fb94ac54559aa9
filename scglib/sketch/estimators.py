"""From samples to joint counts, and joint PMI: their log ratio to what independence would give."""

from typing import NamedTuple

import numpy as np

from scglib.sketch.sampling import Samples

Z_95 = 1.959964
PRECISION = 1e-3  # documents, in solving for a pair's count
_SIGNS = np.array([1.0, -1, -1, 1])  # how each cell of a 2 x 2 table moves with the joint count
_ONES = np.ones(4)  # a product with these is quicker than a small array's `sum`


class Estimates(NamedTuple):
    """Each is (3, candidates): the estimate, and the ends of its 95% interval."""

    joint: np.ndarray
    pmi: np.ndarray  # -inf where `joint` is 0


def estimate(samples: Samples, paper: bool = False, intervals: bool = True) -> Estimates:
    """In the paper, every probability comes from the sample (its section 2)."""
    total, z = samples.documents, np.array([0, -Z_95, Z_95] if intervals else [0.0])[:, None]
    shares = samples.df / total
    if paper:
        joint = total * wilson(samples.support, samples.size, z, total)
        shares = np.where(samples.counts > 0, samples.counts / samples.size, shares)
    else:
        joint = _with_exact_margins(samples, z)
    with np.errstate(divide="ignore"):
        return Estimates(joint, np.log(joint / total) - np.log(shares).sum(axis=0))


def wilson(
    hits: np.ndarray, draws: np.ndarray, z: np.ndarray, population: np.ndarray | int | None = None
) -> np.ndarray:
    """Return the share that is `z` standard errors from the observed one, by Wilson's method.

    Draws from a `population` are without replacement, so the interval closes as they near it.
    """
    unseen = 1 if population is None else (population - draws) / np.maximum(population - 1, 1)
    count = np.maximum(draws, 1e-12)  # with no draws, the interval is from 0 to 1
    share, spread = hits / count, z**2 * unseen / count
    half = np.sign(z) * np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return _clip((share + (spread / 2 + half)) / (1 + spread), 0, 1)


def _with_exact_margins(samples: Samples, z: np.ndarray) -> np.ndarray:
    """The sample's own count, and the frequencies left outside it, bound the result."""
    unseen, outside = samples.df - samples.counts, samples.documents - samples.size
    least = samples.support + np.maximum(unseen.sum(0) - (len(unseen) - 1) * outside, 0)
    most = samples.support + unseen.min(0)
    if len(unseen) == 2:
        joint = _of_pairs(samples, z, least, most)
    else:  # the share of the frame's sampled documents, times its size
        rarest = np.lexsort((unseen, samples.df), axis=0)[0], np.arange(len(least))
        known, drawn = (
            (samples.df[rarest], samples.counts[rarest]) if samples.frame is None else samples.frame
        )
        most = np.minimum(most, samples.support + known - drawn)
        joint = _clip((known * wilson(samples.support, drawn, z, known)).round(9), least, most)
    return np.where((samples.support == 0) & (z <= 0), least, joint)


def _of_pairs(samples: Samples, z: np.ndarray, least: np.ndarray, most: np.ndarray) -> np.ndarray:
    """Li and Church's (2007) maximum likelihood given the margins, and its score interval.

    One count settles a 2 x 2 table. Bisect for where the log-likelihood's slope is 0, and for
    where it is `z` times its own standard error.
    """
    joint = np.tile(least.astype(float), (len(z), 1))
    if not (unsure := least < most).any():
        return joint
    total, least, most = samples.documents, least[unsure], most[unsure]
    size, both = samples.size[unsure], samples.support[unsure]
    counts, df = samples.counts[:, unsure], samples.df[:, unsure]
    # The four cells of the table are rows, and there is a column for each `z` and each pair.
    # The two that shrink as the joint count grows are negated, so that one step moves all four.
    seen = np.tile(np.array([both, *(counts - both), size - counts.sum(0) + both], float), len(z))
    offsets = np.tile(np.array([0 * both, *-df, total - df.sum(0)], float), len(z))
    scale = (z * np.sqrt(size / total * (total - size) / (total - 1))).ravel()
    halvings = 0.5 ** np.arange(2, int(np.log2(total / PRECISION)) + 3)
    signed_cells = offsets + np.tile((least + most) / 2, len(z))
    for step in np.outer(halvings, np.tile(most - least, len(z))):
        inverses = np.reciprocal(signed_cells)
        slope, variance = _ONES.dot(seen * inverses), _SIGNS.dot(inverses)
        signed_cells += np.copysign(step, slope + scale * np.sqrt(variance))
    found = signed_cells[0].reshape(len(z), -1)
    ends = [found < least + PRECISION, found > most - PRECISION]
    joint[:, unsure] = np.select(ends, [least, most], found)
    return joint


def _clip(values: np.ndarray, least: np.ndarray | int, most: np.ndarray | int) -> np.ndarray:
    """On a few values, `np.clip` spends most of its time checking its arguments."""
    return np.minimum(np.maximum(values, least), most)
