"""The commands that run a trained model on new documents."""

from argparse import Namespace
from dataclasses import replace

from scglib.cli.command import INPUTS, MODEL, Argument, Command, argument, show, show_stored
from scglib.cli.console import print_json, print_lines
from scglib.cli.render import results
from scglib.settings.apply import (
    AlignSettings,
    EndingsSettings,
    NextSettings,
    ReorderSettings,
    ScoreSettings,
)
from scglib.settings.base import Settings
from scglib.settings.outputs import StoreSettings
from scglib.settings.prepare import ReadSettings
from scglib.util.paths import catalog_name


def _task(stage: type[Settings], about: str, *more: Argument) -> Command:
    def run(options: Namespace) -> None:
        _apply(stage, options)

    run.__doc__ = about
    table = argument("--out", "TABLE", "write the results to this folder, or to table:NAME")
    return Command(
        stage.stage, [MODEL, INPUTS, table, *more], [stage, ReadSettings, StoreSettings], run
    )


def _apply(stage: type[Settings], options: Namespace) -> None:
    from scglib.api.apply.job import Job
    from scglib.api.apply.tasks import Task
    from scglib.api.explore.quotes import quoted_storylines
    from scglib.store.models import trained_of

    reading = ReadSettings.among(options.settings)
    task = Task.of(stage.stage, trained_of(options.model), stage.pick(options.settings))
    if stage is NextSettings:
        task = replace(task, described=quoted_storylines(task.model, options.corpus))
    job = Job(task, options.inputs, reading)
    if options.out is None:
        rows = (row for batch in job.results() for row in batch.to_pylist())
        if options.json:
            for row in rows:
                print_json(row)
        else:
            shown = (results.named(row, task.model.structure) for row in rows)
            for line in results.format_results(task.name, shown):
                print_lines(line)
        return
    job.write(options.out, options.settings.get("table_format"))
    if (name := catalog_name(options.out)) is None:
        show_stored(options)
    else:
        about = {"kind": "results", "table": name, "task": task.name, "model": task.model.id}
        show(options, about, lambda _: [f"{options.out}: the results of {task.name}"])


COMMANDS = (
    _task(ScoreSettings, "say how likely each document is, and how coherent"),
    _task(AlignSettings, "give each document's storyline, and each sentence's step and cell"),
    _task(ReorderSettings, "put each document's sentences in their best order"),
    _task(EndingsSettings, "rank each story's candidate endings"),
    _task(
        NextSettings,
        "say which steps each unfinished document is likely to take next",
        argument("--corpus", "CORPUS", "take the examples from here (default: the model's own)"),
    ),
)
