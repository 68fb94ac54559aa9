"""Train into a folder, unless the model there is already the one that is asked for."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from scglib.api.corpus.recipe import recipe_for, recipe_of
from scglib.api.corpus.source import StoredSource
from scglib.api.outputs.settings import Given, inherit, selection_of, settings_of
from scglib.api.train.decision import Asked, IfChanged, decide
from scglib.api.train.storylines import check_edits, check_speaker, with_storylines
from scglib.api.train.task_fit import fit_by_tasks
from scglib.api.train.warm_start import check_fits, split_warm_start
from scglib.errors import InputError
from scglib.settings.prepare import Selection
from scglib.settings.train import TrainSettings
from scglib.store.checkpoints import CHECKPOINTS
from scglib.store.draft import Draft
from scglib.store.kinds import MODEL, ModelManifest
from scglib.store.models import TrainedModel, read_model, write_model
from scglib.store.snapshot import StoredModel
from scglib.text.annotators.base import check_annotator
from scglib.util.paths import PathLike, remove_tree

logger = logging.getLogger(__name__)

KEEPING = "Keeping the model; --retrain trains it on"


class TrainPlan(NamedTuple):
    """All that training into a folder is asked for, resolved and checked."""

    draft: Draft[ModelManifest]
    settings: TrainSettings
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
        recipe_for(settings)  # a stop list that cannot be read shows now
        return cls(draft, settings, selection_of(given, draft.previous), earlier)


class Updated(NamedTuple):
    model: TrainedModel
    has_new_grid: bool = False
    has_new_storylines: bool = False
    added: Sequence[int] = ()  # the storylines that retraining found, beside those that it kept


def update_model(
    corpus: PathLike | StoredSource, plan: TrainPlan, if_changed: IfChanged = "anew"
) -> Updated:
    """Train what the stored model lacks. A `corpus` that is open must have the plan's selection."""
    source = (
        corpus if isinstance(corpus, StoredSource) else StoredSource.open(corpus, plan.selection)
    )
    draft, settings = plan.draft, plan.settings
    asked = Asked(settings, recipe_of(settings, source), plan.warm_start, if_changed)
    earlier, storylines = plan.warm_start, None
    # The model whose storylines are handed on need not be the one whose grid is.
    forerunner = _if_edited(draft.previous, source, earlier) or earlier
    if draft.previous and source.continues(draft.previous.manifest["inputs"]):
        stored = read_model(draft.previous)
        is_current = source.new_batches(stored.inputs) == []
        grid, keeps_storylines = decide(stored, asked, is_current)
        if grid == "keep" and keeps_storylines:
            logger.info("The model is up to date" if is_current else KEEPING)
            return Updated(stored)
        if grid == "keep":
            check_speaker(settings, asked.recipe, source)
            check_edits(settings, stored)
            with draft:
                home = draft.root / CHECKPOINTS
                changed = with_storylines(stored, source, settings, stored, home=home)
                snapshot = write_model(changed, draft)
                remove_tree(home)
            return Updated(replace(changed, stored=snapshot), False, True, _added(stored, changed))
        earlier = stored if grid == "continue" else earlier
        if grid == "continue" or (if_changed == "continue" and not plan.warm_start):
            forerunner = stored
        storylines = stored.structure if keeps_storylines else None
        del stored  # its tables are as large as those about to be made
    with draft:
        trained = fit_by_tasks(
            source, settings, asked.recipe, earlier, draft, storylines, forerunner
        )
        if plan.warm_start:  # so that the same command, with --retrain, knows its own model
            trained = replace(trained, inputs={**trained.inputs, "first_start": plan.warm_start.id})
        snapshot = write_model(trained, draft)
        remove_tree(draft.root / CHECKPOINTS)
    are_new = bool(trained.structure) and storylines is None
    return Updated(replace(trained, stored=snapshot), True, are_new, _added(forerunner, trained))


def _added(earlier: TrainedModel | None, model: TrainedModel) -> list[int]:
    """Return the ids of the storylines that a model has beside those that it has kept."""
    before, now = earlier and earlier.structure, model.structure
    if not before or not now:
        return []
    are_kept = all(
        n in now.lines and now.lines[n].label == own.label for n, own in before.lines.items()
    )
    return [number for number in now.lines if number not in before.lines] if are_kept else []


def _if_edited(
    previous: StoredModel | None, source: StoredSource, start: TrainedModel | None
) -> TrainedModel | None:
    """Return the model in the folder if it has edits, which no training may lose."""
    storylines = previous and previous.manifest["storylines"]
    if not previous or not storylines or not storylines["edits"]:
        return None
    check_annotator(previous.manifest["annotator"], source.annotator, "The edited model")
    edited = read_model(previous)
    if start and not _descends(edited, start):
        raise InputError(
            f"--warm-start would lose the edits of the model in {previous.path}. "
            "Choose another --out."
        )
    return edited


def _descends(model: TrainedModel, start: TrainedModel) -> bool:
    """Tell whether a model is another, or was trained from it, and has all of its edits."""
    ours, theirs = (
        [(change.made, change.command) for change in own.structure.changes] if own.structure else []
        for own in (model, start)
    )
    starts = model.id, model.inputs.get("warm_start"), model.inputs.get("first_start")
    return start.id in starts and ours[: len(theirs)] == theirs
