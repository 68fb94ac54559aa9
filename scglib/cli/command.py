"""What a command is: its arguments, its settings, and the function that runs it."""

from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import scglib
from scglib.cli.console import print_json, print_lines
from scglib.cli.render.outputs import format_output
from scglib.settings.base import Settings

Argument = tuple[str, dict[str, Any]]  # as argparse's add_argument takes them
Handler = Callable[[Namespace], None]


class Command(NamedTuple):
    name: str
    arguments: Sequence[Argument]
    stages: Sequence[type[Settings]]  # each of their settings becomes a flag
    run: Handler  # its docstring is the command's help; it imports only what it needs
    common: Sequence[str] = ()  # if there are any, --help shows only these settings


def command(
    name: str,
    arguments: Sequence[Argument],
    stages: Sequence[type[Settings]] = (),
    common: Sequence[str] = (),
) -> Callable[[Handler], Command]:
    return lambda run: Command(name, arguments, stages, run, common)


def argument(name: str, metavar: str, about: str, **more: Any) -> Argument:
    return name, {"metavar": metavar, "help": about, **more}


def out(metavar: str) -> Argument:
    return argument("--out", metavar, "where to write", required=True)


INPUTS = argument(
    "inputs", "INPUT", "files, folders, globs, a Delta table or table:NAME", nargs="+"
)
CORPUS = argument("corpus", "CORPUS", "a folder made by scg prepare")
MODEL = argument("model", "MODEL", "a folder made by scg train, or by scg run")
SKETCHES = argument("sketches", "SKETCHES", "a folder made by scg sketch")


def show(options: Namespace, found: Any, render: Callable[[Any], Iterable[str]]) -> None:
    """Print a result as JSON, or else as the lines that `render` makes of it."""
    if options.json:
        print_json(found)
    else:
        print_lines(*render(found))


def show_stored(options: Namespace, *before: str) -> None:
    """Print what the command has written to --out."""
    about = scglib.info(options.out)
    show(options, about, lambda _: [*before, f"{options.out}: {format_output(about)}"])
