"""What one document repeats is in no model, and in no page without examples."""

import pytest

import scglib
from scglib import InputError, SequentialGrid
from tests.privacy import QUICK, SPOKEN, chats_of_zebulon, other_chats, parts_holding, write_chats
from tests.support import content_of, write_lines


def vocabulary_of(documents, **settings):
    return SequentialGrid((1, 1, 2), iterations=1, **settings).fit(documents).vocabulary


def test_a_word_counts_by_its_documents_and_is_ranked_by_its_tokens():
    documents = [[["all"], ["all"]] for _ in range(12)]
    for number in range(5):
        documents[number][0] += ["five"] * 5
    for number in range(4):
        documents[number][1] += ["four"] * 9
    assert vocabulary_of(documents) == ["five", "all"]
    assert vocabulary_of(documents, min_count=4) == ["four", "five", "all"]


def test_in_a_tiny_corpus_two_documents_are_enough_and_one_is_not():
    documents = [[["both"] * 3, ["mine"] * 9], [["both"] * 3], [["other"]]]
    assert vocabulary_of(documents) == ["both"]
    with pytest.raises(InputError, match="no word is in 2 or more documents"):
        vocabulary_of([[["mine"] * 9], [["yours"] * 9]])


@pytest.mark.parametrize("others", [8, 60])
def test_one_documents_details_reach_only_the_corpus(tmp_path, others):
    source = write_chats(tmp_path / "chats.jsonl", others, chats_of_zebulon(1))
    settings = QUICK | {"storylines": 4, "clusters": True, "cluster_count": 20}
    scglib.run(source, tmp_path / "out", examples=False, color_by="outcome", **SPOKEN, **settings)
    assert parts_holding(tmp_path / "out") == {"corpus"}


def test_no_customer_is_named_for_speaking_often_in_one_chat(tmp_path):
    rows = other_chats(60)
    for number, row in enumerate(rows):
        speakers = [name.replace("customer", f"Client-{number}") for name in row["speaker"]]
        row |= {"text": row["text"] * 2, "speaker": speakers * 2}
    corpus = scglib.Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_lines(tmp_path / "chats.jsonl", *rows), **SPOKEN)
    model = SequentialGrid(**QUICK).fit(corpus)
    model.save(tmp_path / "model")
    page = model.map(corpus, examples=False, color_by="speaker").save(tmp_path / "page.html")
    assert parts_holding(tmp_path, ["client-"]) == {"chats.jsonl", "corpus"}
    assert content_of(page)["colourings"][1]["values"] == [["agent", 60], ["(all others)", 60]]


def test_an_address_or_a_card_is_no_word_however_many_documents_hold_it(tmp_path):
    text = "Write to help@example.org about 4929123456781234. We opened in 2019."
    source = write_lines(tmp_path / "a.jsonl", *({"id": n, "text": text} for n in range(6)))
    corpus = scglib.Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(source)
    SequentialGrid((1, 1, 2), iterations=1).fit(corpus).save(tmp_path / "model")
    assert parts_holding(tmp_path / "model", ["help@", "4929123456781234"]) == set()
    assert "2019" in scglib.GridModel.load(tmp_path / "model").vocabulary


def test_one_documents_participants_give_no_script_and_no_noun(tmp_path):
    firsts = ["Alan", "Bob", "Dan", "Eric", "Fred", "Gary", "Ian", "Jack", "Luke", "Mark"]
    lasts = ["Ford", "Kent", "Shaw", "Todd", "Webb", "Dunn", "Cole", "Reed", "Lane", "Page"]
    names = map(" ".join, zip(firsts, lasts, strict=True))
    case = "A nurse, {0}, whistled. {0} fainted. {0} sneezed. {0} wept. {0} resigned."
    odd = " ".join(map(case.format, names))
    others = ({"id": n, "text": "A woman swam. A boy danced. A man cooked."} for n in range(60))
    corpus = scglib.Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_lines(tmp_path / "a.jsonl", *others, {"id": "odd", "text": odd}))
    index = scglib.build_sketches(corpus, terms="events").save(tmp_path / "events")
    (script,) = index.scripts(["whistle.subj"], min_df=5)
    assert script.text == "X whistles -> X faints -> X sneezes -> X weeps -> X resigns"
    model = SequentialGrid((1, 1, 2), iterations=1, storylines=0).fit(corpus)
    assert not content_of(model.map(sketches=index).save(tmp_path / "page.html"))["scripts"]
