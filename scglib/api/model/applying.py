"""A model's methods for new documents."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from scglib.analysis.alignment import Alignment
from scglib.analysis.endings import Ranking
from scglib.analysis.forecast import Forecast
from scglib.analysis.ordering import Reordering
from scglib.analysis.scorer import Scorer
from scglib.analysis.scores import Score
from scglib.api.apply import frame_kinds, frames, local_batches, values
from scglib.api.apply.frame_kinds import ArrowFrame
from scglib.api.apply.tasks import Task, scorer_of
from scglib.api.corpus.corpus import Corpus, source_of
from scglib.api.explore.learning import with_count
from scglib.api.explore.quotes import quoted_storylines
from scglib.api.keywords import public
from scglib.api.sketches.index import SketchIndex
from scglib.errors import InputError
from scglib.grid.in_process import Document, features_of
from scglib.readers.records.build import clean
from scglib.settings.apply import TASKS as TASK_SETTINGS
from scglib.settings.apply import (
    AlignSettings,
    EndingsSettings,
    NextSettings,
    ReorderSettings,
    ScoreSettings,
)
from scglib.settings.prepare import ReadSettings
from scglib.store.models import ModelHandle, TrainedModel
from scglib.structure.listing import Storyline
from scglib.util.paths import PathLike
from scglib.util.rows import Rows

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack

    from scglib.api.keyword_types import TransformKeywords
    from scglib.spark.runtime.map_tasks import DataFrame

# A text, its sentences, each sentence's features, or a row's columns.
Text = str | Iterable[str] | Document | Mapping[str, Any]


class Applying(ModelHandle):
    @public(ScoreSettings, ReadSettings)
    def score(
        self,
        documents: "Iterable[Text] | pd.DataFrame | ArrowFrame",
        shuffles: int | None = None,
        text_column: str | None = None,
    ) -> Rows[Score]:
        """Say how likely each document is, and how much its order matters.

        Args:
            documents: A DataFrame of pandas or polars, or any frame that offers Arrow's stream
                interface. Or a list or Series in which each is a text, a list of its sentences, a
                list of each sentence's features, or a dict of its columns.

        Returns:
            A score for each document. Groups of turns are in the order of their first rows.

        Example:
            >>> told, reversed_ = model.score([story, story[::-1]])
            >>> told.coherence > reversed_.coherence
            True
        """
        batches = values.batches_of(documents, self._trained, ReadSettings(text_column))
        worker = Task.of("score", self._trained, {"shuffles": shuffles}).worker(self._scorer)
        return Rows(Score, (row for batch in batches for row in worker(batch)))

    @public(AlignSettings)
    def align(self, document: Text, salient: int | None = None) -> Alignment:
        """Place each sentence of a document in the grid, on the likeliest path.

        Args:
            document: A text, a list of its sentences, a list of each sentence's features, a dict of
                its columns, or a DataFrame of its row or its turns.

        Returns:
            Its storyline, and each sentence's step, cell and salient words.

        Example:
            >>> first, *_, last = model.align(story).sentences
            >>> first.z < last.z
            True
        """
        return self._do("align", values.one_batch(document, self._trained), salient=salient)

    @public(ReorderSettings)
    def reorder(self, document: Text, beam: int | None = None) -> Reordering:
        """Put a document's sentences in the order that scores best.

        Args:
            document: A text, a list of its sentences, a list of each sentence's features, a dict of
                its columns, or a DataFrame of its row or its turns.

        Returns:
            That order, with its score and the given order's.

        Example:
            >>> model.reorder(story[::-1]).sentences == story
            True
        """
        return self._do("reorder", values.one_batch(document, self._trained), beam=beam)

    @public(EndingsSettings)
    def endings(
        self,
        story: Text,
        endings: Text,
        sketches: PathLike | SketchIndex | None = None,
        pmi_weight: float | None = None,
    ) -> Ranking:
        """Rank the candidates for a story's last sentence.

        Args:
            story: A text, a list of its sentences, a list of each sentence's features, a dict of
                its columns, or a DataFrame of its row or its turns.
            endings: A list of sentences if the story is text, and otherwise a list of lists of
                features.

        Returns:
            Each ending's rank and scores, and the number of the best.

        Example:
            >>> model.endings(story[:-1], ["The river rose.", story[-1]]).best
            1
        """
        is_table = frame_kinds.is_frame(story)
        story, listed = story if is_table else values.listed(story), values.listed(endings)
        textual = is_table or values.is_textual(story or listed)
        if not isinstance(listed, list) or (listed and values.is_textual(listed) != textual):
            raise InputError(
                "Give the endings as a list: of sentences if the story is text, and otherwise of "
                "lists of features."
            )
        batch = values.one_batch(story if is_table or not textual else story or "", self._trained)
        if textual:
            annotator = local_batches.annotator_for(self._trained.annotator)
            column = local_batches.annotate([{"split": list(map(clean, listed))}], annotator)
        else:
            column = features_of([listed])
        batch = local_batches.appended(batch, "endings", column)
        return self._do("endings", batch, sketches=sketches, pmi_weight=pmi_weight)

    @public(NextSettings)
    def next(
        self,
        document: Text,
        top: int | None = None,
        corpus: "Corpus | PathLike | DataFrame | None" = None,
    ) -> Forecast:
        """Say which steps an unfinished document is likely to take next.

        Args:
            document: A text, a list of its sentences, a list of each sentence's features, a dict of
                its columns, or a DataFrame of its row or its turns.
            corpus: Take the examples from this Corpus, path or prepared DataFrame. By default they
                are from the model's own corpus, if that is at hand.

        Returns:
            Its storyline so far, the likeliest next steps, and the chance that it ends here.

        Example:
            >>> forecast = model.next(story[:2])
            >>> forecast.next[0].step > forecast.step
            True
        """
        batch, job = (
            values.one_batch(document, self._trained),
            Task.of("next", self._trained, {"top": top}),
        )
        described = self._quoted if corpus is None else quoted_storylines(self._trained, corpus)
        return replace(job, described=described).worker(self._scorer)(batch)[0]

    @public(*TASK_SETTINGS)
    def transform(
        self,
        corpus: "Corpus | DataFrame | pd.DataFrame | ArrowFrame",
        task: str = "score",
        text_column: str | None = None,
        *,
        group_by: str | None = None,
        order_by: str | None = None,
        speaker_column: str | None = None,
        **settings: "Unpack[TransformKeywords]",
    ) -> Any:
        """Run a task on every row of a corpus or a DataFrame.

        `shuffles` is for "score", `salient` for "align", `beam` for "reorder", `top` for "next",
        and `ending_columns`, `sketches` and `pmi_weight` are for "endings".

        Args:
            corpus: A Corpus, or a Spark DataFrame that is prepared or has raw text. A DataFrame of
                pandas or polars needs no Spark, and gives one of its own kind. Any other frame that
                offers Arrow's stream interface gives an Arrow table.
            task: "score", "align", "storylines", "features", "next", "reorder" or "endings".
            text_column: The column that holds the text. By default it is "text", or else the
                obvious one.
            group_by: Make one document, and one row, of the rows that share this column's value.
                By default it is as in the model's corpus, if the columns are. "none" does not.
            order_by: With `group_by`, the column of numbers or times that orders the rows.
            speaker_column: The column that says who speaks each row or sentence.

        Returns:
            The rows with the results added: a column `scg_*` for each field of a score; for
            "storylines" and "features", `scg_storyline`, `scg_name`, `scg_steps` and more; or else
            one struct, `scg_alignment`, `scg_next`, `scg_reordering` or `scg_endings`.

        Example:
            >>> model.transform(corpus, "align").columns[-1]
            'scg_alignment'
        """
        job = Task.of(task, self._trained, settings)
        reading = ReadSettings(text_column, None, group_by, order_by, speaker_column)
        if task == "next":
            job = replace(job, described=self._quoted)
        if task == "storylines" and not self._trained.structure:
            job = replace(job, model=self._with_storylines_of(corpus))
        if frame_kinds.is_pandas_frame(corpus):
            return frames.on_pandas_frame(corpus, job, reading)
        if frame_kinds.is_frame(corpus) and not frame_kinds.is_spark_frame(corpus):
            return frames.on_arrow_frame(corpus, job, reading)
        from scglib.spark.runtime.map_tasks import require_frame

        rows = corpus.to_df() if isinstance(corpus, Corpus) else corpus
        return frames.on_spark_frame(require_frame(rows, "a Corpus or DataFrame"), job, reading)

    def _with_storylines_of(self, corpus: Any) -> TrainedModel:
        is_prepared = frame_kinds.is_spark_frame(corpus) and "sentences" in corpus.columns
        if not isinstance(corpus, Corpus) and not is_prepared:
            raise InputError("This model stores no storylines. Find some in prepared text.")
        return with_count(self._trained, source_of(corpus))

    @cached_property
    def _scorer(self) -> Scorer:
        return scorer_of(self._trained)

    @cached_property
    def _quoted(self) -> list[Storyline]:
        return quoted_storylines(self._trained)

    def _do(self, task: str, batch: pa.RecordBatch, **settings: Any) -> Any:
        return Task.of(task, self._trained, settings).worker(self._scorer)(batch)[0]
