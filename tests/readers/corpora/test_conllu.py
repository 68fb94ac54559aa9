import pytest

from scglib.schema import Sentence


def tokens(*rows):
    """Write rows of "id form lemma tag head relation [misc]" in CoNLL-U's ten fields."""
    lines = []
    for row in rows:
        number, form, lemma, tag, head, relation, misc, *_ = [*row.split(), "_"]
        lines.append("\t".join([number, form, lemma, tag, "_", "_", head, relation, "_", misc]))
    return "\n".join(lines) + "\n\n"


RAN = tokens("1 Ran run VERB 0 root")


def test_the_files_own_words_lemmas_and_tags_are_used(read):
    content = "# newdoc id = d1\n# genre = news\n# sent_id = 1\n" + tokens(
        "1-2 Won't _ _ _ _",
        "1 Wo will AUX 3 aux",
        "2 n't not PART 3 advmod",
        "3 go _ VERB 0 root SpaceAfter=No",
        "3.1 went go VERB _ _",
        "4 . . PUNCT 3 punct",
    )
    (record,) = read("a.conllu", content + "# text = Ran!\n" + RAN).records
    assert (record.id, record.text, record.columns) == ("d1", "Won't go. Ran!", {"genre": "news"})
    assert record.annotated[0] == Sentence(
        "Won't go.",
        ["Wo", "n't", "go", "."],
        ["will", "not", "go", "."],
        ["AUX", "PART", "VERB", "PUNCT"],
        [],
        [(2, "aux"), (2, "advmod"), (-1, "root"), (2, "punct")],
    )


def test_names_and_fixed_expressions_are_phrases(read):
    content = tokens(
        "1 Ann Ann PROPN 0 root",
        "2 B. B. PROPN 1 flat",
        "3 Lee Lee PROPN 1 flat:name",
        "4 because because ADP 8 case",
        "5 of of ADP 4 fixed",
        "6 Elm Elm PROPN 8 compound",
        "7 - - PUNCT 6 punct",
        "8 Bay Bay PROPN 1 nmod",
        "9 tea tea NOUN 10 compound",
        "10 ship ship NOUN 1 dep",
    )
    assert read("a.conllu", content).records[0].annotated[0].phrases == [(0, 3), (3, 5), (5, 8)]


def test_a_file_with_no_newdoc_is_one_document(read):
    found = read("a.conllu", RAN + RAN.strip())
    assert found.documents == [(None, "Ran Ran")]
    assert "newdoc" in found.notes[0]


def test_untagged_sentences_go_to_the_annotator(read):
    (record,) = read("a.conllu", tokens("1 Ran _ _ _ _")).records
    assert (record.annotated, record.sentences) == (None, ["Ran"])


@pytest.mark.parametrize("damage", ["1\tRan\trun\n", tokens("2 Ran run VERB 0 root"), "Ran.\n"])
def test_a_damaged_token_costs_its_document_and_names_its_line(read, damage):
    found = read("a.conllu", f"# newdoc id = a\n{RAN}{damage}# newdoc id = b\n{RAN}# newdoc\n")
    assert found.documents == [("b", "Ran")]
    assert [reason for _, reason in found.skips] == ["malformed", "empty"]
    assert found.skips[0][0] == 4


@pytest.mark.parametrize(
    ("relations", "kept"),
    [("nsubj root obj", True), ("subj root comp:obj", False), ("dep root dep", False)],
)
def test_only_trees_of_universal_dependencies_are_kept(read, relations, kept):
    one, root, other = relations.split()
    rows = f"1 Ann Ann PROPN 2 {one}", f"2 ate eat VERB 0 {root}", f"3 it it PRON 2 {other}"
    found = read("a.conllu", "# newdoc\n" + tokens(*rows))
    assert bool(getattr(found.records[0].annotated[0], "dependencies", None)) == kept
    assert bool(found.notes) != kept
