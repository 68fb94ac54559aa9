"""Take documents out of a corpus for good."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, cast

import pyarrow as pa

from scglib.api.corpus.add import EMPTY, TABLES
from scglib.api.corpus.dropping import drop_documents
from scglib.api.outputs.drafts import draft_for
from scglib.errors import InputError, ScgError
from scglib.parallel.corpus.clashes import SAME_TEXT
from scglib.parallel.corpus.column_types import narrowest
from scglib.readers.records.build import clean
from scglib.schema import SKIPPED
from scglib.store.draft import Draft, now
from scglib.store.kinds import CORPUS, CorpusFields
from scglib.store.parquet import Where
from scglib.store.removed_ids import Ban, Bans, id_digest, table_of
from scglib.store.snapshot import Snapshot, StoredCorpus
from scglib.text.features.token_arrays import among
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
    earlier, held = Bans.of(corpus), {} if undo else _digests_held(corpus, asked)
    bans = _lifted(earlier, asked) if undo else _added(earlier, asked, held)
    not_found = [name for name in asked if name not in held and not earlier.has(name)]
    with draft:
        if (staying := drop_documents(draft, bans.cover)) is not None:
            fields["columns"] = narrowest(staying)
            fields["documents"] -= draft.dropped.total()
        skipped = corpus.read("skipped", SKIPPED)
        others = skipped if undo else _without_mention(skipped, asked)
        if draft.dropped or bans != earlier or len(others) < len(skipped):
            draft.write("removed", table_of(bans.rows))
            draft.write("skipped", others)
            _publish(draft, fields)
    if not_found:
        what = "were not being kept out" if undo else "are not in the corpus, and will be kept out"
        logger.warning(f'{len(not_found):,} of the ids {what}, such as "{not_found[0]}".')
    return Removal(draft.dropped.total(), not_found, len(bans.ids), fields["documents"])


def knows_any(path: PathLike, ids: Collection[str]) -> bool:
    """Tell whether a corpus, or a run's, holds or keeps out any of these ids."""
    corpus = Snapshot.find(to_path(path) / "corpus", CORPUS) or Snapshot.open(path, CORPUS)
    return any(map(Bans.of(corpus).has, ids)) or bool(_digests_held(corpus, ids))


def _digests_held(corpus: StoredCorpus, ids: Collection[str]) -> dict[str, str]:
    """Return the digest of the text of each of these ids that is in the corpus."""
    batches = corpus.rows_where("documents", Where.among("id", list(ids)), ["digest"])
    return {row["id"]: row["digest"] for batch in batches for row in batch.to_pylist()}


def _added(earlier: Bans, asked: Collection[str], held: dict[str, str]) -> Bans:
    new = (name for name in asked if name in held or not earlier.has(name))
    return Bans((*earlier.rows, *(Ban(id_digest(name), held.get(name), now()) for name in new)))


def _lifted(earlier: Bans, asked: Collection[str]) -> Bans:
    digests = set(map(id_digest, asked))
    return Bans(tuple(ban for ban in earlier.rows if ban.id_digest not in digests))


def _without_mention(skipped: pa.Table, ids: Collection[str]) -> pa.Table:
    """Leave out the records that had one of these ids, or that were copies of its text."""
    copies = [SAME_TEXT + name for name in ids]
    return skipped.filter(~among(skipped["id"], ids) & ~among(skipped["detail"], copies))


def _publish(draft: Draft, fields: CorpusFields) -> None:
    try:
        draft.publish(TABLES, fields, append=["documents"])
    except ScgError as error:
        if draft.table_format != "delta":
            raise
        raise ScgError(
            f"{error} (The ids may already be kept out, with their rows left.)"
        ) from error


def _checked(ids: Any) -> dict[str, None]:
    is_one = isinstance(ids, str | bytes) or not isinstance(ids, Iterable)
    listed = [ids] if is_one else list(ids)
    for name in listed:
        if not isinstance(name, str) and not hasattr(name, "__index__"):
            raise InputError(f"An id is a string or a whole number, not {type(name).__name__}.")
    if not (found := dict.fromkeys(filter(None, (clean(str(name)) for name in listed)))):
        raise InputError("No id was given. Name at least one.")
    return found
