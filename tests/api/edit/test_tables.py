import csv

import openpyxl
import pandas as pd
import pytest

import scglib
from tests.edits import names_in
from tests.support import contents

NAMES = {"0": "café, and more", "1.2": "=SUM(A1)", "2": "2024"}
ROWS = [
    ["Storyline", "Step", "Name"],
    [0, None, "café, and more"],
    [1, 2, "=SUM(A1)"],
    [2, None, "2024"],
    [1, 3, None],
]


def as_csv(path, encoding="utf-8", delimiter=","):
    with path.with_suffix(".csv").open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows(ROWS)
    return path.with_suffix(".csv")


def as_workbook(path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["C3"].data_type = "s"
    book.save(path.with_suffix(".xlsx"))
    return path.with_suffix(".xlsx")


def frame(_):
    return pd.DataFrame(ROWS[1:], columns=ROWS[0])


def by_pandas(path):
    frame(path).to_csv(path.with_suffix(".csv"))  # with an index, and "2.0" for a step
    return path.with_suffix(".csv")


SOURCES = {
    "csv": as_csv,
    "German Excel": lambda path: as_csv(path, "cp1252", ";"),
    "Unicode text": lambda path: as_csv(path, "utf-16", "\t"),
    "workbook": as_workbook,
    "pandas' csv": by_pandas,
    "DataFrame": frame,
    "dict": lambda _: {0: NAMES["0"], (1, 2): NAMES["1.2"], "2": NAMES["2"]},
}


@pytest.fixture
def model(unedited, tmp_path):
    scglib.GridModel.load(unedited).save(tmp_path / "alone")
    return tmp_path / "alone"


@pytest.mark.parametrize("source", SOURCES)
def test_a_table_as_people_save_it_gives_its_names_in_one_edit(model, tmp_path, source):
    before, editor = names_in(model), scglib.edit(model)
    editor.names(SOURCES[source](tmp_path / "names"))
    assert (names_in(model), len(editor.list())) == (before | NAMES, 1)


def test_the_exported_table_reads_back_and_only_changed_names_become_the_users(model, tmp_path):
    editor, path = scglib.edit(model), tmp_path / "names.csv"
    editor.rename("1.2", "=SUM(A1)")
    text = editor.export(path).read_text("utf-8-sig")
    assert "1,2,,'=SUM(A1)," in text
    assert (editor.names(path).parts, len(editor.list())) == ([], 1)
    rows = list(csv.reader(text.splitlines()))
    rows[1][3] = "the first family"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert [part[:2] for part in editor.names(path).parts] == [("f0", "the first family")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("storyline,name\n0,fine\n9,lost\n", "line 3: The model has no storyline 9."),
        ("storyline,name\n0,one\n0,two\n", 'line 3: An earlier row calls storyline 0 "one".'),
        ("storyline,name\n0.1,a step\n", 'Its storyline, "0.1", is no whole number.'),
        ("storyline,title\n0,one\n", 'no column "name"'),
        ("topic,name\n0,one\n", "It has no storyline."),
        ("storyline,step,name\n", "No row has a name."),
    ],
)
def test_a_wrong_table_changes_no_name(scg, model, tmp_path, text, message):
    (tmp_path / "names.csv").write_text(text)
    before, ran = contents(model), scg("edit", model, "names", tmp_path / "names.csv")
    assert (ran.code, contents(model)) == (2, before)
    assert message in ran.err
    assert "--" not in ran.err.replace(str(tmp_path), "")
