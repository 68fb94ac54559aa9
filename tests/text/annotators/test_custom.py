"""An annotator from outside the package."""

import os

import pytest

import scglib
from scglib import Corpus, InputError, SequentialGrid
from scglib.text.annotators.registry import load_annotator
from tests.support import write_lines

MODULE = """
import os

from scglib import Sentence


class Shouting:
    version = "1"

    def annotate(self, text):
        return self.annotate_split(text.split("!"))

    def annotate_split(self, sentences):
        return [self.sentence(text, text.split()) for text in sentences]

    def sentence(self, text, words):
        return Sentence(text, words, [word[::-1] for word in words], ["VERB"] * len(words), [])


class Telling(Shouting):
    def sentence(self, text, words):
        return super().sentence(f"{os.getpid()}", words)


class Unversioned(Shouting):
    version = None


class ShortOfTags(Shouting):
    def sentence(self, text, words):
        return Sentence(text, words, words, [], [])


class Overlapping(Shouting):
    def sentence(self, text, words):
        return super().sentence(text, words)._replace(phrases=[(0, 2), (1, 3)])


class Phraseless(Shouting):
    def sentence(self, text, words):
        return super().sentence(text, words)._replace(phrases=None)


class Needy(Shouting):
    def __init__(self, path):
        self.path = path


class Merging(Shouting):
    def annotate_split(self, sentences):
        return super().annotate_split([" ".join(sentences)])
"""


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("mine") / "my_annotators.py"
    path.write_text(MODULE)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(path.parent)
        yield path


def test_it_runs_on_executors_and_a_model_gives_new_text_to_it(
    spark, module, scg, tmp_path, monkeypatch
):
    monkeypatch.setenv("SCG_WORKERS", "spark")
    spark.sparkContext.addPyFile(str(module))  # as spark-submit's --py-files does
    source = write_lines(tmp_path / "a.jsonl", {"text": "dogs bark! cats sleep"})
    name = "my_annotators:Telling"
    assert scg("prepare", source, "--out", tmp_path / "corpus", "--annotator", name).code == 0
    assert scglib.info(tmp_path / "corpus")["annotator"] == {"name": name, "version": "1"}
    (document,) = Corpus.open(tmp_path / "corpus").export()
    assert [s["lemmas"] for s in document["sentences"]] == [["sgod", "krab"], ["stac", "peels"]]
    assert int(document["sentences"][0]["text"]) != os.getpid()

    model = SequentialGrid((3, 3, 2), min_count=1, iterations=1).fit(tmp_path / "corpus")
    assert model.score(["cats bark! birds sleep"])[0][1:4] == (2, 3, 1)
    frame = spark.createDataFrame([("cats bark! birds sleep",)], "text string")
    assert model.transform(frame).first().scg_tokens == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere:Shouting", "cannot be imported.*every executor"),
        ("my_annotators:Missing", "cannot be imported"),
        ("__main__:Shouting", "script or notebook"),
        ("os:getcwd", "must be a class"),
        ("my_annotators:Unversioned", "needs a version"),
        ("my_annotators:ShortOfTags", 'a lemma and a tag for each word of "a b c"'),
        ("my_annotators:Overlapping", "phrases of .* in order"),
        ("my_annotators:Merging", "gave 1 sentences for 2"),
        ("my_annotators:Phraseless", "as lists"),
        ("my_annotators:Needy", "without arguments"),
    ],
)
def test_a_faulty_one_is_refused_with_its_fault(module, name, message):
    with pytest.raises(InputError, match=f"The annotator {name} .*{message}"):
        load_annotator(name).annotate_split(["a b c", "d e f"])
