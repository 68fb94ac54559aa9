"""Have an encoder read a sample of the documents. It runs here, so no executor needs it."""

import logging
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np
from loky import cpu_count

from scglib.parallel.storylines.documents import Documents, hashed, last_hash_for
from scglib.parallel.workers import Batches
from scglib.structure.emphasis import Emphasis
from scglib.structure.runs import joined
from scglib.structure.seeding import Meanings
from scglib.text.encoder import MOST_PIECES, Encoder
from scglib.text.features.wording import Wording
from scglib.util.wording import counted

logger = logging.getLogger(__name__)

MOST_ENCODED = 8_000  # documents, about


def meanings_of(documents: Documents, encoder: str, source: str) -> Meanings:
    """Encode the openings of the sentences that `source` lets decide a document's storyline."""
    recipe, emphasis = documents.recipe, Emphasis(source)

    def openings(batches: Batches) -> list[tuple[int, str]]:
        found = []
        for batch, hashes in hashed(batches, recipe):
            wording = Wording.of(batch, ())
            wording = wording.keeping(emphasis.chosen(wording))
            for hashed_id, (first, end) in zip(
                hashes.tolist(), pairwise(wording.document_edges), strict=True
            ):
                tokens = wording.forms.values_at(np.arange(first, min(end, first + MOST_PIECES)))
                found.append((hashed_id, joined(tokens)))
        return found

    rows = documents.rows(last_hash_for(MOST_ENCODED / documents.count))
    hashes, texts = zip(*sorted(chain.from_iterable(rows.map(openings))), strict=True)
    return Meanings(np.array(hashes), _encoded(encoder, texts))


@lru_cache(maxsize=1)  # trying other seeds or numbers of storylines needs the same again
def _encoded(encoder: str, texts: tuple[str, ...]) -> np.ndarray:
    logger.info(f"Encoding {counted(len(texts), 'document')} with {encoder}")
    return Encoder(encoder).encode(texts, cpu_count())
