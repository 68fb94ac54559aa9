"""A condition takes the same documents with and without Spark, and reads dates as dates."""

import random

import pytest

import scglib
from scglib import Corpus, InputError
from scglib.api.corpus import where
from tests.support import write_lines

CELLS = {
    "kind": ["trial", "Trial", "a b", "50%", "a_b", "é", "line\nbreak", "O'Brien", "10", "ßİ"],
    "year": [1999, 2000, -3, 2**53 + 1, 0],
    "rating": [4, 4.5, -0.1, 0.1, 1e-7],
    "ok": [True, False],
    "day": ["2024-01-31", "2024-02-01 09:30:00", "1999-12-31T23:59:59Z"],
}
LITERALS = {
    "kind": ["'trial'", "'Z'", "'a b'", "'é'", '"O\'Brien"', "'10'", "''"],
    "year": ["2000", "-3", "1999.5", "'2000'", "9007199254740992", "0"],
    "rating": ["4", "4.5", "0.1", "-0.1", "'4.0'"],
    "ok": ["true", "FALSE", "'true'"],
    "id": ["'1'", "'25'"],
}
PATTERNS = ["'t%'", "'%'", "'a_b'", "'_'", "'%e%k'", "'50%'", "'.*'", "'T%L'"]


def ids(corpus, condition):
    return [document["id"] for document in corpus.select(where=condition).export()]


def generated(rng, depth=0):
    if depth < 3 and rng.random() < 0.55:
        one, other = generated(rng, depth + 1), generated(rng, depth + 1)
        return rng.choice(
            [f"{one} AND {other}", f"{one} or {other}", f"NOT {one}", f"not ({one} OR {other})"]
        )
    name, no = rng.choice(list(LITERALS)), rng.choice(["", "NOT "])
    column, (one, other) = (
        rng.choice([name, name.upper(), f"`{name}`"]),
        rng.sample(LITERALS[name], 2),
    )
    sign = rng.choice(["=", "==", "!=", "<>", "<", "<=", ">", ">="])
    listed = one if (one[0] in "'\"") != (other[0] in "'\"") else f"{one}, {other}"
    return rng.choice(
        [
            f"{column} {sign} {one}",
            f"{one} {sign} {column}",
            f"{column} {no}IN ({listed})",
            f"{column} {no}BETWEEN {one} AND {other}",
            f"{column} IS {no}NULL",
            f"kind {no}{rng.choice(['LIKE', 'ILIKE'])} {rng.choice(PATTERNS)}",
            f"{rng.choice(['lower', 'upper'])}(kind) {sign} {rng.choice(LITERALS['kind'])}",
            f"length(kind) {sign} {rng.randrange(6)}",
            f"{rng.choice(['year', 'month', 'day'])}(`day`) {sign} {rng.choice([2, 31, 2024])}",
            f"`day` {sign} DATE '2024-02-01'",
            f"kind {sign} id",
            "ok",
        ]
    )


def test_generated_conditions_take_what_spark_takes(spark, tmp_path, monkeypatch):
    rng = random.Random(0)
    rows = [
        {"id": str(n), "text": "Hi."} | {k: rng.choice([None, *own]) for k, own in CELLS.items()}
        for n in range(60)
    ]
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_lines(tmp_path / "a.jsonl", *rows))
    conditions = [generated(rng) for _ in range(200)]
    tests = (f"({condition}) AS c{n}" for n, condition in enumerate(conditions))
    answers = sorted(corpus.to_df().selectExpr("id", *tests).collect(), key=lambda row: int(row.id))
    monkeypatch.setattr(where, "_on_spark", lambda *given: pytest.fail(given[1]))
    for n, condition in enumerate(conditions):
        assert ids(corpus, condition) == [row.id for row in answers if row[n + 1]], condition


def dated(tmp_path, dates):
    rows = ({"id": k, "text": "Hi.", "date": v} for k, v in zip(["old", "new"], dates, strict=True))
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    corpus.add(write_lines(tmp_path / "a.jsonl", *rows))
    return corpus


@pytest.mark.parametrize(
    ("dates", "condition"),
    [
        (["25/12/1999", "03/06/2024"], "date >= '2015-01-01'"),
        (["25 Dec 1999", "2024-06-03"], "DATE BETWEEN '2024-06-03' AND '2024-06-04'"),
        (["25/12/1999", "03/06/2024"], "date = '03/06/2024'"),
        (["25/12/1999", "03/06/2024"], "date LIKE '%/2024'"),
        (["25/12/1999", "03/06/2024"], "date LIKE '2024-06%'"),
        (["2024-06-03T09:00", "2024-06-03T14:00"], "date > '2024-06-03 12:00'"),
        (["2024-06-03 09:00", "2024-06-03 14:00"], "date >= '2024-06-03T14:00'"),
        (["2024-06-03 19:00 JST", "2024-06-03 09:00 UTC-04:00"], "date > '2024-06-03 12:00Z'"),
        (["12/25/1999", "3/6/2024 10:30"], "month(`date`) = 3"),
        (["25/12/1999", "03/06/2024"], "date > DATE '2015-01-01'"),
        ([1704456000, 1709640000], "date >= '2024-02-01'"),
        ([1704456000, 1709640000], "date > 1704456000"),
        ([["2024-01-31", "2024-02-02"], ["2024-02-01"]], "date >= '2024-02-01'"),
    ],
)
def test_dates_are_compared_as_dates_unless_they_are_asked_for_as_text(tmp_path, dates, condition):
    assert ids(dated(tmp_path, dates), condition) == ["new"]


@pytest.mark.parametrize(
    ("dates", "condition"),
    [
        (["12/25/1999", "3/6/2024 10:30"], "quarter(`date`) = 1"),
        (["01/02/1999", "03/06/2024"], "to_date(date, 'dd/MM/yyyy') > '2015-01-01'"),
        (["01/02/1999", "03/06/2024"], "substr(date, 7) = '2024' AND sentences[0].text = 'Hi.'"),
    ],
)
@pytest.mark.slow
def test_any_other_condition_goes_to_spark_with_the_same_dates(spark, tmp_path, dates, condition):
    corpus = dated(tmp_path, dates)
    assert ids(corpus, condition) == ["new"]
    assert [row.date for row in corpus.select(where=condition).to_df().collect()] == dates[1:]


@pytest.mark.parametrize(
    ("dates", "condition", "message"),
    [
        (["01/02/1999", "03/06/2024"], "date > '2015-01-01'", "cannot be told apart"),
        (["23/12/31", "24/01/02"], "date > '2024-01-01'", "day and year cannot be told apart"),
        (["25/12/1999", "06/23/2024"], "date > '2015-01-01'", "day first in 25/12/1999"),
        (["25/12/1999", "03/06/2024"], "date > '01/01/2015'", "as text"),
        (["3 janvier 2024", "4 mars 2024"], "date > '2015-01-01'", "could not be read as a date"),
        (["2024-06-03 19:00 JST", "2024-06-03 12:00Z"], "date > '2024-06-03 11:00'", "zones"),
    ],
)
def test_what_cannot_be_compared_is_refused(tmp_path, dates, condition, message):
    with pytest.raises(InputError, match=message):
        ids(dated(tmp_path, dates), condition)


def test_a_sample_is_the_one_that_sparks_hash_gives(spark, finished):
    corpus = scglib.Corpus.open(finished / "corpus")
    lots = corpus.to_df().selectExpr("id", "xxhash64('sample', id) AS lot").orderBy("lot")
    assert {d["id"] for d in corpus.select(sample=25).export()} == {row.id for row in lots.take(25)}
