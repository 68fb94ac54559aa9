"""Parse the command line. Flags are made from the declared settings."""

import argparse
import dataclasses
from collections.abc import Sequence
from typing import Any, NoReturn

from scglib import __version__
from scglib.cli.command import Command
from scglib.cli.commands import COMMANDS, EVALUATIONS
from scglib.cli.commands.edit import ACTIONS
from scglib.errors import InputError
from scglib.settings.base import Settings, flag
from scglib.settings.evaluate import NOT_EVALUATED, TUNED
from scglib.settings.toml import read_config
from scglib.settings.train import show_size

ABOUT = "Show how the documents of a collection unfold, and which events go together in them."


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


class _HelpAll(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        build_parser(all_flags=True).parse_args([*parser.prog.split()[1:], "--help"])


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Return the options. `.settings` holds those given by a flag or in the TOML file."""
    parser = build_parser()
    options, rest = parser.parse_known_args(arguments)
    open_ended = getattr(options, "seeds", getattr(options, "ids", None))
    if open_ended is not None and not any(word.startswith("-") for word in rest):
        open_ended += rest  # argparse takes the words that follow a flag for strays
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    options.settings = read_config(options.config, *options.stages) if options.config else {}
    for key in (key for stage in options.stages for key in stage.names()):
        if (value := getattr(options, key, None)) is not None:
            options.settings[key] = value
    return options


def build_parser(all_flags: bool = False) -> Parser:
    """Unless `all_flags`, the help of a command with very many shows only its common ones."""
    parser = Parser(prog="scg", description=ABOUT, epilog="Start with `scg demo`.")
    parser.add_argument("--version", action="version", version=f"scg {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        _add_command(commands, command, all_flags)
    about = "rename, merge, split or add storylines and steps"
    edit = commands.add_parser("edit", help=about, description=about)
    edit.add_argument("path", metavar="MODEL", help="a model, or the folder of a run")
    actions = edit.add_subparsers(title="actions", metavar="ACTION", required=True)
    for command in ACTIONS:
        _add_command(actions, command, all_flags)
    about = "measure a method against known answers"
    evaluate = commands.add_parser("eval", help=about, description=about)
    tasks = evaluate.add_subparsers(title="tasks", metavar="TASK", required=True)
    for command in EVALUATIONS:
        _add_command(tasks, command, all_flags)
    return parser


def _add_command(group: Any, command: Command, all_flags: bool) -> None:
    about = command.run.__doc__
    # An abbreviation that works today would break when a flag like it is added.
    parser = group.add_parser(command.name, help=about, description=about, allow_abbrev=False)
    parser.set_defaults(command=command.run, stages=command.stages)
    for name, options in command.arguments:
        parser.add_argument(name, **options)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--config", metavar="FILE", help="read settings from TOML; flags win")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    omitted = list(NOT_EVALUATED) if command.name in TUNED else []
    shown = None if all_flags else command.common
    if command.common:
        parser.add_argument("--help-all", action=_HelpAll, nargs=0, help="show every flag")
    common = parser.add_argument_group("common settings")
    if shown:
        parser.epilog = (
            f"These are the flags that most people need. `{parser.prog} --help-all` lists the rest."
        )
    for stage in command.stages:
        flags = common if shown else parser.add_argument_group(f"{stage.stage} settings")
        _add_flags(flags, stage, TUNED.get(command.name, {}), omitted, shown)
        omitted += stage.names()  # two stages of a run share --storylines


def _add_flags(
    group: Any,
    stage: type[Settings],
    defaults: dict[str, Any],
    omitted: Sequence[str],
    shown: Sequence[str] | None,
) -> None:
    for field in (field for field in dataclasses.fields(stage) if field.name not in omitted):
        options = _options(field, defaults.get(field.name, field.default))
        action = group.add_argument(flag(field.name), **options)
        if shown and field.name not in shown:
            action.help = argparse.SUPPRESS


def _options(field: dataclasses.Field[Any], default: Any) -> dict[str, Any]:
    about, metavar = field.metadata["about"], field.metadata["metavar"]
    if isinstance(default, bool):
        about += " (default: on)" if default else ""
        return {"action": argparse.BooleanOptionalAction, "help": about}
    if isinstance(default, tuple) and default:
        default = show_size(default) if isinstance(default[0], int) else ",".join(default)
    if default not in (None, "", ()):
        about += f" (default: {default})"
    options = {"metavar": metavar, "help": about.replace("%", "%%")}
    if metavar.endswith("...") and not default:
        options |= {"metavar": metavar.removesuffix("..."), "nargs": "*", "action": "extend"}
    return options
