"""Every stage in turn."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scglib.api.adding import AddSummary, add_documents
from scglib.api.corpus import Corpus
from scglib.api.index import SketchIndex
from scglib.api.model import GridEnsemble, GridModel
from scglib.api.sketches import sketch
from scglib.api.training import plan, train
from scglib.errors import InputError
from scglib.settings.base import share_out
from scglib.settings.maps import PageSettings
from scglib.settings.stages import RUN_STAGES, Selection, SketchSettings
from scglib.store.draft import previous_state
from scglib.store.snapshot import PathLike, local_path
from scglib.synthetic.generator import stories, write_jsonl

DEMO_FILE = "scg-synthetic-stories.jsonl"
DEMO_STORIES = 2_000
DEMO_SETTINGS = {"grid": (6, 6, 5), "iterations": 25}


@dataclass(frozen=True)
class RunResult:
    summary: AddSummary
    corpus: Corpus
    model: GridModel | GridEnsemble
    sketches: SketchIndex
    report: Path
    mixture: Path | None = None  # Figure 3, if the model is a mixture


def run(source: Any, out: PathLike, **settings: Any) -> RunResult:
    """Make `corpus`, `model`, `sketches` and `report.html` in `out`, doing only what is new.

    `source` is files, folders and globs, or a DataFrame. The keywords are the flags of `scg run`.
    """
    folder = local_path(out)
    preparing, selection, training, sketching, drawing = share_out(settings, *RUN_STAGES)
    # What can be told without the corpus is checked before the first stage writes.
    plan(training, before := previous_state(folder / "model", "model"), quiet=True)
    previous_state(folder / "sketches", "sketches")
    SketchSettings.resolve(sketching)
    Selection.resolve(selection)
    PageSettings.resolve(drawing)

    summary = add_documents(folder / "corpus", source, **preparing)
    try:
        model = train(folder / "corpus", folder / "model", **selection, **training)
        sketches = sketch(folder / "corpus", folder / "sketches", **selection, **sketching)
        report = model.map(folder / "corpus", sketches, **drawing).save(folder / "report.html")
    except InputError as error:
        done = f" (The new documents are in {folder / 'corpus'}, and stay there.)"
        raise InputError(f"{error}{done if summary.added else ''}") from None
    mixture = None
    if model._trained.settings["mixture"]:
        mixture = model.map(figure="mixture").save(folder / "mixture.png")
    elif before and before.manifest["settings"]["mixture"]:
        (folder / "mixture.png").unlink(missing_ok=True)
    return RunResult(summary, Corpus.open(folder / "corpus"), model, sketches, report, mixture)


def demo(out: PathLike) -> RunResult:
    """`run` on synthetic stories."""
    earlier = previous_state(local_path(out) / "corpus", "corpus")
    if earlier and not any(
        path.endswith(DEMO_FILE) for path in earlier.manifest["inputs"].get("paths", [])
    ):
        raise InputError(f"{out} holds a corpus that is not the demo's. Choose another --out.")
    with tempfile.TemporaryDirectory(prefix="scg-") as scratch:
        sample = Path(scratch, DEMO_FILE)
        write_jsonl(stories(DEMO_STORIES), sample)
        return run(sample, out, **DEMO_SETTINGS)
