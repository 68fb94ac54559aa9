"""Make records: clean text, within the limits. Every reader ends here."""

import re
from collections.abc import Iterable

from scglib.schema import Note, Record, Skip, nfc

Item = Record | Skip | Note

# In characters. "War and Peace" has about 3,200,000.
MAX_DOCUMENT = 5_000_000
MAX_SENTENCE = 100_000
MAX_RECORD = 20_000_000  # as written in its file, with its markup, escapes and other columns

_VISIBLE = re.compile(r"[^\s\0-\x1f\x7f-\x9f\xad\u200b-\u200f\u2060]")


def clean(text: str) -> str:
    """Return the text stripped and in NFC, with \\n line ends and no BOM, NUL or lone surrogate."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        text = text.replace("\0", "")
    if not text.isascii():
        if has_surrogates(text):
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = nfc(text.replace("\ufeff", ""))
    return text.strip()


def has_surrogates(text: str) -> bool:
    try:
        text.encode()  # several times as quick as a search
    except UnicodeEncodeError:
        return True
    return False


def shorten(text: str, most: int = 60) -> str:
    """Return the start of a user's text, fit for one line of a message."""
    start = re.sub(r"[\s\0-\x1f]+", " ", clean(text[: most * 4]))
    return start if len(start) <= most else start[:most] + "…"


def too_large(line: int, key: str | None = None) -> Skip:
    return Skip(line, "too_large", f"the record has over {MAX_RECORD:,} characters", key)


def from_text(
    line: int, text: str, key: str | None = None, columns: dict[str, str] | None = None
) -> Record | Skip:
    """Return the record for a text. Its id, `key`, and its columns must be clean already."""
    if len(text) > MAX_DOCUMENT:
        return Skip(line, "too_large", f"the text has over {MAX_DOCUMENT:,} characters", key)
    text = clean(text)
    if not _VISIBLE.search(text):
        return Skip(line, "empty", "there is no text", key)
    return Record(line, text, key, columns=columns or {})


def from_sentences(
    line: int, sentences: Iterable[str], key: str | None, columns: dict[str, str]
) -> Record | Skip:
    """Return the record for a text that its source has split."""
    kept, blanks = [], []
    for number, sentence in enumerate(sentences):
        if len(sentence) > MAX_SENTENCE:
            return Skip(line, "too_large", f"a sentence has over {MAX_SENTENCE:,} characters", key)
        if sentence := clean(sentence):
            kept.append(sentence)
        else:
            blanks.append(number)
    record = from_text(line, " ".join(kept), key, columns)
    if isinstance(record, Record):
        record.sentences, record.blanks = kept, tuple(blanks)
    return record
