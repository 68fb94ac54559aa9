"""Real spark-submit, with executors that are processes of their own."""

import os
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


def test_the_packed_pipeline_outlives_an_executor_and_gives_the_local_result(
    spark, story_file, tmp_path
):
    subprocess.run([ROOT / "deploy/pack.sh", tmp_path / "dist"], check=True, cwd=tmp_path)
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
    said, loaded = [], set()
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        for line in process.stdout:
            said.append(line)
            if "Iteration 3/8" in line:
                workers = below(process, "pyspark.daemon")
                loaded = {area.path for worker in workers for area in worker.memory_maps()}
                victim = below(process, "CoarseGrainedExecutorBackend")[0]
                victim.suspend()  # so that it holds a task of the iteration when it dies
                time.sleep(2)
                victim.kill()
    log = "".join(said)
    assert process.returncode == 0, log[-5000:]
    assert "ExecutorLostFailure" in log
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
