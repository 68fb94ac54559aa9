"""The nightly run, for Airflow 3. Copy this file to the folder of DAGs.

The worker needs spark-submit, and a clone in which deploy/pack.sh has been run. Set the Variables
scglib_home (that clone), scglib_master, scglib_source and scglib_out.
"""

from datetime import datetime, timedelta, timezone

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

# Values reach the shell through the environment, so that none is read as a command.
VALUES = {
    f"SCG_{name.upper()}": f"{{{{ var.value.scglib_{name} }}}}"
    for name in ("home", "master", "source", "out")
}
SUBMIT = (
    'cd "$SCG_HOME" && deploy/submit.sh --master "$SCG_MASTER" -- {} --config conf/nightly.toml'
)

with DAG(
    "scglib_nightly",
    schedule="0 2 * * *",
    start_date=datetime(2026, 1, 1, tzinfo=timezone.utc),
    catchup=False,
    max_active_runs=1,
    # A retry takes up where the last attempt stopped.
    default_args={"retries": 2, "retry_delay": timedelta(minutes=10)},
):
    run, vacuum = (
        BashOperator(task_id=name, bash_command=SUBMIT.format(job), env=VALUES, append_env=True)
        for name, job in (
            ("run", 'run "$SCG_SOURCE" --out "$SCG_OUT"'),
            ("vacuum", 'vacuum "$SCG_OUT"'),
        )
    )
    run >> vacuum
