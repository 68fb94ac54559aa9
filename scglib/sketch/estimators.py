"""From samples to joint counts, and joint PMI: their log ratio to what independence would give."""

from typing import NamedTuple

import numpy as np

from scglib.sketch.sampling import Samples

Z_95 = 1.959964
PRECISION = 1e-3  # documents, in solving for a pair's count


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
    return np.clip((share + (spread / 2 + half)) / (1 + spread), 0, 1)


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
        joint = np.clip((known * wilson(samples.support, drawn, z, known)).round(9), least, most)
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
    signs = np.array([1.0, -1, -1, 1])[:, None, None]
    seen = signs * np.array([both, *(counts - both), size - counts.sum(0) + both])[:, None]
    bases = np.array([0 * both, *df, total - df.sum(0)], float)[:, None]
    scale = z * np.sqrt(size / total * (total - size) / (total - 1))
    found, step = np.tile((least + most) / 2, (len(z), 1)), (most - least) / 4
    for _ in range(int(np.log2(total / PRECISION)) + 1):
        inverses = 1 / (bases + signs * found)
        found += np.copysign(step, (seen * inverses).sum(0) + scale * np.sqrt(inverses.sum(0)))
        step = step / 2
    ends = [found < least + PRECISION, found > most - PRECISION]
    joint[:, unsure] = np.select(ends, [least, most], found)
    return joint
