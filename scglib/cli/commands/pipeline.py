"""The commands that prepare documents, train on them, or do everything."""

from argparse import Namespace
from dataclasses import asdict

import scglib
from scglib.cli.command import CORPUS, INPUTS, argument, command, out, show, show_stored
from scglib.cli.console import print_json
from scglib.cli.render import outputs
from scglib.settings.outputs import StoreSettings
from scglib.settings.prepare import ExportSettings, PrepareSettings, Selection
from scglib.settings.run import RUN_STAGES
from scglib.settings.train import TrainSettings

# The settings of a run that most people need.
COMMON = ["text_column", "id_column", "group_by", "order_by", "speaker_column", "language"]
COMMON += ["on_change", "where", "storylines", "retrain", "examples", "color_by"]


@command(
    "demo", [argument("--out", "DIR", "where to write (default: scg-demo)", default="scg-demo")]
)
def demo(options: Namespace) -> None:
    """run every stage on built-in synthetic stories"""
    from scglib.api.run.pipeline import demo

    note = "The demo's stories are synthetic: invented trials, careers and disasters."
    _show_run(demo(options.out), options, note)


@command("run", [INPUTS, out("DIR")], RUN_STAGES, COMMON)
def run(options: Namespace) -> None:
    """prepare, train, sketch, score and map; run again, it does only what is new"""
    _show_run(scglib.run(options.inputs, options.out, **options.settings), options)


@command("prepare", [INPUTS, out("CORPUS")], [PrepareSettings, StoreSettings])
def prepare(options: Namespace) -> None:
    """annotate documents, and add those that the corpus lacks"""
    from scglib.api.corpus.add import add_documents
    from scglib.api.outputs.drafts import draft_for
    from scglib.store import kinds

    draft = draft_for(options.out, kinds.CORPUS, options.settings.get("table_format"))
    summary = add_documents(draft, options.inputs, options.settings)
    if options.json:
        print_json(asdict(summary))
    else:
        show_stored(options, outputs.format_records(summary))


@command("export", [CORPUS], [ExportSettings, Selection])
def export(options: Namespace) -> None:
    """print a corpus as JSON Lines, with its lemmas, tags and features"""
    chosen = scglib.Corpus.open(options.corpus).select(**Selection.pick(options.settings))
    for document in chosen.export(**ExportSettings.pick(options.settings)):
        print_json(document)


@command("train", [CORPUS, out("MODEL")], [TrainSettings, Selection])
def train(options: Namespace) -> None:
    """fit a Sequential Counting Grid by EM, and learn the storylines"""
    from scglib.api.train.update import TrainPlan, update_model

    update_model(options.corpus, TrainPlan.of(options.out, options.settings))
    show_stored(options)


def _show_run(result: "scglib.RunResult", options: Namespace, *notes: str) -> None:
    about = scglib.info(options.out)
    found = {**about, "summary": result.record, "report": str(result.report.resolve())}
    show(options, found, lambda _: ["", *notes, *outputs.format_run(result, about["parts"])])
