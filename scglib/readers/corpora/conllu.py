"""Read CoNLL-U, keeping its own sentences, lemmas, tags and dependencies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from scglib.readers.files.text_stream import LongLine, TextStream
from scglib.readers.records.build import MAX_RECORD, Item, clean, from_sentences, too_large
from scglib.schema import Note, Record, Sentence, Skip
from scglib.settings.prepare import ReadSettings
from scglib.text.english.penn import UNIVERSAL_TAGS, are_penn, universal_tags

_NEWDOC = re.compile(r"#\s*newdoc(?:[\s_]+id\s*=?(.*)|\s*)$")
_ID = re.compile(r"([0-9]{1,7})(?:([-.])([0-9]{1,7}))?")
_OF_A_SENTENCE = ("sent_id", "text", "newpar")
# The relations of Universal Dependencies, versions 1 and 2. Other schemes draw other trees.
UNIVERSAL = frozenset(
    """acl advcl advmod amod appos aux auxpass case cc ccomp clf compound conj cop csubj csubjpass
    dep det discourse dislocated dobj expl fixed flat foreign goeswith iobj list mark mwe name neg
    nmod nsubj nsubjpass nummod obj obl orphan parataxis punct remnant reparandum root vocative
    xcomp""".split()  # noqa: SIM905
)
NO_LEMMAS = "Some CoNLL-U documents have no lemmas, so each form of a word counts as another word."
ODD_TAGS = "Some CoNLL-U tags are neither universal nor Penn's, so their verbs are not found."


def read_conllu(text: TextStream, settings: ReadSettings) -> Iterator[Item]:
    document: _Document | None = None
    for number, line in enumerate(text.lines(), 1):
        line = line if isinstance(line, LongLine) else clean(line)
        if line.startswith("#") and (newdoc := _NEWDOC.match(line)):
            if document and (document.marked or document.has_tokens):
                yield from document.finish()
            document = _Document(number, (newdoc[1] or "").strip() or None, marked=True)
        elif document:
            document.add(number, line)
        elif line:
            document = _Document(number, None, columns={"file": clean(text.file.name)})
            document.add(number, line)
    if document and (document.marked or document.has_tokens):
        yield from document.finish()


@dataclass
class _Document:
    line: int
    key: str | None
    marked: bool = False  # by "# newdoc"
    columns: dict[str, str] = field(default_factory=dict)
    has_tokens: bool = False
    _sentences: list[Sentence] = field(default_factory=list)
    _fault: Skip | None = None
    _written: int = 0
    _has_odd_trees: bool = False
    _has_lemmas: bool = False
    # Of the sentence being read:
    _text: str = ""
    _words: list[list[str]] = field(default_factory=list)
    _surface: list[str] = field(default_factory=list)
    _covered: int = 0  # the last word that a multiword token has spelled already

    def add(self, number: int, line: str) -> None:
        self.has_tokens |= line[:1] not in ("", "#")
        if self._fault:
            return
        self._written += len(line)
        if isinstance(line, LongLine) or self._written > MAX_RECORD:
            self._fault = too_large(self.line, self.key)
        elif not line:
            self._end_sentence()
        elif line[0] == "#":
            self._comment(line)
        else:
            self._token(number, line.split("\t"))

    def _comment(self, line: str) -> None:
        name, _, value = (part.strip() for part in line[1:].partition("="))
        if self._words:
            self._end_sentence()
        if name == "text":
            self._text = value
        elif value and not self._sentences and not name.startswith(_OF_A_SENTENCE):
            self.columns[name] = value

    def _token(self, number: int, cells: list[str]) -> None:
        index = _ID.fullmatch(cells[0])
        if index and index[1] == "1" and index[2] != "." and self._words:
            self._end_sentence()
        if len(cells) != 10 or not index or not all(cells[1:4]):
            problem = "a token needs a number and nine more fields, parted by tabs"
            self._fault = Skip(number, "malformed", problem, self.key)
        elif not index[2] and int(index[1]) != len(self._words) + 1:
            self._fault = Skip(number, "malformed", "a token is missing or repeated", self.key)
        elif index[2] != ".":
            if int(index[1]) > self._covered:
                self._surface.append(cells[1] if "SpaceAfter=No" in cells[9] else f"{cells[1]} ")
            if index[2]:
                self._covered = int(index[3])
            else:
                self._words.append(cells)

    def _end_sentence(self) -> None:
        if words := self._words:
            sentence = Sentence(
                self._text or clean("".join(self._surface)),
                [word[1] for word in words],
                [word[1] if word[2] == "_" else word[2] for word in words],
                _tags(words),
                _phrases(words),
            )
            self._has_lemmas |= any(word[2] != "_" for word in words)
            arcs = _dependencies(words)
            self._has_odd_trees |= arcs is None and any(word[7] != "_" for word in words)
            self._sentences.append(sentence._replace(dependencies=arcs))
            self._text, self._words, self._surface, self._covered = "", [], [], 0

    def finish(self) -> Iterator[Item]:
        self._end_sentence()
        if not self.marked:
            yield Note('Read CoNLL-U sentences that follow no "# newdoc" line as one document.')
        if self._has_odd_trees:
            yield Note("Some trees are not Universal Dependencies, so events do not use them.")
        texts = (sentence.text for sentence in self._sentences)
        record = self._fault or from_sentences(self.line, texts, self.key, self.columns)
        if isinstance(record, Record):
            if tags := {tag for sentence in self._sentences for tag in sentence.tags} - {"_"}:
                record.annotated, record.sentences = self._sentences, None
                if not self._has_lemmas:
                    yield Note(NO_LEMMAS, "warning")
                if not tags & {"NOUN", "PROPN", "VERB", "PRON"} and not tags <= UNIVERSAL_TAGS:
                    yield Note(ODD_TAGS, "warning")
            else:
                yield Note("Some CoNLL-U documents have no tags, so they go to the annotator.")
        yield record


def _tags(words: list[list[str]]) -> list[str]:
    """Convert Penn's tags, whether they are in place of the universal ones or beside none."""
    tags = [word[3] for word in words]
    given = [word[4] for word in words] if set(tags) == {"_"} else tags
    return universal_tags([word[1] for word in words], given) if are_penn(given) else tags


