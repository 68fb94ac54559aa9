import gzip

import pytest

import scglib
from scglib.synthetic import chats
from scglib.util.masking import masked
from tests.nights import seen
from tests.support import write_csv, write_lines

TURNS = {"group_by": "chat_id", "order_by": "sent_at", "speaker_column": "speaker"}
ROWS = chats.turns(300)


def documents(corpus):
    return seen(corpus, "documents", "id, digest, text, sentences, columns")


def in_order(rows):
    found = {}
    for row in sorted(rows, key=lambda row: row["sent_at"]):
        found.setdefault(row["chat_id"], []).append(row["text"])
    return found


def test_three_nights_that_cut_chats_give_the_corpus_of_one(chat_run, tmp_path):
    corpus = scglib.Corpus.open(tmp_path / "corpus", create=True)
    (source := tmp_path / "in").mkdir()
    for night in range(3):
        write_csv(source / f"{night}.csv", ROWS[night::3])
        corpus.add(source, **({} if night else TURNS))
    assert documents(corpus.path) == documents(chat_run / "corpus")
    exported = {d["id"]: [s["text"] for s in d["sentences"]] for d in corpus.export()}
    assert exported == in_order(ROWS)


def test_a_frames_turns_are_joined_across_partitions(spark):
    rows = chats.turns(5)
    frame = spark.createDataFrame(rows).selectExpr("*", "timestamp(sent_at) as at").repartition(3)
    found = scglib.prepare(frame, **TURNS | {"order_by": "at"}).collect()
    assert {row.id: [s.text for s in row.sentences] for row in found} == in_order(rows)
    with pytest.raises(scglib.InputError, match="`order_by`"):
        scglib.prepare(frame, group_by="chat_id")


def test_steps_say_who_speaks(chat_run):
    lines = scglib.GridModel.load(chat_run / "model").storylines(chat_run / "corpus")
    speakers = {masked(row["text"]): row["speaker"] for row in ROWS}
    steps = [step for line in lines for step in line.steps]
    assert [step.speaker for step in steps] == [speakers[step.example] for step in steps]
    assert len(lines) == 3


@pytest.fixture
def corpus(tmp_path):
    return scglib.Corpus.open(tmp_path / "corpus", create=True)


def texts_of(corpus):
    return {d["id"]: [s["text"] for s in d["sentences"]] for d in corpus.export()}


def test_groups_are_in_the_order_of_their_first_rows_wherever_tasks_run(corpus, tmp_path, place):
    rows = chats.turns(6)
    summary = corpus.add(write_csv(tmp_path / "turns.csv", [*rows, rows[0]]), dedupe=True, **TURNS)
    assert summary.skipped == {"repeated": 1}
    assert texts_of(corpus) == in_order(rows)
    assert list(texts_of(corpus)) == list(dict.fromkeys(row["chat_id"] for row in rows))


def test_every_note_and_skip_of_a_reader_passes_through_grouping(scg, tmp_path):
    header, rows = "chat,n,message", [f"c{n},1,A café was closed today." for n in range(60)]
    lines = ["Export of March,,", header, *rows, ",1,No chat.", "c1", header]
    (path := tmp_path / "turns.csv").write_text("\n".join(lines), "cp1252")
    flags = "--group-by", "chat", "--order-by", "n", "--json"
    ran = scg("prepare", path, "--out", tmp_path / "out", *flags)
    assert (ran.json()["added"], ran.json()["skipped"]) == (60, {"malformed": 2, "other_type": 1})
    assert 'Took the text from the column "message"' in ran.err
    assert [row[0] for row in seen(tmp_path / "out", "skipped", "line")] == [63, 64, 65]


def test_a_file_of_objects_may_lack_the_columns_that_others_have(corpus, tmp_path):
    (source := tmp_path / "in").mkdir()
    write_lines(source / "1.jsonl", {"thread": "t", "ts": 1, "user": "A", "text": "It fails."})
    write_lines(source / "2.jsonl", {"ts": 2, "user": "B", "text": "Lunch is at noon."})
    write_lines(source / "3.jsonl", {"thread": "t", "ts": 3, "text": "It passes."})
    given = {"group_by": "thread", "order_by": "ts", "max_bad_share": 0.5}
    with pytest.raises(scglib.InputError, match='No row has a "usr"'):
        corpus.add(source, speaker_column="usr", **given)
    assert corpus.add(source, speaker_column="user", **given).skipped == {"malformed": 1}
    assert texts_of(corpus) == {"t": ["It fails.", "It passes."]}


def test_an_earlier_night_says_whether_the_day_comes_first(corpus, tmp_path):
    def night(name, *days):
        rows = [{"chat": name, "at": day, "text": f"On {day}."} for day in days]
        return corpus.add(write_csv(tmp_path / f"{name}.csv", rows), group_by="chat", order_by="at")

    with pytest.raises(scglib.InputError, match=r'"at" .* which part of "01/02/2024" is the month'):
        night("b", "01/02/2024", "12/01/2024")
    night("a", "25/01/2024")
    night("b", "01/02/2024", "12/01/2024")
    assert texts_of(corpus)["b"] == ["On 12/01/2024.", "On 01/02/2024."]


