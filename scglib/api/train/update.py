"""Train into a folder, unless the model there is already the one that is asked for."""

import logging
from dataclasses import replace
from typing import Literal, NamedTuple

from scglib.api.corpus.recipe import recipe_for, recipe_of, stop_entries
from scglib.api.corpus.source import StoredSource
from scglib.api.outputs.settings import Given, inherit, selection_of, settings_of
from scglib.api.train import fitting
from scglib.api.train.storylines import with_storylines
from scglib.api.train.task_fit import fit_by_tasks
from scglib.api.train.warm_start import check_fits, fits_onto, split_warm_start
from scglib.schema import ENGLISH
from scglib.settings.prepare import Selection
from scglib.settings.train import BUILT_IN_LISTS, OF_STORYLINES, TrainSettings
from scglib.store.checkpoints import CHECKPOINTS
from scglib.store.draft import Draft
from scglib.store.kinds import MODEL, ModelManifest
from scglib.store.models import TrainedModel, read_model, write_model
from scglib.text.features.recipe import Recipe
from scglib.util.paths import PathLike, remove_tree

logger = logging.getLogger(__name__)
IfChanged = Literal["anew", "keep", "continue"]  # what becomes of a model whose corpus has changed


class TrainPlan(NamedTuple):
    """All that training into a folder is asked for, resolved and checked."""

    draft: Draft[ModelManifest]
    settings: TrainSettings
    recipe: Recipe
    selection: Selection
    warm_start: TrainedModel | None

    @classmethod
    def of(cls, out: PathLike, given: Given) -> "TrainPlan":
        draft, (own, earlier) = Draft(out, MODEL), split_warm_start(given)
        if earlier:
            settings = inherit(TrainSettings, own, earlier.settings, quiet=True)
            check_fits(earlier, settings)
        else:
            settings = settings_of(TrainSettings, own, draft.previous)
        return cls(
            draft, settings, recipe_for(settings), selection_of(given, draft.previous), earlier
        )


def update_model(
    corpus: PathLike | StoredSource, plan: TrainPlan, if_changed: IfChanged = "anew"
) -> tuple[TrainedModel, bool]:
    """Return the model, and whether it was trained now. Other settings always train anew.

    A `corpus` that is already open must have the plan's selection.
    """
    draft, earlier = plan.draft, plan.warm_start
    if isinstance(corpus, StoredSource):
        source = corpus
    else:
        source = StoredSource.open(corpus, plan.selection)
    plan = plan._replace(recipe=recipe_of(plan.settings, source))
    if draft.previous and source.continues(draft.previous.manifest["inputs"]):
        stored = read_model(draft.previous)
        if _is_made_by(stored, plan):
            current = source.new_batches(stored.inputs) == []
            if (current or if_changed == "keep") and _wants_storylines(stored, plan, if_changed):
                with draft:
                    changed = with_storylines(stored, source, plan.settings, stored)
                    return replace(changed, stored=write_model(changed, draft)), True
            # A model that counted tokens is not what --min-count now asks for.
            if current and (stored.checked is not None or if_changed == "keep"):
                logger.info("The model is up to date")
                return stored, False
            if if_changed == "keep":
                logger.info("Keeping the model; --retrain trains it on")
                return stored, False
            earlier = stored if if_changed == "continue" else earlier
        elif if_changed == "continue" and not earlier and fits_onto(stored, plan.settings):
            earlier = stored
        del stored  # its tables are as large as those about to be made
    with draft:
        trained = fit_by_tasks(source, plan.settings, plan.recipe, earlier, draft)
        if plan.warm_start:  # so that the same command, with --retrain, knows its own model
            trained = replace(trained, inputs={**trained.inputs, "first_start": plan.warm_start.id})
        snapshot = write_model(trained, draft)
        remove_tree(draft.root / CHECKPOINTS)
    return replace(trained, stored=snapshot), True


def _wants_storylines(model: TrainedModel, plan: TrainPlan, if_changed: IfChanged) -> bool:
    """In a run that keeps a model of format 1, --storylines is only the page's, as it was."""
    own = TrainSettings.resolve({}, model.settings)
    differ = (own.storylines, own.steps) != (plan.settings.storylines, plan.settings.steps)
    return differ and ("storylines" in model.settings or if_changed != "keep")


def _is_made_by(model: TrainedModel, plan: TrainPlan) -> bool:
    """Tell whether the plan would give this grid. The number of partitions does not count."""
    ignored = {key: getattr(plan.settings, key) for key in ("partitions", *OF_STORYLINES)}
    own = TrainSettings.resolve({}, model.settings | ignored)
    starts = model.id, model.inputs.get("warm_start"), model.inputs.get("first_start")
    return (
        fitting.recorded(own) == fitting.recorded(plan.settings)
        and replace(model.recipe, classes={}) in (plan.recipe, _uninflected(plan))
        and (not plan.warm_start or plan.warm_start.id in starts)
    )


def _uninflected(plan: TrainPlan) -> Recipe:
    """The first release took a stop list's entries only as they were written."""
    if plan.settings.stop_words in BUILT_IN_LISTS:
        return plan.recipe
    written = map(str.lower, stop_entries(plan.settings.stop_words, ENGLISH))
    return replace(plan.recipe, stop_words=tuple(sorted(set(written))))
