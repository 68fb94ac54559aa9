"""Learn storylines, and store them beside a grid."""

from collections import Counter
from dataclasses import replace
from operator import add

import pyarrow as pa

from scglib.analysis.scorer import with_speakers
from scglib.api.corpus.source import Source, StoredSource
from scglib.api.explore.learning import documents_of, plan_of
from scglib.api.explore.listed import Listed
from scglib.api.explore.sample import Sample
from scglib.errors import InputError
from scglib.parallel.storylines import learning
from scglib.parallel.storylines.centres import SAMPLED
from scglib.parallel.storylines.documents import last_hash_for
from scglib.parallel.workers import fold
from scglib.schema import SPEAKER
from scglib.settings.train import OF_STORYLINES, TrainSettings
from scglib.store.models import TrainedModel
from scglib.store.storyline_checkpoints import StorylineCheckpoints
from scglib.structure.emphasis import BY_SPEAKER, are_spoken_by
from scglib.structure.model import Structure
from scglib.structure.tree import families_of
from scglib.text.features.recipe import Recipe
from scglib.text.features.wording import SPOKEN_BY
from scglib.util.paths import AnyPath


def check_speaker(settings: TrainSettings, recipe: Recipe, source: Source | None) -> None:
    """Refuse, before any training, a speaker who says nothing in a sample of the documents."""
    named = settings.storylines_from or ""
    if not named.startswith(BY_SPEAKER):
        return
    if not source or SPEAKER not in recipe.columns:
        raise InputError(
            f"--storylines-from {named} needs documents that have speakers. Prepare them with "
            "--speaker-column, or give --storylines-from opening."
        )

    def speakers_in(batch: pa.RecordBatch) -> Counter[str]:
        return Counter(with_speakers(batch, recipe)["speakers"].flatten().drop_null().to_pylist())

    rows = source.rows(["tags"], [SPEAKER], last_hash=last_hash_for(SAMPLED / source.count()))
    counts = fold(rows, speakers_in, add)
    if not are_spoken_by(pa.array(list(counts), pa.string()), named).any():
        known = ", ".join(name.removeprefix(SPOKEN_BY) for name, _ in counts.most_common(5))
        raise InputError(
            f"--storylines-from {named} names no speaker. The commonest are: {known or 'none'}."
        )


def with_storylines(
    model: TrainedModel,
    source: Source | pa.RecordBatch,
    settings: TrainSettings,
    earlier: TrainedModel | None,
    given: Structure | None = None,
    home: AnyPath | None = None,
) -> TrainedModel:
    """Add these storylines, or learn some with checkpoints in `home`. Then count their members."""
    chosen = {key: getattr(settings, key) for key in OF_STORYLINES}
    model = replace(model, settings=model.settings | chosen, stored=None)
    model = replace(model, structure=None, listing=None)
    if settings.storylines == 0:
        return model
    plan = plan_of(model)
    checkpoints = None
    if home and isinstance(source, StoredSource):
        making = [plan, SPEAKER in model.recipe.columns, {**source.inputs, "corpus": None}]
        checkpoints = StorylineCheckpoints(home, making)
    structure = given or _kept(model, source, earlier)
    structure = structure or learning.learn(documents_of(model, source), plan, checkpoints)
    if not structure:
        return model
    model = replace(model, structure=structure)
    model = replace(model, listing=Listed(Sample(model, source)).listing(quoting=False))
    if checkpoints:
        checkpoints.clear()
    return model


def _kept(
    model: TrainedModel, source: Source | pa.RecordBatch, earlier: TrainedModel | None
) -> Structure | None:
    """An `earlier` model's storylines are kept, and its steps too, unless others are asked for."""
    if not earlier or not earlier.listing or not (kept := earlier.structure):
        return None
    changed = {key for key in OF_STORYLINES if model.settings[key] != earlier.settings[key]}
    plan = plan_of(model)
    if "storylines" in changed and plan.storylines != len(kept.lines):
        return None
    if "storylines_from" in changed and plan.source != kept.kinds.emphasis.source:
        return None
    if "families" in changed:
        kept = kept.with_families(families_of(kept.kinds, earlier.listing.sizes, plan.families))
    if "steps" in changed:
        return learning.with_new_steps(kept, documents_of(model, source), plan)
    return learning.carried_over(kept, documents_of(model, source), plan)
