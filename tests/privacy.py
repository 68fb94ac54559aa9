"""Plant one person's details among invented chats, and look for them in files."""

import json

import pyarrow.parquet as pq

from scglib.synthetic import chats
from tests.support import content_of, write_lines

SPOKEN = {"speaker_column": "speaker"}
QUICK = {"grid": "3x3x3", "iterations": 2, "storylines": 3, "steps": 4}
# A name in lower case is not tagged as one, so it reaches the storylines too.
DETAILS = ["zebulon", "quarrington", "zq77@example.org", "4929123456781234"]
SAID = "I am Zebulon Quarrington, or quarrington, at zq77@example.org, with card 4929123456781234."


def chats_of_zebulon(count, name="Zebulon Quarrington", said=SAID):
    """In each, he gives his details six times and then asks for a refund."""
    texts = [*[said] * 6, "I want a refund for a broken lamp.", "Which date is on the receipt?"]
    chat = {"text": texts, "speaker": [*[name] * 7, "agent"], "outcome": f"ask {name}"}
    return [{"id": f"case-{number}", **chat} for number in range(count)]


def other_chats(count):
    found = {}
    for turn in sorted(chats.turns(count, seed=3), key=lambda turn: turn["sent_at"]):
        empty = {"id": turn["chat_id"], "text": [], "speaker": [], "outcome": turn["outcome"]}
        for column in ("text", "speaker"):
            found.setdefault(turn["chat_id"], empty)[column].append(turn[column])
    return list(found.values())


def write_chats(path, others, planted):
    return write_lines(path, *other_chats(others), *planted)


def text_of(path):
    """Return all that a file says, with Parquet and a page's data unpacked."""
    text = path.read_bytes().decode(errors="replace")
    if path.suffix == ".parquet":
        text += str(pq.read_table(path).to_pylist())
    if path.suffix == ".html":
        text += json.dumps(content_of(path), ensure_ascii=False)
    return text.lower()


def parts_holding(folder, details=DETAILS):
    """Return the names of the folder's entries in which some file has any of the details."""
    texts = {path: text_of(path) for path in folder.rglob("*") if path.is_file()}
    holding = (path for path, text in texts.items() if any(own in text for own in details))
    return {path.relative_to(folder).parts[0] for path in holding}
