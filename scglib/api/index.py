"""Ask stored sketches what goes with some terms."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from scglib.errors import InputError, suggest
from scglib.schema import nfc
from scglib.settings.stages import PmiSettings
from scglib.sketch import estimators, sampling
from scglib.store.indexes import load_index
from scglib.store.snapshot import PathLike, Snapshot


class Association(NamedTuple):
    term: str
    score: float  # what the ranking is by
    pmi: float  # of the seeds and the term jointly, as a natural logarithm
    support: int  # the sampled documents that hold them all
    low: float  # the 95% interval of `pmi`
    high: float


class SketchIndex:
    """Sketches, ready for queries, which need no Spark. Get one from `open`."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._index = load_index(snapshot)
        self._extents = sampling.known_extents(self._index)

    @classmethod
    def open(cls, path: PathLike) -> "SketchIndex":
        return cls(Snapshot.open(path, "sketches"))

    def frequencies(self) -> dict[str, int]:
        """Return the exact number of documents that hold each term."""
        return dict(zip(self._index.terms, self._index.df.tolist(), strict=True))

    def top(
        self,
        terms: str | Iterable[str],
        n: int | None = None,
        min_df: int | None = None,
        preset: str | None = None,
    ) -> list[Association]:
        """Return the `n` terms (25) that go best with all of `terms` together.

        A term is listed if it is in `min_df` documents (50), and meets the seeds in the sample.
        """
        settings = PmiSettings.resolve({"top": n, "min_df": min_df, "preset": preset})
        seeds = sorted(
            {self._find(term) for term in ([terms] if isinstance(terms, str) else terms)}
        )
        if not seeds:
            raise InputError("Give at least one term.")
        index, paper = self._index, settings.preset == "paper"
        exact = self._snapshot.manifest["settings"]["k"] == "all"
        extents = sampling.paper_extents(index) if paper and not exact else self._extents
        samples = sampling.draw(index, extents, seeds, settings.min_df)
        found = (estimators.as_in_the_paper if paper else estimators.with_exact_margins)(samples)
        # Ties go to the better supported, and then by term. Rounding lets equal scores tie.
        best = np.lexsort((-samples.support, -found.score.round(12)))[: settings.top]
        names = [index.terms[term] for term in samples.candidates[best]]
        columns = (found.score, found.pmi, samples.support, found.low, found.high)
        return list(map(Association, names, *(values[best].tolist() for values in columns)))

    def __repr__(self) -> str:
        return (
            f"<SketchIndex {self._snapshot.root}: {len(self._index.terms):,} terms "
            f"in {self._index.documents:,} documents>"
        )

    def _find(self, term: Any) -> int:
        known, wanted = self._index.terms, nfc(str(term)).strip().lower()
        place = bisect_left(known, wanted)
        if known[place : place + 1] == [wanted]:
            return place
        verbs = self._snapshot.manifest["settings"]["terms"] == "verbs"
        held = "the base forms of verbs (--terms all takes every lemma)" if verbs else "lemmas"
        near = suggest(wanted, known) or " No term is near it."
        raise InputError(f'"{term}" is not in {self._snapshot.path}, which holds {held}.{near}')
