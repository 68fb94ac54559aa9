"""Read everything in a run that a release stored."""

import json
from pathlib import Path

import pytest

import scglib
from scglib.plain import plain

FORMAT_1 = Path(__file__).parent / "fixtures" / "format-1"
DOCUMENT = [["police", "arrest"], ["jury", "unheard-of"], ["judge", "prison"]]


def read_model(path):
    model = scglib.GridEnsemble.load(path)
    (likelihood,) = model.log_likelihood([DOCUMENT])
    return [model.id, model.vocabulary, len(model.members), pytest.approx(likelihood)]


def read_run(run):
    index, about = scglib.SketchIndex.open(run / "sketches"), scglib.info(run)
    documents = scglib.Corpus.open(run / "corpus").export()
    return {
        "rows": {name: part["rows"] for name, part in about["parts"].items()},
        "lemmas": {
            d["id"]: " ".join(w for s in d["sentences"] for w in s["lemmas"]) for d in documents
        },
        "frequencies": index.frequencies(),
        "count": plain(index.count(["arrest", "charge"], preset="paper"))["support"],
    }


def assert_opens_whole(run):
    expected = json.loads((FORMAT_1 / "expected.json").read_bytes())
    assert read_run(run) == expected["run"]
    assert read_model(run / "model") == expected["model"]


def assert_goes_on(run):
    """A night more adds to what is there, and the removed id stays out."""
    rows = [{"id": name, "text": "Police arrested the clerk."} for name in ("d5", "new")]
    (source := run.parent / "more.jsonl").write_text("\n".join(map(json.dumps, rows)))
    before = scglib.SketchIndex.open(run / "sketches").frequencies()["arrest"]
    result = scglib.run(source, run)
    assert (result.summary.added, result.summary.skipped) == (1, {"removed": 1})
    assert (result.record["scored"], result.record["model"]["trained"]) == (1, False)
    assert result.sketches.frequencies()["arrest"] == before + 1
