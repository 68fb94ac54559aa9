"""Take documents out of a corpus for good."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, cast

import pyarrow as pa

from scglib.api.corpus.add import EMPTY, TABLES
from scglib.api.outputs.drafts import draft_for
from scglib.api.outputs.spark_policy import on_spark
from scglib.errors import InputError, ScgError
from scglib.parallel.corpus.column_types import narrowest
from scglib.readers.records.build import clean
from scglib.schema import REMOVED, STORED
from scglib.store.draft import now
from scglib.store.kinds import CORPUS, CorpusFields
from scglib.store.removed_ids import bans_of, held_by
from scglib.store.snapshot import Snapshot, StoredCorpus
from scglib.util.paths import PathLike, to_path

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Removal:
    """What `remove` did.

    Attributes:
        removed: The documents that were taken out just now.
        not_found: The ids that the corpus never held; with `undo`, that were not being kept out.
        kept_out: How many ids are now refused.
        documents: How many the corpus holds now.
    """

    removed: int
    not_found: list[str]
    kept_out: int
    documents: int


def remove_documents(path: PathLike, ids: Any, undo: bool = False) -> Removal:
    asked = _checked(ids)
    draft = draft_for(Snapshot.open(path, CORPUS).path, CORPUS)
    corpus = cast(StoredCorpus, draft.previous)
    fields = cast(CorpusFields, {key: corpus.manifest.get(key) for key in EMPTY})
    earlier = bans_of(corpus)
    if undo:
        banned = {name: earlier[name] for name in earlier if name not in asked}
    else:
        banned = dict.fromkeys(asked, now()) | earlier
    held = held_by(corpus, banned)
    not_found = [name for name in asked if name not in held and name not in earlier]
    if held or banned != earlier:
        with draft:
            draft.write("removed", pa.table([[*banned], [*banned.values()]], schema=REMOVED))
            if held:
                from scglib.spark.corpus import staged
                from scglib.spark.tables import drop_rows, stored

                with on_spark(draft.storage):
                    listed = stored.read_files(draft.files("removed"), REMOVED)
                    kept = drop_rows.drop_rows(draft, "documents", STORED, listed)
                    fields["columns"] = narrowest(staged.fits_in(kept))
            fields["documents"] -= draft.dropped.total()
            try:
                draft.publish(TABLES, fields, append=["documents", "skipped"])
            except ScgError as error:
                if draft.table_format != "delta":
                    raise
                raise ScgError(
                    f"{error} (The ids may already be kept out, with their rows left.)"
                ) from error
    if not_found:
        what = "were not being kept out" if undo else "are not in the corpus, and will be kept out"
        logger.warning(f'{len(not_found):,} of the ids {what}, such as "{not_found[0]}".')
    return Removal(len(held), not_found, len(banned), fields["documents"])


def knows_any(path: PathLike, ids: Collection[str]) -> bool:
    """Tell whether a corpus, or a run's, holds or keeps out any of these ids."""
    corpus = Snapshot.find(to_path(path) / "corpus", CORPUS) or Snapshot.open(path, CORPUS)
    return bool(bans_of(corpus).keys() & set(ids) or held_by(corpus, ids))


def _checked(ids: Any) -> dict[str, None]:
    is_one = isinstance(ids, str | bytes) or not isinstance(ids, Iterable)
    listed = [ids] if is_one else list(ids)
    for name in listed:
        if not isinstance(name, str) and not hasattr(name, "__index__"):
            raise InputError(f"An id is a string or a whole number, not {type(name).__name__}.")
    if not (found := dict.fromkeys(filter(None, (clean(str(name)) for name in listed)))):
        raise InputError("No id was given. Name at least one.")
    return found
