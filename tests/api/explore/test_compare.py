import csv
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import scglib
from scglib.api.corpus.corpus import source_of
from scglib.api.explore.sample import Sample
from scglib.listing import quotes
from scglib.store.models import trained_of
from scglib.synthetic import chats

TURNS = pd.DataFrame(chats.turns(300))


@pytest.fixture(scope="module")
def model(chat_run):
    return scglib.GridModel.load(chat_run / "model")


@pytest.fixture(scope="module")
def found(model, chat_run):
    return model.compare(chat_run / "corpus", "outcome")


def counted(rows, *keys):
    return {
        (*(getattr(row, key) for key in keys), value): count
        for row in rows
        for value, count in row.counts.items()
        if count
    }


def test_the_counts_are_those_of_a_direct_count(model, found):
    rows = list(model.transform(TURNS, "storylines").itertuples())
    assert found.documents == Counter(row.outcome for row in rows)
    assert counted(found.storylines, "storyline") == Counter(
        (row.scg_storyline, row.outcome) for row in rows
    )
    assert counted(found.steps, "storyline", "step") == Counter(
        (row.scg_storyline, step, row.outcome) for row in rows for step in set(row.scg_steps)
    )
    moves = Counter(
        (row.scg_storyline, *move, row.outcome)
        for row in rows
        for move in set(pairwise([*row.scg_steps, None]))
    )
    listed = counted(found.transitions, "storyline", "from_", "to")
    assert {key: moves[key] for key in listed} == listed
    assert {key for key, count in moves.items() if count >= 5} <= set(listed)
    (word,) = (row for row in found.words if row.term == "warranty")
    assert word.counts == {"solved": 0, "failed": TURNS.text.str.contains("warranty").sum()}


def test_the_fork_is_where_the_failure_is_reported(found):
    failing, other = found.fork.branches
    assert ("weeks ago" in found.fork.example, "warranty" in failing.example) == (True, True)
    assert [branch.rates["failed"].estimate for branch in (failing, other)] == [1, 0]
    assert "warranty" in failing.words


def test_the_counts_are_the_same_wherever_tasks_run(model, found, chat_run, place):
    assert model.compare(chat_run / "corpus", "outcome").to_dict() == found.to_dict()


def test_times_go_by_month_and_chance_is_not_reported(scg, chat_run):
    ran = scg("compare", chat_run / "model", chat_run / "corpus", "--by", "sent_at")
    months = TURNS.groupby("chat_id").sent_at.min().str[:7].value_counts()
    assert f"2024-01 {months['2024-01']}, 2024-02 {months['2024-02']}," in ran.out
    assert "Nothing differs" in ran.out


def test_the_command_prints_the_fork_and_writes_tables_and_a_figure(scg, chat_run, found, tmp_path):
    command = "compare", chat_run / "model", chat_run / "corpus", "--by", "outcome"
    assert scg(*command, "--json").json() == found.to_dict()
    ran = scg(*command, "--out", tmp_path / "tables", "--figure", tmp_path / "figure.svg")
    assert found.fork.branches[0].example in ran.out
    with (tmp_path / "tables/storylines.csv").open(encoding="utf-8-sig") as file:
        assert sum(int(row["count"]) for row in csv.DictReader(file)) == 300
    assert (tmp_path / "tables/comparison.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (tmp_path / "figure.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--by", "id"], "are unique"),
        (["--by", "outcom"], "mean outcome"),
        (["--by", "outcome", "--value", "lost"], 'no value "lost"'),
        ([], "Give --by a column"),
    ],
)
def test_a_mistake_is_named(scg, chat_run, flags, message):
    ran = scg("compare", chat_run / "model", chat_run / "corpus", *flags)
    assert (ran.code, message in ran.err) == (2, True)


def test_events_are_counted_in_documents(finished):
    model, corpus = (
        scglib.GridModel.load(finished / "model"),
        scglib.Corpus.open(finished / "corpus"),
    )
    found = model.compare(corpus, "kind", finished / "events")
    (row,) = (row for row in found.events if row.term == "arrest.obj")
    assert (
        row.documents
        == row.counts["trial"]
        == sum(
            any(
                (e["verb"], e["role"]) == ("arrest", "obj")
                for s in d["sentences"]
                for e in s["events"]
            )
            for d in corpus.export(events=True)
        )
    )


def test_a_branchs_example_has_one_of_its_words(chat_run):
    model = trained_of(chat_run / "model")
    checked = 0
    for members in Sample(model, source_of(chat_run / "corpus")).members.values():
        for step in set(members.steps.tolist()):
            # The first sentence in the ranking is of another step.
            own, others = (np.flatnonzero((members.steps == step) == side) for side in (1, 0))
            words, example = quotes.words_of(members, np.append(others[0], own))
            assert any(word in example.text.lower() for word in words.lower().split(", "))
            checked += bool(words)
    assert checked > 5
