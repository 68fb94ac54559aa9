import logging
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import scglib
from scglib import InputError, ScgError
from scglib.api.outputs.spark_policy import SMALL, workers_for
from scglib.parallel.processes import Processes
from scglib.parallel.workers import Here, shares_of
from scglib.synthetic import chats
from scglib.util import progress
from tests import nights
from tests.support import write_csv

PLACES = ["processes", pytest.param("spark", marks=pytest.mark.jvm)]


def run_in(place, monkeypatch, source, out):
    """Chats with repeated rows, a duplicate and a selection; a second night; and a removal."""
    monkeypatch.setenv("SCG_WORKERS", place)
    turns = {"group_by": "chat_id", "order_by": "sent_at", "speaker_column": "speaker"}
    small = {
        "grid": "3x3x3",
        "iterations": 2,
        "partitions": 3,
        "k": 50,
        "storylines": 2,
        "steps": 4,
    }
    first = scglib.run(
        source / "1.csv", out, where="topic != 'refund'", dedupe=True, **turns, **small
    )
    result = scglib.run(source, out)
    removal = scglib.remove(out, ["chat-0-1", "chat-0-2"])
    return {
        "counts": [first.summary, result.summary, removal],
        "order": [document["id"] for document in result.corpus.export()],
        "corpus": nights.documents_of(out / "corpus"),
        "skipped": sorted(nights.seen(out / "corpus", "skipped")),
        "model": scglib.info(out / "model")["id"],
        "sketches": nights.sketches_of(out / "sketches"),
        "events": nights.sketches_of(out / "events"),
        "scores": nights.scores_of(out / "scores"),
    }


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.slow
def test_a_run_is_the_same_wherever_its_tasks_run(place, monkeypatch, tmp_path):
    rows = chats.turns(80)
    copies = [row | {"chat_id": "copy"} for row in rows if row["chat_id"] == "chat-0-3"]
    (source := tmp_path / "in").mkdir()
    write_csv(source / "1.csv", [*rows[20:], *rows[20:30], *copies])
    write_csv(source / "2.csv", rows[:25])
    here = run_in("here", monkeypatch, source, tmp_path / "here")
    first, second, removal = here["counts"]
    assert (first.skipped["repeated"], second.replaced > 0, removal.removed) == (10, True, 2)
    assert 0 < len(here["scores"]) < len(here["corpus"]) < 80
    assert run_in(place, monkeypatch, source, tmp_path / "there") == here


def test_an_exchange_gives_each_bucket_its_batches_in_the_order_of_sending(place):
    def send(tens):
        return ((n % 3 * 2, pa.record_batch([[tens + n]], ["n"])) for n in range(5))

    def receive(batches):
        return [batch["n"][0].as_py() for batch in batches]

    found = workers_for(0).exchange(send, [20, 10], receive, buckets=5)
    assert found == [[20, 23, 10, 13], [21, 24, 11, 14], [22, 12]]


@pytest.mark.parametrize("place", PLACES)
def test_results_come_in_order_and_a_tasks_input_error_is_raised_as_it_is(place, monkeypatch):
    monkeypatch.setenv("SCG_WORKERS", place)
    workers = workers_for(0)
    assert workers.map(lambda n: -n, range(11)) == [-n for n in range(11)]
    assert os.getpid() not in workers.map(lambda _: os.getpid(), [0])

    def refuse(name):
        raise InputError(f"{name} is wrong.")

    with pytest.raises(InputError, match=r"^a\.csv is wrong\.$"):
        workers.map(refuse, ["a.csv"])


def test_a_worker_that_dies_is_reported_and_the_next_work_gets_new_ones():
    with pytest.raises(ScgError, match="A worker process died"):
        Processes().map(lambda _: os.kill(os.getpid(), signal.SIGKILL), [0])
    assert Processes().map(abs, [-1]) == [1]


def test_workers_follow_a_change_of_folder_or_of_environment(tmp_path, monkeypatch):
    def surroundings(_):
        return Path.cwd(), os.environ.get("SCG_TEST_KEY")

    Processes().map(surroundings, [0])
    monkeypatch.chdir(tmp_path)
    assert Processes().map(surroundings, [0]) == [(tmp_path, None)]
    monkeypatch.setenv("SCG_TEST_KEY", "new")
    assert Processes().map(surroundings, [0]) == [(tmp_path, "new")]


def test_a_process_that_may_have_no_children_does_the_work_itself(monkeypatch):
    monkeypatch.setenv("SCG_WORKERS", "processes")
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert workers_for(SMALL).map(lambda _: os.getpid(), [0]) == [os.getpid()]


def test_little_work_stays_here_and_more_goes_to_the_users_spark(spark, monkeypatch):
    monkeypatch.delenv("SCG_WORKERS", raising=False)
    assert type(workers_for(SMALL - 1)) is Here
    assert workers_for(SMALL).spark is spark


def test_an_unknown_place_is_refused(monkeypatch):
    monkeypatch.setenv("SCG_WORKERS", "threads")
    with pytest.raises(InputError, match="here, processes or spark"):
        workers_for(0)


@pytest.mark.parametrize("seed", range(20))
def test_shares_keep_every_item_once_in_order_and_near_their_limit(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(0, 100, rng.integers(0, 300)).tolist()
    shares = shares_of(sizes, int(rng.integers(1, 9)), 200, 500)
    assert [number for share in shares for number in share] == list(range(len(sizes)))
    assert all(len(share) > 0 and sum(sizes[n] for n in share) <= 600 for share in shares)


def test_the_time_left_leaves_out_the_first_tasks_which_compile(monkeypatch, caplog):
    caplog.set_level(logging.INFO, "scglib")
    times = iter([0, 100, 100, 110, 110.5, 120])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(times))
    counter = progress.Progress("Scoring", 10, at_once=2)
    counter.advance(), counter.advance(), counter.advance(2), counter.advance(), counter.advance()
    monkeypatch.undo()
    assert caplog.messages == ["Scoring: 10%", "Scoring: 40%, 0:30 left", "Scoring: 60%, 0:20 left"]


def test_ctrl_c_does_not_reach_a_worker_that_is_starting(tmp_path):
    # Python runs this file as it starts, long before a worker can say what it ignores.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal\n"
        "if 'ARROW_DEFAULT_MEMORY_POOL' in os.environ: os.kill(os.getpid(), signal.SIGINT)\n"
    )
    code = "from scglib.parallel.processes import Processes; print(Processes().map(abs, [-1, -2]))"
    environment = {key: value for key, value in os.environ.items() if not key.startswith("ARROW")}
    ran = subprocess.run(
        [sys.executable, "-c", code],
        env=environment | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # CI may ignore it
    )
    assert (ran.stdout, ran.stderr) == ("[1, 2]\n", "")
