"""A trained grid."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from scglib.api.corpus import Corpus
from scglib.api.review import check_annotator
from scglib.grid.documents import Documents
from scglib.grid.em import History
from scglib.grid.memory import Document, features_of
from scglib.grid.parameters import Hmm
from scglib.report.words import layer_words
from scglib.settings.stages import show
from scglib.store.draft import Draft, previous_state
from scglib.store.models import Trained, read_model, write_model
from scglib.store.snapshot import PathLike, Snapshot

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from scglib.spark.frames import DataFrame


class GridModel:
    """One grid, from `SequentialGrid.fit` or `load`. A cell's id is (z * Y + y) * X + x.

    Documents given as lists are taken as they are. Words outside the vocabulary are skipped, and a
    sentence with none left still takes a step.
    """

    def __init__(self, trained: Trained) -> None:
        self._trained = trained

    @classmethod
    def load(cls, path: PathLike) -> "GridModel":
        return cls(read_model(Snapshot.open(path, "model")))

    def save(self, path: PathLike) -> None:
        """Store the model in a folder, as the successor of any model that is there."""
        with Draft(path, "model", previous_state(path, "model")) as draft:
            write_model(self._trained, draft)

    @property
    def vocabulary(self) -> list[str]:
        """The words, by falling count and then in order."""
        return self._trained.vocabulary.terms

    @property
    def grid(self) -> tuple[int, int, int]:
        return self._trained.fit.parameters.geometry.shape

    @property
    def window(self) -> tuple[int, int]:
        return self._trained.fit.parameters.geometry.window

    @property
    def history(self) -> History:
        """`.objective` and `.log_likelihood` by iteration, and `.stop_reason`."""
        return self._trained.fit.history

    def layer_words(self, n: int = 10) -> list[list[str]]:
        """Return the words that are most typical of each layer, first layer first."""
        return [[word for word, _ in words] for words in layer_words(self._trained, n)]

    def log_likelihood(self, documents: Iterable[Document]) -> np.ndarray:
        """Return the natural log of each document's probability."""
        from scglib.grid.inference import log_likelihoods  # loads the compiler

        return log_likelihoods(self._hmm, self._encode(documents))

    def posteriors(self, document: Document) -> np.ndarray:
        """Return the probability of each cell for each sentence, as (sentences, cells)."""
        from scglib.grid.inference import posteriors  # loads the compiler

        return posteriors(self._hmm, self._encode([document]), 0)

    def to_hmm(self) -> "tuple[np.ndarray, csr_matrix, np.ndarray]":
        """Return the start (cells,), P as a sparse (cells, cells), and h (cells, vocabulary)."""
        from scipy.sparse import csr_matrix

        parameters = self._trained.fit.parameters
        geometry = parameters.geometry
        moves = csr_matrix((parameters.moves, geometry.moves), (geometry.cells,) * 2, copy=True)
        return parameters.start.copy(), moves, parameters.histograms().T

    def transform(self, corpus: Any) -> "DataFrame":
        """Add `scg_log_likelihood`, `scg_tokens` and `scg_unknown` to a Corpus or DataFrame.

        A DataFrame that is not prepared has its text annotated as the model's own corpus was.
        """
        from scglib.spark import annotation, corpora, frames, scoring

        given = corpus.to_df() if isinstance(corpus, Corpus) else corpus
        frame, own = frames.require_frame(given, "a Corpus or DataFrame"), self._trained.annotator
        if corpora.is_prepared(frame):
            check_annotator(own, corpora.annotator_of(frame), "The model")
            return scoring.score_prepared(frame, self._trained)
        annotator = annotation.annotator_identity(own["name"] if own else "default")
        check_annotator(own, annotator, "The model")
        return scoring.score_text(frame, self._trained, annotator["name"])

    def __repr__(self) -> str:
        return (
            f"<GridModel {show(self.grid)}, window {show(self.window)}: "
            f"{len(self.vocabulary):,} words from {self._trained.documents:,} documents>"
        )

    @cached_property
    def _hmm(self) -> Hmm:
        return self._trained.fit.parameters.hmm()

    def _encode(self, documents: Iterable[Document]) -> Documents:
        return self._trained.vocabulary.encode(features_of(documents))[0]
