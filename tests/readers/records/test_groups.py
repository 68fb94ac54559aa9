"""Rows of turns become documents."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scglib import InputError
from scglib.readers.files.discover import find_inputs
from scglib.readers.read import read_file
from scglib.readers.records import groups
from scglib.readers.records.groups import grouped
from scglib.schema import TURNS, Note, Record, row_of
from scglib.settings.prepare import ReadSettings
from tests.support import write_csv, write_lines

ORDERED = ReadSettings(group_by="chat", order_by="turn", speaker_column="who")


def turn(number, text=None, chat="a", **more):
    said = f"Turn {number}." if text is None else text
    return {"chat": chat, "turn": number, "who": "AB"[number % 2], "text": said, **more}


def read(path, settings):
    (file,), _ = find_inputs([str(path)])
    return list(read_file(file, settings))


def documents(path, settings=ORDERED):
    found = grouped(((path.name, item) for item in read(path, settings)), settings)
    return [item for _, item in found if not isinstance(item, Note)]


def test_a_constant_column_is_the_documents_and_another_is_each_turns(tmp_path):
    rows = [turn(n, desk="x", mood=n // 10, outcome="ok" * (n == 10)) for n in (10, 2, 9)]
    (found,) = documents(write_csv(tmp_path / "turns.csv", rows))
    assert (found.id, found.sentences) == ("a", ["Turn 2.", "Turn 9.", "Turn 10."])
    columns = {name: value.replace(" ", "") for name, value in found.columns.items()}
    assert (columns["desk"], columns["outcome"]) == ("x", "ok")
    assert (columns["speaker"], columns["mood"]) == ('["A","B","A"]', '["0","0","1"]')


def test_a_blank_turn_goes_with_its_speaker(tmp_path):
    rows = [turn(0), turn(1, " "), turn(2)]
    (of_rows,) = documents(write_csv(tmp_path / "turns.csv", rows))
    listed = {"text": [row["text"] for row in rows], "who": [row["who"] for row in rows]}
    settings = ReadSettings(speaker_column="who")
    *_, of_lists = read(write_lines(tmp_path / "lists.jsonl", listed), settings)
    for found in (row_of(of_rows, False), row_of(of_lists, False)):
        assert found["split"] == ["Turn 0.", "Turn 2."]
        assert dict(found["columns"])["speaker"].replace(" ", "") == '["A","A"]'


def test_a_group_past_the_limit_is_set_aside_and_keeps_none_of_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(groups, "MAX_TURNS", 5)
    path = write_csv(tmp_path / "turns.csv", [*map(turn, range(9)), turn(0, chat="b")])
    large, small = documents(path)
    assert (large.id, large.reason, large.line) == ("a", "too_large", 7)
    assert (type(small), TURNS in small.columns) == (Record, True)


def test_rows_that_look_like_turns_get_the_flags_that_read_them(tmp_path):
    rows = [{"conversation_id": 1, "turn": n, "speaker": "A", "text": f"T{n}."} for n in range(4)]
    notes = read(write_csv(tmp_path / "t.csv", rows), ReadSettings())
    said = " ".join(str(item) for item in notes if isinstance(item, Note))
    assert "--group-by conversation_id --order-by turn --speaker-column speaker" in said
    assert "--id-column none" not in said


def test_an_ordered_category_orders_by_its_rank(tmp_path):
    stages = pa.array(["greeting", "problem", "answer", "farewell"])
    ranks = [2, 0, 3, 1]
    column = pa.DictionaryArray.from_arrays(ranks, stages, ordered=True)
    rows = {"chat": ["a"] * 4, "turn": column, "who": ["A"] * 4, "text": [f"{n}." for n in ranks]}
    pq.write_table(pa.table(rows), tmp_path / "turns.parquet", row_group_size=2)
    (found,) = documents(tmp_path / "turns.parquet")
    assert found.sentences == ["0.", "1.", "2.", "3."]
    assert found.columns["turn"] == '["greeting", "problem", "answer", "farewell"]'


@pytest.mark.parametrize("name", ["1.79123E+18", "1,79123E+18", "1.7912345678901235e+18", 2.0**53])
def test_an_id_that_has_lost_digits_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=r'turns.jsonl, line 2: .* "chat" has lost digits'):
        documents(write_lines(tmp_path / "turns.jsonl", turn(0), turn(1, chat=name)))


def test_objects_that_all_lack_the_group_are_refused_with_their_keys(tmp_path):
    path = write_lines(tmp_path / "turns.jsonl", {"thread": "a", "turn": 1, "text": "Hello."})
    with pytest.raises(InputError, match='"chat" to be grouped by; its columns are thread, turn'):
        documents(path)
