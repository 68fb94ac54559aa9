"""From untidy or foreign input to a corpus, sketches and a model."""

import random

import pytest

import scglib
from scglib import Corpus, GridModel, SequentialGrid, SketchIndex
from tests.support import write_lines

PLOTS = [
    ["Der Koch kaufte die Äpfel.", "Dann backte er einen Kuchen.", "Die Gäste lobten ihn."],
    ["Ein Sturm traf die Küste.", "Dann sanken die Boote.", "Die Fischer flohen vor ihm."],
]


def german(count):
    rng = random.Random(0)
    texts = (f"{' '.join(rng.choice(PLOTS))} Es war {1900 + n}." for n in range(count))
    return [{"id": n, "text": text} for n, text in enumerate(texts)]


@pytest.mark.slow
def test_a_run_in_german(scg, spark, tmp_path):
    source, out = write_lines(tmp_path / "a.jsonl", *german(60)), tmp_path / "out"
    assert "give --language de" in scg("prepare", source, "--out", tmp_path / "plain").err
    flags = ["--language", "de", "--grid", "2x2x3", "--iterations", 2, "--storylines", 2]
    ran = scg("run", source, "--out", out, *flags)
    assert (ran.code, "all content lemmas" in ran.err, "English" in ran.err) == (0, True, False)
    assert scglib.info(out / "corpus")["annotator"]["language"] == "de"

    model, index = GridModel.load(out / "model"), SketchIndex.open(out / "sketches")
    labels = [own.label for line in model.storylines() for own in (line, *line.steps)]
    labels += [keyword.word for line in model.storylines() for keyword in line.keywords]
    shown = {word for layer in model.layer_words(30) for word in layer}
    shown |= {word.lower() for label in labels for word in label.split(", ")}
    assert ({"kuchen", "boote"} <= shown, shown & {"der", "die", "dann", "er"}) == (True, set())
    assert {row.term for row in index.top("Äpfeln", 20, min_df=1)} >= {"backen", "gast"}
    assert "der" not in {row.term for row in index.top("sanken", 20, min_df=1)}
    assert model.align(" ".join(PLOTS[0])).storyline is not None

    assert "of --language de, not fr" in scg("score", out / "model", source, "--language", "fr").err
    more = write_lines(tmp_path / "b.jsonl", *german(61))
    assert "de, not es" in scg("prepare", more, "--out", out / "corpus", "--language", "es").err
    assert scg("prepare", more, "--out", out / "corpus", "--json").json()["added"] == 1
    events = scg("sketch", out / "corpus", "--out", tmp_path / "events", "--terms", "events")
    assert "needs Universal Dependencies" in events.err


def test_lemmas_with_marks_are_verbs_and_sketches_with_no_terms_say_so(scg, tmp_path):
    rows = ["1\t갔다\t가+았+다\tVERB", "2\tlaiminlöi\tlaimin#lyödä\tVERB"]
    source = tmp_path / "a.conllu"
    source.write_text(
        "# newdoc id = a\n" + "".join(row + "\t_" * 6 + "\n" for row in rows), "utf-8"
    )
    for name, path in (
        ("a", source),
        ("b", write_lines(tmp_path / "b.jsonl", {"text": "Red hat"})),
    ):
        prepared = scg("prepare", path, "--out", tmp_path / name)
        sketched = scg("sketch", tmp_path / name, "--out", tmp_path / f"{name}-sketches")
        assert "have one sentence, so there is no order" in prepared.err
        assert ("no terms" in sketched.err) == (name == "b")
    assert (
        SketchIndex.open(tmp_path / "a-sketches").count(["가+았+다", "laimin#lyödä"]).support == 1
    )


def test_a_stop_list_may_be_inflected_and_idle_entries_are_named(spark, tmp_path, caplog):
    texts = ["She was born. <b>Her</b> songs won the prizes.", "<br />", "He left. He sang."]
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_lines(tmp_path / "a.jsonl", *({"text": text} for text in texts)))
    (tmp_path / "stop.txt").write_text("Born\nwas\nSongs\nwon\nthe\nzebras\n")
    grid = SequentialGrid((1, 1, 2), iterations=1, min_count=1, stop_words=tmp_path / "stop.txt")
    assert set(grid.fit(corpus).vocabulary) == {"she", "her", "prize", "he", "leave", "sing"}
    assert "match no word: zebras." in caplog.text
    assert {row.text for row in corpus.to_df().collect()} == set(texts)


@pytest.mark.parametrize("column", ["story.body", None])
def test_a_dataframe_has_nested_fields_too(spark, column):
    rows = [("A note on it", ("a", "The pump failed at night. A crew came."))]
    frame = spark.createDataFrame(rows, "title string, story struct<key: string, body: string>")
    (row,) = scglib.prepare(frame, column, "story.key").collect()
    assert (row.id, len(row.sentences), row.title) == ("a", 2, "A note on it")
