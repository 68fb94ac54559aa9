"""The settings of the readers in `scglib.formats`."""

from dataclasses import dataclass

from scglib.settings.base import Settings, setting
from scglib.settings.parsers import name


@dataclass(frozen=True)
class ReadSettings(Settings):
    stage = "prepare"

    text_column: str | None = setting(
        None, name, "NAME", "the column that holds the text (default: text, or the obvious one)"
    )
    id_column: str | None = setting(
        None, name, "NAME", "the column that holds the id (default: id, else a hash of the text)"
    )
