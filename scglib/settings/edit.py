"""The settings of edits."""

from dataclasses import dataclass
from typing import Any

from scglib.settings.base import Settings, setting
from scglib.settings.parsers import file_or, name, real, strings, switch, whole

MOST_PARTS = 20


def _ids(value: Any) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    return strings([str(own) if isinstance(own, int) else own for own in values])


def _url(value: Any) -> str:
    if not isinstance(value, str) or not value.startswith(("http://", "https://")):
        raise ValueError("a URL, such as http://localhost:11434/v1")
    return value


@dataclass(frozen=True)
class EditSettings(Settings):
    stage = "edit"

    corpus: str | None = setting(None, file_or(), "CORPUS", "the model's corpus, if that has moved")


@dataclass(frozen=True)
class SplitSettings(Settings):
    stage = "edit"

    into: int = setting(2, whole(2, MOST_PARTS), "N", "how many parts to make")


@dataclass(frozen=True)
class AddSettings(Settings):
    stage = "edit"

    like: tuple[str, ...] = setting(
        (), _ids, "ID...", "some documents that have it", accepts="Sequence[str | int]"
    )
    words: tuple[str, ...] = setting((), strings, "WORD...", "or else some words that mark it")
    to: int | None = setting(None, whole(0), "STORYLINE", "make it a step of this storyline")


@dataclass(frozen=True)
class NamesSettings(Settings):
    stage = "edit"

    endpoint: str | None = setting(
        None, _url, "URL", "ask the language model behind this OpenAI-compatible address"
    )
    model: str | None = setting(None, name, "NAME", "that model's name there")
    timeout: float = setting(60.0, real(0.01, 3_600), "SECONDS", "how long to wait for a reply")
    name_steps: bool = setting(True, switch, "", "ask for steps' names too")


EDITS = (EditSettings, SplitSettings, AddSettings, NamesSettings)
