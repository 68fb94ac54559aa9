"""Storylines as a stage of a `pyspark.ml` Pipeline."""

from typing import Any

from pyspark.ml import Estimator, Model
from pyspark.ml.functions import array_to_vector
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
    MLReadable,
    MLWritable,
)
from pyspark.sql import DataFrame

import scglib
from scglib.analysis.features import names_of
from scglib.api.apply.frames import on_spark_frame
from scglib.api.apply.tasks import Task, scorer_of
from scglib.api.keywords import naming_keywords
from scglib.errors import InputError
from scglib.ml import saving
from scglib.ml.params import RENAMED, Columns, Training, with_accessors, with_signature
from scglib.settings.prepare import NO_ID, ReadSettings
from scglib.spark.corpus.frames import own_column
from scglib.spark.runtime.map_tasks import column
from scglib.store.models import trained_of

__all__ = ["SequentialGrid", "SequentialGridModel"]

VECTOR = "scg_features"


@with_signature
@with_accessors
class SequentialGrid(Estimator, Training, DefaultParamsReadable, DefaultParamsWritable):
    """Learn a grid, storylines and steps from a column of text.

    Its Params are `inputCol`, `speakerCol`, `annotator`, `language`, and every keyword of
    `scglib.SequentialGrid` in camel case, such as `minCount`. `explainParams` describes them.
    Training sees only the columns that they name, so never a label.

    Example:
        >>> stages = [SequentialGrid(inputCol="text", iterations=20), classifier]
        >>> Pipeline(stages=stages).fit(frame).save(path)
    """

    def _fit(self, dataset: DataFrame) -> "SequentialGridModel":
        text, speaker = self.getOrDefault(self.inputCol), self.getOrDefault(self.speakerCol)
        with naming_keywords(**RENAMED):
            grid = scglib.SequentialGrid(**self._settings())
            names = dict.fromkeys(filter(None, [text, speaker, *self.getOrDefault("features")]))
            read = dataset.select(*(column(own_column(dataset, name)) for name in names))
            annotator, language = map(self.getOrDefault, (self.annotator, self.language))
            prepared = scglib.prepare(
                read, text, NO_ID, annotator, speaker_column=speaker, language=language
            )
            fitted = grid.fit(prepared)
        # As in Spark's own stages, a model has its estimator's uid.
        return SequentialGridModel(fitted, inputCol=text, speakerCol=speaker)._resetUid(self.uid)  # noqa: SLF001


@with_accessors
class SequentialGridModel(Model, Columns, MLReadable, MLWritable):
    """Add `scg_storyline`, `scg_name`, `scg_label`, `scg_steps` and the vector `scg_features`.

    `scg_status` says why a row has no result, in which case its vector is all zeros.

    Args:
        gridModel: A trained model, from `scglib.SequentialGrid.fit` or `GridModel.load`.
        inputCol: The column of texts, or of arrays of sentences. Default: "text".
        speakerCol: A column of arrays, with each sentence's speaker.

    Example:
        >>> SequentialGridModel(scglib.GridModel.load("out/model")).transform(frame)
    """

    def __init__(
        self,
        gridModel: "scglib.GridModel | scglib.GridEnsemble | None" = None,
        *,
        inputCol: str | None = None,
        speakerCol: str | None = None,
    ) -> None:
        super().__init__(inputCol=inputCol, speakerCol=speakerCol)
        self._grid = gridModel

    @property
    def gridModel(self) -> "scglib.GridModel | scglib.GridEnsemble":
        """The trained model, with its storylines, its map and every other method."""
        if self._grid is None:
            raise InputError("This stage has no model. Get one from `SequentialGrid.fit`.")
        return self._grid

    @property
    def featureNames(self) -> list[str]:
        """What each entry of `scg_features` is: "storyline 3", "step 3.7" or "cell 120"."""
        return names_of(scorer_of(trained_of(self.gridModel)))

    def _transform(self, dataset: DataFrame) -> DataFrame:
        text, speaker = self.getOrDefault(self.inputCol), self.getOrDefault(self.speakerCol)
        with naming_keywords(**RENAMED):
            reading = ReadSettings(text, NO_ID, group_by=NO_ID, speaker_column=speaker)
            rows = on_spark_frame(
                dataset, Task.of("features", trained_of(self.gridModel), {}), reading
            )
        names = [{"idx": n, "name": name} for n, name in enumerate(self.featureNames)]
        about = {"ml_attr": {"attrs": {"numeric": names}, "num_attrs": len(names)}}
        return rows.withColumn(VECTOR, array_to_vector(rows[VECTOR])).withMetadata(VECTOR, about)

    def write(self) -> DefaultParamsWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> DefaultParamsReader:
        return _Reader(cls)  # type: ignore[arg-type]


class _Writer(DefaultParamsWriter):
    instance: SequentialGridModel

    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        saving.save_files(self.instance.gridModel, self.sparkSession, f"{path}/data")


class _Reader(DefaultParamsReader):
    def load(self, path: str) -> Any:
        stage = super().load(path)
        stage._grid = saving.load_files(self.sparkSession, f"{path}/data")  # noqa: SLF001
        return stage
