"""However an export is cut, repeated or rotated, its groups are those of the final export."""

import json
import random
from itertools import pairwise

import pytest

from scglib.readers.records.groups import Group
from scglib.readers.records.survey import surveyed
from scglib.schema import TURNS, Note, Record, Skip
from scglib.settings.prepare import ReadSettings

ORDERS = {
    "numbers": lambda number, minute: str(number),
    "seconds": lambda number, minute: f"2024-03-14 10:{minute:02}:{number + 1:02}",
    "minutes": lambda number, minute: f"2024-03-14 10:{minute:02}",
    "none": None,
}
WORDS = ["parcel", "invoice", "router", "ticket", "refund", "address", "meter", "boiler"]


class Store:
    """What a corpus does with groups, without its files."""

    def __init__(self, ordered=True, replacing=False):
        self.settings = ReadSettings(group_by="chat", order_by="time" if ordered else None)
        self.replacing, self.form, self.documents, self.skips = replacing, frozenset(), {}, []

    def night(self, *files):
        groups, signs, self.skips = {}, set(), []
        for name, rows in enumerate(files):
            records = (
                Record(line, text, chat, columns={k: v for k, v in columns.items() if v})
                for line, (chat, text, columns) in enumerate(rows)
            )
            for item in surveyed(records, self.settings):
                if isinstance(item, Note):
                    signs.add(item.text)
                else:
                    groups.setdefault(item.id, Group(item.id, self.settings)).add(str(name), item)
        self.form |= signs
        for key, group in groups.items():
            for _, item in group.items(self.form, self.documents.get(key), self.replacing):
                if isinstance(item, Record):
                    self.documents[key] = item
                elif isinstance(item, Skip):
                    self.skips.append(item.reason)
        return self

    def texts(self):
        return {key: document.sentences for key, document in self.documents.items()}

    def column(self, name, key="a"):
        return self.documents[key].columns.get(name)


def export(rng, order):
    """Return some chats' rows, in the order of their times. Many turns share a minute."""
    rows = []
    for chat in "abc":
        minute = 0
        for number in range(rng.randint(1, 12)):
            minute += rng.random() < 0.4
            text = f"About the {rng.choice(WORDS)} and the {rng.choice(WORDS)}, {chat}{number}."
            columns = {"speaker": rng.choice(["user", "agent"]), "outcome": "open"}
            if ORDERS[order]:
                columns["time"] = ORDERS[order](number, minute)
            rows.append((minute, number, (chat, text, columns)))
    return [row for *_, row in sorted(rows, key=lambda row: row[:2])]


def texts_of(rows):
    found = {}
    for chat, text, _ in rows:
        found.setdefault(chat, []).append(text)
    return found


def with_columns(rows, **values):
    return [(chat, text, columns | values) for chat, text, columns in rows]


@pytest.mark.parametrize("replacing", [False, True])
@pytest.mark.parametrize("order", ORDERS)
def test_any_cuts_repeats_and_rotations_give_the_final_export(order, replacing):
    for seed in range(40):
        rng = random.Random(seed)
        rows, store, folder = export(rng, order), Store(order != "none", replacing), []
        cuts = sorted(rng.sample(range(1, len(rows)), min(4, len(rows) - 1)))
        for start, end in pairwise([0, *cuts, len(rows)]):
            overlap = rng.choice([0, 0, 1, 3, start])
            folder.append(rows[max(start - overlap, 0) : end])
            folder += [folder[-1]] * (rng.random() < 0.2)  # the same file under another name
            folder = folder[-rng.randint(2, 6) :]
            assert store.night(*folder).texts() == texts_of(rows[:end]), seed
            assert store.skips == [], seed
        store.night(*folder, with_columns(rows, outcome="solved"))
        whole = Store(order != "none").night(with_columns(rows, outcome="solved"))
        assert store.texts() == texts_of(rows), seed
        for key, document in whole.documents.items():
            assert store.documents[key].columns | {TURNS: ""} == document.columns | {TURNS: ""}


@pytest.mark.parametrize("order", ["numbers", "seconds"])
def test_with_an_exact_order_rows_may_come_in_any_order_and_any_number_of_times(order):
    for seed in range(50):
        rng = random.Random(seed)
        rows = [(chat, rng.choice(["Yes.", "No."]), own) for chat, _, own in export(rng, order)]
        sent, store = rng.sample(rows * 2, 2 * len(rows)), Store()
        for night in range(3):
            store.night(sent[night::3])
        assert store.texts() == texts_of(rows), seed


