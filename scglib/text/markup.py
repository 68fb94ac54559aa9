"""Takes out what is not text: HTML, escapes, links' targets and the quoting of e-mail.

Each rule first looks for one character, so clean text costs little. Each takes linear time.
"""

import re
from html import unescape
from html.entities import html5

from scglib.text.characters import collapse, compose

_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
_SOFT_BREAK = re.compile(r"\xad[ \t]*\n[ \t]*(\S+)[ \t]*\n?")

# "\n" after a stop or before a capital is no part of C:\new, nor of LaTeX's \nu.
_SURE_ESCAPE = re.compile(r"""(?<=[.!?,"])\\n|\\n(?![a-z])|\\r\\n""")
_LATEX = re.compile(r"\\[A-Za-z]{2,20}\{|\$[^$]{0,80}\\[a-z]{2}[^$]{0,80}\$")
_ESCAPED_QUOTE = re.compile(r"""\\(["'])""")
_ESCAPE = re.compile(r"""(?<![^\s("])(?:[A-Za-z]:|\\)\\(?!n[^a-z])[^\s"]*|(?:\\r)?\\([nt])""")
_ESCAPED = {"n": "\n", "t": " "}

_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hr html li main nav ol p pre section summary table
    tbody tfoot thead title tr ul""".split()  # noqa: SIM905
)
_INLINE = frozenset(
    """a abbr b big br cite code del em font i img input ins link mark meta q s small span strike
    strong sub sup td th tt u wbr""".split()  # noqa: SIM905
)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*)(\s[^<>]*|/)?>")
_AS_A_WORD = re.compile(r"\w <\w+>( [a-z]|[,.])")
_CLOSING = re.compile(r"</([A-Za-z][\w:-]*)\s*>")
_UNSEEN = re.compile(
    r"<(script|style)\b[^<>]*>(?:[^<]|<(?!/?(?:script|style)\b))*</\1\s*>"
    r"|<!--(?:(?!<!--|-->).)*-->|<(?:!doctype|\?xml)[^<>]*>",
    re.IGNORECASE | re.DOTALL,
)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9A-Fa-f]{1,6};|[A-Za-z]\w{1,30};)")

_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\((?:https?:|www\.|[/#.])(?:[^\s()]|\(\w*\)){0,999}\)")
_EDITORS_NOTE = re.compile(r"\[(?:[a-z ]{4,30} needed|(?:by )?wh[a-z]{1,3}\?|note \d{1,3}|edit)\]")
_QUOTING = re.compile(r"[ \t]{0,3}(?:>(?![\d=])[ \t]?)+")


def readable(text: str) -> str:
    """Return what a reader of `text` would see, in NFC. "x < y" and the ticker <ACME> stay."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # UTF-8 has no lone surrogates
    if "\\" in text and not _LATEX.search(text):
        text = _ESCAPED_QUOTE.sub(r"\1", text)
        if _SURE_ESCAPE.search(text):
            text = _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[0]), text)
    text = _without_tags(text)
    if "&" in text and (plain := _ENTITY.sub(_character, text)) != text:
        text = _without_tags(plain)  # feeds escape their HTML
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    if "]" in text:
        text = _EDITORS_NOTE.sub("", text)
    if ">" in text:
        text = _unquoted(text)
    if "\xad" in text:
        text = _SOFT_BREAK.sub("\\1\n", text)
    if not text.isascii():
        for ligature, letters in _LIGATURES.items():
            text = text.replace(ligature, letters)
    return compose(text)


def one_line(sentence: str) -> str:
    """Return a sentence that came ready split, as it is stored."""
    return collapse(readable(sentence))


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    return unescape(f"&{name}") if name[0] == "#" else html5.get(name, entity[0])


def _without_tags(text: str) -> str:
    if "<" not in text:
        return text
    text = _UNSEEN.sub(" ", text)
    closed = {name.lower() for name in _CLOSING.findall(text)}
    if "p" in closed and "pre" not in closed and "\n\n" not in text:
        text = text.replace("\n", " ")

    def replacement(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if not _is_tag(tag, closed):
            return tag[0]
        return "\n\n" if name in _BLOCKS else {"br": "\n", "td": " ", "th": " "}.get(name, "")

    return _TAG.sub(replacement, text)


def _is_tag(found: re.Match[str], closed: set[str]) -> bool:
    """Tell a tag from "a<b and c>d", and from a company's name or ticker in brackets."""
    name, rest = found[2].lower(), (found[3] or "").strip()
    if found[0] in ("<P>", "<BR>") and name not in closed:
        return not _AS_A_WORD.match(found.string, max(found.start() - 2, 0))
    if found[1] or rest == "/" or '="' in rest or name in ("br", "p"):
        return "=" in rest or rest in ("", "/")
    is_known = name in _BLOCKS or name in _INLINE
    if rest:
        return "=" in rest and (name in closed or (is_known and "=" in rest.split()[0]))
    return name in closed or (is_known and len(name) > 1 and found[2].islower())


def _unquoted(text: str) -> str:
    """Drop the marks that start quoted lines, and end a paragraph where their number changes."""
    lines, kept, depth = text.split("\n"), [], 0
    marks = [_QUOTING.match(line) for line in lines]
    for number, (line, mark) in enumerate(zip(lines, marks, strict=True)):
        before = lines[number - 1].rstrip() if number else ""
        # Wrapping can put the sign of "x > y" at the start of a line.
        is_sign = before[-1:].isalnum() and not depth and not any(marks[number + 1 : number + 2])
        is_quoted = mark and not is_sign and len(lines) > 1
        own = mark[0].count(">") if mark and is_quoted else 0
        kept += [""] * (own != depth) + [line[mark.end() :] if mark and own else line]
        depth = own
    return "\n".join(kept)
