"""Decide what becomes of a stored model's grid, and of its storylines. Each is decided alone."""

from dataclasses import replace
from typing import Literal, NamedTuple

from scglib.api.train import fitting
from scglib.api.train.warm_start import fits_onto
from scglib.schema import SPEAKER
from scglib.settings.train import OF_STORYLINES, TrainSettings
from scglib.store.models import TrainedModel
from scglib.text.features.recipe import Recipe

IfChanged = Literal["anew", "keep", "continue"]  # what becomes of a model whose corpus has changed


class Asked(NamedTuple):
    settings: TrainSettings
    recipe: Recipe
    warm_start: TrainedModel | None
    if_changed: IfChanged


class Decision(NamedTuple):
    grid: Literal["keep", "continue", "anew"]
    keeps_storylines: bool


def decide(stored: TrainedModel, asked: Asked, has_same_documents: bool) -> Decision:
    may_stay = has_same_documents or asked.if_changed == "keep"
    is_same_grid = _gives_its_grid(stored, asked)
    are_same_storylines = all(
        stored.settings[key] == getattr(asked.settings, key) for key in (*OF_STORYLINES, "seed")
    ) and (SPEAKER in stored.recipe.columns) == (SPEAKER in asked.recipe.columns)
    # A model that counted tokens is not what --min-count asks for, so only a run keeps it.
    is_sound = stored.checked is not None
    if (
        may_stay
        and is_same_grid
        and (is_sound or asked.if_changed == "keep" or not are_same_storylines)
    ):
        return Decision("keep", are_same_storylines)
    keeps_storylines = may_stay and are_same_storylines and is_sound and not asked.warm_start
    can_go_on = is_same_grid or (not asked.warm_start and fits_onto(stored, asked.settings))
    goes_on = asked.if_changed == "continue" and can_go_on
    return Decision("continue" if goes_on else "anew", keeps_storylines)


def _gives_its_grid(stored: TrainedModel, asked: Asked) -> bool:
    """The number of partitions does not count."""
    ignored = {key: getattr(asked.settings, key) for key in ("partitions", *OF_STORYLINES)}
    settings = TrainSettings.resolve({}, stored.settings | ignored)
    starts = stored.id, stored.inputs.get("warm_start"), stored.inputs.get("first_start")
    return (
        fitting.recorded(settings) == fitting.recorded(asked.settings)
        and replace(stored.recipe, classes={}) == asked.recipe
        and (not asked.warm_start or asked.warm_start.id in starts)
    )
