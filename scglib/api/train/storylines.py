"""Learn storylines, and store them beside a grid."""

import logging
from dataclasses import replace

import pyarrow as pa

from scglib.api.corpus.source import Source
from scglib.api.explore.sample import Sample
from scglib.settings.train import TrainSettings
from scglib.store.models import TrainedModel
from scglib.structure.model import Structure, carried_over, learn

logger = logging.getLogger(__name__)


def with_storylines(
    model: TrainedModel,
    documents: Source | pa.RecordBatch,
    settings: TrainSettings,
    earlier: TrainedModel | None,
    given: Structure | None = None,
) -> TrainedModel:
    """Add these storylines, or learn some. Their listing also says where they lie in the grid."""
    chosen = {"storylines": settings.storylines, "steps": settings.steps}
    model = replace(model, settings=model.settings | chosen, stored=None)
    model = replace(model, structure=None, listing=None)
    if settings.storylines == 0:
        return model
    sample = Sample(model, documents)
    structure = given or _learned(sample.encoded.batch, settings, earlier, model.language)
    if not structure:
        return model
    return replace(model, structure=structure, listing=sample.listing(structure, quoting=False))


def _learned(
    sample: pa.RecordBatch, settings: TrainSettings, earlier: TrainedModel | None, language: str
) -> Structure | None:
    """An `earlier` model's storylines are kept, and its steps too, unless others are asked for."""
    kept = earlier.structure if earlier else None
    before = earlier.settings if earlier else {}
    if kept and settings.storylines not in (before["storylines"], len(kept.lines)):
        kept = None
    if kept and settings.steps == before["steps"]:
        return carried_over(kept, sample)
    logger.info(f"Learning {'steps' if kept else 'storylines'} from {len(sample):,} documents")
    return learn(sample, settings.storylines, settings.steps, settings.seed, kept, language)
