"""Describe what a program can depend on: commands, settings files, Python names and results.

Each description is a sorted list of facts, so that a test can say which fact has gone.
"""

import argparse
import dataclasses
import io
import json
import shutil
from contextlib import redirect_stdout

import scglib
from scglib.cli import main
from scglib.cli.parser import build_parser
from scglib.synthetic.generator import stories
from tests.released import FORMAT_1
from tests.support import write_lines

# Objects whose keys are data, such as the names of a user's columns.
KEYED_BY_DATA = {"batches", "columns", "skipped", "statuses"}

QUICK = "--grid 3x3x2 --iterations 1 --ensemble 1"
READING = {
    "align": "align {run}/model {items}",
    "associations": "associations {run}/sketches --min-df 1 --out {tmp}/pairs",
    "count": "count {run}/sketches charge plead --corpus {run}/corpus",
    "endings": "endings {run}/model {items}",
    "eval cloze": f"eval cloze --train {{items}} --test {{items}} --examples 1 {QUICK}",
    "eval narrative-cloze": "eval narrative-cloze {baskets} --terms column:terms --min-df 2",
    "eval ordering": f"eval ordering --train {{items}} --test {{items}} --examples 1 {QUICK}",
    "eval sketches": "eval sketches {baskets} --terms column:terms --min-df 2 --queries 2",
    "export": "export {run}/corpus",
    "info": "info {run}",
    "map": "map {run}/model --out {tmp}/map.html",
    "pmi": "pmi {run}/sketches charge --min-df 1 --corpus {run}/corpus",
    "pmi, with no result": "pmi {run}/sketches charge --min-df 99",
    "reorder": "reorder {run}/model {items}",
    "score": "score {run}/model {items}",
    "score --out": "score {run}/model {items} --out {tmp}/scores",
    "script": "script {run}/sketches charge --preset paper --min-df 1 --corpus {run}/corpus",
    "storylines": "storylines {run}/model {run}/corpus",
    "vacuum": "vacuum {run} --dry-run",
}
WRITING = {
    "run": "run {items} --out {tmp}/run --grid 3x3x2 --iterations 1",
    "prepare": "prepare {items} --out {tmp}/run/corpus",
    "train": "train {tmp}/run/corpus --out {tmp}/run/model",
    "sketch": "sketch {tmp}/run/corpus --out {tmp}/run/sketches",
    "merge": "merge {tmp}/run/sketches {tmp}/others --out {tmp}/merged",
    "storylines --out": "storylines {tmp}/run/model {tmp}/run/corpus --out {tmp}/lines",
    "remove": "remove {tmp}/run/corpus nobody",
}


def arguments(parser=None):
    """Return each command's flags and positional arguments, and how many values each takes."""
    parser, facts = parser or build_parser(), []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            facts += [fact for command in action.choices.values() for fact in arguments(command)]
        else:
            takes = {None: "one value", 0: "no value"}.get(action.nargs, f"{action.nargs} values")
            facts += [f"{parser.prog} {flag}: {takes}" for flag in action.option_strings]
    usage = [f"{a.metavar}{a.nargs or ''}" for a in parser._actions if not a.option_strings]
    required = [a.option_strings[0] for a in parser._actions if a.option_strings and a.required]
    return sorted([*facts, " ".join([parser.prog, "needs", *usage, *required])])


def printed_keys(commands, tmp):
    """Run commands with --json, and return the path to each key that they print."""
    places = {"run": tmp / "released", "tmp": tmp, **_inputs(tmp)}
    shutil.copytree(FORMAT_1 / "parquet", places["run"])
    shutil.copytree(FORMAT_1 / "parquet" / "sketches", tmp / "others")
    found = {}
    for name, command in commands.items():
        words = [word.format(**places) for word in command.split()]
        with redirect_stdout(io.StringIO()) as out:
            assert main([*words, "--json", "--quiet"]) == 0, command
        values = map(json.loads, out.getvalue().splitlines())
        found[name] = sorted({path for value in values for path in _paths(value, "")})
    return found


def returned_fields(tmp):
    """Return the fields of what queries and tasks return."""
    run = shutil.copytree(FORMAT_1 / "parquet", tmp / "run")
    model, corpus = scglib.GridModel.load(run / "model"), run / "corpus"
    index = scglib.SketchIndex.open(run / "sketches")
    story = next(stories(1)).sentences
    results = {
        "align": model.align(story),
        "count": index.count(["charge", "plead"], corpus=corpus),
        "endings": model.endings(story[:-1], story[-2:]),
        "history": model.history,
        "reorder": model.reorder(story[:3]),
        "score": model.score([story]),
        "scripts": index.scripts("charge", preset="paper", min_df=1, corpus=corpus),
        "storylines": model.storylines(corpus),
        "top": index.top("charge", min_df=1, corpus=corpus),
        "vacuum": scglib.vacuum(run, dry_run=True),
    }
    return {name: sorted(set(_paths(value, ""))) for name, value in results.items()}


def _inputs(tmp):
    told = [story.sentences for story in stories(12, seed=7)]
    items = [{"sentences": s[:4], "endings": [s[-1], s[0]], "answer": 1} for s in told]
    baskets = [
        {"id": n, "text": "A.", "terms": [f"t{n % 40}-{term}" for term in range(7)]}
        for n in range(200)
    ]
    return {
        "items": write_lines(tmp / "items.jsonl", *items),
        "baskets": write_lines(tmp / "baskets.jsonl", *baskets),
    }


def _paths(value, path):
    if hasattr(value, "_fields"):
        parts = value._asdict()
    elif dataclasses.is_dataclass(value):
        parts = dataclasses.asdict(value)
    elif isinstance(value, dict):
        parts = {} if path.rpartition(".")[2] in KEYED_BY_DATA else value
    else:
        for item in value if isinstance(value, list | tuple) else ():
            yield from _paths(item, f"{path}[]")
        return
    for name, part in parts.items():
        yield f"{path}.{name}"
        yield from _paths(part, f"{path}.{name}")
