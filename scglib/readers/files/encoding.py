"""Ask chardet for a file's encoding."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

UTF8 = "utf-8"
WESTERN = "cp1252"

# Latin-1 stands for Windows-1252 with a stray byte, which would otherwise rule that out.
_WESTERN = (WESTERN, "iso8859-1")
_UNICODE = ("ascii", UTF8, "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
# The older encodings of some languages. Those of any other language are the Western ones.
_OTHER_LATIN = {
    ("bs", "cs", "hbs", "hr", "hu", "pl", "ro", "sk", "sl", "sq", "sr"): ("cp1250", "iso8859-2"),
    ("et", "lt", "lv"): ("cp1257",),
    ("ku", "tr"): ("cp1254",),
    ("vi",): ("cp1258",),
}
_OTHER_SCRIPTS = {
    ("bg", "mk", "ru", "sr", "uk"): ("cp1251", "koi8-r", "koi8-u", "cp866", "iso8859-5"),
    ("el",): ("cp1253", "iso8859-7"),
    ("he",): ("cp1255",),
    ("ar", "fa", "ur"): ("cp1256", "iso8859-6"),
    ("th",): ("cp874",),
    ("ja",): ("cp932", "euc_jis_2004", "iso2022_jp_2"),
    ("ko",): ("cp949",),
    ("zh",): ("gb18030", "big5hkscs"),
}

# Windows-1252 gets the benefit of the doubt: its "£" is the "Ł" of Windows-1250.
_LATIN_MARGIN = 0.05
_SCRIPT_MARGIN = 0.005
# A word in another script. A byte or two are likelier symbols: "×" is the "в" of KOI8.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}|\x1b")
_SAMPLE = 16_384  # bytes; chardet's statistics read no more
# The middle of a long stretch of ASCII. Zeros are signs of UTF-16, and escapes of ISO 2022.
_DULL = re.compile(rb"(%b{60})(?:%b{60})+(?=%b{60})" % ((rb"[\x01-\x1a\x1c-\x7f]",) * 3))
_CONTROLS = bytes([*range(9), *range(14, 27), *range(28, 32)])
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")


def is_plain(block: bytes) -> bool:
    """Tell bytes that are the same text in every encoding that they could be in."""
    return block.isascii() and b"\0" not in block and b"\x1b" not in block


def encoding_of(blocks: Iterable[bytes], language: str | None) -> str:
    """Return the name of the codec for a file that has no byte-order mark."""
    import chardet

    sample = _sample(blocks)
    ranked = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=[*_UNICODE, *_candidates(language, sample)],
        compat_names=False,
        no_match_encoding=None,
    )
    name = max(ranked, key=_merit)["encoding"]
    if name is None or name == "ascii" or _is_damaged_utf8(sample, name):
        return UTF8
    return WESTERN if name in _WESTERN else name


def _candidates(language: str | None, sample: bytes) -> list[str]:
    listed = _OTHER_LATIN | _OTHER_SCRIPTS
    if own := [name for codes, names in listed.items() if language in codes for name in names]:
        return own
    latin = [] if language else list(chain(*_OTHER_LATIN.values()))
    scripts = list(chain(*_OTHER_SCRIPTS.values())) if _OTHER_SCRIPT.search(sample) else []
    return [*_WESTERN, *latin, *scripts]


def _merit(verdict: Mapping[str, Any]) -> float:
    """Return chardet's confidence, less the margin by which it must beat the Western encoding."""
    name, confidence = verdict["encoding"], verdict["confidence"]
    if name in chain(*_OTHER_LATIN.values()):
        return confidence - _LATIN_MARGIN
    return confidence - _SCRIPT_MARGIN if name in chain(*_OTHER_SCRIPTS.values()) else confidence


def _sample(blocks: Iterable[bytes]) -> bytes:
    """Return the first bytes that are not ASCII, wherever they are, with the text around them."""
    sample = b""
    for block in blocks:
        sample = _DULL.sub(rb"\1", sample + block)
        if len(sample) >= _SAMPLE:
            break
    if b"\0" in sample:  # in UTF-16, a control code is half of a letter
        return sample
    # chardet takes a few control codes for a binary file, and a last letter for one cut short.
    return sample.translate(None, _CONTROLS) + (b"\n" if len(sample) < _SAMPLE else b"")


def _is_damaged_utf8(sample: bytes, verdict: str) -> bool:
    """One bad byte makes chardet rule out UTF-8, and any other reading spoils all the good ones."""
    runs = _NOT_ASCII.findall(sample)
    whole = sum(run.decode(errors="ignore").encode() == run for run in runs)
    return verdict not in _UNICODE and whole > 0 and 2 * whole >= len(runs)
