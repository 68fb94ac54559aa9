"""These download all-MiniLM-L6-v2, in its ONNX export."""

import random
import sys

import numpy as np
import pytest

import scglib
from scglib.text.encoder import Encoder
from tests.support import contents, write_lines

pytestmark = pytest.mark.slow
MODEL = "Xenova/all-MiniLM-L6-v2"
# Two subjects, each told in two ways that share no telling word.
WAYS = {
    ("illness", 0): "doctor hospital fever medicine nurse patient surgery infection",
    ("illness", 1): "physician clinic flu drugs illness treatment disease symptoms",
    ("driving", 0): "car engine tyres garage mechanic petrol brakes road",
    ("driving", 1): "automobile motor wheels vehicle gasoline highway truck sedan",
}


@pytest.fixture(autouse=True)
def _runtime():
    pytest.importorskip("onnxruntime", reason="the extra encoder is not installed")


@pytest.fixture
def corpus(tmp_path):
    rng, rows = random.Random(0), []
    for (subject, _), words in list(WAYS.items()) * 30:
        sentences = [
            "It was the {} and the {} with a {}.".format(*rng.sample(words.split(), 3))
            for _ in range(4)
        ]
        rows.append({"id": len(rows), "text": sentences, "subject": subject})
    corpus = scglib.Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_lines(tmp_path / "in.jsonl", *rows))
    return corpus


def test_it_gives_what_sentence_transformers_gives():
    """The figures are of sentence-transformers/all-MiniLM-L6-v2, run by that library."""
    rows = Encoder(MODEL).encode(
        ["The doctor came.", "A physician arrived.", "The car stalled."], 2
    )
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert rows[1:] @ rows[0] == pytest.approx([0.7871, 0.2014], abs=1e-3)


def test_texts_that_mean_the_same_go_together_and_the_model_needs_no_encoder(
    corpus, tmp_path, monkeypatch
):
    grid = scglib.SequentialGrid("2x2x2", iterations=1, storylines=2, encoder=MODEL)
    grid.fit(corpus).save(tmp_path / "model")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    model = scglib.GridModel.load(tmp_path / "model")
    found = [row.storyline for row in model.score([f"It was {words}." for words in WAYS.values()])]
    assert found in ([0, 0, 1, 1], [1, 1, 0, 0])
    assert scglib.edit(tmp_path / "model").split(0).parts[1].documents == 30
    scglib.SequentialGrid(warm_start=tmp_path / "model").fit(corpus)


@pytest.mark.usefixtures("corpus")
def test_an_encoder_that_cannot_be_used_is_refused_before_training(scg, tmp_path, monkeypatch):
    (folder := tmp_path / "encoder" / "onnx").mkdir(parents=True)
    before = contents(tmp_path)

    def refusal():
        ran = scg("train", tmp_path / "corpus", "--out", tmp_path / "m", "--encoder", folder.parent)
        assert (ran.code, "Training" in ran.err) == (2, False)
        return ran.err

    assert "has no onnx/model.onnx" in refusal()
    assert contents(tmp_path) == before
    (folder / "model.onnx").write_text("not a graph")
    assert "cannot be loaded" in refusal()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "pip install 'scglib[encoder]'" in refusal()


@pytest.mark.figures
def test_the_newsgroups_reach_an_ami_of_a_half(scg, real_data):
    path = real_data / "kinds" / "newsgroups.jsonl.gz"
    assert scg("eval", "structure", path, "--encoder", MODEL, "--json").json()["kinds"] >= 0.5
