"""Train a grid, in this process or on Spark."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from scglib.api.corpus.corpus import Corpus, source_of
from scglib.api.corpus.recipe import recipe_for, recipe_of
from scglib.api.explore.vetting import vetted
from scglib.api.keywords import public
from scglib.api.model.grids import GridEnsemble, GridModel, model_of
from scglib.api.train import fitting
from scglib.api.train.storylines import with_storylines
from scglib.api.train.task_fit import fit_by_tasks
from scglib.api.train.warm_start import check_fits, split_warm_start
from scglib.errors import InputError
from scglib.grid.in_process import Document, LocalEngine, features_of
from scglib.settings.train import TrainSettings
from scglib.util.paths import PathLike

if TYPE_CHECKING:
    from scglib.spark.runtime.map_tasks import DataFrame


class SequentialGrid:
    """The settings of a grid to be trained. `fit` trains it.

    Args:
        grid: The cells across, down and deep, as a tuple or as "8x8x5". Default: (8, 8, 5).
        window: The cells, across and down, that share words. By default it is a third of the grid.
        preset: "paper" selects the method as its paper states it. Default: "default".
        iterations: The most EM iterations. Default: 30.
        batches: Take this many steps in an iteration, each on a part of the documents. 1 is
            full-batch EM. By default, an iteration on a large corpus is one step on a sample.
        tolerance: Stop when the objective's relative gain is smaller. 0 never stops.
            Default: 1e-06.
        holdout: Hold out this share of the documents, and keep the iteration that is best on them.
            Default: 0.0.
        patience: With `holdout`, stop this many iterations after the best one. Default: 3.
        reserve: Measure order on about this many documents, at most a tenth of all, which EM leaves
            out. 0 does not measure it. Default: 500.
        storylines: How many storylines to learn; 0 for none. By default the documents decide.
        steps: How many steps each storyline has. By default its documents decide.
        seed: The seed of the starting point. Default: 0.
        ensemble: Train this many grids, from successive seeds. Default: 1.
        warm_start: Start from this model, or the one at this path. Its cells and storylines keep
            their ids, and its settings stand in for those that are not given.
        min_count: Leave out the words that fewer documents hold. Default: 5.
        max_vocabulary: Keep at most this many words. Default: 20000.
        stop_words: The words to leave out: "language" for its stop list, "english", "none", or a
            file with one on each line.
            "labels" counts every word, and only hides the stop list. Default: "labels".
        clusters: Add each word's Brown cluster as a feature. Default: False.
        cluster_count: How many Brown clusters to find. Default: 500.
        sentiment: Add each sentence's sentiment as a feature. Default: False.
        features: Your own columns that give features for each sentence.
        feature_weight: Count the sentiment, and your own features, this many times in a sentence.
            Default: 1.
        mixture: Learn which words to leave to a unigram model. Default: False.
        smoothing: The unigram's share in every cell. Default: 0.0.
        temper: Raise the words' probabilities to this power. Default: 1.0.
        anchor: How firmly training ties layers to position. 0 does not. Default: 60.0.
        sharing: How much of a cell's words are its column's and its layer's. By default it is
            higher where words say less of position.
        prior: The count that is added to a word in each cell, on average. Default: 0.02.
        move_prior: The count that is added to each move, start and end. Default: 0.01.
        start: "learned" or "uniform": where documents may begin. Default: "learned".
        end: "paths" learns where documents stop, for their paths alone. "learned" scores by it too,
            and "none" does not learn it. Default: "paths".
        init: "position" starts each layer from the words of its part of the documents, and "random"
            from noise. Default: "position".
        partitions: The tasks in an iteration. By default there is one for each core.
        table_bits: 16 halves the bytes that an iteration moves between machines, and rounds each
            number by up to 0.05%. Default: 32.
        work_dir: A scratch folder that the driver and every task can reach.
        driver_gb: The memory that the driver may use. By default it is the machine's.
        task_gb: The memory that a task may use. By default it is its share of the executor's.

    Example:
        >>> scglib.SequentialGrid(grid=(4, 4, 5), iterations=10)
        SequentialGrid(grid=[4, 4, 5], iterations=10)
    """

    @public()
    def __init__(
        self,
        grid: str | Sequence[int] | None = None,
        window: str | Sequence[int] | None = None,
        *,
        preset: str | None = None,
        iterations: int | None = None,
        batches: int | None = None,
        tolerance: float | None = None,
        holdout: float | None = None,
        patience: int | None = None,
        reserve: int | None = None,
        storylines: int | None = None,
        steps: int | None = None,
        seed: int | None = None,
        ensemble: int | None = None,
        warm_start: PathLike | GridModel | GridEnsemble | None = None,
        min_count: int | None = None,
        max_vocabulary: int | None = None,
        stop_words: PathLike | None = None,
        clusters: bool | None = None,
        cluster_count: int | None = None,
        sentiment: bool | None = None,
        features: str | Sequence[str] | None = None,
        feature_weight: int | None = None,
        mixture: bool | None = None,
        smoothing: float | None = None,
        temper: float | None = None,
        anchor: float | None = None,
        sharing: float | None = None,
        prior: float | None = None,
        move_prior: float | None = None,
        start: str | None = None,
        end: str | None = None,
        init: str | None = None,
        partitions: int | None = None,
        table_bits: int | None = None,
        work_dir: PathLike | None = None,
        driver_gb: float | None = None,
        task_gb: float | None = None,
    ) -> None:
        given, self._earlier = split_warm_start(locals())
        stored = self._earlier.settings if self._earlier else None
        self._settings = TrainSettings.resolve(given, stored)
        if self._earlier:
            check_fits(self._earlier, self._settings)

    @public()
    def fit(
        self, corpus: "Corpus | PathLike | DataFrame | Iterable[Document]"
    ) -> GridModel | GridEnsemble:
        """Train the grid by EM. A DataFrame or a selection needs Spark, and lists never do.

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
        batch = pa.RecordBatch.from_arrays([features], ["features"])
        earlier = earlier and vetted(earlier)
        trained = fitting.fit(
            LocalEngine([batch]), settings, recipe_for(settings), earlier, is_text=False
        )
        return model_of(with_storylines(trained, batch, settings, earlier))

    def __repr__(self) -> str:
        plain = TrainSettings().to_dict()
        changed = [f"{k}={v!r}" for k, v in self._settings.to_dict().items() if v != plain[k]]
        return f"SequentialGrid({', '.join(changed)})"
