"""Read settings from a TOML file."""

import json
import re
import sys
from typing import Any

from scglib.errors import InputError, suggest
from scglib.settings.base import Settings
from scglib.settings.run import STAGES
from scglib.util.paths import to_path, why

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

LARGEST = 1_000_000  # bytes
# A backslash that is alone, and starts no escape that a setting could want.
_WINDOWS_PATH = re.compile(
    r"""(?m)^[^#'"\n]*(?:"[^"\\\n]*"[^#'"\n]*)*"""
    r"""("(?!")(?:[^"\\\n]|\\[\\"])*\\(?![\\"\s]|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})[^"\n]{0,200}"?)"""
)


def read_config(path: str, *wanted: type[Settings]) -> dict[str, Any]:
    """Return the file's values for the wanted stages, having checked all of its keys and values.

    A key at the top applies to each stage that has it, and one in a stage's table to that stage.
    """
    content = _load(path)
    tables = {key: content.pop(key) for key in list(content) if isinstance(content[key], dict)}
    stages = {stage.stage: stage for stage in STAGES}
    if unknown := [table for table in tables if table not in stages]:
        raise InputError(
            f"{path} has a table [{unknown[0][:60]}]. The tables are {', '.join(stages)}."
        )
    everywhere = _checked(content, path, *STAGES)
    scoped = {name: _checked(tables[name], f"{path} [{name}]", stages[name]) for name in tables}
    values = {
        key: everywhere[key] for stage in wanted for key in stage.names() if key in everywhere
    }
    for stage in wanted:
        own = scoped.get(stage.stage, {})
        values.update({key: own[key] for key in stage.names() if key in own})
    return values


def _load(path: str) -> dict[str, Any]:
    try:
        with to_path(path).open("rb") as file:
            raw = file.read(LARGEST + 1)
        if len(raw) > LARGEST:
            raise InputError(f"{path} has over {LARGEST:,} bytes, which is too many for settings.")
        text = raw.decode(json.detect_encoding(raw))  # TOML, like JSON, is always Unicode
        if path_in_quotes := _WINDOWS_PATH.search(text):
            raise InputError(
                f"{path}: in double quotes, the backslashes of {path_in_quotes[1]} are escapes. "
                "Put the path in single quotes, or write it with /."
            )
        return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"The settings file {path} cannot be read: {why(error)}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {str(error)[:200]}.") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{path} has a value that is nested too deeply, or too long.") from None


def _checked(table: dict[str, Any], where: str, *stages: type[Settings]) -> dict[str, Any]:
    values = {key.replace("-", "_"): value for key, value in table.items()}
    for key, value in values.items():
        owners = [stage for stage in stages if key in stage.names()]
        if not owners:
            known = {name for stage in stages for name in stage.names()}
            raise InputError(f'{where} has an unknown key "{key[:60]}".{suggest(key[:60], known)}')
        faults = list(filter(None, (_fault(stage, key, value) for stage in owners)))
        if len(faults) == len(owners):  # one name may take other values in another stage
            raise InputError(f"{where}: {faults[0]}")
    return values


def _fault(stage: type[Settings], key: str, value: Any) -> str:
    try:
        stage.parse(key, value)
    except InputError as error:
        return str(error)
    return ""
