"""What every annotator promises."""

import sys
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from scglib.errors import InputError
from scglib.text.annotators.limits import MAX_SENTENCE_TOKENS
from scglib.text.annotators.registry import load_annotator

UNIVERSAL = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"


@pytest.fixture(scope="module")
def spacy():
    return pytest.importorskip("spacy", reason="spaCy is not installed")


@pytest.fixture(scope="module", params=["default", pytest.param("spacy", marks=pytest.mark.slow)])
def annotator(request):
    if request.param == "default":
        return load_annotator("default")
    return load_annotator(request.getfixturevalue("spacy_annotator"))


def check_shape(sentence):
    assert len(sentence.words) == len(sentence.lemmas) == len(sentence.tags)
    assert "".join(sentence.words) == sentence.text.replace(" ", "")
    assert set(sentence.tags) <= set(UNIVERSAL.split())
    for lemma, tag in zip(sentence.lemmas, sentence.tags, strict=True):
        assert lemma
        assert tag == "PROPN" or lemma == lemma.lower()
    edges = [0, *(edge for span in sentence.phrases for edge in span), len(sentence.words)]
    assert edges == sorted(edges)
    assert all(end - start > 1 for start, end in sentence.phrases)


def test_a_document_gets_sentences_lemmas_and_tags(annotator):
    first, second = annotator.annotate("She was born in\nParis.  Her sons didn't sing.")
    assert first.text == "She was born in Paris."
    assert first.lemmas == ["she", "be", "bear", "in", "Paris", "."]
    assert first.tags == ["PRON", "AUX", "VERB", "ADP", "PROPN", "PUNCT"]
    assert second.words == ["Her", "sons", "did", "n't", "sing", "."]
    assert second.lemmas == ["her", "son", "do", "not", "sing", "."]


@pytest.mark.parametrize(
    ("text", "verbs"),
    [
        ("He has been charged and will be tried.", "charge try"),
        ("She is a doctor and has two children.", "have"),
        ("They found the records and left.", "find leave"),
        ("They plan to record the plan.", "plan record"),
        ("She joined the Rolling Stones in 1970.", "join"),
    ],
)
def test_only_main_verbs_are_verbs(annotator, text, verbs):
    [sentence] = annotator.annotate(text)
    pairs = zip(sentence.lemmas, sentence.tags, strict=True)
    assert [lemma for lemma, tag in pairs if tag == "VERB"] == verbs.split()


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("New York is far from Los Angeles.", ["New York", "Los Angeles"]),
        ("The Bank of England raised interest rates.", ["Bank of England", "interest rates"]),
        ("Bank of England officials met.", ["Bank of England"]),
        ("George W. Bush spoke.", ["George W. Bush"]),
        ("They met President George W. Bush on Monday.", ["George W. Bush"]),
        ("She entered the hall of fame.", ["hall of fame"]),
        ("Yesterday John Smith of Ohio resigned.", ["John Smith"]),
        ("He admired Ludwig van Beethoven's work.", ["Ludwig van Beethoven"]),
    ],
)
def test_names_and_expressions_are_phrases(annotator, text, phrases):
    [sentence] = annotator.annotate(text)
    assert [" ".join(sentence.words[start:end]) for start, end in sentence.phrases] == phrases


def test_typography_changes_no_lemma_tag_or_phrase(annotator):
    text = "\"José O'Neill didn't open the café,\" she said. It's the singers' 'new' home."
    fancy = (
        "“José\xa0O’Neill didn’t o\xadpen the café,” she said.\u2009It’s the singers’ ‘new’ home."
    )
    found = annotator.annotate("\ufeff" + unicodedata.normalize("NFD", fancy))
    assert [s[2:] for s in found] == [s[2:] for s in annotator.annotate(text)]
    assert found[0].text == "“José O’Neill didn’t open the café,” she said."


def test_ready_split_sentences_are_neither_split_nor_merged(annotator):
    given = ["He left. She stayed.", "", "and\n then", " ", "word " * (MAX_SENTENCE_TOKENS + 1)]
    found = annotator.annotate_split(given)
    assert [sentence.text for sentence in found] == [" ".join(text.split()) for text in given]
    for sentence in found:
        check_shape(sentence)


def test_nothing_gives_nothing(annotator):
    assert annotator.annotate(" \n\u200b") == annotator.annotate_split([]) == []


def test_an_overlong_sentence_is_cut_into_pieces(annotator):
    words = [f"w{number}" for number in range(2 * MAX_SENTENCE_TOKENS + 5)]
    pieces = annotator.annotate(" ".join(words))
    assert [len(piece.words) for piece in pieces] == [MAX_SENTENCE_TOKENS] * 2 + [5]
    assert " ".join(piece.text for piece in pieces).split() == words


FRAGMENTS = ["New", "York", "of", "Bank", "was", "n't", "'s", "sang", "Mr.", "co-", "1,2", "www."]
FRAGMENTS += [*" \n.,\"'’(-&@", " ", " ", "...", "\u0301"]


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=30).map("".join))
@example(text="\ud800")
def test_any_text_gives_well_formed_sentences(annotator, text):
    for sentence in annotator.annotate(text):
        assert sentence.words
        check_shape(sentence)
    [sentence] = annotator.annotate_split([text])
    check_shape(sentence)


def test_an_annotator_is_loaded_once_and_found_by_its_own_name(annotator):
    assert load_annotator(annotator.name) is annotator


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(InputError, match=r'no annotator "spacey"\. Did you mean spacy\?'):
        load_annotator("spacey")


def test_without_spacy_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=r'pip install "\.\[spacy\]"'):
        load_annotator("spacy:any")


@pytest.mark.slow
def test_a_missing_spacy_model_is_named(spacy, tmp_path):
    for model in (tmp_path / "absent", tmp_path):
        with pytest.raises(InputError, match=f'cannot load the model "{model}"'):
            load_annotator(f"spacy:{model}")


@pytest.mark.slow
def test_a_spacy_model_that_does_not_tag_is_refused(spacy, tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(InputError, match="has no tagger"):
        load_annotator(f"spacy:{tmp_path}")


@pytest.mark.slow
def test_a_model_of_another_language_keeps_its_own_tokens_and_lemmas(spacy, tmp_path):
    model = spacy.blank("it")
    rules = model.add_pipe("attribute_ruler")
    rules.add([[{}]], {"POS": "NOUN"})
    rules.add([[{"LOWER": "canta"}]], {"POS": "VERB", "LEMMA": "cantare"})
    model.to_disk(tmp_path)
    [sentence] = load_annotator(f"spacy:{tmp_path}").annotate("L'uomo canta.")
    assert sentence.lemmas == ["l'", "uomo", "cantare", "."]
    assert sentence.tags == ["NOUN", "NOUN", "VERB", "PUNCT"]
