import numpy as np
import pytest

from scglib.evaluate.structure import Truth
from tests.structure.planted import told
from tests.support import write_lines

ROWS = [
    {"id": s.id, "sentences": s.sentences, "kind": s.kind, "stages": s.stages} for s in told(90)
]


def evaluate(scg, tmp_path, rows, *flags):
    return scg("eval", "structure", write_lines(tmp_path / "a.jsonl", *rows), "--json", *flags)


def test_it_reports_kinds_and_steps_beside_three_baselines(scg, tmp_path):
    found = evaluate(scg, tmp_path, ROWS, "--runs", 2).json()
    baselines = found["baselines"]
    assert (found["kinds"], found["storylines"], found["seeds"]) == (pytest.approx(1), 3, [0, 1])
    assert found["steps"] == pytest.approx(np.mean([run["steps"] for run in found["runs"]]))
    assert (list(baselines), baselines["position"]["kinds"]) == (
        ["position", "kmeans", "lda"],
        None,
    )
    assert found["steps"] > max(baselines["kmeans"]["steps"], baselines["lda"]["steps"]) > 0
    assert "position alone" in scg("eval", "structure", tmp_path / "a.jsonl").out


def test_the_answers_do_not_reach_training(scg, tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        row
        | {
            "kind": int(rng.integers(3)),
            "stages": rng.integers(5, size=len(row["stages"])).tolist(),
        }
        for row in ROWS
    ]
    found = evaluate(scg, tmp_path, rows).json()
    assert (found["kinds"], found["steps"]) == pytest.approx((0, 0), abs=0.05)


def test_steps_are_judged_within_each_true_kind_and_weighted_by_labelled_sentences():
    kinds, owners = np.array([0, 1]), np.repeat([0, 1], [8, 4])
    truth = Truth(kinds, np.array([0, 0, 0, 1, 1, 1, -1, -1, 0, 0, 1, 1]), owners)
    steps = np.array([4, 4, 4, 2, 2, 2, 4, 2, 0, 0, 0, 0])
    assert truth.agreement(kinds, steps)["steps"] == pytest.approx(0.6)


def test_rare_kinds_is_the_mean_f1_of_each_large_kinds_best_storyline():
    kinds = np.repeat([0, 1, 2, -1], [40, 30, 10, 20])
    found = np.repeat([5, 6, 6, -1, 5, 5], [30, 10, 20, 10, 10, 20])
    truth = Truth(kinds, np.zeros(0), np.zeros(0))
    # Kind 2 is too small to count, but its documents count against storyline 5. No others do.
    assert truth.rare_kinds(found) == pytest.approx((60 / 80 + 40 / 60) / 2)
    assert truth.rare_kinds(np.full(100, -1)) == 0


def test_seeds_are_compared_and_a_list_of_one_kind_is_that_kind(scg, tmp_path):
    rows = [{"sentences": story.sentences, "topics": [story.kind]} for story in told(120)]
    rows += [{"sentences": rows[0]["sentences"][1:], "topics": ["a", "b"]}, {"sentences": []}]
    found = evaluate(scg, tmp_path, rows, "--kind-column", "topics", "--runs", 2).json()
    assert (found["documents"], found["storylines"], found["found"]) == (121, 3, 3)
    assert (found["rare_kinds"], found["agreement"]) == pytest.approx((1, 1))


def test_columns_can_be_named_and_either_may_be_absent(scg, tmp_path):
    rows = [{"sentences": ["", *r["sentences"]], "role": [None, *r["stages"]]} for r in ROWS]
    found = evaluate(scg, tmp_path, rows, "--stage-column", "role", "--storylines", 3).json()
    assert (found["kinds"], found["steps"] > 0.4) == (None, True)


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ([{"text": "A b."}], [], 'has no column "stages"'),
        (ROWS[:2], ["--kind-column", "genre"], 'has no column "genre". It has: kind, stages'),
        ([ROWS[0], ROWS[1] | {"stages": [1]}], [], 'line 2: "stages" has 1 entries for'),
    ],
)
def test_missing_or_misaligned_answers_are_refused(scg, tmp_path, rows, flags, message):
    ran = evaluate(scg, tmp_path, rows, *flags)
    assert (ran.code, message in ran.err) == (2, True), ran.err
