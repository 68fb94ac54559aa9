import json

import numpy as np
import pytest

from scglib.evaluate.sketches import k_for, share_of
from tests.support import write_lines


@pytest.fixture(scope="module")
def topics(tmp_path_factory):
    """Each document draws its terms from one of 40 topics, and has some of 30 common ones."""
    rng, rows = np.random.default_rng(0), []
    for n in range(2_000):
        own = [f"t{n % 40}-{t}" for t in range(8) if rng.random() < 0.9 - t / 12]
        terms = own + [f"c{t}" for t in range(30) if rng.random() < 0.03]
        rows.append({"id": n, "text": "A.", "terms": terms})
    path = write_lines(tmp_path_factory.mktemp("topics") / "topics.jsonl", *rows)
    return [path, "--terms", "column:terms", "--min-df", 10]


def test_larger_sketches_find_more_and_whole_ones_find_all(scg, topics, tmp_path):
    flags = ["--sizes", 3, 2_000, "--queries", 20, "--table-terms", "t0-0", "t0-1"]
    found = scg("eval", "sketches", *topics, *flags, "--out", tmp_path, "--json").json()
    assert len(found["recall"]) == 2 * 2 * 3
    for row in found["recall"]:
        assert row["found"][:3] == [1, 2, 3] if row["k"] == 2_000 else row["found"][2] < 2.5
    assert [[top["true_rank"] for top in row["top"]] for row in found["table"][2:]] == [
        [1, 2, 3, 4, 5, 6]
    ] * 2
    assert json.loads((tmp_path / "sketches.json").read_text()) == found
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == [
        f"figure-{n}" for n in ("1a", "1b", "1c", "2")
    ]
    assert "3 associated" in scg("eval", "sketches", *topics, "--queries", 3).out


def test_k_is_the_largest_within_a_share_of_the_postings():
    df = np.array([1, 10, 100, 1_000])
    k = k_for(df, 0.4)
    assert share_of(df, k) <= 0.4 < share_of(df, k + 1)


def test_association_beats_frequency_where_documents_have_topics(scg, topics):
    found = scg("eval", "narrative-cloze", *topics, "--json").json()
    recall = {name: row["recall"] for name, row in found["recall_at_50"].items()}
    assert (found["documents"], 190 < found["items"] <= 200) == (1_800, True)
    assert min(recall["joint"], recall["pairwise"]) > 0.7 > 0.4 > recall["frequency"]
    assert "pairwise PMI" in scg("eval", "narrative-cloze", *topics, "--preset", "paper").out


def test_held_out_documents_are_not_sketched(scg, tmp_path):
    """No pair of terms is in two documents, so only a leak could tell one from the other."""
    rows = [
        {"id": f"{a}-{b}", "text": "A.", "terms": [f"t{a}", f"t{(a + b) % 400}"]}
        for a in range(400)
        for b in (1, 7, 23)
    ]
    flags = ["--terms", "column:terms", "--min-df", 1, "--json"]
    found = scg("eval", "narrative-cloze", write_lines(tmp_path / "a.jsonl", *rows), *flags).json()
    assert found["recall_at_50"]["joint"]["recall"] < 0.6


def test_files_a_corpus_and_exact_sketches_are_one_input(scg, finished, story_file):
    inputs = [story_file, finished / "corpus", finished / "sketches"]
    one, *others = (
        scg("eval", "narrative-cloze", path, "--min-df", 5, "--json").json() for path in inputs
    )
    assert others == [one, one]
    for task in ("sketches", "narrative-cloze"):
        assert "too small" in scg("eval", task, inputs[2], "--min-df", 999).err
