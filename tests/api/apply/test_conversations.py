"""What comes next, what is alike, and documents that are given as pandas or as dicts."""

import json

import pandas as pd
import polars as pl
import pytest

import scglib
from scglib.synthetic import chats
from tests.support import write_csv

NEW = pd.DataFrame(chats.turns(12, seed=1))
SO_FAR = {
    "text": [
        "My lamp is broken, so I want a refund.",
        "Which date is on the receipt?",
        "I bought it 9 weeks ago.",
    ],
    "speaker": ["customer", "agent", "customer"],
}


@pytest.fixture(scope="module")
def model(chat_run):
    return scglib.GridModel.load(chat_run / "model")


def test_the_next_steps_are_the_two_branches_with_their_chances(model):
    forecast = model.next(SO_FAR, top=2)
    chances = {"warranty" in step.example: step.chance for step in forecast.next}
    assert chances == pytest.approx({True: 0.45, False: 0.55}, abs=0.12)
    assert forecast.to_pandas().speaker.tolist() == ["agent", "agent"]
    assert forecast.ends < 0.01
    assert model.next(NEW[NEW.chat_id == "chat-1-0"]).ends > 0.9
    assert model.next({"text": ["Zebras yodel."], "speaker": ["agent"]}).next == []


def test_the_command_reads_turns_as_the_corpus_was_read(scg, chat_run, model, tmp_path):
    begun = NEW.sort_values("sent_at").groupby("chat_id").head(2).sample(frac=1, random_state=0)
    path = write_csv(tmp_path / "open.csv", begun.to_dict("records"))
    rows = [
        json.loads(line)
        for line in scg("next", chat_run / "model", path, "--json").out.splitlines()
    ]
    expected = model.transform(begun, "next")
    assert {row["id"]: row["next"] for row in rows} == {
        row.id: row.scg_next["next"] for row in expected.itertuples()
    }
    assert len(rows) == 12
    assert rows[0]["next"][0]["example"] in scg("next", chat_run / "model", path).out


def test_the_nearest_chats_have_the_same_topic_and_outcome(scg, chat_run, model, monkeypatch):
    about = pd.DataFrame(chats.turns(300)).groupby("chat_id")[["topic", "outcome"]].first()
    own = about[about.outcome == "failed"].index[0]
    found = model.similar(chat_run / "corpus", own, top=3)
    ids = found.to_pandas().id.tolist()
    assert (own not in ids, (about.loc[ids] == about.loc[own]).all(axis=None)) == (True, True)
    command = "similar", chat_run / "model", chat_run / "corpus"
    assert [
        row["id"] for row in scg(*command, "--id", own, "--top", 3, "--json").json()["results"]
    ] == ids
    assert "parcel" in scg(*command, "--text", "Where is my parcel?", "--top", 1).out
    assert 'no document with the id "x"' in scg(*command, "--id", "x").err
    monkeypatch.setenv("SCG_WORKERS", "processes")
    assert model.similar(chat_run / "corpus", own, top=3) == found


def test_rows_of_turns_lists_and_dicts_score_alike_and_speakers_count(model):
    lists = NEW.sort_values("sent_at").groupby("chat_id")[["text", "speaker"]].agg(list)
    lists = lists.loc[NEW.chat_id.unique()].reset_index(drop=True)
    scores = model.score(NEW)
    assert scores == model.score(lists) == model.score(lists.to_dict("records"))
    assert model.transform(lists).scg_score.tolist() == [row.score for row in scores]
    swapped = model.score(lists.assign(speaker=lists.speaker.map(lambda own: own[::-1])))
    assert all(one.score > other.score for one, other in zip(scores, swapped, strict=True))
    with pytest.warns(scglib.ScgWarning, match='features from "speaker"'):
        assert len(model.score(lists.text)) == 12


@pytest.mark.slow
def test_spark_and_pandas_give_the_same_table(spark, model):
    columns = ["id", "scg_storyline", "scg_label", "scg_steps"]
    there = model.transform(spark.createDataFrame(NEW), "storylines").select(columns).collect()
    here = model.transform(NEW, "storylines")[columns]
    assert sorted(map(list, there)) == sorted(here.to_numpy().tolist())


def test_turns_with_no_speakers_are_still_grouped(model):
    with pytest.warns(scglib.ScgWarning, match='features from "speaker"'):
        assert len(model.score(pd.DataFrame(chats.turns(3)).drop(columns="speaker"))) == 3


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_an_ordered_category_orders_the_turns(model, kind):
    stages = ["request", "question", "answer"]
    turns = pd.DataFrame(SO_FAR).assign(chat="a", stage=pd.Categorical(stages, stages, True))[::-1]
    if kind == "polars":
        turns = pl.DataFrame(turns.to_dict("list")).cast({"stage": pl.Enum(stages)})
    found = model.transform(turns, group_by="chat", order_by="stage", speaker_column="speaker")
    assert list(found["text"][0]) == SO_FAR["text"]
