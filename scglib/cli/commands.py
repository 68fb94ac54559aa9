"""What each command calls and prints. Its docstring is its help.

Each imports only what it needs, so that help and queries start at once.
"""

import logging
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

import scglib
from scglib.cli import evaluations, results, summaries
from scglib.cli.output import aligned, print_json, print_lines

if TYPE_CHECKING:
    from scglib.api.pipeline import RunResult

logger = logging.getLogger(__name__)


def demo(options: Namespace) -> None:
    """run every stage on built-in synthetic stories"""
    from scglib.api.pipeline import demo

    note = "The demo's stories are synthetic: invented trials, careers and disasters."
    _print_run(demo(options.out), options, note)


def run(options: Namespace) -> None:
    """prepare, train, sketch and map; run again, it does only what is new"""
    _print_run(scglib.run(options.inputs, options.out, **options.settings), options)


def prepare(options: Namespace) -> None:
    """annotate documents, and add those that the corpus lacks"""
    from scglib.api.adding import add_documents

    summary = add_documents(options.out, options.inputs, **options.settings)
    if options.json:
        print_json(asdict(summary))
    else:
        print_lines(summaries.of_records(summary))
        _print_stored(options)


def export(options: Namespace) -> None:
    """print a corpus as JSON Lines, with its lemmas, tags and features"""
    for document in scglib.Corpus.open(options.corpus).select(**options.settings).export():
        print_json(document)


def train(options: Namespace) -> None:
    """fit a Sequential Counting Grid by EM"""
    from scglib.api.training import train

    train(options.corpus, options.out, **options.settings)
    _print_stored(options)


def score(options: Namespace) -> None:
    """say how likely each document is, and how coherent"""
    _apply("score", options)


def align(options: Namespace) -> None:
    """place each sentence in the grid, with its salient words"""
    _apply("align", options)


def reorder(options: Namespace) -> None:
    """put each document's sentences in their best order"""
    _apply("reorder", options)


def endings(options: Namespace) -> None:
    """rank each story's candidate endings"""
    _apply("endings", options)


def ordering(options: Namespace) -> None:
    """train, and tell documents from permutations of their sentences"""
    from scglib.evaluate.ordering import evaluate

    found = evaluate(options.train, options.test, options.settings)
    if options.json:
        print_json(found)
    else:
        print_lines(*evaluations.of_ordering(found))


def cloze(options: Namespace) -> None:
    """train, and choose the right ending of each story"""
    from scglib.evaluate.cloze import evaluate

    found = evaluate(options.train, options.test, options.settings)
    if options.json:
        print_json(found)
    else:
        print_lines(*evaluations.of_cloze(found))


def sketch(options: Namespace) -> None:
    """build the sketches that pmi reads, or bring them up to date"""
    from scglib.api.sketches import sketch

    sketch(options.corpus, options.out, **options.settings)
    _print_stored(options)


def pmi(options: Namespace) -> None:
    """list the terms that go with all of the seed terms"""
    settings = dict(options.settings)
    index = scglib.SketchIndex.open(options.sketches)
    found = index.top(options.terms, settings.pop("top", None), **settings)
    if not found:
        logger.warning("No term meets the seeds in the sample. Try fewer, or a lower --min-df.")
    if options.json:
        print_json({"results": [row._asdict() for row in found]})
    elif found:
        rows = [
            (term, f"{score:.2f}", f"{pmi:.2f}", f"{support:,}", summaries.interval(low, high))
            for term, score, pmi, support, low, high in found
        ]
        header = ("term", "score", "pmi", "support", "95% interval")
        print_lines(*aligned([header, *rows], right=[1, 2, 3, 4]))


def draw(options: Namespace) -> None:
    """draw a model's layers as one self-contained page"""
    from scglib.api.maps import write_map

    path = write_map(options.model, options.out, **options.settings)
    if options.json:
        print_json({"path": str(path.resolve())})
    else:
        print_lines(f"{path}: {summaries.FIGURES[options.settings.get('figure', 'grid')]}")


def info(options: Namespace) -> None:
    """describe a corpus, a model, sketches or a run"""
    about = scglib.info(options.path)
    if options.json:
        print_json(about)
    else:
        print_lines(*summaries.of_info(about))


def _apply(task: str, options: Namespace) -> None:
    from scglib.api.results import Job

    job = Job(task, options.model, options.inputs, options.settings)
    if options.out is not None:
        job.write(options.out)
        _print_stored(options)
        return
    rows = (row for batch in job.results() for row in batch.to_pylist())
    if options.json:
        for row in rows:
            print_json(row)
    else:
        for line in results.lines_of(task, rows):
            print_lines(line)


def _print_stored(options: Namespace) -> None:
    about = scglib.info(options.out)
    if options.json:
        print_json(about)
    else:
        print_lines(f"{options.out}: {summaries.of_output(about)}")


def _print_run(result: "RunResult", options: Namespace, *notes: str) -> None:
    about = scglib.info(options.out)
    if options.json:
        print_json(
            {**about, "summary": asdict(result.summary), "report": str(result.report.resolve())}
        )
    else:
        print_lines("", *notes, *summaries.of_run(result, about["parts"]))
