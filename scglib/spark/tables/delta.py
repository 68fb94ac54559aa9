"""Publish to a Delta table. The manifest is written first, and Delta's commit makes it current."""

import re
from collections.abc import Sequence

from pyspark.errors import ParseException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from scglib.readers.tabular.delta import require_deltalake
from scglib.schema import BATCH, IDS
from scglib.spark.runtime.failures import SPARK_ERRORS, lacks_delta, translate_spark_errors
from scglib.spark.runtime.session import get_session
from scglib.spark.tables.stored import address, read_delta, read_files, with_batch
from scglib.store.draft import DROPPED, Draft
from scglib.store.kinds import Fields
from scglib.store.snapshot import K, Snapshot
from scglib.util.paths import AnyPath, remove_tree

PROPERTIES = {
    "delta.enableDeletionVectors": "false",  # so that the files alone show the rows
    "delta.dataSkippingStatsColumns": BATCH,  # or the log would keep scraps of removed texts
}
CONFLICT = (
    r"(Concurrent\w+|ProtocolChanged|MetadataChanged)Exception"
    r"|DELTA_(CONCURRENT|PATH_EXISTS|PROTOCOL_CHANGED|METADATA_CHANGED)"
)


class DeltaDraft(Draft[K]):
    """Its first table is a Delta table. The small ones beside it are listed in the manifest."""

    table_format = "delta"

    def __enter__(self) -> "DeltaDraft[K]":
        require_deltalake()
        require_delta(get_session(self.storage))
        super().__enter__()
        return self

    def publish(self, tables: list[str], fields: Fields, append: Sequence[str] = ()) -> Snapshot[K]:
        main, manifest = tables[0], self.describe(tables, fields, append)
        manifest["tables"][main] = []
        self.claim({**manifest, "delta": {"table": main}})
        try:
            with translate_spark_errors():
                self._commit(main, main in append)
        except Exception as error:
            if re.search(CONFLICT, str(error.__cause__)):
                raise self.outrun() from None
            raise
        finally:
            for staged in (main, DROPPED):
                remove_tree(self.folder(staged))
        found = Snapshot.find(self.path, self.kind)
        if not found or self.state not in (found.manifest["state"], *found.manifest["batches"]):
            raise self.outrun()
        self.forget_caches()
        return found

    def _commit(self, table: str, append: bool) -> None:
        files, folder = self.files(table), self.root / table
        exists = self.previous and self.previous.delta_version(table) is not None
        if not files and not self.dropped:
            return
        rows = with_batch(read_files(files) if files else read_delta(folder).limit(0), self.state)
        if append and exists:
            self._merge(rows, folder)
            return
        writer = rows.write.format("delta").options(compression="zstd", **PROPERTIES)
        # Any one overwrite is whole, but a first append must not replace another writer's.
        writer = writer if append else writer.mode("overwrite").option("overwriteSchema", "true")
        writer.save(address(folder))

    def _merge(self, rows: DataFrame, folder: AnyPath) -> None:
        """A row with no batch asks for its id to be deleted."""
        rows = rows.to(read_delta(folder).schema)  # an older table has no place for dependencies
        if self.dropped:
            deleted = read_files(self.files(DROPPED), IDS).join(rows, "id", "left_anti")
            rows = rows.unionByName(deleted, allowMissingColumns=True)
        spark, view = rows.sparkSession, f"scg_{self.state}"
        rows.crossJoin(self._if_unchanged(folder)).createTempView(view)
        changes = f"WHEN MATCHED AND s.{BATCH} IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET *"
        try:
            spark.sql(
                f"MERGE INTO {sql_name(folder)} t USING {view} s ON t.id = s.id "
                f"{changes if self.dropped else ''} "
                f"WHEN NOT MATCHED AND s.{BATCH} IS NOT NULL THEN INSERT *"
            ).collect()
        finally:
            spark.catalog.dropTempView(view)

    def _if_unchanged(self, folder: AnyPath) -> DataFrame:
        """Return one row if the table is still as this job found it, and otherwise none.

        Delta sees only a commit that lands during the MERGE. This is read within it.
        """
        found = self.previous.manifest["batches"] if self.previous else {}
        known = F.col(BATCH).isin(list(found)) if found else F.lit(False)
        counts = read_delta(folder).agg(
            F.count("*").alias("held"), F.count_if(known).alias("known")
        )
        expected = sum(found.values())
        return counts.where((counts.held == expected) & (counts.known == expected)).select()


def vacuum(folder: AnyPath, hours: float, dry_run: bool) -> list[str]:
    """Run Delta's own VACUUM. A dry run returns the names of the files that would go."""
    require_delta(spark := get_session())
    statement = f"VACUUM {sql_name(folder)} RETAIN {hours:f} HOURS"
    rows = spark.sql(f"{statement} DRY RUN" if dry_run else statement)
    return [row[0].rpartition("/")[2] for row in rows.collect()]


def require_delta(spark: SparkSession) -> None:
    """Find out before the work is done. Only Delta's extension can parse this statement."""
    try:
        spark.sql("OPTIMIZE `scg has no such table`").collect()
    except ParseException:
        raise lacks_delta() from None
    except SPARK_ERRORS:
        pass


def sql_name(folder: AnyPath) -> str:
    return f"delta.`{address(folder).replace('`', '``')}`"
