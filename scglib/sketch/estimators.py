"""From samples to joint counts, and joint PMI: their log ratio to what independence would give."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from scglib.sketch.sampling import Samples

Z_95 = 1.959964
PRECISION = 1e-3  # documents, in solving for a pair's count

Bisect = Callable[..., np.ndarray]  # `bisect`, compiled or not


class Estimates(NamedTuple):
    """Each is (3, candidates): the estimate, and the ends of its 95% interval."""

    joint: np.ndarray
    pmi: np.ndarray  # -inf where `joint` is 0


def bisect(
    seen: np.ndarray, margins: np.ndarray, scale: np.ndarray, bounds: np.ndarray, steps: int
) -> np.ndarray:
    """Find the joint counts at which the log-likelihood's slope is `-scale` standard errors.

    Each column is a 2 x 2 table. The rows of `seen` are its sampled cells, those of `margins` are
    the two frequencies and all documents, and those of `bounds` the least and the most count.
    This is in the part of numpy that numba compiles.
    """
    both, first_only, second_only, neither = seen[0], seen[1], seen[2], seen[3]
    first, second, rest = margins[0], margins[1], margins[2] - margins[0] - margins[1]
    found, step = (bounds[0] + bounds[1]) / 2, (bounds[1] - bounds[0]) / 4
    for _ in range(steps):
        # The inverses of the four cells of the whole corpus's table.
        a, b, c, d = 1 / found, 1 / (first - found), 1 / (second - found), 1 / (rest + found)
        slope = both * a - first_only * b - second_only * c + neither * d
        found = found + np.copysign(step, slope + scale * np.sqrt(a + b + c + d))
        step = step / 2
    return found


def estimate(
    samples: Samples, paper: bool = False, intervals: bool = True, solve: Bisect = bisect
) -> Estimates:
    """In the paper, every probability comes from the sample (its section 2)."""
    total, z = samples.documents, np.array([0, -Z_95, Z_95] if intervals else [0.0])[:, None]
    shares = samples.df / total
    if paper:
        joint = total * wilson(samples.support, samples.size, z, total)
        shares = np.where(samples.counts > 0, samples.counts / samples.size, shares)
    else:
        joint = _with_exact_margins(samples, z, solve)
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


def _with_exact_margins(samples: Samples, z: np.ndarray, solve: Bisect) -> np.ndarray:
    """The sample's own count, and the frequencies left outside it, bound the result."""
    unseen, outside = samples.df - samples.counts, samples.documents - samples.size
    least = samples.support + np.maximum(unseen.sum(0) - (len(unseen) - 1) * outside, 0)
    most = samples.support + unseen.min(0)
    if (least == most).all():
        return least + np.zeros_like(z)
    if len(unseen) == 2:
        joint = _of_pairs(samples, z, least, most, solve)
    else:  # the share of the frame's sampled documents, times its size
        rarest = np.lexsort((unseen, samples.df), axis=0)[0], np.arange(len(least))
        known, drawn = (
            (samples.df[rarest], samples.counts[rarest]) if samples.frame is None else samples.frame
        )
        most = np.minimum(most, samples.support + known - drawn)
        joint = _clip((known * wilson(samples.support, drawn, z, known)).round(9), least, most)
    return np.where((samples.support == 0) & (z <= 0), least, joint)


def _of_pairs(
    samples: Samples, z: np.ndarray, least: np.ndarray, most: np.ndarray, solve: Bisect
) -> np.ndarray:
    """Li and Church's (2007) maximum likelihood given the margins, and its score interval.

    One count settles a 2 x 2 table. Bisect for where the log-likelihood's slope is 0, and for
    where it is `z` times its own standard error.
    """
    joint, unsure = least + np.zeros_like(z), least < most
    total, size, both, counts = samples.documents, samples.size, samples.support, samples.counts
    cells = both, *(counts - both), size - counts[0] - counts[1] + both
    rows = np.array([*cells, *samples.df, np.full(len(size), total), least, most], float)
    rows = np.tile(rows.compress(unsure, axis=1), len(z))  # a column for each `z` and each pair
    seen, margins, bounds = rows[:4], rows[4:7], rows[7:]
    size, least, most = size[unsure], least[unsure], most[unsure]
    scale = z * np.sqrt(size / total * (total - size) / (total - 1))
    steps = int(np.log2(total / PRECISION)) + 1
    found = solve(seen, margins, scale.ravel(), bounds, steps).reshape(scale.shape)
    found = np.where(found > most - PRECISION, most, found)
    joint[:, unsure] = np.where(found < least + PRECISION, least, found)
    return joint


def _clip(values: np.ndarray, least: np.ndarray | int, most: np.ndarray | int) -> np.ndarray:
    """On a few values, `np.clip` spends most of its time checking its arguments."""
    return np.minimum(np.maximum(values, least), most)
