"""Real spark-submit, with executors that are processes of their own."""

import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyspark

import scglib
from tests import nights
from tests.support import QUICK_JVM

ROOT = Path(__file__).parents[2]


def below(process, word):
    """Return the processes that one has started and whose command has a word."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * any(word in part for part in child.cmdline())
    return found


def wait_until_idle(process):
    def seconds():
        total = 0
        for own in (psutil.Process(process.pid), *below(process, "")):
            with suppress(psutil.Error):
                total += sum(own.cpu_times()[:4])
        return total

    used = 1
    while used > 0.2:
        before = seconds()
        time.sleep(2)
        used = seconds() - before


def test_the_packed_pipeline_outlives_an_executor_and_gives_the_local_result(
    spark, story_file, tmp_path
):
    quickly = os.environ | {"PIP_COMPILE": "0"}  # most modules are never imported
    pack = [ROOT / "deploy/pack.sh", tmp_path / "dist"]
    subprocess.run(pack, check=True, cwd=tmp_path, env=quickly)
    home = tmp_path / "spark"  # executors work in a folder under it
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "PYSPARK"))}
    environment |= {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
    }
    command = [
        *(ROOT / "deploy/submit.sh", "--master", "local-cluster[2,1,1024]"),
        *("--conf", "spark.ui.enabled=false", "--conf", "spark.sql.shuffle.partitions=4"),
        *("--conf", f"spark.executor.extraJavaOptions={QUICK_JVM}"),
        *("--", "run", story_file, "--out", "out", "--grid", "4x4x5", "--iterations", "8"),
        *("--partitions", "2"),
    ]
    said = tmp_path / "log"
    with (
        said.open("w") as file,
        subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=file, stderr=file
        ) as process,
    ):
        while "Iteration 3/8" not in said.read_text():
            assert process.poll() is None, said.read_text()[-5000:]
            time.sleep(0.1)
        victim = below(process, "CoarseGrainedExecutorBackend")[0]
        victim.suspend()
        wait_until_idle(process)  # the job then waits for a task that the victim holds
        workers = below(process, "pyspark.daemon")
        loaded = {area.path for worker in workers for area in worker.memory_maps()}
        victim.kill()
    log = said.read_text()
    assert process.returncode == 0, log[-5000:]
    assert re.search(r"(?s)Lost executor \d.*Starting task \d\.1 ", log)  # a second attempt
    compiled = [path for path in loaded if "site-packages" in path]
    assert any("numba" in path for path in compiled)
    assert [path for path in compiled if not path.startswith(f"{home}/work/")] == []

    out, local = tmp_path / "out", tmp_path / "local"
    scglib.run(story_file, local, grid="4x4x5", iterations=8, partitions=2)
    assert nights.documents_of(out / "corpus") == nights.documents_of(local / "corpus")
    assert nights.sketches_of(out / "sketches") == nights.sketches_of(local / "sketches")
    one, other = (scglib.GridModel.load(folder / "model").to_hmm()[2] for folder in (out, local))
    np.testing.assert_allclose(one, other, rtol=1e-6)
    assert [row[2:] for row in nights.scores_of(out / "scores")] == [
        row[2:] for row in nights.scores_of(local / "scores")
    ]
