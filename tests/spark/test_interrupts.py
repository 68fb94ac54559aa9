"""Py4J answers Ctrl-C by dropping its connections, so the next call to the JVM may fail."""

import os
import signal
import subprocess
import sys
from unittest.mock import Mock

import pytest
from py4j.protocol import Py4JNetworkError

import scglib
from scglib.errors import ScgError
from scglib.spark.runtime import session
from scglib.spark.runtime.failures import translate_spark_errors

DROPPED = "Answer from Java side is empty"


def interrupt_and_fail_to_clean_up(*_, **__):
    try:
        raise KeyboardInterrupt
    finally:
        raise Py4JNetworkError(DROPPED)


@pytest.fixture
def cancel(monkeypatch):
    """What cancels the jobs of a session that scglib started."""
    monkeypatch.setattr(session, "_started", started := Mock())
    return started.sparkContext.cancelAllJobs


def test_ctrl_c_in_a_job_stays_an_interrupt_and_cancels_the_job(cancel):
    with pytest.raises(KeyboardInterrupt), translate_spark_errors():
        interrupt_and_fail_to_clean_up()
    assert cancel.call_count == 1


def test_ctrl_c_as_spark_starts_stays_an_interrupt_and_keeps_its_handler(monkeypatch):
    def start(*_):
        signal.signal(signal.SIGINT, Mock())
        interrupt_and_fail_to_clean_up()

    handler = signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(
        session.SparkSession, "active", Mock(side_effect=session.PySparkException(""))
    )
    monkeypatch.setattr(session, "_start_local", start)
    with pytest.raises(KeyboardInterrupt):
        session.get_session()
    assert signal.getsignal(signal.SIGINT) is handler


def test_ctrl_c_that_sparks_own_handler_fails_on_stays_an_interrupt(monkeypatch, tmp_path):
    def start(_):
        os.write(2, b'  File "pyspark/core/context.py", line 408, in signal_handler\n')
        raise Py4JNetworkError(DROPPED)

    monkeypatch.setattr(session.SparkSession.Builder, "getOrCreate", start)
    monkeypatch.setattr(session.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(session, "require_java", Mock())
    monkeypatch.setattr(session, "_send_query_logs_to", Mock())
    monkeypatch.setattr(session, "log_file", None)
    with pytest.raises(KeyboardInterrupt):
        session._start_local((), {})


def test_a_command_exits_with_130_whatever_clean_up_fails(scg, monkeypatch, tmp_path):
    monkeypatch.setattr(scglib.Corpus, "open", interrupt_and_fail_to_clean_up)
    ran = scg("export", tmp_path)
    assert (ran.code, ran.err) == (130, "scg: interrupted. What was stored before is unchanged.\n")


def test_a_failure_after_an_interrupt_that_the_caller_caught_is_a_failure(cancel):
    try:
        raise KeyboardInterrupt
    except KeyboardInterrupt:
        with pytest.raises(ScgError, match=DROPPED), translate_spark_errors():
            raise Py4JNetworkError(DROPPED) from None
    assert cancel.call_count == 0


def test_jobs_are_cancelled_though_the_first_call_is_dropped(cancel):
    cancel.side_effect = [Py4JNetworkError(DROPPED), None]
    with pytest.raises(KeyboardInterrupt), translate_spark_errors():
        raise KeyboardInterrupt
    assert cancel.call_count == 2


def test_py4j_prints_nothing_of_the_connections_that_it_drops():
    code = """
import logging
from unittest.mock import Mock
from py4j.clientserver import ClientServerConnection
from py4j.java_gateway import GatewayClient
from py4j.protocol import Py4JNetworkError
from scglib.cli.console import reporting

def call(error):
    client = GatewayClient()
    client._get_connection = lambda: Mock(socket=None, send_command=Mock(side_effect=error))
    client.send_command("")

with reporting(quiet=False):
    try:
        call(KeyboardInterrupt)
    except KeyboardInterrupt:
        ClientServerConnection.shutdown_socket(Mock(close=Mock(side_effect=OSError)), 1, 2)
call(Py4JNetworkError("dropped"))
logging.error("of another library")
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "ERROR:root:of another library\n")
