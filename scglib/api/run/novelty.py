"""Watch the share of a night's new documents that follow no storyline."""

import logging
from operator import add

import numpy as np
import pyarrow as pa

from scglib.api.apply.tasks import reader_of
from scglib.api.corpus.source import StoredSource
from scglib.api.explore.learning import documents_of
from scglib.api.train.update import Updated
from scglib.parallel.storylines.documents import last_hash_for
from scglib.parallel.workers import fold
from scglib.store.snapshot import StoredResults
from scglib.structure.kinds import NONE

logger = logging.getLogger(__name__)

MOST_COUNTED = 50_000  # documents, about
# Documents that training never saw fit a little less well, so a rise must be this much:
LEAST_RISE, LEAST_RATIO = 0.02, 1.5
BY_CHANCE = 0.001


def unassigned_among_new(
    updated: Updated, source: StoredSource, scores: StoredResults | None
) -> float | None:
    """Return that share among the documents that the earlier `scores` lack, and warn of a rise.

    It is None if there is no such document, or no storyline.
    """
    model, inputs = updated.model, scores.manifest["inputs"] if scores else {}
    if not (structure := model.structure) or not model.listing:
        return None
    if not source.continues(inputs) and updated.has_new_storylines:
        return model.listing.unassigned  # all are new, and training has counted them
    batches = source.corpus.manifest["batches"]
    new = [batch for batch in batches if batch not in inputs.get("batches", ())]
    if not (most := sum(batches[batch] for batch in new)):
        return None
    reader = reader_of(model)
    rows = documents_of(model, source, new).rows(last_hash_for(MOST_COUNTED / most))

    def count(batch: pa.RecordBatch) -> np.ndarray:
        encoded = reader.read(batch)
        follow = (structure.storylines(encoded.batch) != NONE) & encoded.usable
        return np.array([np.sum(~follow), len(follow)])

    if not rows.count():  # a selection may take none of them
        return None
    unassigned, total = fold(rows, count, add).tolist()
    if has_risen(unassigned, total, usual := model.usually_unassigned):
        advice = "" if updated.has_new_grid else " If a new kind has come, --retrain will add it."
        logger.warning(
            f"{unassigned / total:.1%} of the new documents follow no storyline, against "
            f"{usual:.1%} before.{advice}"
        )
    return unassigned / total


def has_risen(unassigned: int, total: int, usual: float) -> bool:
    from scipy.stats import binom

    limit = min(max(usual + LEAST_RISE, LEAST_RATIO * usual), (1 + usual) / 2)
    is_chance = binom.sf(unassigned - 1, total, max(usual, LEAST_RISE / 2)) > BY_CHANCE
    return unassigned > limit * total and not is_chance
