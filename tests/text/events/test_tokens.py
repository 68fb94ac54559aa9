import numpy as np
import pyarrow as pa
import pytest

from scglib.schema import SENTENCES
from scglib.text.events.columns import NONE
from scglib.text.events.passage import Passage
from scglib.text.events.tokens import ParsedPassage
from scglib.text.events.trees import RELATIONS, Tree


@pytest.fixture
def text():
    """Return "Big old dogs bark" and "Cats sleep", whose tokens are 0 to 5."""
    sentences = [["Big", "old", "dogs", "bark"], ["Cats", "sleep"]]
    rows = [{"words": words, "lemmas": words, "tags": ["X"] * len(words)} for words in sentences]
    relations = [RELATIONS.index(name) for name in ("amod", "amod", "nsubj", "dep", "nsubj", "dep")]
    tree = Tree(np.array([2, 2, 3, NONE, 5, NONE]), np.array(relations, np.int8))
    return ParsedPassage(Passage.of(pa.array([rows], SENTENCES)), tree)


def test_neighbours_are_in_the_same_sentence(text):
    tokens = text.at(np.arange(6))
    assert tokens.before.places.tolist() == [NONE, 0, 1, 2, NONE, 4]
    assert tokens.after.places.tolist() == [1, 2, 3, NONE, 5, NONE]


def test_the_last_child_is_found_whichever_group_it_is_in(text):
    dogs = text.with_form(["dogs"])
    assert dogs.child("amod").places.tolist() == [1]
    assert dogs.child_among(text.with_form(["old"]), text.with_form(["big"])).places.tolist() == [1]


def test_no_token_is_not_taken_for_the_last_token(text):
    tokens = text.at(np.array([5, NONE]))
    assert tokens.forms.among(["sleep"]).tolist() == [True, False]
    assert tokens.forms.matching("").tolist() == [True, False]
    assert tokens.forms.mapped(len, int).tolist() == [5, 0]
    assert tokens.forms.to_arrow().to_pylist() == ["sleep", None]
    assert tokens.is_("dep").tolist() == [True, False]
    assert tokens.before.places.tolist() == [4, NONE]
    assert tokens.child("nsubj", "dep").places.tolist() == [4, NONE]
