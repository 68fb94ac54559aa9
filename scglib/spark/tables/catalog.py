"""Users' own tables: names in the catalog, and Delta folders."""

import re

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from scglib.errors import InputError
from scglib.schema import BATCH
from scglib.spark.runtime.failures import SPARK_ERRORS, cause_of
from scglib.spark.runtime.session import get_session
from scglib.spark.tables.delta import require_delta, sql_name
from scglib.spark.tables.stored import read_delta
from scglib.util.paths import CATALOG, catalog_name, to_path

PART = r"`(?:[^`]|``)+`|[^.`]+"
NO_VERSIONS = "(ROW_LEVEL_SECURITY|COLUMN_MASK|FGAC_TIME_TRAVEL)\\w*_NOT_SUPPORTED"


def open_table(given: str) -> tuple[DataFrame, int | None]:
    """Return a table, and if it is a Delta table the version at which all of it will be read."""
    if (name := catalog_name(given)) is not None:
        return _open_named(_quoted(name))
    folder = to_path(given).absolute()
    require_delta(get_session())
    version = _version(sql_name(folder))
    return read_delta(folder, version), version


def write_named(rows: DataFrame, name: str, table_format: str) -> None:
    """Replace a table of results in the catalog. Anyone else's is refused."""
    spark, quoted = rows.sparkSession, _quoted(name)
    if table_format == "delta":
        require_delta(spark)
    exists = _exists(quoted)
    if exists and not {BATCH, "model", "status"} <= set(spark.table(quoted).columns):
        raise InputError(
            f"The table {name} holds something other than scglib's results. Choose another --out."
        )
    writer = rows.write.format(table_format).option("overwriteSchema", "true")
    writer.saveAsTable(quoted, mode="overwrite" if exists else "errorifexists")


def _open_named(name: str) -> tuple[DataFrame, int | None]:
    spark = get_session()
    if not _exists(name):
        raise InputError(f"Spark's catalog has no table {name}. Check the name, and your rights.")
    try:
        rows = spark.read.option("versionAsOf", version := _version(name)).table(name)
        rows.limit(0).collect()  # Spark Connect looks only when asked
        return rows, version
    except SPARK_ERRORS as error:
        # Databricks gives a table with a row filter or a mask neither history nor time travel.
        if not isinstance(error, AnalysisException) and not re.search(NO_VERSIONS, str(error)):
            raise
    return spark.read.table(name), None  # a view, or a table of another format, comes here too


def _exists(name: str) -> bool:
    try:
        return get_session().catalog.tableExists(name)
    except AnalysisException as error:
        raise InputError(f"Spark's catalog cannot look up {name}: {cause_of(error)}.") from None


def _version(name: str) -> int:
    return get_session().sql(f"DESCRIBE HISTORY {name} LIMIT 1").select("version").collect()[0][0]


def _quoted(name: str) -> str:
    """Quote each part, so that a name is never read as SQL."""
    if not re.fullmatch(rf"({PART})(\.({PART}))*", name):
        raise InputError(
            f"{CATALOG}{name} is not a table's name, such as {CATALOG}main.news.articles."
        )
    return ".".join(part if part[0] == "`" else f"`{part}`" for part in re.findall(PART, name))
