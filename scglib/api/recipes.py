"""From settings to a recipe for features."""

import re
from dataclasses import replace
from importlib.resources import files

from scglib.errors import InputError
from scglib.formats.decoding import Text
from scglib.formats.discover import InputFile
from scglib.formats.source import open_source
from scglib.settings.training import TrainSettings
from scglib.store.snapshot import local_path
from scglib.text.characters import plain, tidy
from scglib.text.features import Recipe


def recipe_for(settings: TrainSettings) -> Recipe:
    """With any stop list, the built-in one or the user's, bare numbers are left out too."""
    stop_words = settings.stop_words
    columns = tuple(dict.fromkeys(settings.features))
    recipe = Recipe(sentiment=settings.sentiment, columns=columns, weight=settings.feature_weight)
    if stop_words == "none":
        return recipe
    if stop_words == "english":
        lines = (files("scglib.text") / "stopwords.txt").read_text("utf-8").splitlines()
    else:
        lines = _read_lines(stop_words)
    entries = (entry for line in lines for entry in re.split("[,;\t]", line.partition("#")[0]))
    listed = tuple(sorted(set(map(_as_feature, entries)) - {""}))
    return replace(recipe, stop_words=listed, numbers=False)


def _read_lines(name: str) -> list[str]:
    path = local_path(name)
    if not path.is_file():
        raise InputError(
            f"There is no stop list {name}. Give --stop-words english, none or a file."
        )
    with open_source(InputFile(str(path), path.name, path.stat().st_size, named=True)) as source:
        return list(Text(source, None).lines())


def _as_feature(entry: str) -> str:
    return plain(tidy(entry)).lower().strip('"')
