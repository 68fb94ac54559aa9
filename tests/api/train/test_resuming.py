import logging
import re

import pytest

from scglib import Corpus, GridModel, InputError, SequentialGrid
from scglib.api.train.task_fit import _work_folder
from scglib.api.train.update import TrainPlan, update_model
from scglib.grid import em
from scglib.parallel import apply
from scglib.store import checkpoints

pytestmark = pytest.mark.slow

SETTINGS = {"grid": "3x3x3", "iterations": 3, "sample": 60}


def train(corpus, out, **given):
    return update_model(corpus, TrainPlan.of(out, given))[0]


class Stopped(BaseException):
    pass


@pytest.fixture
def interrupted(finished, tmp_path, monkeypatch, caplog):
    """Train until the M-step is reached for the nth time."""
    caplog.set_level(logging.INFO, "scglib")
    monkeypatch.setattr(checkpoints, "SPACING", 0)

    def run(nth, fit=None, **settings):
        calls, maximize = iter(range(nth - 1)), em.maximize

        def counted(*arguments):
            if next(calls, None) is None:
                raise Stopped
            return maximize(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(em, "maximize", counted)
            with pytest.raises(Stopped):
                fit() if fit else train(
                    finished / "corpus", tmp_path / "out", **SETTINGS, **settings
                )
        caplog.clear()

    return run


@pytest.mark.parametrize(
    ("settings", "nth", "left"),
    [({"mixture": True, "holdout": 0.2}, 3, 1), ({"ensemble": 2, "batches": 2}, 9, 2)],
)
def test_training_takes_up_where_it_stopped_and_ends_as_if_it_had_not(
    interrupted, finished, tmp_path, caplog, settings, nth, left
):
    interrupted(nth, **settings)
    resumed = train(finished / "corpus", tmp_path / "out", **SETTINGS, **settings)
    assert len(re.findall(r"teration \d/3", caplog.text)) == left
    whole = train(finished / "corpus", tmp_path / "whole", **SETTINGS, **settings)
    assert resumed.id == whole.id
    assert [fit.history for fit in resumed.fits] == [f.history for f in whole.fits]
    assert not (tmp_path / "out/_checkpoints").exists()


def test_a_checkpoint_of_other_settings_is_not_used(interrupted, finished, tmp_path, caplog):
    interrupted(2)
    train(finished / "corpus", tmp_path / "out", **SETTINGS, seed=1)
    assert ("Starting afresh" in caplog.text, "Iteration 1/3" in caplog.text) == (True, True)


def test_a_damaged_checkpoint_is_passed_over(interrupted, finished, tmp_path, caplog):
    grid = SequentialGrid("3x3x3", iterations=2, work_dir=tmp_path)
    interrupted(2, lambda: grid.fit(finished / "corpus"))
    (file,) = tmp_path.rglob("*.npy")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    grid.fit(finished / "corpus")
    assert ("checksum is wrong" in caplog.text, "Iteration 1/2" in caplog.text) == (True, True)
    assert not list(tmp_path.iterdir())


def test_a_model_too_large_for_a_task_is_refused_before_any_iteration(finished, tmp_path, scg):
    ran = scg("train", finished / "corpus", "--out", tmp_path, "--grid", "99x99x9", "--task-gb", 1)
    assert (ran.code, "Iteration" in ran.err) == (2, False)
    assert re.search(r"A task needs.*--max-vocabulary \d+ or --grid \d+x\d+x9 would fit", ran.err)


@pytest.mark.parametrize("remedy", ["max_vocabulary", "grid"])
def test_the_settings_that_are_said_to_fit_do(remedy):
    documents = [[[f"w{n}" for n in range(3_000)]]]
    settings = {"grid": "30x30x3", "min_count": 1, "iterations": 1, "driver_gb": 0.4}
    with pytest.raises(InputError, match="The driver needs") as refusal:
        SequentialGrid(**settings).fit(documents)
    value = re.search(rf'`{remedy}="?(\w+)"?`', str(refusal.value))[1]
    model = SequentialGrid(**settings | {remedy: value}).fit(documents)
    assert 500_000 < len(model.vocabulary) * len(model.to_hmm()[0]) < 3_000 * 2_700


def test_tasks_read_a_large_model_from_where_it_is_stored(finished, monkeypatch):
    model, corpus = GridModel.load(finished / "model"), Corpus.open(finished / "corpus")
    sent = model.transform(corpus, shuffles=0).select("id", "scg_score").collect()
    monkeypatch.setattr(apply, "MOST_SENT", 0)
    monkeypatch.setattr(type(model._trained), "__reduce_ex__", lambda *_: 1 / 0)
    assert model.transform(corpus, shuffles=0).select("id", "scg_score").collect() == sent


def test_the_temporary_work_folder_is_private_and_goes():
    with _work_folder(None) as folder:
        assert folder.stat().st_mode & 0o777 == 0o700
    assert not folder.exists()
