"""Reading only some rows of a corpus's file."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scglib.store.parquet import Where, read_where
from tests.released import FORMAT_1, FORMAT_2


@pytest.mark.parametrize("corpus", [FORMAT_1 / "parquet" / "corpus", FORMAT_2 / "corpus"])
def test_chosen_rows_are_those_of_a_plain_read(corpus, tmp_path):
    files = sorted(corpus.rglob("documents/**/*.parquet"))
    table = pa.concat_tables(map(pq.ParquetFile.read, map(pq.ParquetFile, files)))
    pq.write_table(table, tmp_path / "groups.parquet", row_group_size=2)
    _, second, *_, last = table.select(["id", "sentences"]).to_pylist()
    expected = [second, last]

    where = Where.among("id", [row["id"] for row in expected])
    found = pa.Table.from_batches(
        read_where(tmp_path / "groups.parquet", ["id", "sentences"], where)
    )
    assert found.to_pylist() == expected
    assert "dictionary" not in str(found.schema)
