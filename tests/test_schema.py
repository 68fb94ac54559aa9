import hashlib
import random
import sys

import pytest

from scglib.schema import nfc, text_digest


@pytest.mark.parametrize(
    ("text", "digest"),
    [
        # The first 32 digits of `printf 'abc' | sha256sum` and `printf 'Café au lait.' | sha256sum`
        ("abc", "ba7816bf8f01cfea414140de5dae2223"),
        ("Café au lait.", "695e6c73d9af8c9c53ca9b0467d79f80"),
        (" Cafe\u0301\u00a0au\r\n\tlait. ", "695e6c73d9af8c9c53ca9b0467d79f80"),
    ],
)
def test_the_ids_of_texts_are_frozen(text, digest):
    assert text_digest(text) == digest


def test_any_run_of_white_space_counts_as_one_space_in_an_id():
    spaces = list(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))
    rng = random.Random(0)
    for _ in range(2_000):
        text = "".join(rng.choices([*spaces, *" aé" * 15], k=rng.randrange(12)))
        assert text_digest(text) == hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:32]


def test_a_long_run_of_marks_is_normalised_in_parts_and_none_is_lost():
    above, below = "\u0315", "\u0316"  # NFC puts the one below first
    assert (
        nfc("é" * 999 + "x" + (above + below) * 256)
        == "é" * 999 + "x" + (below * 128 + above * 128) * 2
    )
