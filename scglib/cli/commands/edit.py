"""The actions of `scg edit MODEL`."""

from argparse import Namespace

import scglib
from scglib.cli.command import argument, command, show
from scglib.cli.console import aligned
from scglib.settings.edit import AddSettings, EditSettings, NamesSettings, SplitSettings
from scglib.util.rows import to_builtins
from scglib.util.wording import counted

ID = argument("id", "ID", "3 for a storyline, or 3.4 for its step 4")
NAME = argument("name", "NAME", "what to call it")
MOST_SHOWN = 30


@command("rename", [argument("id", "ID", "3, 3.4, or f2 for a family"), NAME])
def rename(options: Namespace) -> None:
    """name a storyline, a step or a family"""
    _show(options, _editor(options).rename(options.id, options.name))


@command("merge", [argument("ids", "ID", "the first keeps its id", nargs="+")], [EditSettings])
def merge(options: Namespace) -> None:
    """make one of several storylines, or of several steps"""
    _show(options, _editor(options).merge(*options.ids))


@command("split", [ID], [SplitSettings, EditSettings])
def split(options: Namespace) -> None:
    """part a storyline or a step; the largest part keeps the id"""
    _show(options, _editor(options).split(options.id, **SplitSettings.pick(options.settings)))


@command("add", [NAME], [AddSettings, EditSettings])
def add(options: Namespace) -> None:
    """add a storyline or a step that you know of, from examples or words"""
    _show(options, _editor(options).add(options.name, **AddSettings.pick(options.settings)))


@command(
    "names",
    [argument("file", "FILE", "a table of storyline, step and name", nargs="?")],
    [NamesSettings, EditSettings],
)
def names(options: Namespace) -> None:
    """give many names at once, from a table or from a language model"""
    _show(options, _editor(options).names(options.file, **NamesSettings.pick(options.settings)))


@command("prompts", [], [EditSettings])
def prompts(options: Namespace) -> None:
    """print all that names would send to a language model, and send nothing"""
    found = _editor(options).prompts()
    blocks = (f"--- {target}\n{prompt}\n" for target, prompt in found.items())
    show(options, found, lambda _: "\n".join(blocks).splitlines())


@command("export", [argument("file", "FILE", "where to write, as CSV")])
def export(options: Namespace) -> None:
    """write every name to a table, for a spreadsheet and then for names"""
    path = _editor(options).export(options.file)
    show(options, {"path": str(path.resolve())}, lambda _: [f"{path}: every name"])


@command("list", [])
def list_edits(options: Namespace) -> None:
    """list the edits that the model holds"""
    edits = _editor(options).list()
    rows = [(str(own.number), own.made, own.command) for own in edits]
    lines = aligned(rows, [0]) if rows else ["The model has no edits."]
    show(options, {"edits": to_builtins(edits)}, lambda _: lines)


@command("undo", [], [EditSettings])
def undo(options: Namespace) -> None:
    """take back the last edit"""
    _show(options, _editor(options).undo())


def _editor(options: Namespace) -> "scglib.Editor":
    return scglib.edit(options.path, options.settings.get("corpus"))


def _show(options: Namespace, done: "scglib.Edited") -> None:
    rows = [(part.id, part.name, counted(part.documents, "document")) for part in done.parts]
    failures = [(target, f"keeps its name: {why}") for target, why in done.failed.items()]
    lines = [f"Done: {done.command}"]
    for table in (rows, failures):
        lines += aligned(table[:MOST_SHOWN], [2], "  ") if table else []
        lines += [f"  and {len(table) - MOST_SHOWN:,} more"] * (len(table) > MOST_SHOWN)
    show(options, to_builtins(done), lambda _: lines)


ACTIONS = (rename, merge, split, add, names, prompts, export, list_edits, undo)
