"""The grid and the storylines are two models: a change to one leaves the other as it is."""

import shutil

import pytest

import scglib
from scglib.analysis.scorer import Scorer
from scglib.api.train import fitting, storylines
from scglib.structure.model import Structure
from tests.nights import seen

COLUMNS = "id, model, status, tokens, log_likelihood, score, storyline"


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "out")


def forbid(monkeypatch, owner, name):
    monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail(f"{name} was called"))


def assert_as_scored_afresh(out, scg):
    scg("score", out / "model", out / "corpus", "--shuffles", 0, "--out", out.parent / "fresh")
    assert seen(out / "scores", "results", COLUMNS) == seen(
        out.parent / "fresh", "results", COLUMNS
    )


def test_other_storylines_neither_retrain_the_grid_nor_score_by_it(
    out, story_file, monkeypatch, scg
):
    before = scglib.info(out / "model")
    with monkeypatch.context() as patch:
        forbid(patch, fitting, "fit")
        forbid(patch, Scorer, "log_likelihoods")
        record = scglib.run(story_file, out, storylines=2).record
    assert record["grid"] == {"id": before["grid_id"], "trained": False}
    assert record["storylines"]["id"] != before["storylines_id"]
    assert (record["storylines"]["trained"], record["scored"]) == (True, 0)
    assert {row[0] for row in seen(out / "scores", "results", "storyline")} == {0, 1}
    assert_as_scored_afresh(out, scg)


def test_another_grid_neither_relearns_the_storylines_nor_finds_them_again(
    out, story_file, monkeypatch, scg
):
    before = scglib.info(out / "model")
    with monkeypatch.context() as patch:
        forbid(patch, storylines.learning, "learn")
        forbid(patch, Structure, "storylines")
        record = scglib.run(story_file, out, grid="3x3x2", iterations=2).record
    assert record["storylines"] == {"id": before["storylines_id"], "trained": False}
    assert record["grid"]["id"] != before["grid_id"]
    assert (record["grid"]["trained"], record["scored"]) == (True, 400)
    cells = [
        cell for line in scglib.GridModel.load(out / "model").storylines() for cell in line.cells
    ]
    assert max(cells) < 3 * 3 * 2
    assert_as_scored_afresh(out, scg)
