"""A grid that is ready to iterate, for the benchmarks of EM."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from scglib.api.corpus.recipe import recipe_for
from scglib.api.train import fitting
from scglib.grid import em
from scglib.grid.documents import Documents
from scglib.grid.engine import Engine
from scglib.grid.geometry import Geometry
from scglib.grid.initial import initial_parameters
from scglib.grid.parameters import Parameters
from scglib.settings.evaluate import PLAIN
from scglib.settings.train import TrainSettings

# With no stop list, as in the paper. More tokens make it the harder case for a sparse kernel.
STORIES = TrainSettings.resolve(
    {**PLAIN, "grid": (15, 15, 6), "stop_words": "none", "tolerance": 0}
)


def start(engine: Engine, settings: TrainSettings) -> Parameters:
    """Encode the engine's documents as training does, and return the first parameters."""
    recipe = recipe_for(settings)
    vocabulary = fitting._vocabulary(engine, recipe.features, settings)

    def encoder(batch: pa.RecordBatch) -> tuple[Documents, np.ndarray]:
        return vocabulary.encode(recipe.features(batch))[0], fitting.held_out(
            batch, settings.holdout
        )

    geometry = Geometry(settings.grid, settings.window_size)
    survey = engine.encode(
        encoder, len(vocabulary.terms), geometry.layers, int(vocabulary.counts.sum())
    )
    return initial_parameters(geometry, survey, vocabulary.frequencies, settings, settings.seed)


def iterate(
    parameters: Parameters, expect: em.Expect, settings: TrainSettings, times: int = 1
) -> em.Fit:
    return em.fit(parameters, expect, replace(settings, iterations=times), lambda _: None)
