"""Hold a model to its corpus: it may keep only the strings that enough documents hold now."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from scglib.api.corpus.source import Source, StoredSource
from scglib.api.explore.pruning import pruned
from scglib.api.explore.shared import counted_in, vouched_for
from scglib.errors import InputError, ScgError
from scglib.store.kinds import CORPUS
from scglib.store.models import TrainedModel
from scglib.store.snapshot import Snapshot, StoredCorpus
from scglib.util.wording import counted

logger = logging.getLogger(__name__)


def vetted(model: TrainedModel, source: Source | None = None) -> TrainedModel:
    """Return a model as it may be shown or handed on. What is stored does not change."""
    corpus, result = own_corpus(model, source), None
    if corpus:
        is_sound = model.checked is not None and not has_lost(corpus, model.checked)
        result = model if is_sound else held_to(corpus, model)
    elif model.checked is not None or model.annotator is None:  # lists are taken as they are
        result = model
    elif (result := pruned(model, vouched_for(model))) and result is not model:
        lost = len(model.vocabulary.terms) - len(result.vocabulary.terms)
        logger.warning(
            f"Leaving out {counted(lost, 'word')} of the model that may be one document's own. An "
            "earlier release trained it, and its corpus is not at hand. Train it again for them."
        )
    if not result:
        raise InputError("No word of this model is known to be in enough documents. Train again.")
    return result


def held_to(corpus: StoredCorpus, model: TrainedModel) -> TrainedModel | None:
    """Return the model without what too few documents hold, or None if no word would be left."""
    if not corpus.manifest["documents"]:
        return None
    result = pruned(model, counted_in(corpus, model))
    return result and replace(result, checked=corpus.manifest["batches"])


def has_lost(corpus: StoredCorpus, batches: Mapping[str, int]) -> bool:
    """Tell whether a document was removed or replaced since the corpus had these batches."""
    return not batches.items() <= corpus.manifest["batches"].items()


def own_corpus(model: TrainedModel, source: Source | None = None) -> StoredCorpus | None:
    """Find a model's corpus. In a run's folder it is beside the model, wherever that was moved."""
    origin = model.inputs.get("origin")
    if isinstance(source, StoredSource) and source.corpus.manifest["origin"] == origin:
        return source.corpus
    beside = [model.stored.root.parent / "corpus"] if model.stored else []
    for path in filter(None, [*beside, model.inputs.get("corpus")]):
        try:
            found = Snapshot.find(path, CORPUS)
        except (ScgError, OSError):  # a model may be far from where it was trained
            continue
        if found and found.manifest["origin"] == origin:
            return found
    return None
