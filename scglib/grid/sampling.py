"""Which documents each iteration sees, when the corpus is larger than the model needs."""

from typing import NamedTuple, TypeVar

import numpy as np

from scglib.settings.train import TrainSettings

T = TypeVar("T")

# In tokens. The first and the last sample have about so many for each number of the model's table.
FIRST, LAST = 1 / 6, 8
LEAST_SAMPLE, LEAST_CORPUS = 300_000, 4_000_000
FIRST_DOCUMENTS, LAST_DOCUMENTS = 300, 2_000  # at least: a few long books are no fair sample
LEAST_GROWTH, MOST_SHARE = 6, 0.25  # from the first sample to the last, and of the corpus in that
AVERAGED = 1 / 3  # of the iterations: the last ones keep half of the counts before them
LEAST_ITERATIONS = 20  # fewer would not make up for their small samples
GOLDEN = (5**0.5 - 1) / 2  # its multiples fall evenly round a circle


class Stretch(NamedTuple):
    """A part of the documents, which lie round a circle of length 1 in a random order."""

    start: float
    share: float

    def of(self, chunks: list[T]) -> list[T]:
        """Take it from chunks of about equal size, which are in that order."""
        first, end = (int(edge * len(chunks)) for edge in (self.start, self.start + self.share))
        return [chunks[number % len(chunks)] for number in range(first, max(end, first + 1))]

    def among(self, count: int) -> np.ndarray:
        """Return its documents' numbers, among so many in any order."""
        return np.flatnonzero((np.arange(count) * GOLDEN - self.start) % 1 < self.share)


class Schedule(NamedTuple):
    tokens: int  # of the whole corpus
    stretches: list[Stretch]  # one for each iteration

    def weight(self, iteration: int) -> float:
        """Return the weight of an iteration's counts, against the average of the earlier ones."""
        return 1.0 if iteration < (1 - AVERAGED) * len(self.stretches) else 0.5


def growing_samples(
    settings: TrainSettings, tokens: int, documents: int, table: int, is_warm: bool
) -> Schedule | None:
    """Plan each iteration's sample, for a table of so many numbers. None means all documents.

    Early iterations only find the grid's rough shape, and a little text shows that. Each sample
    begins where the one before ended, so the model meets new text for as long as there is any.
    """
    length = tokens / documents
    is_large = tokens >= max(LEAST_CORPUS, table) and MOST_SHARE * documents >= LAST_DOCUMENTS
    if (
        settings.batches
        or settings.mixture
        or settings.iterations < LEAST_ITERATIONS
        or not is_large
    ):
        return None
    last = min(MOST_SHARE * tokens, max(LAST * table, LEAST_CORPUS, LAST_DOCUMENTS * length))
    first = max(min(FIRST * table, last / LEAST_GROWTH), LEAST_SAMPLE, FIRST_DOCUMENTS * length)
    first = last if is_warm else first
    shares = np.geomspace(first, last, settings.iterations) / tokens
    starts = (np.cumsum(shares) - shares) % 1
    return Schedule(tokens, list(map(Stretch, starts.tolist(), shares.tolist())))
