"""What each platform needs of the session."""

import subprocess
import sys
from importlib.metadata import requires
from unittest.mock import Mock

import pytest
from pyspark.errors import PySparkException

from scglib import InputError
from scglib.api.outputs.spark_policy import on_spark
from scglib.spark.runtime import session
from scglib.spark.tables import catalog


@pytest.mark.parametrize(("spark_version", "java"), [("3.5.6", 21), ("4.1.2", 11), ("4.1.2", 25)])
def test_a_java_that_spark_fails_on_is_refused(monkeypatch, spark_version, java):
    monkeypatch.setattr(session.shutil, "which", lambda *_, **__: "java")
    monkeypatch.setattr(session, "_version", lambda _: 17)
    session.require_java(spark_version)
    monkeypatch.setattr(session, "_version", lambda _: java)
    with pytest.raises(InputError, match=f"not run on Java {java}. Install Java 17 "):
        session.require_java(spark_version)


def test_windows_is_pointed_to_wsl_unless_it_has_winutils(monkeypatch, tmp_path):
    monkeypatch.setenv("HADOOP_HOME", str(tmp_path))
    with pytest.raises(InputError, match=r"winutils.*WSL"):
        session.require_winutils("win32")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/winutils.exe").touch()
    session.require_winutils("win32")


def test_connect_without_its_packages_names_the_extra(monkeypatch):
    monkeypatch.setattr(session, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"\[connect\]"):
        session._require_connect()


def test_only_spark_nlp_imports_py4j_unguarded():
    code = """
import pkgutil, sys, pyspark.sql, scglib.spark
for name in [name for name in sys.modules if name.startswith("py4j")]:
    sys.modules[name] = None
for module in pkgutil.walk_packages(scglib.spark.__path__, "scglib.spark."):
    if "sparknlp" not in module.name:
        __import__(module.name)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_one_first_run_fetches_jars_while_another_waits():
    with session._fetching("a:b:1"), pytest.raises(TimeoutError):
        session._fetching("a:b:1").acquire(timeout=0)


def test_a_users_session_has_small_batches_only_while_a_stage_runs(spark, monkeypatch):
    key = "spark.sql.execution.arrow.maxRecordsPerBatch"
    monkeypatch.setattr(session, "_started", None)
    for theirs, during in (("10000", "2000"), ("77", "77"), ("2000", "2000")):
        spark.conf.set(key, theirs)
        with on_spark():
            assert spark.conf.get(key) == during
        assert spark.conf.get(key) == theirs


def test_a_table_with_a_row_filter_is_read_without_a_version(monkeypatch):
    spark = Mock()
    refusal = PySparkException("[ROW_LEVEL_SECURITY_FEATURE_NOT_SUPPORTED.TIME_TRAVEL]")
    spark.read.option().table().limit().collect.side_effect = refusal
    monkeypatch.setattr(catalog, "get_session", lambda: spark)
    monkeypatch.setattr(catalog, "_version", lambda _: 3)
    assert catalog.open_table("table:a.b") == (spark.read.table(), None)


def test_the_extras_bring_what_spark_and_intel_macs_need():
    listed = [line.replace('"', "'") for line in requires("scglib")]
    assert any(line.startswith("setuptools") and "extra == 'spark'" in line for line in listed)
    assert any(line.startswith("numba<0.63") and "darwin" in line for line in listed)
