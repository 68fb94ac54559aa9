"""Where tasks run, when Spark is worth starting, and what it is started with."""

import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec

from scglib.errors import InputError
from scglib.parallel.processes import Processes
from scglib.parallel.workers import Here, Workers
from scglib.schema import ENGLISH, Identity
from scglib.store.draft import Draft
from scglib.store.snapshot import Storage
from scglib.text.annotators.registry import identity_of, needs_spark
from scglib.text.annotators.sparknlp.name import parse_name

# For each kind of work, the bytes of input that this process gets through before Spark would.
MOST_HERE = {
    "applying": 10_000_000,
    "scanning": 100_000_000,
    "counting": 500_000_000,
}


SMALL = 4_000_000  # bytes of text or of a corpus, that are done before other workers would start


def workers_for(size: float, *storage: Storage) -> Workers:
    """Choose this process for little work, then the user's Spark, or else this machine's cores.

    SCG_WORKERS overrules that. A Spark that this starts gets the jars for the `storage`.
    """
    usual = "here" if size < SMALL else "spark" if _has_spark() else "processes"
    place = os.environ.get("SCG_WORKERS") or usual
    if place == "spark":
        from scglib.spark.runtime import session, workers

        start_spark(*storage)
        return workers.SparkWorkers(session.get_session())
    if place not in ("here", "processes"):
        raise InputError(f"SCG_WORKERS must be here, processes or spark, not {place!r}.")
    is_childless = multiprocessing.current_process().daemon  # as a pool's or Celery's worker is
    return Here() if place == "here" or is_childless else Processes()


def start_for(*storage: Storage, annotator: str = "") -> None:
    """Start Spark with the jars that this storage and annotator need, unless one is running."""
    needed = frozenset[str]().union(*storage)
    if not needed and not needs_spark(annotator):
        return
    from scglib.spark.runtime import failures, session

    with failures.translate_spark_errors():
        if needs_spark(annotator):
            from scglib.spark.sparknlp.models import nlp_session

            nlp_session(parse_name(annotator), needed)
        else:
            session.get_session(needed)


def start_spark(*storage: Storage) -> None:
    from scglib.spark.runtime import failures, session

    with failures.translate_spark_errors():
        session.get_session(frozenset[str]().union(*storage))


def annotator_identity(name: str, language: str | None = None) -> Identity:
    """Return what a corpus remembers of its annotator. An unusable one raises InputError.

    Spark NLP's starts Spark, if none is running, since its jar cannot be added later.
    """
    if not needs_spark(name):
        return identity_of(name, language)
    if language not in (None, ENGLISH):
        raise InputError("The annotator sparknlp is for English. Give default or spacy:MODEL.")
    from scglib.spark.sparknlp import pipeline  # it needs py4j, which pyspark-client lacks

    return pipeline.identity(name)


def _has_spark() -> bool:
    """Tell whether a session runs, or spark-submit, Spark Connect or Databricks offers one."""
    if os.environ.keys() & {"PYSPARK_GATEWAY_PORT", "SPARK_REMOTE", "DATABRICKS_RUNTIME_VERSION"}:
        return True
    if not sys.modules.get("pyspark"):
        return False
    from scglib.spark.runtime import session

    return session.is_running()


def use_spark(work: str, size: int) -> bool:
    return size > MOST_HERE[work] and find_spec("pyspark") is not None


@contextmanager
def on_spark(*storage: Storage, draft: Draft | None = None) -> Iterator[None]:
    """Run Spark jobs, within `draft` if one is given, and explain their failures."""
    from scglib.spark.runtime import failures, session

    start_for(*storage, draft.storage if draft else frozenset())
    with draft or nullcontext(), failures.translate_spark_errors(), session.small_batches():
        yield
