"""Copies, near-copies and the reports of one running story count once."""

import numpy as np

from scglib import SequentialGrid
from scglib.structure.cases import Names, first_of_cases, names_in, signatures_of
from scglib.text.features.wording import Wording
from tests.structure.planted import annotated, learn, told, words_of

PEOPLE = "Ivan Zorbatov", "Olga Quillfeather", "Ouagadougou"


def firsts_of(documents):
    wording = Wording.of(annotated(documents), ())
    names = names_in(wording)
    return first_of_cases(signatures_of(wording), names, Names.of(names)).tolist()


def reports(count):
    """Of one affair. They share their names and a subject, and no wording."""
    rng, subject = np.random.default_rng(0), words_of(1, 30)
    return [
        [f"Then {name} saw the {' '.join(rng.choice(subject, 6))}." for name in PEOPLE]
        for _ in range(count)
    ]


def test_adjacent_names_are_one_name_unless_a_sentence_ends_between_them():
    wording = Wording.of(annotated([["She flew to New York", "Paris was next."], ["No."]]), ())
    assert names_in(wording).to_pylist() == [["new york", "paris"], []]


def test_a_copy_and_a_copy_with_a_word_added_are_left_out():
    one, other = (story.sentences for story in told(2))
    longer = [*one[:-1], f"Indeed {one[-1]}"]
    assert firsts_of([one, other, one, longer]) == [0, 1]


def test_reports_with_the_same_rare_names_are_one_case():
    stories = [story.sentences for story in told(60)]
    assert [number for number in firsts_of(stories + reports(10)) if number >= 60] == [60]


def test_names_that_most_documents_have_make_no_case():
    assert len(firsts_of(reports(20))) == 20


def test_one_running_story_is_no_storyline_and_names_none():
    structure = learn(annotated([story.sentences for story in told(200)] + reports(40)), steps=2)
    assert len(structure.lines) == 3
    assert not structure.strings() & set(words_of(1, 30))


def test_a_few_repeated_notices_are_named_and_draw_a_warning(caplog):
    notices = [
        [words_of(kind, 12), [*words_of(kind + 5, 12), str(n)]]
        for kind in range(3)
        for n in range(60)
    ]
    lines = SequentialGrid((2, 2, 2), iterations=1, storylines=3).fit(notices).storylines()
    assert [(line.documents, line.label.count(", ")) for line in lines] == [(60, 2)] * 3
    assert "180 of these documents tell only 3 cases" in caplog.text


def test_near_copies_of_random_sentences_have_no_ordered_storyline():
    rng, words = np.random.default_rng(0), [w for n in range(10) for w in words_of(n, 30)]
    texts = [[rng.choice(words, 8).tolist() for _ in range(6)] for _ in range(80)]
    copies = [list(map(list, text)) for text in texts for _ in range(5)]
    for copy in copies:
        copy[rng.integers(6)].append(str(rng.choice(words)))
    model = SequentialGrid((3, 3, 3), iterations=3).fit(copies)
    assert [line.ordered for line in model.storylines()] == [False]
    assert not model.order["found"]