def test_deleting_one_day_and_packing_the_next_doubles_nothing(corpus, tmp_path):
    (source := tmp_path / "in").mkdir()
    days = [["Hello.", "Yes.", "Is it on?"], ["Yes."], ["Good.", "Bye."]]
    for number, texts in enumerate(days):
        write_csv(
            source / f"{number}.csv",
            [{"chat": "a", "text": text} for text in ["Hi.", *texts][number > 0 :]],
        )
        corpus.add(source, group_by="chat")
        for file in source.glob("*.gz"):
            file.unlink()
        plain = source / f"{number}.csv"
        (source / f"old-{number}.csv.gz").write_bytes(gzip.compress(plain.read_bytes()))
        plain.unlink()
        assert corpus.add(source).skipped == {"known": 1}
    assert texts_of(corpus) == {
        "a": ["Hi.", "Hello.", "Yes.", "Is it on?", "Yes.", "Good.", "Bye."]
    }


def test_chats_whose_ids_start_afresh_are_refused(corpus, tmp_path):
    def day(name, count):
        rows = [
            {"chat": chat, "n": n, "text": f"On {name}, we spoke."}
            for chat in range(count)
            for n in range(2)
        ]
        return write_csv(tmp_path / f"{name}.csv", rows)

    corpus.add(day("Monday", 3), group_by="chat", order_by="n")
    with pytest.raises(scglib.InputError, match=r"3 of the 10 ids in \S+Friday.csv"):
        corpus.add(day("Friday", 10))


def test_a_dataframes_chats_get_their_later_outcome_and_their_columns_form(spark, corpus):
    schema = "chat string, at string, text string, outcome string"
    rows = [("a", "25/01/2024", "Hi.", "open"), ("b", "12/01/2024", "One.", "open")]
    rows += [("b", "01/02/2024", "Two.", "open")]
    frame = spark.createDataFrame(rows, schema).repartition(3)
    lazy = scglib.prepare(frame, group_by="chat", order_by="at").where("id = 'b'").first()
    assert lazy.text == "One. Two."
    corpus.add(frame, group_by="chat", order_by="at")
    corpus.add(spark.createDataFrame([("b", "02/02/2024", "Three.", "failed")], schema))
    assert seen(corpus.path, "documents", "id, text, columns['outcome']")[1] == (
        "b",
        "One. Two. Three.",
        "failed",
    )


@pytest.mark.parametrize(
    "older", ["chats.csv.1", "chats.csv-20240131", "chats.csv.bak", "chats.old.csv"]
)
def test_a_file_is_later_than_its_rotated_copy(corpus, tmp_path, older):
    (source := tmp_path / "in").mkdir()
    flags = {"group_by": "chat", "order_by": "turn", "on_change": "replace"}
    for text, outcome in ("My card is 4111.", "open"), ("My card is REDACTED.", "failed"):
        if (current := source / "chats.csv").exists():
            current.rename(source / older)
        write_csv(current, [{"chat": "a", "turn": 1, "text": text, "outcome": outcome}])
        corpus.add(source, **flags)
    assert texts_of(corpus) == {"a": ["My card is REDACTED."]}
    assert len(list(corpus.select(where="outcome = 'failed'").export())) == 1


@pytest.mark.parametrize(
    ("later", "texts"),
    [
        ("My card is REDACTED.", ["Hi.", "My card is REDACTED.", "Bye."]),
        ("My card is blocked.", ["Hi.", "My card is 4111.", "Bye.", "My card is blocked."]),
    ],
)
def test_a_lone_row_with_no_order_corrects_a_turn_only_by_a_mask(corpus, tmp_path, later, texts):
    (source := tmp_path / "in").mkdir()
    for night, own in enumerate([["Hi.", "My card is 4111.", "Bye."], [later]]):
        write_csv(source / f"{night}.csv", [{"chat": "a", "text": text} for text in own])
        corpus.add(source, group_by="chat", on_change="replace")
    assert texts_of(corpus) == {"a": texts}
    assert corpus.add(source).replaced == 0


def test_a_turn_sent_again_with_another_speaker_is_not_doubled(corpus, tmp_path):
    for speaker in "bot", "agent":
        row = {"chat_id": "a", "sent_at": 1, "speaker": speaker, "text": "How can I help you?"}
        corpus.add(write_csv(tmp_path / f"{speaker}.csv", [row]), **TURNS)
    assert texts_of(corpus) == {"a": ["How can I help you?"]}


@pytest.mark.parametrize(
    "times",
    [
        ["23/12/31 23:58", "24/01/01 00:03"],
        ["12-2023", "01-2024"],
        ["31.01.", "01.02."],
        ["Q4 2023", "Q1 2024"],
    ],
)
def test_times_that_would_be_guessed_at_are_refused(corpus, tmp_path, times):
    rows = [{"chat": "a", "at": time, "text": f"At {time}."} for time in times]
    with pytest.raises(scglib.InputError, match="could not be read as a time"):
        corpus.add(write_csv(tmp_path / "a.csv", rows), group_by="chat", order_by="at")
