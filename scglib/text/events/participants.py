"""Tell which of a document's noun phrases are one participant, and what that is called."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.text.events.columns import NONE
from scglib.text.events.mentions import COMPANY, NAME, SPEAKER, Mentions, Phrases
from scglib.util.ragged import lists_of, spans, starts_from

_HONORIFICS = ("mr", "mrs", "ms", "miss", "dr", "sir", "mr.", "mrs.", "ms.", "dr.")
_VOICES = pa.array(["I", "we", "you"])


class Participants(NamedTuple):
    of_events: np.ndarray  # numbered through all documents, in the order of their first events
    nouns: pa.Array  # for each, the first common noun that it is called by, or null


def participants_of(phrases: Phrases, arguments: np.ndarray) -> Participants:
    """Group the tokens that fill events' roles."""
    from scglib.text.events.linking import link  # loads the compiler

    passage = phrases.passage
    mentions, places = phrases.mentions(arguments)
    documents = np.searchsorted(passage.document_starts, mentions.sentences, "right")
    roots, sorts = link(mentions, np.searchsorted(documents, documents), _chains(mentions))
    taking_part, firsts, numbers = np.unique(roots[places], True, True)
    order = np.argsort(firsts)
    taking_part = taking_part[order]

    described = phrases.descriptions(mentions.tokens)
    telling = np.flatnonzero((described != NONE) & ~passage.forms.at(described).among(_HONORIFICS))
    noun_of = np.full(len(roots), NONE)
    noun_of[roots[telling[::-1]]] = described[telling[::-1]]
    tokens, voices = noun_of[taking_part], mentions.ways[taking_part] - SPEAKER
    nouns = pc.coalesce(
        passage.forms.at(tokens).to_arrow(),
        pc.if_else(sorts[taking_part] == COMPANY, "company", None),
        _VOICES.take(pa.array(voices, mask=voices < 0)),
    )
    return Participants(np.argsort(order)[numbers], nouns)


def as_written(phrases: Phrases, arguments: np.ndarray) -> pa.Array:
    """Return each head word or, where it is part of a name, that name."""
    firsts = phrases.heads_of(arguments)
    lengths = np.where(phrases.is_proper[arguments], phrases.lasts[firsts] - firsts, 0) + 1
    written = phrases.passage.words.at(spans(firsts, lengths)).to_arrow()
    words = lists_of(starts_from(lengths), written)
    return pc.replace_substring_regex(pc.binary_join(words, " "), " (-) | (['’]s)\\b", r"\1\2")


def _chains(mentions: Mentions) -> np.ndarray:
    """Return three rows that lead from each mention to an earlier one, or to NONE.

    They are the last with its key; for a name, the last longer name that starts with its key; and
    for a longer name, the last that starts as it does.
    """
    ways, count = mentions.ways, len(mentions.ways)
    is_name, is_voice = ways == NAME, ways >= SPEAKER
    keys = np.where(is_voice, -ways, 2 * mentions.keys.astype(np.int64) + is_name)
    is_longer = is_name & (mentions.details != NONE)
    starts = np.where(is_longer, 2 * mentions.details.astype(np.int64) + 1, -1)

    def last_before(own: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        places = np.arange(count)
        listed = np.sort(own * count + places)
        before = np.searchsorted(listed, wanted * count + places) - 1
        found = listed[before]
        return np.where((before >= 0) & (found // count == wanted), found % count, NONE)

    return np.array(
        [last_before(keys, keys), last_before(starts, keys), last_before(starts, starts)]
    )
