"""Show a function's settings in its signature and its docstring, from their one declaration."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, fields
from textwrap import fill
from typing import Any

from scglib.settings.base import Settings

Declared = dict[str, Field[Any]]

# What a caller may give for a setting that is parsed into a tuple.
_SEQUENCES = {"tuple[str, ...]": "str | Sequence[str]", "tuple[int, ...]": "int | Sequence[int]"}
_ARGS = re.compile(r"^Args:\n((?: {4}.*\n)+)", re.MULTILINE)
_ENTRY = re.compile(r"^ {4}(\w+): .*\n(?: {5}.*\n)*", re.MULTILINE)


def declared_in(stages: Sequence[type[Settings]]) -> Declared:
    """Where two stages share a setting, the first describes it."""
    declared: Declared = {}
    for field in (field for stage in stages for field in fields(stage)):
        declared.setdefault(field.name, field)
    return declared


def signature_of(function: Callable[..., Any], declared: Declared) -> inspect.Signature:
    """Put a keyword for each setting that the function does not name in place of its `**`."""
    signature = inspect.signature(function)
    named = {n: own for n, own in signature.parameters.items() if own.kind is not own.VAR_KEYWORD}
    if len(named) == len(signature.parameters):
        return signature
    keywords = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_type(field)
        )
        for name, field in declared.items()
        if name not in named
    ]
    return signature.replace(parameters=[*named.values(), *keywords])


def docstring_of(
    docstring: str,
    names: Sequence[str],
    declared: Mapping[str, Field[Any]],
    reword: Callable[[str], str],
) -> str:
    """Give each of the `names` its entry under Args: the docstring's own, or else its setting's."""
    text = inspect.cleandoc(docstring) + "\n"
    section = _ARGS.search(text)
    written = {entry[1]: entry[0] for entry in _ENTRY.finditer(section[1] if section else "")}
    entries = "".join(
        written.get(name) or _entry(name, reword(_description(declared[name])))
        for name in names
        if name in written or name in declared
    )
    if section:
        return text[: section.start(1)] + entries + text[section.end(1) :]
    return re.sub(r"(?m)^(?=Returns:|Example:)", lambda _: f"Args:\n{entries}\n", text, count=1)


def _type(field: Field[Any]) -> str:
    parsed = inspect.formatannotation(field.type).removesuffix(" | None")
    given = "str | Sequence[int]" if parsed.startswith("tuple[int, int") else parsed
    return f"{field.metadata['accepts'] or _SEQUENCES.get(parsed, given)} | None"


def _description(field: Field[Any]) -> str:
    about, _, derived = field.metadata["about"].partition(" (default: ")
    text = f"{about[0].upper()}{about[1:]}."
    if len(choices := field.metadata["metavar"].split("|")) > 1:
        quoted = (f'"{choice}"' if choice[0].islower() else choice for choice in choices)
        text += f" One of {', '.join(quoted)}."
    if derived:
        return f"{text} By default: {derived.removesuffix(')')}."
    if field.default in (None, "", ()):
        return text
    shown = repr(field.default).replace("'", '"')
    return f"{text} Default: {shown}."


def _entry(name: str, description: str) -> str:
    return (
        fill(f"    {name}: {description}", 92, subsequent_indent=" " * 8, break_on_hyphens=False)
        + "\n"
    )
