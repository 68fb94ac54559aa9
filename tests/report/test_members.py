"""The documents and sentences that a listing quotes."""

from itertools import product

import numpy as np
import pytest

from scglib.listing import members as chosen
from scglib.listing import quotes
from scglib.listing.members import place_members
from scglib.sketch import minhash
from scglib.text.features.wording import Wording
from tests.structure.planted import annotated, learn, told

BODY = [
    ["A caller rang about a broken boiler.", "A tenant rang about the broken heater."],
    ["The agent asked for the account number.", "An agent asked about the account."],
    ["An engineer inspected the leaking valve.", "The engineer inspected a faulty valve."],
    ["The firm paid a refund for the delay.", "The firm paid compensation and a refund."],
    ["The customer thanked the staff warmly.", "A grateful customer thanked the staff."],
]
PLAIN = [[pair[n >> bit & 1] for bit, pair in enumerate(BODY)] for n in range(64)]
STRANGE = "with zebras, okapis and giraffes."
ODD = {
    "missing_step": [*PLAIN[0][:3], PLAIN[0][4]],
    "odd_order": PLAIN[3][::-1],
    "odd_words": [f"{s[:-1]} {STRANGE}" if n == 2 else s for n, s in enumerate(PLAIN[5])],
}


def unusual(members):
    return chosen.unusual(members, members.step_shares)


def members_of(documents, storylines=1):
    batch = annotated(documents)
    structure = learn(batch, storylines, 5, 0)
    placed, each = place_members(structure, batch, Wording.of(batch, ()))
    return each[placed.storylines[0]]


def test_members_are_placed_as_any_documents_are():
    batch = annotated([story.sentences for story in told(60)])
    structure, usable = learn(batch, 3, 3, 0), np.arange(60) % 7 > 0
    placed, _ = place_members(structure, batch, Wording.of(batch, ()), usable)
    np.testing.assert_equal(placed, structure.place(batch, usable))


def test_each_kind_of_departure_is_found_with_its_reason(monkeypatch):
    monkeypatch.setattr(minhash, "NEAR", 1)  # these documents differ by a word or two
    others = [story.sentences for story in told(200) if story.kind == "career"]
    members = members_of([*ODD.values(), *PLAIN, *others], 2)
    found = unusual(members)
    assert [(odd.id, odd.reason) for odd in found] == [(f"d{n}", why) for n, why in enumerate(ODD)]
    missing, order, words = (odd.detail for odd in found)
    assert ("refund" in missing, "of 5 reads like" in order, "zebras" in words) == (True,) * 3
    assert not {"d0", "d1", "d2"} & set(chosen.typical(members))


def test_where_all_are_alike_none_is_unusual():
    assert unusual(members_of(PLAIN)) == []


def test_a_long_list_is_not_typical_and_a_copy_is_quoted_once():
    documents = [PLAIN[0] * 12, *[PLAIN[0]] * 9, *PLAIN]
    numbers = [int(name[1:]) for name in chosen.typical(members_of(documents))]
    assert 0 not in numbers
    assert len({tuple(documents[number]) for number in numbers}) == 3


@pytest.mark.parametrize("step", range(5))
def test_a_steps_sentence_is_of_that_step_and_of_the_document_named(step):
    members = members_of(PLAIN)
    text, name = quotes.quote(members, quotes.of_steps(members)[step][0])
    assert PLAIN[int(name[1:])][step] == text


def test_a_step_that_no_common_words_mark_has_no_label_and_is_never_missed():
    rare = ["".join(letters) for letters in product("bdfgk", "aeiou", "lmnr", ["ick"])]
    documents = [[*d[:2], f"It was a {rare[n]}.", *d[3:]] for n, d in enumerate(PLAIN)]
    members = members_of([PLAIN[0][:2] + PLAIN[0][3:], *documents])
    assert members.line.step_labels[2] == "(other)"
    assert "missing_step" not in [odd.reason for odd in unusual(members)]
