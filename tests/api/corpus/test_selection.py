import json

import pytest

import scglib
from scglib import Corpus


@pytest.fixture(scope="module")
def told(story_file):
    return [json.loads(line) for line in story_file.read_text().splitlines()]


def ids(corpus):
    return [document["id"] for document in corpus.export()]


def test_where_reads_the_users_columns(finished, told):
    chosen = Corpus.open(finished / "corpus").select(where="kind = 'trial' and synthetic")
    assert ids(chosen) == [story["id"] for story in told if story["kind"] == "trial"]


@pytest.mark.parametrize(
    ("terms", "holds"),
    [
        (["Pleaded"], lambda text: " pleaded " in text),
        (["plead", "museum"], lambda text: " pleaded " in text and "museum" in text),
        (["violin,telescope"], lambda text: "violin" in text or "telescope" in text),
        (["gold medal"], lambda text: "gold medal" in text),
        (["viol,' or 1=1 --,%"], lambda text: False),
    ],
)
def test_containing_matches_whole_lemmas_and_words(finished, told, terms, holds):
    chosen = Corpus.open(finished / "corpus").select(containing=terms)
    assert ids(chosen) == [story["id"] for story in told if holds(story["text"])]


def test_a_sample_is_exact_in_size_nested_and_taken_after_the_conditions(finished, told):
    careers = Corpus.open(finished / "corpus").select(where="kind = 'career'")
    small, large = (set(ids(careers.select(sample=size))) for size in (10, 30))
    assert (len(small), len(large)) == (10, 30)
    assert small < large < {story["id"] for story in told if story["kind"] == "career"}


@pytest.mark.parametrize("command", [["sketch"], ["train", "--grid=2x2x2", "--iterations=1"]])
def test_an_output_records_its_selection_and_a_rerun_inherits_it(scg, finished, tmp_path, command):
    arguments = [*command, finished / "corpus", "--out", tmp_path / "out", "--json"]
    first = scg(*arguments, "--where", "kind = 'trial'", "--sample", 40).json()
    assert first["documents"] == 40
    assert first["inputs"]["selection"] == {
        "where": "kind = 'trial'",
        "containing": [],
        "sample": 40,
    }
    assert scg(*arguments).json() == first
    assert scg(*arguments, "--where", "", "--sample", "all").json()["documents"] == 400


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("year = 1", "The columns are id, text, sentences, kind, synthetic"),
        ("kind = = 1", "Syntax error"),
        ("raise_error(kind) is null", "failed"),
        ("kind = 'poem'", "The selection is empty"),
    ],
)
def test_a_bad_selection_is_refused(spark, finished, tmp_path, condition, message):
    chosen = Corpus.open(finished / "corpus").select(where=condition)
    with pytest.raises(scglib.InputError, match=message):
        scglib.build_sketches(chosen).save(tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_containing_finds_terms_that_the_tokeniser_cuts(spark, tmp_path):
    corpus = Corpus.open(tmp_path, create=True)
    rows = [("a", "O’Brien’s well-known hip-hop didn’t stop for COVID-19."), ("b", "Hip hop.")]
    corpus.add(spark.createDataFrame(rows, "id string, text string"))
    assert ids(corpus.select(containing=["O'Brien's", "hip-hop", "didn't", "covid-19"])) == ["a"]
