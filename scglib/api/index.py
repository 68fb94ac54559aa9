"""Ask stored sketches what goes with some terms."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from scglib.api import associations
from scglib.api.evidence import Evidence
from scglib.api.lookup import find_all
from scglib.api.scripts import Script, find
from scglib.errors import InputError
from scglib.settings.queries import (
    MOST_COUNTED,
    AssociationSettings,
    CountSettings,
    PmiSettings,
    Ranking,
    ScriptSettings,
)
from scglib.sketch import tables
from scglib.sketch.ranking import Association, Ranker, best_of
from scglib.sketch.sampling import Meetings, Sampler
from scglib.store.indexes import load_index
from scglib.store.models import read_model
from scglib.store.snapshot import PathLike, Snapshot

Terms = str | Iterable[str]
SHORTLIST = 4  # times as many terms as are asked for, and at least 100, are counted exactly


class SketchIndex:
    """Sketches, ready for queries, which need no Spark. Get one from `open`.

    A method's keywords are the flags of its command.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._made = snapshot, snapshot.manifest["settings"]
        self._index = load_index(snapshot)
        self._samplers = {
            name: Sampler(self._index, self._made["k"], name == "paper")
            for name in ("default", "paper")
        }

    @classmethod
    def open(cls, path: PathLike) -> "SketchIndex":
        return cls(Snapshot.open(path, "sketches"))

    def frequencies(self) -> dict[str, int]:
        """Return the exact number of documents that hold each term."""
        return dict(zip(self._index.terms, self._index.df.tolist(), strict=True))

    def lookup(self, terms: Terms) -> list[str]:
        """Return the terms that some words stand for in a query: "Pleaded" is "plead"."""
        return [self._index.terms[term] for term in self._find(terms)]

    def top(self, terms: Terms, n: int | None = None, **settings: Any) -> list[Association]:
        """Return the `n` terms (25) that go best with all of `terms` together."""
        asked = PmiSettings.resolve({"top": n, **_with_paths(settings)})
        seeds, ranker = self._find(terms), self._ranker(asked)
        meetings = ranker.sampler.meet(seeds)
        if asked.exact:
            scores = ranker._replace(min_support=1).scores(meetings)
            shortlist = best_of(scores, meetings.support, max(SHORTLIST * asked.top, 100))
            meetings = self._recount(seeds, shortlist, asked.corpus)
        best = best_of(scores := ranker.scores(meetings), meetings.support, asked.top)
        rows = ranker.rows(meetings, scores, best)
        if not asked.corpus:
            return rows
        groups = [[*seeds, term] for term in best.tolist()]
        examples = self._evidence(asked.corpus).examples(groups, asked.examples, whole=True)
        return [row._replace(examples=own) for row, own in zip(rows, examples, strict=True)]

    def count(self, terms: Terms, **settings: Any) -> tables.Count:
        """Return how many documents hold all of the terms, and each other choice of them."""
        asked, found = CountSettings.resolve(_with_paths(settings)), self._find(terms)
        if len(found) > MOST_COUNTED:
            raise InputError(f"Give at most {MOST_COUNTED} terms: each doubles the table.")
        sampler, index = self._samplers[asked.preset], self._index
        if asked.exact:
            held, documents = self._evidence(asked.corpus).patterns(found, 0)
            cells = 1 << np.arange(len(found))[::-1]
            sampled = np.bincount(cells @ held, documents, 1 << len(found)).astype(np.int64)
        else:
            sampled = sampler.table(found)
        names = [index.terms[term] for term in found]
        result = tables.count(names, sampled, index.df[found], index.documents, sampler.paper)
        if not asked.corpus:
            return result
        (examples,) = self._evidence(asked.corpus).examples([found], asked.examples, whole=True)
        return result._replace(examples=examples)

    def scripts(self, terms: Terms = (), **settings: Any) -> list[Script]:
        """Return the script of some terms, or with none the collection's strongest scripts."""
        model = settings.get("model")
        trained = getattr(model, "_trained", None)
        asked = ScriptSettings.resolve(
            _with_paths(settings) | {"model": None if trained else model}
        )
        seeds = find_all(self._index, self._made["terms"], self._snapshot.path, terms)
        evidence = self._evidence(asked.corpus) if asked.corpus else None
        trained = read_model(Snapshot.open(asked.model, "model")) if asked.model else trained
        return find(self._ranker(asked), seeds, asked, trained, evidence)

    def write_associations(self, path: PathLike, **settings: Any) -> None:
        """Store every term's top associations, and the trigger pairs, as two Parquet tables."""
        asked = AssociationSettings.resolve(settings)
        associations.write(self._snapshot, self._ranker(asked), asked, path)

    def __repr__(self) -> str:
        return (
            f"<SketchIndex {self._snapshot.root}: {len(self._index.terms):,} terms "
            f"in {self._index.documents:,} documents>"
        )

    def _find(self, terms: Terms) -> list[int]:
        if not (found := find_all(self._index, self._made["terms"], self._snapshot.path, terms)):
            raise InputError("Give at least one term.")
        return found

    def _ranker(self, asked: Ranking) -> Ranker:
        return Ranker(self._samplers[asked.preset], asked.rank, asked.min_df, asked.min_support)

    def _evidence(self, corpus: str | None) -> Evidence:
        return Evidence(self._snapshot, self._index, corpus)

    def _recount(self, seeds: list[int], shortlist: np.ndarray, corpus: str | None) -> Meetings:
        held, documents = self._evidence(corpus).patterns([*seeds, *shortlist], len(seeds))
        counts, index = held @ documents, self._index
        size, support, together = (
            np.full(len(index.df), n) for n in (index.documents, 0, counts[0])
        )
        support[shortlist] = counts[len(seeds) :]
        return Meetings(index, seeds, size, support, together)


def _with_paths(settings: dict[str, Any]) -> dict[str, Any]:
    """Let a Corpus stand for its path."""
    corpus = settings.get("corpus")
    return settings | {"corpus": getattr(corpus, "path", corpus)}
