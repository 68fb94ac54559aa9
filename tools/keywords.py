"""Write scglib/api/keyword_types.pyi, by which editors and mypy know each function's settings.

    python -m tools.keywords

`tests/api/test_public.py` fails when the file is out of date.
"""

import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import scglib

STUB = Path(scglib.__file__).parent / "api" / "keyword_types.pyi"
HEAD = """\
# Made from the settings by `python -m tools.keywords`. Edit those, and not this file.
from collections.abc import Sequence
from typing import TypedDict

from scglib import Corpus, GridEnsemble, GridModel, SketchIndex
from scglib.util.paths import PathLike
"""


def stub() -> str:
    """Return the text of the file. A class extends the earlier ones whose keywords it has too."""
    written: dict[str, dict[str, str]] = {}
    blocks = [HEAD]
    for name, keywords in sorted(
        dict(_classes()).items(), key=lambda pair: (len(pair[1]), pair[0])
    ):
        bases, left = [], dict(keywords)
        for base, own in reversed(written.items()):
            if own.items() <= left.items():
                bases.append(base)
                left = {key: kind for key, kind in left.items() if key not in own}
        lines = [f"class {name}({', '.join(bases or ['TypedDict'])}, total=False):"]
        blocks.append(
            "\n".join([*lines, *(f"    {key}: {kind}" for key, kind in left.items()), ""])
        )
        written[name] = keywords
    return "\n".join(blocks)


def _classes() -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the name that each function's `**` is annotated with, and its keywords."""
    for function in _functions():
        named = inspect.signature(function.__wrapped__).parameters  # type: ignore[attr-defined]
        if "settings" in named:
            (name,) = re.findall(r"Unpack\[(\w+)\]", named["settings"].annotation)
            shown = inspect.signature(function).parameters.values()
            yield name, {own.name: own.annotation for own in shown if own.name not in named}


def _functions() -> Iterator[Callable[..., Any]]:
    for value in (getattr(scglib, name) for name in scglib.__all__):
        members = (
            [own for _, own in inspect.getmembers(value)] if inspect.isclass(value) else [value]
        )
        yield from (
            own for own in members if inspect.isfunction(own) and hasattr(own, "__wrapped__")
        )


if __name__ == "__main__":
    STUB.write_text(stub(), "utf-8")
