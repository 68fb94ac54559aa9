"""What is left of one person after a removal or a correction."""

import json
import shutil

import pytest

import scglib
from scglib.api.corpus.remove import remove_documents
from scglib.store.checksums import sealed
from tests.privacy import (
    DETAILS,
    QUICK,
    SPOKEN,
    chats_of_zebulon,
    other_chats,
    parts_holding,
    write_chats,
)
from tests.released import FORMAT_1, FORMAT_2

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*Some lemmas may differ"),
]

HIS = [f"case-{number}" for number in range(6)]
(CHAT,) = other_chats(1)


@pytest.fixture(scope="module")
def planted(built_once):
    """He has six chats, which is enough for the model to learn his name."""

    def build(folder):
        folder.mkdir()
        source = write_chats(folder / "chats.jsonl", 60, chats_of_zebulon(6))
        more = {"clusters": True, "cluster_count": 100, "color_by": "outcome"}
        scglib.run(source, folder / "out", on_change="replace", **SPOKEN, **QUICK, **more)

    return built_once("planted", build)


@pytest.fixture
def out(planted, tmp_path):
    return shutil.copytree(planted / "out", tmp_path / "out")


def summary_of(out):
    return json.loads((out / "summary.json").read_bytes())


def places_in(model):
    aligned = scglib.GridEnsemble.load(model).align(CHAT)
    return aligned.storyline, [(place.step, place.cell) for place in aligned.sentences]


def test_a_removed_person_is_in_no_file_of_the_run(out):
    assert parts_holding(out) >= {"corpus", "model", "report.html"}
    places = places_in(out / "model")
    scglib.remove(out, HIS)
    scglib.vacuum(out, older_than=0)
    assert parts_holding(out) == set()
    assert places_in(out / "model") == places
    assert scglib.info(out)["out_of_step"] == []
    assert scglib.info(out / "scores")["documents"] == 60


def test_what_is_left_to_one_document_goes_too(out):
    scglib.remove(out, HIS[:5])
    scglib.vacuum(out / "model", older_than=0)
    assert parts_holding(out / "model") == set()


def test_a_removal_that_leaves_every_word_its_documents_scores_nothing_again(out):
    before = scglib.info(out / "model")
    scglib.remove(out, HIS[0])
    after = scglib.info(out / "model")
    assert (after["id"], after["tables"]) == (before["id"], before["tables"])
    assert summary_of(out)["scored"] == 0


@pytest.mark.parametrize("command", ["remove", "run"])
def test_the_next_command_finishes_a_removal_that_stopped_at_the_corpus(planted, out, command):
    remove_documents(out / "corpus", HIS)
    assert "model" in scglib.info(out)["out_of_step"]
    if command == "run":
        assert not scglib.run(planted / "chats.jsonl", out).record["model"]["trained"]
    else:
        assert scglib.remove(out, HIS).removed == 0
    scglib.vacuum(out, older_than=0)
    assert parts_holding(out) == set()


@pytest.mark.parametrize("retrain", [False, True])
def test_a_redaction_reaches_the_model(out, tmp_path, retrain):
    redacted = chats_of_zebulon(6, "customer", "I am REDACTED.")
    result = scglib.run(write_chats(tmp_path / "chats.jsonl", 60, redacted), out, retrain=retrain)
    assert result.summary.replaced == 6
    scglib.vacuum(out, older_than=0)
    assert parts_holding(out) == set()


def test_a_run_that_loses_every_document_keeps_nothing_of_them_and_can_start_again(out, tmp_path):
    ids = [document["id"] for document in scglib.Corpus.open(out / "corpus").export()]
    assert scglib.remove(out, ids).documents == 0
    scglib.vacuum(out, older_than=0)
    assert {path.name for path in out.iterdir()} == {"corpus", "runs", "summary.json"}
    assert parts_holding(out, [*DETAILS, "parcel", "receipt"]) == set()
    again = write_chats(tmp_path / "new.jsonl", 70, [])
    assert scglib.run(again, out, **QUICK).summary.added == 10


def test_a_vacuum_clears_the_words_that_older_summaries_quote(out):
    summary = summary_of(out)
    page = summary["page"] | {"documents": "others", "scripts": [{"text": "X (zebulon) pays"}]}
    older = json.dumps(summary | {"page": sealed(page), "error": 'No column "quarrington"'})
    (out / "runs/2020-01-01T020000Z-abcd.json").write_text(older)
    (out / "runs/earlier.jsonl").write_text(older + "\n")
    scglib.vacuum(out, older_than=0)
    assert parts_holding(out / "runs") == set()
    assert json.loads((out / "runs/earlier.jsonl").read_bytes())["added"] == 66


def holder_of(corpus, name):
    documents = scglib.Corpus.open(corpus).export()
    (found,) = (own["id"] for own in documents if name in json.dumps(own).lower())
    return found


def test_a_removal_reaches_a_model_of_format_1(tmp_path):
    out = shutil.copytree(FORMAT_1 / "parquet", tmp_path / "out")
    names = ["kinwena tavgorson", "novhala rildelson"]  # the release had removed the second
    assert set(names) <= set(scglib.GridModel.load(out / "model").vocabulary)
    scglib.remove(out, holder_of(out / "corpus", names[0]))
    scglib.vacuum(out, older_than=0)
    assert parts_holding(out, names) == set()
    assert {"jury", "prison"} <= set(scglib.GridModel.load(out / "model").vocabulary)


def test_a_removal_reaches_a_model_of_format_2_beside_its_corpus(tmp_path):
    out = shutil.copytree(FORMAT_2, tmp_path / "out", ignore=shutil.ignore_patterns("e*ts", "ex*"))
    documents = scglib.Corpus.open(out / "corpus").export()
    ids = [own["id"] for own in documents if "crowbar" in json.dumps(own)]
    before = scglib.GridEnsemble.load(out / "model").storylines()
    assert parts_holding(out, ["crowbar"]) == {"corpus", "model"}
    scglib.remove(out, ids)
    scglib.vacuum(out, older_than=0)
    assert parts_holding(out, ["crowbar"]) == set()
    after = scglib.GridEnsemble.load(out / "model").storylines()
    assert [len(line.steps) for line in after] == [len(line.steps) for line in before]


@pytest.mark.parametrize("with_corpus", [True, False])
def test_a_released_models_page_has_no_word_of_one_document(tmp_path, with_corpus):
    out = shutil.copytree(FORMAT_1 / "parquet", tmp_path / "out")
    if not with_corpus:
        shutil.rmtree(out / "corpus")
    scglib.GridModel.load(out / "model").map(examples=False).save(tmp_path / "page/a.html")
    assert parts_holding(tmp_path / "page", ["tavgorson", "rildelson", "bargorson"]) == set()
    assert parts_holding(tmp_path / "page", ['"jury"']) == {"a.html"}
