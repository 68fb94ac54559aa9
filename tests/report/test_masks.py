"""Whatever quotes a document for show masks its addresses and long numbers."""

import json
import re

import pytest

import scglib
from tests.support import content_of, write_lines

PRIVATE = re.compile(r"@example|4929[ -]?\d{4}|PIN is \d|\b73\d{4}\b")


def ticket(number):
    """Every ticket gives its card, but only two in three give a number with the parcel."""
    parcel = f"parcel {731111 + 7 * number}" if number % 3 else "parcel"
    sentences = [
        f"The courier delivered my {parcel} late.",
        f"The bank charged my card 4929 {1117 + number} 5678 9012, whose PIN is {4821 + number}.",
        f"The agent refunded $1250 in 2023, and wrote to user{number}@example.org.",
    ]
    return {"id": f"t{number}", "title": f"From user{number}@example.org", "text": sentences}


@pytest.fixture(scope="module")
def out(built_once):
    def build(out):
        source = write_lines(out.with_suffix(".jsonl"), *map(ticket, range(60)))
        scglib.run(source, out, grid="2x2x3", iterations=2, storylines=1, steps=3)

    return built_once("tickets", build)


def test_the_page_masks_sentences_and_titles(out):
    documents = content_of(out / "report.html")["documents"]
    assert PRIVATE.findall(json.dumps(documents)) == []
    assert {document["title"] for document in documents} == {"From [email]"}
    texts = {sentence[2] for document in documents for sentence in document["sentences"]}
    assert "The agent refunded $1250 in 2023, and wrote to [email]." in texts
    assert PRIVATE.findall((out / "report.html").read_text("utf-8")) == []


def test_a_step_quotes_a_sentence_without_a_mask_if_it_has_one(out):
    (line,) = scglib.GridModel.load(out / "model").storylines(out / "corpus")
    assert [step.example for step in line.steps][:2] == [
        "The courier delivered my parcel late.",
        "The bank charged my card [number], whose PIN is [number].",
    ]


def test_sketches_quote_a_document_without_a_mask_if_they_have_one(out):
    index = scglib.SketchIndex.open(out / "sketches")
    examples = index.count("deliver", corpus=out / "corpus", examples=4).examples
    texts = [example.sentences[0].text for example in examples]
    assert texts == ["The courier delivered my parcel late."] * 4


@pytest.mark.parametrize(
    "command",
    [
        "storylines {out}/model {out}/corpus",
        "similar {out}/model {out}/corpus --id t1",
        "count {out}/sketches charge refund --corpus {out}/corpus",
        "next {out}/model {begun}",
    ],
)
def test_the_terminal_gets_masks(scg, out, tmp_path, command):
    begun = write_lines(tmp_path / "begun.jsonl", {"text": "The courier delivered my parcel late."})
    ran = scg(*(word.format(out=out, begun=begun) for word in command.split()), "--json")
    assert "[number]" in ran.out, ran.err
    assert PRIVATE.findall(ran.out) == []


def test_the_users_own_data_comes_back_whole(out):
    sentences = ticket(1)["text"]
    aligned = scglib.GridModel.load(out / "model").align(sentences)
    assert [place.text for place in aligned.sentences] == sentences
    exported = {own["id"]: own for own in scglib.Corpus.open(out / "corpus").export()}
    assert [own["text"] for own in exported["t1"]["sentences"]] == sentences


def test_a_flows_figure_has_masks(out, tmp_path):
    drawn = scglib.GridModel.load(out / "model").map(out / "corpus", figure="flow")
    text = drawn.save(tmp_path / "flow.svg").read_text("utf-8")
    assert "charged my card [number]" in text
    assert "4929 11" not in text
