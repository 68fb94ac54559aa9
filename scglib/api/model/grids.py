"""A trained grid, or an ensemble of them."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from scglib.api.keywords import public
from scglib.api.model.applying import Applying
from scglib.api.model.exploring import Exploring
from scglib.errors import InputError
from scglib.grid.documents import Documents
from scglib.grid.em import History
from scglib.grid.in_process import Document, features_of
from scglib.listing.words import layer_words
from scglib.schema import Order
from scglib.settings.train import show_size
from scglib.store.draft import Draft
from scglib.store.kinds import MODEL
from scglib.store.models import TrainedModel, read_model, trained_of, write_model
from scglib.store.snapshot import Snapshot
from scglib.util.paths import PathLike

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Model(Applying, Exploring):
    """What a grid and an ensemble both do.

    Text is annotated as the model's corpus was, and features are taken as they are. Words outside
    the vocabulary are skipped, and a sentence with none left still takes a step.

    To give speakers or other features, make a document a dict of its columns, or use a pandas
    DataFrame. Rows of turns are grouped as the model's corpus was, if they have its columns.
    """

    @public()
    def save(self, path: PathLike) -> None:
        """Store the model, as the successor of any model that is in the folder.

        Args:
            path: A folder or a URI.

        Example:
            >>> model.save("copy")
            >>> scglib.GridModel.load("copy").id == model.id
            True
        """
        with Draft(path, MODEL) as draft:
            write_model(self._trained, draft)

    @property
    def id(self) -> str:
        """The name that result rows know this model by. Saving and copying keep it."""
        return self._trained.id

    @property
    def vocabulary(self) -> list[str]:
        """The words and other features, by falling count and then in order."""
        return self._trained.vocabulary.terms

    @property
    def grid(self) -> tuple[int, int, int]:
        """The cells across, down and deep."""
        return self._trained.fit.parameters.geometry.shape

    @property
    def window(self) -> tuple[int, int]:
        """The cells, across and down, that share words."""
        return self._trained.fit.parameters.geometry.window

    @property
    def order(self) -> Order | None:
        """How much order held-out documents showed, as `info` gives it. None if not measured."""
        return self._trained.order and self._trained.order.copy()

    @public()
    def layer_words(self, n: int = 10) -> list[list[str]]:
        """List the words that are most typical of each layer.

        Args:
            n: The most words for a layer.

        Returns:
            A list of words for each layer, the first layer first.

        Example:
            >>> [len(words) for words in model.layer_words(3)]
            [3, 3, 3, 3, 3]
        """
        return [[word for word, _ in words] for words in layer_words(self._trained, n)]

    @public()
    def log_likelihood(self, documents: Iterable[Document]) -> np.ndarray:
        """Compute the exact likelihood of documents that are given as features.

        Args:
            documents: Each is a list of sentences, and each sentence a list of features.

        Returns:
            The natural logarithm of each document's probability.

        Example:
            >>> model.log_likelihood([[["police", "arrest"], ["judge", "sentence"]]]).shape
            (1,)
        """
        return self._scorer.log_likelihoods(self._encode(documents))

    def _repr_html_(self) -> str:
        return self.map()._repr_html_()

    def __repr__(self) -> str:
        members = f"{count} x " if (count := len(self._trained.fits)) > 1 else ""
        return (
            f"<{type(self).__name__} {members}{show_size(self.grid)}, "
            f"window {show_size(self.window)}: "
            f"{len(self.vocabulary):,} words from {self._trained.documents:,} documents>"
        )

    def _encode(self, documents: Iterable[Document]) -> Documents:
        batch = pa.RecordBatch.from_arrays([features_of(documents)], ["features"])
        return self._scorer.read(batch).documents


class GridModel(Model):
    """One grid, from `SequentialGrid.fit` or `load`. A cell's id is (z * Y + y) * X + x."""

    @classmethod
    @public()
    def load(cls, path: PathLike) -> "GridModel":
        """Open a stored model of one grid.

        Args:
            path: A folder or a URI.

        Returns:
            The model.

        Example:
            >>> scglib.GridModel.load("out/model").grid
            (4, 4, 5)
        """
        snapshot = Snapshot.open(path, MODEL)
        if (count := snapshot.manifest["members"]) > 1:
            raise InputError(f"{path} holds {count} grids. Open it with GridEnsemble.load.")
        return cls(read_model(snapshot))

    @property
    def history(self) -> History:
        """`.objective`, `.log_likelihood` and `.held_out` by iteration, and `.stop_reason`."""
        return self._trained.fit.history

    @property
    def proportions(self) -> np.ndarray | None:
        """In a mixture, β: the chance that each word of the vocabulary comes from the grid."""
        proportions = self._trained.fit.parameters.proportions
        return None if proportions is None else proportions.copy()

    @public()
    def posteriors(self, document: Document) -> np.ndarray:
        """Compute the probability of each cell for each sentence, over all paths.

        Args:
            document: A list of sentences, each a list of features.

        Returns:
            An array of shape (sentences, cells).

        Example:
            >>> model.posteriors([["police", "arrest"], ["judge", "sentence"]]).shape
            (2, 80)
        """
        return self._scorer.exact_models[0].posteriors(self._encode([document]))

    def to_hmm(self) -> "tuple[np.ndarray, csr_matrix, np.ndarray]":
        """Write the grid out as a plain hidden Markov model.

        With `end="learned"`, clusters or sentiment it has no such form, and raises `InputError`.

        Returns:
            The start (cells,), the moves as a sparse (cells, cells), and the words (cells,
            vocabulary).

        Example:
            >>> start, moves, words = model.to_hmm()
            >>> moves.shape
            (80, 80)
        """
        from scipy.sparse import csr_matrix

        parameters, recipe = self._trained.fit.parameters, self._trained.recipe
        ends = parameters.end is not None and parameters.scores_end
        if ends or recipe.classes or recipe.sentiment:
            why = "has an end model" if ends else "adds features to each sentence"
            raise InputError(f"This grid {why}, so three arrays cannot give its likelihood.")
        geometry = parameters.geometry
        moves = csr_matrix((parameters.moves, geometry.moves), (geometry.cells,) * 2, copy=True)
        return parameters.start.copy(), moves, parameters.emissions().T


class GridEnsemble(Model):
    """Grids from successive seeds. All of them score; paths and pictures come from the first."""

    @classmethod
    @public()
    def load(cls, path: PathLike) -> "GridEnsemble":
        """Open any stored model, even one of a single grid.

        Args:
            path: A folder or a URI.

        Returns:
            The model.

        Example:
            >>> scglib.GridEnsemble.load("out/model").grid
            (4, 4, 5)
        """
        return cls(trained_of(path))

    @cached_property
    def members(self) -> list[GridModel]:
        """Each grid, as a model of its own."""
        return [GridModel(self._trained.member(n)) for n in range(len(self._trained.fits))]


def model_of(trained: TrainedModel) -> GridModel | GridEnsemble:
    return GridModel(trained) if len(trained.fits) == 1 else GridEnsemble(trained)
