"""What shows only when `scg` is a process of its own."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from scglib.synthetic.generator import stories, write_jsonl

ROOT = Path(__file__).parents[2]


def call(*command, **changes):
    environment = {**os.environ, **changes}
    environment = {key: str(value) for key, value in environment.items() if value is not None}
    return subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)


def scg(*arguments, **changes):
    return call(sys.executable, "-m", "scglib", *arguments, **changes)


@pytest.mark.jvm
@pytest.mark.slow
def test_results_go_to_standard_output_and_sparks_log_to_a_file(story_file, tmp_path):
    arguments = ["--out", tmp_path / "out", "--grid", "3x3x3", "--iterations", 2, "--json"]
    ran = scg(
        "run", story_file, *arguments, TMPDIR=tmp_path, PYSPARK_PYTHON=None, SCG_WORKERS="spark"
    )
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["documents"] == 400
    starts = "Reading Starting Annotating Counting Training Iteration Iteration Learning Learning"
    assert [line.split()[0] for line in ran.stderr.splitlines()] == [
        *starts.split(),
        "Drawing",
        "Sketching",
        "Finding",
        "Scoring",
    ]
    assert "log level" in next(tmp_path.glob("scg-spark-*.log")).read_text()


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "info {0}",
        "pmi {0}/sketches plead --min-df 1",
        "count {0}/sketches plead convict --exact --corpus {0}/corpus",
        "script {0}/sketches charge --min-df 1 --model {0}/model",
        "export {0}/corpus",
        "map {0}/model --out {1}",
    ],
)
@pytest.mark.slow
def test_reading_stored_results_needs_neither_spark_nor_the_compiler(stored_run, tmp_path, command):
    arguments = [word.format(stored_run, tmp_path / "map.html") for word in command.split()]
    ran = call(sys.executable, "-X", "importtime", "-m", "scglib", *arguments)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert ran.returncode == 0
    assert "scglib.cli" in imported
    assert not imported & {"pyspark", "numba"}


@pytest.mark.parametrize(
    "command",
    ["score {0}/model {1} --out {2}", "eval ordering --train {1} --test {1} --ensemble 1"],
)
def test_a_few_documents_need_no_spark(stored_run, story_file, tmp_path, command):
    arguments = [word.format(stored_run, story_file, tmp_path / "out") for word in command.split()]
    ran = call(sys.executable, "-X", "importtime", "-m", "scglib", *arguments)
    assert (ran.returncode, "numba" in ran.stderr, "pyspark" in ran.stderr) == (0, True, False)


@pytest.mark.slow
def test_kernels_are_compiled_once_and_not_on_every_run(stored_run, story_file):
    arguments = ["score", stored_run / "model", story_file, "--shuffles", 2, "--json"]
    _, again = (scg(*arguments, NUMBA_DEBUG_CACHE=1).stdout for _ in range(2))
    assert ("[cache] data loaded" in again, "[cache] data saved" in again) == (True, False)


def test_a_closed_pipe_is_no_error(finished):
    command = [sys.executable, "-m", "scglib", "export", finished / "corpus"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("version", "message"), [(None, "needs Java"), ("1.7.0_80", "on Java 7"), ("25", "on Java 25")]
)
@pytest.mark.slow
def test_without_a_usable_java_one_line_says_what_to_install(tmp_path, version, message):
    if version:
        (tmp_path / "java").write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n")
        (tmp_path / "java").chmod(0o755)
    ran = scg(
        "demo", "--out", tmp_path / "out", "-q", PATH=tmp_path, JAVA_HOME=None, SCG_WORKERS="spark"
    )
    (line,) = ran.stderr.splitlines()
    assert (ran.returncode, message in line, "Install Java 17" in line) == (2, True, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("has_conda", [False, True])
def test_make_gets_java_from_a_package_manager_or_says_that_there_is_none(tmp_path, has_conda):
    if has_conda:  # a stand-in, whose eighth argument is the folder to install into
        install = 'mkdir -p "$8/lib/jvm/bin" && ln -s "$(which true)" "$8/lib/jvm/bin/java"'
        (tmp_path / "conda").write_text(f"#!/bin/sh\nexport PATH=/usr/bin:/bin\n{install}\n")
        (tmp_path / "conda").chmod(0o755)
    command = [ROOT / "tools/java.sh", "/bin/sh", "-c", "echo $JAVA_HOME"]
    ran = subprocess.run(
        command, env={"PATH": tmp_path}, cwd=tmp_path, capture_output=True, text=True
    )
    expected = (0, f"{tmp_path}/.venv-jdk/lib/jvm\n") if has_conda else (77, "")
    assert (ran.returncode, ran.stdout) == expected
    assert ("There is no Java" in ran.stderr) != has_conda


def test_without_pyspark_files_are_run_and_sql_says_what_to_install(story_file, tmp_path):
    code = (
        "import sys; sys.modules['pyspark'] = None; from scglib.cli import main; sys.exit(main())"
    )
    run = [
        sys.executable,
        "-c",
        code,
        "run",
        story_file,
        "--out",
        tmp_path,
        "--grid",
        "3x3x3",
        "-q",
    ]
    ran = call(*run, "--iterations", 2, "--storylines", 0, "--where", "kind = 'trial'")
    assert (ran.returncode, ran.stderr) == (0, "")
    ran = call(*run, "--where", "reverse(kind) = 'lairt'")
    (line,) = ran.stderr.splitlines()
    assert (ran.returncode, "[spark]" in line) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["spark", "processes"])
def test_ctrl_c_during_tasks_gives_one_line_and_exit_130(tmp_path, workers):
    write_jsonl(stories(60_000), tmp_path / "a.jsonl")
    command = [sys.executable, "-m", "scglib", "prepare", "a.jsonl", "--out", "corpus"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env=os.environ | {"SCG_WORKERS": workers},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # CI may ignore it
    ) as job:
        next(line for line in job.stderr if line.startswith("Annotating"))
        time.sleep(0.5)
        os.killpg(job.pid, signal.SIGINT)
        said = job.stderr.read().splitlines()
    assert (job.returncode, said) == (
        130,
        ["scg: interrupted. What was stored before is unchanged."],
    )
    assert not list(tmp_path.glob("corpus/_manifests/*"))
