"""The edge of the Python API, where a setting is a keyword and not a flag.

Messages are written once, with flags. An error that leaves a public function is reworded here.
"""

import functools
import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from scglib.api.signatures import declared_in, docstring_of, signature_of
from scglib.errors import ScgError, reword
from scglib.settings.base import Settings, require_known
from scglib.settings.prepare import FORMATS
from scglib.settings.run import STAGES

F = TypeVar("F", bound=Callable[..., Any])

_FIELDS = [field for stage in STAGES for field in stage.__dataclass_fields__.values()]
_KEYS = {"out", *(field.name for field in _FIELDS)}
_CHOICES = {word for field in _FIELDS for word in field.metadata.get("metavar", "").split("|")}
_VALUE = "|".join([r'"[^"]*"', r"-?\d[\dx.]*\b", r"\w+:\S*\w", "spacy", "sparknlp", *FORMATS])
_VALUE += "".join(f"|{word}" for word in sorted(_CHOICES) if word.isalpha() and word.islower())
# What is in quotes is the user's own text, and is matched only to be left alone.
_FLAG = re.compile(rf'"[^"]*"|(?<![^\s(])(?:--([a-z-]*[a-z])|-(k))\b(?: ({_VALUE})(?![\w-]))?')


def as_keywords(message: str, renamed: Mapping[str, str], given: Iterable[str] = ()) -> str:
    """Turn --min-df into `min_df`, and --format lines into `format="lines"`.

    What the user has `given`, such as a path, is left as it is.
    """
    own = [found.span() for text in given for found in re.finditer(re.escape(text), message)]

    def keyword(found: re.Match[str]) -> str:
        key, value = (found[1] or found[2] or "").replace("-", "_"), found[3]
        if key not in _KEYS:  # quoted text, or another program's flag
            return found[0]
        if any(start <= found.start() and found.start() + len(key) < end for start, end in own):
            return found[0]
        if value and not re.fullmatch(r'".*"|-?[\d.]+', value, re.DOTALL):
            value = f'"{value}"'
        return f"`{renamed.get(key, key)}={value}`" if value else f"`{renamed.get(key, key)}`"

    return _FLAG.sub(keyword, message)


@contextmanager
def naming_keywords(arguments: Iterable[Any] = (), /, **renamed: str) -> Iterator[None]:
    try:
        yield
    except ScgError as error:
        given = [text for value in arguments for text in _texts_in(value)]
        reword(error, lambda message: as_keywords(message, renamed, given))
        raise


def _texts_in(value: Any) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [str(part) for part in values if isinstance(part, str | os.PathLike)]


def public(*stages: type[Settings], **renamed: str) -> Callable[[F], F]:
    """Mark a function of the API. `renamed` gives the keywords that differ from their flags.

    Its `**settings` takes those of the `stages`, and any that its docstring leaves out are added.
    """

    def decorate(function: F) -> F:
        declared = declared_in(stages)
        signature = signature_of(function, declared)
        names = signature.parameters

        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            require_known(keywords, names)
            own = {"out": "out" if "out" in names else "path", **renamed}
            with naming_keywords([*arguments, *keywords.values()], **own):
                return function(*arguments, **keywords)

        call.__signature__ = signature  # type: ignore[attr-defined]
        if stages and function.__doc__:
            call.__doc__ = docstring_of(
                function.__doc__, list(names), declared, lambda text: as_keywords(text, renamed)
            )
        return cast(F, call)

    return decorate


def with_settings(*stages: type[Settings]) -> Callable[[F], F]:
    """List the settings that a class's constructor takes in the class's docstring."""

    def decorate(made: F) -> F:
        names, reworded = (
            list(inspect.signature(made).parameters),
            functools.partial(as_keywords, renamed={}),
        )
        made.__doc__ = made.__doc__ and docstring_of(
            made.__doc__, names, declared_in(stages), reworded
        )
        return made

    return decorate
