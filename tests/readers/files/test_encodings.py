"""A file in any encoding gives the text that was saved, or a message."""

import gzip

import pytest

from scglib import InputError
from scglib.readers.files.word_list import read_list
from scglib.readers.ids import read_ids

RUSSIAN = "Полиция задержала водителя, и суд назначил ему штраф."
POLISH = "Policja zatrzymała kierowcę, a sąd wymierzył mu grzywnę."
JAPANESE = "警察は運転手を逮捕し、裁判所は罰金を科しました。"
ENGLISH = "The driver was stopped on the road, and the court fined him.\n"
PAST_THE_HEAD = 4_000  # lines


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (RUSSIAN, "utf-16-le"),
        ("Η αστυνομία συνέλαβε τον οδηγό και το δικαστήριο του επέβαλε πρόστιμο.", "cp1253"),
        (JAPANESE, "cp932"),
        (JAPANESE, "euc-jp"),
        (JAPANESE, "iso2022-jp"),
        ("警察逮捕了司机，法院对他处以罚款。", "gbk"),
        (POLISH, "cp1250"),
        ("La police a arrêté le chauffeur, et il a payé à la sortie du café", "cp1252"),
    ],
)
def test_an_encoding_is_found_without_a_language(read, text, encoding):
    assert read("a.txt", text.encode(encoding)).documents == [(None, text)]


def test_the_encoding_that_was_found_is_named(read):
    (note,) = read("a.txt", RUSSIAN.encode("cp1251")).notes
    assert "Windows-1251" in note


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("before", [0, PAST_THE_HEAD])
@pytest.mark.parametrize("odd", ["It cost £5.", "It is 2 × 3.", "He was naïve."])
def test_long_english_keeps_its_one_symbol(read, odd, before, encoding):
    text = ENGLISH * before + odd + "\n" + ENGLISH * PAST_THE_HEAD
    assert read("a.txt", text.encode(encoding)).documents == [(None, text.strip())]


def test_the_whole_file_is_evidence_and_not_its_first_symbol(read):
    text = "Case №5.\n" + ENGLISH * PAST_THE_HEAD + (RUSSIAN + "\n") * 3
    assert read("a.txt.gz", gzip.compress(text.encode("cp1251"))).documents == [
        (None, text.strip())
    ]


def test_the_language_settles_what_the_bytes_cannot(read):
    assert read("a.txt", b"\xa3 5", language="en").documents == [(None, "£ 5")]
    assert read("a.txt", b"\xa3 5", language="pl").documents == [(None, "Ł 5")]
    assert read("a.txt", "Да".encode("cp1251"), language="ru").documents == [(None, "Да")]


@pytest.mark.parametrize(
    ("encoding", "stray", "name"),
    [("utf-8", b"\xfc", "UTF-8"), ("cp1252", b"\x9d", "Windows-1252")],
)
def test_one_stray_byte_is_reported_and_does_not_spoil_the_rest(read, encoding, stray, name):
    found = read("a.txt", "Zoë’s café is open.\nf".encode(encoding) + stray + b"r")
    assert found.documents == [(None, "Zoë’s café is open.\nf\ufffdr")]
    assert f"not {name}, first at line 2" in found.notes[-1]
    assert found.items[-1].kind == "warning"


@pytest.mark.parametrize("lines", [3, PAST_THE_HEAD])
def test_a_file_of_two_encodings_is_refused_unless_one_is_named(read, lines):
    mixed = (RUSSIAN + "\n").encode() * lines + RUSSIAN.encode("cp1251")
    with pytest.raises(InputError, match=f"not UTF-8, first at line {lines + 1}.*--encoding"):
        read("a.txt", mixed)
    assert read("a.txt", mixed, encoding="utf-8").records[0].text.startswith(RUSSIAN)


def test_a_byte_order_mark_wins_over_a_named_encoding(read):
    assert read("a.txt", POLISH.encode("utf-16"), encoding="cp1250").documents == [(None, POLISH)]


def test_stop_lists_and_ids_are_decoded_as_documents_are(tmp_path):
    words = ["полиция", "водитель", "штраф"]
    (path := tmp_path / "a.txt").write_text("\n".join(words), "cp1251")
    assert read_list(str(path), "") == words
    assert read_ids(str(path), None, lambda _: False) == words
