import json
import shutil

import pyarrow.parquet as pq
import pytest

import scglib
from scglib import Corpus, GridModel, InputError, ScgError
from scglib.api.corpus import intake
from scglib.readers.files.discover import find_inputs
from tests import nights
from tests.support import contents, write_lines

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nights")
    return folder, nights.three_nights(folder)


@pytest.fixture
def out(run, tmp_path):
    return shutil.copytree(run[0] / "out", tmp_path / "out")


def test_three_nights_give_the_corpus_and_sketches_of_one_fresh_run(run):
    nights.assert_as_one_fresh_run(*run)


def test_a_summary_has_the_new_documents_fit_beside_that_of_the_first(run):
    folder, (first, second, _, third) = run
    model = GridModel.load(folder / "out/model")
    (own,) = model.score([nights.TEXTS[100]])
    earlier = model.score(nights.TEXTS[:100], shuffles=0)
    baseline = sum(s.log_likelihood for s in earlier) / sum(s.tokens for s in earlier)
    assert second["unknown_word_rate"] == own.unknown / (own.unknown + own.tokens)
    assert second["likelihood"] == pytest.approx(
        {
            "per_token": own.per_token,
            "baseline": baseline,
            "previous": baseline,
            "drift": own.per_token - baseline,
        }
    )
    assert third["likelihood"]["previous"] == pytest.approx(own.per_token)
    assert third["skipped"] == {"known": 146, "removed": 2, "superseded": 3}
    assert set(first["seconds"]) == {"prepare", "train", "sketch", "score", "map", "total"}
    assert len(list((folder / "out/runs").iterdir())) == 4


def test_retraining_starts_from_the_model_and_scores_everything_again(run, out, scg):
    before = GridModel.load(out / "model")
    summary = scg("run", run[0] / "in", "--out", out, "--retrain", "--json").json()["summary"]
    after = GridModel.load(out / "model")
    assert scglib.info(out / "model")["inputs"]["warm_start"] == before.id != after.id
    assert {row[1] for row in nights.scores_of(out / "scores")} == {after.id}
    assert (summary["scored"], summary["model"]) == (118, {"id": after.id, "trained": True})
    again = scg("run", run[0] / "in", "--out", out, "--retrain", "--partitions", 5, "--json")
    assert again.json()["summary"]["model"] == {"id": after.id, "trained": False}


def test_other_settings_for_scores_are_never_mixed_with_the_old_rows(run, out):
    result = scglib.run(run[0] / "in", out, shuffles=3, examples=False)
    assert result.record["scored"] == 118
    rows = nights.seen(out / "scores", "results", "coherence, status")
    assert [status for coherence, status in rows if coherence is None and status == "ok"] == []
    (out / "summary.json").write_text('{"kind": "summ')
    scglib.remove(out, "d1")
    assert len(nights.scores_of(out / "scores")) == 117
    assert nights.TEXTS[2][:30] not in (out / "report.html").read_text("utf-8")


def test_a_failed_run_leaves_a_summary_too(out):
    with pytest.raises(InputError):
        scglib.run(out / "nope", out)
    summary = json.loads((out / "summary.json").read_bytes())
    assert (summary["status"], "nope" in summary["error"]) == ("failed", True)


def test_a_vacuum_takes_the_last_trace_of_a_removed_text_and_nothing_current(out, scg):
    def holders():
        files = (out / "corpus").rglob("*.parquet")
        return [f for f in files if "d5" in pq.read_table(f).to_pydict().get("id", ())]

    (out / "corpus/data/notes.txt").write_text("mine")
    before, rows = contents(out), nights.documents_of(out / "corpus")
    assert scg("vacuum", out, "--json").json() == {"files": [], "bytes": 0}
    planned = scg("vacuum", out, "--older-than", 0, "--dry-run", "--json").json()
    assert (contents(out), bool(holders())) == (before, True)
    assert scg("vacuum", out, "--older-than", 0, "--json").json() == planned
    listed = {file for files in scglib.info(out)["tables"].values() for file in files}
    assert set(map(str, out.rglob("*.parquet"))) == listed
    assert (holders(), nights.documents_of(out / "corpus")) == ([], rows)
    assert (out / "corpus/data/notes.txt").exists()


def test_ids_come_from_a_file_and_can_be_let_in_again(run, out, scg, tmp_path):
    (tmp_path / "ids.txt").write_text("d7\r\n\r\n d8 \r\nnever\r\n", "utf-16")
    ran = scg("remove", out / "corpus", "--ids-file", tmp_path / "ids.txt", "d5", "--json")
    assert ran.json() == {"removed": 2, "not_found": ["never"], "kept_out": 5, "documents": 116}
    assert scg("remove", out / "corpus", "--undo", "d7").code == 0
    assert Corpus.open(out / "corpus").add(run[0] / "in").added == 1
    assert scg("remove", out / "corpus").code == 2


def test_a_correction_that_copies_another_text_goes_as_in_a_fresh_run(spark, tmp_path):
    first = write_lines(tmp_path / "1.jsonl", *({"id": n, "text": f"Text {n}."} for n in "abc"))
    changes = {"b": "Text a.", "c": "Other.", "d": "Text c."}
    second = write_lines(tmp_path / "2.jsonl", *({"id": k, "text": v} for k, v in changes.items()))
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(first, dedupe=True, on_change="replace")
    summary = corpus.add(second)
    assert (summary.added, summary.replaced, summary.documents) == (1, 1, 3)
    rows = nights.seen(corpus.path, "documents", "id, text")
    assert rows == [("a", "Text a."), ("c", "Other."), ("d", "Text c.")]


def test_plain_text_that_comes_again_under_another_name_is_known(spark, tmp_path):
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("The same text.")
        summary = corpus.add(tmp_path / name, on_change="replace")
    assert (summary.replaced, summary.skipped) == (0, {"known": 1})


def test_rows_of_a_table_that_disagree_do_not_swap_places_each_night(spark, tmp_path):
    frame = spark.createDataFrame([("a", "One."), ("a", "Two.")], "id string, text string")
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(frame, on_change="replace", max_bad_share=1)
    again = corpus.add(frame)
    assert (again.replaced, again.skipped) == (0, {"conflict": 1, "known": 1})


def test_of_two_writers_at_once_one_fails_cleanly(out, tmp_path, monkeypatch):
    one, other = (write_lines(tmp_path / f"{n}.jsonl", {"id": n, "text": "Hi."}) for n in "xy")
    tally = intake.Intake.tally

    def meanwhile(self):
        monkeypatch.undo()
        Corpus.open(out / "corpus").add(other)
        return tally(self)

    monkeypatch.setattr(intake.Intake, "tally", meanwhile)
    with pytest.raises(ScgError, match="Another job"):
        Corpus.open(out / "corpus").add(one)
    assert {row[0] for row in nights.documents_of(out / "corpus")} == {*nights.FINAL, "y"}


@pytest.mark.parametrize("name", ["report.html", "summary.json", "model/notes.txt", "scores/a.csv"])
def test_a_run_replaces_no_file_of_someone_elses(story_file, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"new or empty folder|not known to be a run"):
        scglib.run(story_file, tmp_path)
    assert contents(tmp_path) == before


def test_a_run_inside_its_input_does_not_read_its_own_summaries(run, out):
    nights.deliver(out.parent, 1)
    for given in (out.parent, out.parent / "**" / "*.json*"):
        assert [file.name for file in find_inputs([given])[0]] == ["night-1.jsonl"]
