"""Cuts a sentence into tokens, as the English Web Treebank does. No character is lost."""

import re
from itertools import chain

from scglib.text.characters import CHUNK, MAX_TOKEN_CHARACTERS
from scglib.text.english.abbreviations import AMBIGUOUS, is_abbreviation
from scglib.text.memo import Memo

# `\w` leaves out combining marks, and the vowel signs of Indic and Thai scripts.
_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u0590-\u05c7\u064b-\u065f\u0900-\u0e4e\u200c\u200d])"
_APOSTROPHE = "['’‘`´′ʼ]"
_CLITIC = rf"(?i:{_APOSTROPHE}(?:s|m|d|re|ve|ll))(?!{_LETTER})"
_PREFIXES = (
    "anti|arch|bi|co|counter|de|e|ex|extra|inter|intra|macro|micro|mid|mini|mis|multi|neo|non"
    "|out|over|pan|post|pre|pro|pseudo|quasi|re|semi|sub|super|trans|tri|ultra|un|under|vice"
)
_UNITS = "[ap]m|k[gm]?|[cm]?m|bn|b|lbs?|ft|oz|mph|hrs?|mins?|yrs?|[mgk]b"
_TOKEN = re.compile(
    rf"""
      (?:https?://|www\.|mailto:)[^<>"“”]*[\w/=]
    | \w[\w.+'-]{{0,63}}@\w[\w.-]*\w
    | (?:[^\W\d_]{{1,2}}\.-?)+[^\W\d_](?!\w)\.?                 # U.S., Ph.D., p.m.
    | \w[\w-]{{0,63}}(?:\.[\w-]+)*\.(?:com|org|net|edu|gov|uk|doc|xls|pdf|html?|jpg|txt)(?!\w)
    | (?:\d{{3}}-)?\d{{3}}-\d{{4}}(?!\w) | \d{{4}}-\d\d-\d\d(?!\w)   # telephone numbers, dates
    | \d+(?:[.,]\d+)*(?=(?i:{_UNITS})(?!\w))
    | (?:\d+-(?=\d+/\d))?\d+(?:[.,:/]\d+)+ | (?<![\w.])\.\d+    # 4-5/8, 1,200.50, 10:30
    | \d+{_APOSTROPHE}s(?!\w) | (?<!\w){_APOSTROPHE}\d\ds?(?![\w'’])
    | (?i:n{_APOSTROPHE}t)(?!\w) | {_CLITIC}
    | (?i:[a-z]+(?=n{_APOSTROPHE}t(?!\w)))
    | (?i:b/c|w/o?|n/a)(?!\w) | [A-Z]{{1,2}}\$ | [A-Z]{{1,3}}&[A-Z]{{1,2}}(?![^\Ws])s?
    | (?i:(?:{_PREFIXES})-(?=[^\W\d_]))?
      {_LETTER}+(?:(?!{_CLITIC})(?:{_APOSTROPHE}|_){_LETTER}+)*\.?
    | [:;]-?[()DP](?!\S) | [.!?]+ | ['’‘`]{{2}} | ([-*=_+~<>$\#/])\1* | \S
    """,
    re.VERBOSE,
)
_WRAPPED = re.compile(r"""([("“]*)([A-Za-z]+|[0-9]+)([)"”,]*[.:;]?["”]?)""")
_REFUSAL = re.compile(r"No\. (?<![\w.]No\. )(?=[A-Z][a-z ']|[a-z])")  # and not "No. 3"
# Two words written as one, by the length of the second.
_FUSED = {
    case(word): length
    for length, words in {
        1: "im thats whats theres hes shes",
        2: "gonna wanna gotta outta ive youre theyre dont doesnt didnt cant wont isnt arent wasnt "
        "werent havent hasnt couldnt wouldnt shouldnt aint",
        3: "cannot alot",
    }.items()
    for word in words.split()
    for case in (str.lower, str.title, str.upper)
}


def tokenize(sentence: str) -> list[str]:
    """Return the tokens of a sentence. Joined, they are its text without white space."""
    *chunks, last = marks_apart(sentence).split() or [""]
    return [*chain.from_iterable(map(cut, chunks)), *cut_last(last)]


def marks_apart(sentence: str) -> str:
    """Setting the commonest marks apart leaves far fewer distinct chunks to cut and to cache."""
    if "No. " in sentence:
        sentence = _REFUSAL.sub("No . ", sentence)
    return sentence.replace(", ", " , ").replace(' "', ' " ').replace(" (", " ( ")


def cut_last(chunk: str) -> tuple[str, ...]:
    """At the end of a sentence, "plan B." and "No." have a stop of their own."""
    words = cut(chunk)
    if words and words[-1][-1] == ".":
        stem = words[-1][:-1]
        if stem.isalpha() and (len(stem) == 1 or stem.lower() in AMBIGUOUS):
            return *words[:-1], stem, "."
    return words


def cut(chunk: str) -> tuple[str, ...]:
    """Return the tokens of a run without white space."""
    if len(chunk) > MAX_TOKEN_CHARACTERS:
        return tuple(chain.from_iterable(map(_PIECES.__getitem__, CHUNK.findall(chunk))))
    return _unfuse(chunk) if chunk.isalpha() else _cut_by_rule(chunk)


def _cut_by_rule(chunk: str) -> tuple[str, ...]:
    # Most chunks are a word or a number with marks around it.
    if match := _WRAPPED.fullmatch(chunk):
        before, word, after = match.groups()
        if not (after.startswith(".") and is_abbreviation(word)):
            return *before, *_unfuse(word), *after
    words: list[str] = []
    position = 0
    while match := _TOKEN.match(chunk, position):
        word = match[0]
        if word[-1] == "." and word.strip(".!?"):
            begins_dots = chunk.startswith("..", match.end())
            if begins_dots or not is_abbreviation(word[:-1]):
                word = word[:-1]
        words += _unfuse(word)
        position += len(word)
    return tuple(words)


_PIECES = Memo(_cut_by_rule, 1_000)  # a very long run is often one piece again and again


def _unfuse(word: str) -> tuple[str, ...]:
    length = _FUSED.get(word)
    return (word[:-length], word[-length:]) if length else (word,)
