"""Drop documents from a corpus's draft."""

from scglib.api.outputs.spark_policy import workers_for
from scglib.parallel.corpus.column_types import Fits, fits_of, in_common
from scglib.parallel.dropping import IsDropped, drop_rows
from scglib.parallel.scan import Scan
from scglib.store.draft import Draft
from scglib.store.parquet import Where


def drop_documents(draft: Draft, is_dropped: IsDropped) -> Fits | None:
    """Return what fits the columns of the documents that stay, or None if all of them do."""
    if not (corpus := draft.previous):
        return None
    workers = workers_for(corpus.size("documents"), corpus.storage)
    drop_rows(draft, "documents", workers, is_dropped)
    if not draft.dropped:
        return None
    stays = Where("id", lambda ids: ~is_dropped(ids))
    rows = Scan(workers, corpus.files("documents"), ["columns"], [stays])
    return in_common(rows.map(lambda batches: in_common(fits_of(b["columns"]) for b in batches)))
