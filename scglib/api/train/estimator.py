"""Train a grid, in this process or on Spark."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from scglib.api.corpus.corpus import Corpus, source_of
from scglib.api.corpus.recipe import recipe_for, recipe_of
from scglib.api.explore.vetting import vetted
from scglib.api.keywords import public, with_settings
from scglib.api.model.grids import GridEnsemble, GridModel, model_of
from scglib.api.train import fitting
from scglib.api.train.storylines import check_edits, check_speaker, with_storylines
from scglib.api.train.task_fit import fit_by_tasks
from scglib.api.train.warm_start import check_fits, split_warm_start
from scglib.errors import InputError
from scglib.grid.documents import lots_of
from scglib.grid.in_process import Document, LocalEngine, features_of
from scglib.settings.train import TrainSettings
from scglib.util.paths import PathLike

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from scglib.api.keyword_types import TrainKeywords
    from scglib.spark.runtime.map_tasks import DataFrame


@with_settings(TrainSettings)
class SequentialGrid:
    """The settings of a grid to be trained, and of its storylines. `fit` trains them.

    Example:
        >>> scglib.SequentialGrid(grid=(4, 4, 5), iterations=10)
        SequentialGrid(grid=[4, 4, 5], iterations=10)
    """

    @public(TrainSettings)
    def __init__(
        self,
        grid: str | Sequence[int] | None = None,
        window: str | Sequence[int] | None = None,
        **settings: "Unpack[TrainKeywords]",
    ) -> None:
        given, self._earlier = split_warm_start({"grid": grid, "window": window, **settings})
        stored = self._earlier.settings if self._earlier else None
        self._settings = TrainSettings.resolve(given, stored)
        if self._earlier:
            check_fits(self._earlier, self._settings)

    @public()
    def fit(
        self, corpus: "Corpus | PathLike | DataFrame | Iterable[Document]"
    ) -> GridModel | GridEnsemble:
        """Train the grid by EM. Only a DataFrame needs Spark.

        Args:
            corpus: A Corpus, its path, or a DataFrame from `prepare`. Or a list of documents, each
                a list of sentences, each a list of features, which are taken as given: no stop list
                applies.

        Returns:
            A `GridModel`, or a `GridEnsemble` if `ensemble` is above 1.

        Example:
            >>> documents = [[["be", "born"], ["study", "piano"]]]
            >>> scglib.SequentialGrid((3, 3, 2), min_count=1).fit(documents).vocabulary
            ['be', 'born', 'piano', 'study']
        """
        settings, earlier = self._settings, self._earlier
        given: Any = corpus
        if isinstance(given, Corpus | str | os.PathLike) or hasattr(given, "mapInArrow"):
            recipe = recipe_of(settings, source := source_of(given))
            return model_of(fit_by_tasks(source, settings, recipe, earlier, None))
        features = features_of(given)
        if not len(features):
            raise InputError("The collection is empty: there are no documents to train on.")
        if settings.features:
            raise InputError("Lists have no columns. Put your features into the sentences' lists.")
        if settings.stop_words != "labels":
            settings = replace(settings, stop_words="none")
        check_speaker(settings, recipe := recipe_for(settings), None)
        check_edits(settings, earlier)
        ids = pa.array(lots_of(features)).cast(pa.string())  # so that their order has no effect
        batch = pa.RecordBatch.from_arrays([ids, features], ["id", "features"])
        earlier = earlier and vetted(earlier)
        trained = fitting.fit(LocalEngine([batch]), settings, recipe, earlier, is_text=False)
        return model_of(with_storylines(trained, batch, settings, earlier))

    def __repr__(self) -> str:
        plain = TrainSettings().to_dict()
        changed = [f"{k}={v!r}" for k, v in self._settings.to_dict().items() if v != plain[k]]
        return f"SequentialGrid({', '.join(changed)})"