def _dependencies(words: list[list[str]]) -> list[tuple[int, str]] | None:
    """Return None unless each word has a relation of UD, to another word or to the root."""
    arcs = [
        (int(word[6]) - 1, word[7])
        for word in words
        if re.fullmatch("[0-9]{1,7}", word[6]) and word[7] != "_"
    ]
    names = {name.partition(":")[0].lower() for _, name in arcs}
    if not names <= UNIVERSAL or (len(words) > 2 and names <= {"root", "dep", "punct"}):
        return None
    is_whole = all(head < len(words) and head != word for word, (head, _) in enumerate(arcs))
    return arcs if is_whole and len(arcs) == len(words) else None


def _phrases(words: list[list[str]]) -> list[tuple[int, int]]:
    """Return the runs of words that flat, fixed and proper-noun compound relations join."""
    joins = [False] * (len(words) + 1)  # joins[n]: word n belongs with word n - 1
    joins_up = [_joined_head(word, words) for word in words]
    for n, head in enumerate(joins_up):
        if head is None or abs(head - n) > 12:
            continue
        low, high = sorted((n, head))
        # A word between the two must be of the same name, or a hyphen in it.
        if all(joins_up[m] is not None or words[m][1] in ("-", "&") for m in range(low + 1, high)):
            joins[low + 1 : high + 1] = [True] * (high - low)
    starts = [n for n in range(len(words)) if joins[n + 1] and not joins[n]]
    return [(start, joins.index(False, start + 1)) for start in starts]


def _joined_head(word: list[str], words: list[list[str]]) -> int | None:
    relation = word[7].partition(":")[0]
    if relation not in ("flat", "fixed", "compound") or not re.fullmatch("[0-9]{1,7}", word[6]):
        return None
    head = int(word[6]) - 1
    if not 0 <= head < len(words):
        return None
    return head if relation != "compound" or word[3] == words[head][3] == "PROPN" else None
