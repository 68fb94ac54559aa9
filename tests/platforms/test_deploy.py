"""The files of deploy/, checked by their own tools as far as those work offline."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from databricks.bundles.jobs import Job

from scglib.cli.parser import parse

ROOT = Path(__file__).parents[2]


def load(name):
    return yaml.safe_load((ROOT / "deploy" / name).read_text())


def assert_is_a_command(file, arguments, home):
    assert (ROOT / "jobs" / Path(file).name).is_file()
    parse([Path(file).stem, *(word.replace(home, str(ROOT)) for word in arguments)])


@pytest.mark.parametrize("target", ["classic", "serverless"])
def test_the_bundles_job_is_one_that_databricks_own_classes_accept(target):
    bundle = load("databricks.yml")
    shared, own = (
        part["resources"]["jobs"]["nightly"] for part in (bundle, bundle["targets"][target])
    )
    more = {task["task_key"]: task for task in own["tasks"]}
    tasks = [task | more.pop(task["task_key"]) for task in shared["tasks"]]
    job = Job.from_dict(shared | own | {"tasks": tasks})  # refuses unknown fields and wrong types
    assert (more, job.max_concurrent_runs, bool(job.schedule)) == ({}, 1, True)
    computes = [c.job_cluster_key for c in job.job_clusters] + [
        e.environment_key for e in job.environments
    ]
    for task in tasks:
        assert [task.get("job_cluster_key") or task["environment_key"]] == computes
        script = task["spark_python_task"]
        assert_is_a_command(script["python_file"], script["parameters"], "${workspace.file_path}")


def test_the_operators_manifest_names_a_job_that_the_image_has():
    template = load("spark-application.yaml")["spec"]["template"]
    assert_is_a_command(template["mainApplicationFile"], template["arguments"], "/opt/scglib")
    lines = (ROOT / "deploy/Dockerfile").read_text().splitlines()
    assert {"COPY jobs /opt/scglib/jobs", "COPY conf /opt/scglib/conf"} <= set(lines)


def test_airflow_runs_the_dag_and_passes_its_variables_as_they_are(tmp_path):
    if not (airflow := os.environ.get("SCG_AIRFLOW")):
        pytest.skip("set SCG_AIRFLOW to Airflow's command, as make test-platforms does")
    # This stands in for the cluster: test_submit.py runs the real submit.sh.
    (tmp_path / "deploy").mkdir()
    (tmp_path / "deploy/submit.sh").write_text('#!/bin/sh\n(printf "%s\\t" "$@"; echo) >> calls\n')
    (tmp_path / "deploy/submit.sh").chmod(0o755)
    (tmp_path / "dags").mkdir()
    shutil.copy(ROOT / "deploy/airflow_dag.py", tmp_path / "dags")
    values = {"HOME": tmp_path, "MASTER": "yarn", "SOURCE": "in; touch $(oops)", "OUT": "my out"}
    environment = os.environ | {f"AIRFLOW_VAR_SCGLIB_{k}": str(v) for k, v in values.items()}
    environment |= {
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(tmp_path / "dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
    }
    for command in (["db", "migrate"], ["dags", "test", "scglib_nightly"]):
        ran = subprocess.run([airflow, *command], env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
    calls = [line.rstrip().split("\t") for line in (tmp_path / "calls").read_text().splitlines()]
    start, end = ["--master", "yarn", "--"], ["--config", "conf/nightly.toml"]
    assert calls == [
        [*start, "run", values["SOURCE"], "--out", "my out", *end],
        [*start, "vacuum", "my out", *end],
    ]
