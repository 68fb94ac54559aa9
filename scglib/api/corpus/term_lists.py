"""A Parquet table with a list of the user's own terms for each id, which needs no corpus."""

import pyarrow as pa
import pyarrow.compute as pc

from scglib.api.outputs.spark_policy import workers_for
from scglib.errors import InputError
from scglib.parallel.scan import Scan
from scglib.parallel.sketch import Read
from scglib.parallel.workers import Rows
from scglib.readers.files.discover import find_inputs
from scglib.schema import STRINGS, require_column
from scglib.store.kinds import Inputs
from scglib.store.parquet import schema_of
from scglib.text.features.terms import TermKind, own_terms
from scglib.util.paths import to_path


class TermLists:
    """Like a DataFrame it has no identity, so sketches that are made from it are made anew."""

    annotator = None

    def __init__(self, path: str) -> None:
        found = find_inputs([path])[0]
        self.files, self.size = [to_path(own.path) for own in found], sum(own.size for own in found)
        self.inputs: Inputs = {}
        try:
            self.types = {field.name: field.type for field in schema_of(self.files[0])}
        except InputError:
            raise InputError(
                f"{path} is neither a corpus nor Parquet. `scg prepare` makes a corpus."
            ) from None

    def new_batches(self, earlier: Inputs) -> None:
        return None

    def terms(self, kind: TermKind, batches: list[str] | None = None) -> tuple[Rows, Read]:
        require_column(name := kind.user_column, list(self.types))
        is_list = pa.types.is_list(held := self.types[name]) or pa.types.is_large_list(held)
        if pa.types.is_nested(held.value_type if is_list else held):
            raise InputError(
                f'The column "{name}" is of type {held}, and a list of terms is needed.'
            )
        wanted = STRINGS if is_list else pa.string()

        def read(batch: pa.RecordBatch) -> pa.Array:
            cells = batch[name] if name in batch.schema.names else pa.nulls(len(batch))
            return own_terms(cells.cast(wanted), as_codes=True)

        return self._scan(["id", name]), read

    def _scan(self, columns: list[str]) -> Scan:
        if "id" not in self.types:
            raise InputError("The table needs a column named id, with a value for each row.")
        rows = Scan(workers_for(self.size), self.files, columns)
        ids = pa.chunked_array([part.cast(pa.string()) for part in rows.column("id")], pa.string())
        if not len(ids):
            raise InputError("The table is empty.")
        names, counts = pc.value_counts(ids).flatten()
        if ids.null_count or len(names) < len(ids):
            repeated = (
                f'The id "{names[pc.index(counts, pc.max(counts)).as_py()]}" is in several rows'
            )
            what = "A row has no id" if ids.null_count else repeated
            raise InputError(f"{what}. Give one row for each document, with its own id.")
        return rows