@pytest.mark.parametrize("order", ORDERS)
def test_a_correction_in_a_later_export_holds_on_every_later_night(order):
    for seed in range(50):
        rng = random.Random(seed)
        rows = [row for row in export(rng, order) if row[0] == "a"]
        if len(rows) < 4:
            continue
        wrong = rng.randrange(len(rows))
        mended = [*rows[:wrong], ("a", "[deleted]", rows[wrong][2]), *rows[wrong + 1 :]]
        replacing, keeping = Store(order != "none", True), Store(order != "none")
        for folder in ([rows], [rows, mended], [rows, mended], [mended]):
            assert replacing.night(*folder).texts() == texts_of(folder[-1]), seed
            assert keeping.night(*folder).texts() == texts_of(rows), seed
        assert keeping.skips == ["changed"], seed


def chat(*turns, **columns):
    """Each turn is its minute, the first letter of its speaker, and its text."""
    parts = (turn.split(" ", 2) for turn in turns)
    return [
        ("a", text, {"time": f"2024-03-14 10:0{minute}", "speaker": who, **columns})
        for minute, who, text in parts
    ]


CHECKS = chat("2 a Is the light on?", "2 u Yes.", "2 a Is the router on?", "2 u Yes.", "3 a Good.")


@pytest.mark.parametrize("replacing", [False, True])
@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("cut", range(1, 6))
def test_what_is_said_twice_in_a_minute_is_two_turns_wherever_the_cut(cut, ordered, replacing):
    store, files = Store(ordered, replacing), [CHECKS[:cut], CHECKS[cut:]]
    for folder in (files[:1], files[1:], files, files[1:], [CHECKS]):
        store.night(*folder)
    assert store.texts() == texts_of(CHECKS)


@pytest.mark.parametrize("rows", [CHECKS * 2, [row for row in CHECKS for _ in range(2)]])
def test_an_export_that_is_in_one_file_twice_counts_once(rows):
    assert Store().night(rows).texts() == texts_of(CHECKS)


def test_a_file_that_runs_backwards_does_so_within_a_minute_too():
    quick = [("b", text, columns) for _, text, columns in CHECKS[:2]]
    assert Store().night([*CHECKS, *quick][::-1]).texts() == texts_of([*CHECKS, *quick])


def test_an_older_page_of_such_a_file_goes_before_the_newer():
    rows = chat("1 a Hello.", "2 u My order is late.", "2 u It was due today.", "3 a Sorry.")
    assert Store().night(rows[2:][::-1]).night(rows[:2][::-1]).texts() == texts_of(rows)


@pytest.mark.parametrize("after", [[], ["3 a Thank you."]])
@pytest.mark.parametrize("text", ["My card is REDACTED.", "My card is hidden.", "[removed]"])
def test_a_lone_redaction_takes_the_turns_place_on_every_night(text, after):
    first, later = chat("1 a Which card?", "2 u My card is 4111.", *after), chat(f"2 u {text}")
    store = Store(replacing=True).night(first)
    for _ in range(2):
        assert store.night(first, later).texts()["a"][:2] == ["Which card?", text]
        assert len(store.texts()["a"]) == len(first)


def test_a_second_message_of_a_minute_that_comes_late_is_added():
    store = Store().night(chat("1 a Hello.", "2 u My train was late.", "4 a Refunded."))
    store.night(chat("2 u I want my fare back."))
    assert store.texts()["a"][1:] == ["My train was late.", "I want my fare back.", "Refunded."]


def test_without_an_order_a_days_only_turn_may_repeat_an_earlier_one():
    other = ("b", "Hello there.", {"speaker": "u"})
    days = [[*CHECKS[:3]], [other, CHECKS[3]]]
    store = Store(ordered=False)
    for folder in (days[:1], days[1:], days[1:], days):
        store.night(*folder)
    assert store.texts()["a"] == texts_of(CHECKS[:4])["a"]


@pytest.mark.parametrize("ordered", [False, True])
def test_a_chat_that_grew_has_its_latest_outcome_whichever_file_is_read_last(ordered):
    first = chat("1 u Hello.", "2 a How can I help?", outcome="open")
    first = [(key, text, own | {"act": text}) for key, text, own in first]
    later = chat("3 u Never mind.", outcome="failed", act="Never mind.")
    store = Store(ordered).night(first)
    for folder in ([later], [first], [later, first]):
        assert store.night(*folder).column("outcome") == "failed"
        assert json.loads(store.column("act")) == store.texts()["a"]


def test_one_turn_that_is_sent_again_can_bring_the_outcome_and_a_blank_does_not_erase_it():
    store = Store().night(chat("1 u Hello.", "2 a Goodbye.", outcome="open"))
    assert store.night(chat("1 u Hello.", outcome="failed")).column("outcome") == "failed"
    assert store.night(chat("1 u Hello.", "2 a Goodbye.")).column("outcome") == "failed"
