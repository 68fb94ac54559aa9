"""The annotator's name and the conversion of its results, which need no jar."""

import json
import sys

import pytest

from scglib.api.outputs.spark_policy import annotator_identity
from scglib.errors import InputError
from scglib.text.annotators.sparknlp.name import full_name, parse_name
from scglib.text.annotators.sparknlp.output import Found, sentences_of


@pytest.fixture
def here(tmp_path, monkeypatch):
    (tmp_path / "tagger" / "metadata").mkdir(parents=True)
    saved = json.dumps({"class": "com.example.PerceptronModel"})
    (tmp_path / "tagger" / "metadata" / "part-00000").write_text(saved)
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


def test_the_bare_name_means_the_usual_pretrained_models_and_no_ner():
    assert [model.source for model in parse_name("sparknlp")] == ["pos_anc", "lemma_antbnc"]
    assert full_name(parse_name("sparknlp:lemma=lemma_antbnc,pos=pos_anc")) == "sparknlp"


@pytest.mark.parametrize(("ner", "kind"), [("ner_dl", "NerDLModel"), ("ner_crf", "NerCrfModel")])
def test_ner_brings_its_embeddings(ner, kind):
    assert parse_name(f"sparknlp:ner={ner}")[2:] == (
        ("embeddings", "WordEmbeddingsModel", "glove_100d"),
        ("ner", kind, ner),
    )


@pytest.mark.parametrize("folder", ["tagger", "./tagger/", "tagger/../tagger"])
def test_a_folder_is_remembered_by_its_absolute_path(here, folder):
    name = full_name(parse_name(f"sparknlp:ner=ner_dl, pos={folder}"))
    assert name == f"sparknlp:pos={here / 'tagger'},ner=ner_dl"
    assert full_name(parse_name(name)) == name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("lemmas=x", "Did you mean lemma"),
        ("pos=", "Write sparknlp:pos=MODEL"),
        ("pos=a,pos=b", "at most once"),
        ("embeddings=glove_100d", "Add ner="),
        ("pos=./absent", "absent does not exist"),
        ("pos=.", "holds no saved model"),
        ("lemma=tagger", "holds a PerceptronModel"),
        ("pos=./a,b", 'a path with ","'),
        ("pos=./a b", 'a path with " "'),
        ("pos=s3://bucket/pos", "Copy or mount it"),
    ],
)
def test_a_bad_name_is_refused_with_the_remedy(here, options, message):
    with pytest.raises(InputError, match=message):
        annotator_identity(f"sparknlp:{options}")


def test_a_missing_package_is_named_with_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sparknlp", None)
    with pytest.raises(InputError, match=r'pip install "\.\[sparknlp\]"'):
        annotator_identity("sparknlp")


def converted(text, tags, entities=None):
    words = text.split()
    found = Found(words, ["0"] * len(words), tags.split(), text.lower().split(), entities)
    (sentence,) = sentences_of(text, found, whole=False)
    return sentence


def test_universal_tags_are_taken_as_they_are():
    sentence = converted("Ada was singing .", "PROPN AUX VERB PUNCT")
    assert sentence.tags == ["PROPN", "AUX", "VERB", "PUNCT"]
    assert sentence.lemmas == ["Ada", "be", "sing", "."]


def test_entities_lose_their_articles_stay_apart_and_are_not_dates():
    text, tags = "the Red Cross Ada Quill Old Town last week", "DT NNP NNP NNP NNP NNP NNP JJ NN"
    labels = ["B-ORG", "I-ORG", "I-ORG", "I-PER", "I-PER", "B-PER", "I-PER", "B-DATE", "I-DATE"]
    assert converted(text, tags, labels).phrases == [(1, 3), (3, 5), (5, 7)]


def test_a_paragraph_that_comes_back_incomplete_still_has_all_its_words():
    found = Found(["She"], ["0"], ["PRP"], ["she"], None)
    assert [s.words for s in sentences_of("She sang.", found, False)] == [["She", "sang", "."]]
