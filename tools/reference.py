"""Write docs/reference.md from the signatures and docstrings of the public names.

    python -m tools.reference

`tests/test_docs.py` fails when the page is out of date.
"""

import ast
import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import dedent, fill
from typing import Any

import scglib
import scglib.ml

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRODUCTION = """\
# Python reference

Every public name of `scglib`, `scglib.ml` and `scglib.mlflow`. [Python](python.md) shows them at
work, and [Terms](terms.md) explains the words. A keyword that is `None` counts as not given, and
takes the default in its description.

This page is made from the docstrings by `python -m tools.reference`. Edit those, and not the page.\
"""

# The names of `scglib` by task. Every other name is the type of a result.
TASKS = {
    "The whole pipeline": "run info remove vacuum",
    "Corpora": "Corpus prepare Annotator Sentence",
    "Models": "SequentialGrid GridModel GridEnsemble",
    "Edits": "edit Editor",
    "Sketches and scripts": "build_sketches Sketches merge_sketches SketchIndex",
    "Errors": "ScgError InputError ScgWarning",
}
TABLES = {"Args": "Parameter", "Attributes": "Attribute", "Raises": "Raises"}
SECTION = re.compile(r"^([A-Z]\w+):\n((?:(?: {4}.*)?\n)+)", re.MULTILINE)
ENTRY = re.compile(r"^(\S+): (.*(?:\n .*)*)", re.MULTILINE)


def page() -> str:
    """Return the text of the page."""
    groups = _groups()
    blocks = [INTRODUCTION, "\n".join(_contents(groups))]
    described: dict[Any, str] = {}
    for title, names in groups.items():
        blocks.append(f"## {title}")
        for name, value in names.items():
            blocks += _entry(name, value, described)
    return "\n\n".join(blocks) + "\n"


def _groups() -> dict[str, dict[str, Any]]:
    """Return each section's title, with its public names and their values."""
    names = {title: listed.split() for title, listed in TASKS.items()}
    placed = {name for listed in names.values() for name in listed}
    names["Results"] = [name for name in scglib.__all__ if name not in placed]
    groups = {title: {n: getattr(scglib, n) for n in listed} for title, listed in names.items()}
    groups["Spark ML"] = {f"scglib.ml.{n}": getattr(scglib.ml, n) for n in scglib.ml.__all__}
    groups["MLflow"] = {f"scglib.mlflow.{n}": value for n, value in _mlflow_functions().items()}
    return groups


def _mlflow_functions() -> dict[str, Any]:
    """Define the functions of `scglib.mlflow` without importing it, which would need MLflow."""
    source = Path(scglib.__file__).parent / "mlflow" / "__init__.py"
    code = ["from __future__ import annotations"]
    for node in ast.parse(source.read_text("utf-8")).body:
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = []
            code.append(ast.unparse(node))
        elif ast.unparse(node).startswith("__all__ ="):
            code.append(ast.unparse(node))
    defined: dict[str, Any] = {}
    exec("\n".join(code), defined)
    return {name: defined[name] for name in defined["__all__"]}


def _contents(groups: dict[str, dict[str, Any]]) -> Iterator[str]:
    yield "| Section | Names |\n|---|---|"
    for title, names in groups.items():
        yield f"| {title} | {', '.join(map(_link, names))} |"


def _link(name: str) -> str:
    return f"[`{name}`](#{name.lower().replace('.', '')})"


def _entry(name: str, value: Any, described: dict[Any, str]) -> Iterator[str]:
    """Describe a function or a class. `described` has the members that earlier classes shared."""
    yield f"### `{name}`"
    if inspect.isfunction(value) or "\nArgs:\n" in _docstring(value):
        yield _signature(name, value)
    yield from _markdown(_docstring(value))
    if not inspect.isclass(value):
        return
    shared = []
    for member, function in _members(value).items():
        if function in described:
            shared.append(described[function])
            continue
        described[function] = title = f"{name}.{member}"
        yield f"#### `{title}`"
        if not _is_property(value, member):
            yield _signature(member, function)
        yield from _markdown(_docstring(function))
    if shared:
        yield f"It also has {', '.join(map(_link, shared))}."


def _members(owner: type) -> dict[str, Callable[..., Any]]:
    """Return a class's documented methods and properties, without those from other libraries."""
    members: dict[str, Callable[..., Any]] = {}
    for name in dir(owner):
        member = inspect.getattr_static(owner, name)
        for wrapped in ("fget", "func", "__func__"):  # a property, a cached one, a class method
            member = getattr(member, wrapped, member)
        if name.startswith("_") or not inspect.isfunction(member):
            continue
        if member.__module__.startswith("scglib.") and member.__doc__:
            members[name] = member
    return members


def _is_property(owner: type, name: str) -> bool:
    return not callable(getattr(owner, name))


def _docstring(value: Any) -> str:
    return inspect.cleandoc(value.__doc__) + "\n"


def _signature(name: str, value: Callable[..., Any]) -> str:
    """Leave the annotations out, since each version of Python prints them in its own way."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    call = fill(f"{name}{inspect.Signature(parameters)}", 100, subsequent_indent="    ")
    return f"```text\n{call}\n```"


def _markdown(docstring: str) -> Iterator[str]:
    """Turn a docstring in Google's style into paragraphs, tables and examples."""
    end = 0
    for section in SECTION.finditer(docstring):
        if prose := docstring[end : section.start()].strip():
            yield prose
        yield _section(section[1], dedent(section[2]).strip())
        end = section.end()
    if prose := docstring[end:].strip():
        yield prose


def _section(title: str, body: str) -> str:
    if title == "Example":
        return f"```pycon\n{body}\n```"
    if title in TABLES:
        rows = [f"| `{name}` | {_cell(text)} |" for name, text in ENTRY.findall(body)]
        return "\n".join([f"| {TABLES[title]} | Description |", "|---|---|", *rows])
    return f"**{title}:** {body}"


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
