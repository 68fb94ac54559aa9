"""Describe a model's steps, with a real sentence for each if a corpus is at hand."""

import logging
from typing import Any

from scglib.api.corpus.source import Source, StoredSource
from scglib.api.explore.sample import Sample, source_for
from scglib.api.explore.vetting import own_corpus
from scglib.errors import InputError
from scglib.listing.describe import with_quotes
from scglib.store.models import TrainedModel
from scglib.structure.listing import Storyline

logger = logging.getLogger(__name__)


def quoted_storylines(model: TrainedModel, corpus: Any = None) -> list[Storyline]:
    """A model stores no text. Without a `corpus`, its own is used if that is where it was."""
    if not model.structure or not model.listing:
        raise InputError("This model stores no storylines. Train one with --preset default.")
    source = _own_source(model) if corpus is None else source_for(model, corpus)
    if not source:
        logger.info("There are no examples, since the model's corpus is not at hand")
        return model.listing.storylines
    each = Sample(model, source).members
    return with_quotes(model.listing.storylines, each)


def _own_source(model: TrainedModel) -> Source | None:
    found = own_corpus(model)
    return StoredSource(found) if found and found.manifest["documents"] else None
