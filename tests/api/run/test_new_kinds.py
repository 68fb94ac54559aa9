import json

import pytest

import scglib
from scglib.api.run.novelty import has_risen
from scglib.parallel.storylines import centres
from tests import edits
from tests.edits import assert_in_agreement, deliver, names_in, placed, reports


@pytest.fixture
def out(tmp_path):
    source = deliver(tmp_path / "in", "1", reports(0, 90), reports(1, 60))
    record = scglib.run(source, tmp_path / "out", storylines=2, **edits.QUICK).record
    assert (record["unassigned"], record["new_storylines"]) == (0, [])
    return tmp_path / "out"


def test_a_new_kind_draws_a_warning_and_retraining_gives_it_a_new_id(scg, out):
    editor, source = scglib.edit(out), out.parent / "in"
    editor.rename(1, "mine")
    editor.merge("0.0", "0.1")
    editor.split(0)
    editor.undo()
    before, names = placed(out), names_in(out)

    quiet = scg("run", deliver(source, "2", reports(0, 20, 100)), "--out", out)
    assert "follow no storyline" not in quiet.err
    ran = scg("run", deliver(source, "3", reports(0, 10, 200), reports(5, 30)), "--out", out)
    assert "75.0% of the new documents follow no storyline, against 0.0% before" in ran.err
    assert json.loads((out / "summary.json").read_bytes())["unassigned"] == 0.75
    (row,) = scglib.GridModel.load(out).compare(out / "corpus", "kind").no_storyline
    assert (row.counts, row.differs_in) == ({"0": 0, "1": 0, "5": 30}, ["0", "1", "5"])
    assert (
        "The documents with no storyline differ"
        in scg("compare", out, out / "corpus", "--by", "kind").out
    )

    ran = scg("run", source, "--out", out, "--retrain")
    summary = json.loads((out / "summary.json").read_bytes())
    assert (summary["new_storylines"], summary["unassigned"]) == ([3], None)
    assert "Found 1 new storyline" in ran.out
    after = assert_in_agreement(out)
    assert {name: after[name] for name in before} == before
    assert {after[row["id"]][0] for row in reports(5, 30)} == {3}
    assert names.items() <= names_in(out).items()

    editor.undo()
    assert list(dict.fromkeys(own.split(".")[0] for own in names_in(out))) == ["0", "1", "3"]


def test_more_of_the_same_adds_no_storyline(out):
    source = deliver(out.parent / "in", "2", reports(0, 50, 100), reports(1, 50, 100))
    record = scglib.run(source, out, retrain=True).record
    assert (record["new_storylines"], record["unassigned"]) == ([], 0)


def test_a_kind_too_rare_for_the_sample_is_found_among_the_unassigned(out, monkeypatch):
    monkeypatch.setattr(centres, "SAMPLED", 80)
    monkeypatch.setattr(centres, "SAMPLED_PER_ROOT", 1)
    source = deliver(
        out.parent / "in", "2", reports(0, 900, 100), reports(1, 600, 100), reports(5, 20)
    )
    record = scglib.run(source, out, retrain=True).record
    assert (record["new_storylines"], record["unassigned"]) == ([2], 0)


@pytest.mark.parametrize(
    ("unassigned", "total", "usual", "is_a_rise"),
    [
        (115, 1_000, 0.003, True),
        (1, 3, 0.003, False),  # too few to tell
        (150, 10_000, 0.003, False),  # too little to matter
        (1_700, 10_000, 0.13, False),  # as unseen documents give
        (95, 100, 0.7, True),
    ],
)
def test_only_a_clear_rise_is_one(unassigned, total, usual, is_a_rise):
    assert has_risen(unassigned, total, usual) == is_a_rise


def test_an_edit_does_not_make_a_new_kind_usual(scg, out):
    source = out.parent / "in"
    scg("run", deliver(source, "2", reports(5, 60)), "--out", out)
    scglib.edit(out).merge("0.0", "0.1")
    ran = scg("run", deliver(source, "3", reports(5, 25, 100), reports(0, 75, 100)), "--out", out)
    assert "25.0% of the new documents follow no storyline, against 0.0% before" in ran.err
