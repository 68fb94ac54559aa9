"""Tell the user which entries of their stop list do nothing."""

import logging

import pyarrow as pa

from scglib.api.corpus.recipe import stop_entries
from scglib.grid.documents import by_document
from scglib.grid.engine import Engine
from scglib.text.features.recipe import Recipe
from scglib.text.features.token_arrays import among
from scglib.util.ragged import lists_of, starts_from, starts_of

logger = logging.getLogger(__name__)

NAMED = 20


def name_unmatched(engine: Engine, path: str, language: str) -> None:
    entries = stop_entries(path, language)
    listed = sorted(set().union(*entries.values()))

    def stopped(batch: pa.RecordBatch) -> pa.Array:
        words = by_document(Recipe().words_in(batch))
        are_listed = among(words.flatten(), listed)
        starts = starts_from(are_listed)[starts_of(words)]
        return lists_of(starts, words.flatten().filter(pa.array(are_listed)))

    found = set(engine.count(stopped, pa.string(), 1, len(listed) + 1)["term"].to_pylist())
    if idle := [entry for entry, features in entries.items() if not features & found]:
        more = f", and {len(idle) - NAMED:,} more" if len(idle) > NAMED else ""
        logger.warning(f"These entries of {path} match no word: {', '.join(idle[:NAMED])}{more}.")
