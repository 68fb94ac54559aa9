import csv
from pathlib import Path

import numpy as np
import pytest

from scglib.evaluate.measures import accuracy
from scglib.synthetic.generator import stories
from tests.support import write_lines

CONF = Path(__file__).parents[2] / "conf"
SMALL = ["--grid", "3x3x5", "--iterations", 6, "--ensemble", 2]
TOLD = [story.sentences for story in stories(30, seed=1) if len(story.sentences) > 4]
HEADER = ["InputStoryid", *(f"InputSentence{n}" for n in range(1, 5))]
HEADER += ["RandomFifthSentenceQuiz1", "RandomFifthSentenceQuiz2", "AnswerRightEnding"]


@pytest.fixture
def ordering(scg, story_file, tmp_path):
    def run(rows, *flags):
        test = write_lines(tmp_path / "test.jsonl", *rows)
        return scg("eval", "ordering", "--train", story_file, "--test", test, *SMALL, *flags)

    return run


@pytest.fixture
def cloze(scg, story_file, tmp_path):
    def run(rows, *flags):
        with (test := tmp_path / "test.csv").open("w", newline="") as file:
            csv.writer(file).writerows([HEADER, *rows])
        return scg("eval", "cloze", "--train", story_file, "--test", test, *SMALL, *flags)

    return run


def items():
    """The right ending is the story's last sentence, and the wrong one opens another story."""
    for n, story in enumerate(TOLD):
        endings = [story[-1], TOLD[n - 1][0]]
        yield [n, *story[-5:-1], *endings[:: 1 if n % 2 else -1], 2 - n % 2]


def test_ordering_makes_permutations_where_none_are_given(ordering):
    found = ordering([{"sentences": s} for s in TOLD], "--runs", 2, "--reorder", "--json").json()
    assert (found["items"], found["seeds"]) == (20 * len(TOLD), [0, 2])
    assert 0.97 < found["accuracy"] == np.mean(found["runs"])
    assert found["kendall_tau"] > 0.7


def test_a_tie_is_half_right_and_the_files_own_permutations_are_used(ordering):
    first, last = TOLD[0][0], TOLD[0][-1]
    rows = [
        {"sentences": [first, first, last], "permutations": [[1, 0, 2], [2, 0, 1], [0, 2, 1]]},
        {"sentences": [last, "", first], "permutations": [[2, 1, 0]]},
    ]
    found = ordering(rows, "--json").json()
    assert (found["items"], found["ties"], found["accuracy"]) == (4, 1, (0.5 + 1 + 1 + 0) / 4)


def test_without_headlines_a_pair_that_differs_only_in_them_is_left_out(ordering):
    rest = list(range(1, len(TOLD[0]) + 1))
    row = {"sentences": [TOLD[0][-1], *TOLD[0]], "permutations": [[*rest, 0], [0, *rest[::-1]]]}
    found = ordering([row], "--drop-first", "--json").json()
    assert (found["items"], found["accuracy"]) == (1, 1)


@pytest.mark.parametrize("bad", [[[0, 0]], [[0, 1, 2]], [0, 1], "x", [[0, "1"]], [[0.0, 1.5]]])
def test_a_bad_permutation_is_refused_with_its_line(ordering, bad):
    ran = ordering([{"sentences": TOLD[0]}, {"sentences": TOLD[0][:2], "permutations": bad}])
    assert ran.code == 2
    assert "test.jsonl, line 2: each of its permutations" in ran.err


def test_a_test_record_is_never_passed_over(ordering):
    assert "line 2" in ordering([{"sentences": TOLD[0]}, "{broken"]).err
    assert "no pair to test" in ordering([{"sentences": ["One."]}]).err


def test_cloze_reports_each_part_and_its_controls(cloze):
    found = cloze(list(items()), "--pmi-weight", 1e6, "--json").json()
    parts = {name: part["accuracy"] for name, part in found["parts"].items()}
    assert set(parts) == {"grid", "unnormalised", "pmi", "endings_only", "other_story"}
    assert (found["items"], found["accuracy"], parts["grid"]) == (len(TOLD), parts["pmi"], 1)
    assert cloze(list(items()), "--pmi-weight", 0, "--json").json()["accuracy"] == 1


def test_each_variant_adds_its_one_thing_to_the_plain_grid(cloze):
    rows = [[n, *s[:4], s[-1], TOLD[n - 1][-1], 1] for n, s in enumerate(TOLD)]
    parts = cloze(rows, "--variants", "--cluster-count", 20, "--json").json()["parts"]
    plain = cloze(rows, "--no-sentiment", "--json").json()["parts"]["grid"]
    assert (parts["plain"], parts["sentiment"]) == (plain, parts["grid"])
    assert "grid + sentiment + PMI" in cloze(rows).out


def test_other_columns_can_be_named_and_a_blank_ending_is_refused(scg, tmp_path):
    rows = [{"a": " ".join(s[:-1]), "b": s[0], "c": s[-1], "answer": 2} for s in TOLD]
    test = write_lines(tmp_path / "test.jsonl", *rows)
    flags = ["--train", test, *SMALL, "--text-column", "a", "--ending-columns", "b", "c", "--json"]
    assert scg("eval", "cloze", "--test", test, *flags).json()["items"] == len(TOLD)
    blank = write_lines(tmp_path / "blank.jsonl", rows[0] | {"b": ""})
    assert (
        "line 1: one of its endings is blank" in scg("eval", "cloze", "--test", blank, *flags).err
    )


def test_the_answers_reach_nothing_but_the_marking(cloze):
    rows = [[n, *s[:4], s[-1], TOLD[n - 1][-1], 1] for n, s in enumerate(TOLD)]
    right, wrong = (cloze([[*r[:-1], a] for r in rows], "--json").json() for a in (1, 2.0))
    assert right["accuracy"] == pytest.approx(1 - wrong["accuracy"])
    assert right["accuracy"] > max(
        right["parts"][c]["accuracy"] for c in ("endings_only", "other_story")
    )


@pytest.mark.parametrize("answer", ["", 0, 3, 1.5, "nan", "first"])
def test_a_bad_answer_is_refused_with_its_line(cloze, answer):
    assert (
        "test.csv, line 2: it needs AnswerRightEnding" in cloze([[*next(items())[:-1], answer]]).err
    )


def test_the_papers_tables_print_from_their_settings_files(cloze, ordering):
    table = cloze(list(items()), "--config", CONF / "table-1.toml", "--cluster-count", 20).out
    assert all(row in table for row in ("unnormalised", "mixture", "Brown", "sentiment", "(right)"))
    assert "PMI" not in table
    table = ordering([{"sentences": TOLD[0]}], "--config", CONF / "table-2.toml", "--runs", 2).out
    assert all(word in table for word in ("salient", TOLD[0][0], "spread", "20 pairs"))


def test_an_interval_is_as_wide_as_its_independent_groups_allow():
    marks = (np.arange(400) % 5 > 0) * 1.0
    alone = accuracy([marks])
    assert alone["high"] - alone["low"] == pytest.approx(
        2 * 1.96 * (0.8 * 0.2 / 400) ** 0.5, rel=0.1
    )
    grouped = accuracy([np.repeat(marks, 20)], np.repeat(np.arange(400), 20))
    assert (grouped["low"], grouped["high"]) == (alone["low"], alone["high"])
