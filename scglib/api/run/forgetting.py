"""Make a run's model, or all of its parts, forget the documents that its corpus has lost."""

import logging
from collections.abc import Iterable

from scglib.api.corpus.source import StoredSource
from scglib.api.explore.vetting import has_lost, held_to
from scglib.api.run.summary import MIXTURE
from scglib.schema import MANIFESTS, REPORT
from scglib.store.draft import Draft
from scglib.store.kinds import ANY_KIND, MODEL
from scglib.store.manifests import numbers_in, path_of
from scglib.store.models import read_model, write_manifest, write_model
from scglib.store.snapshot import Snapshot, StoredCorpus
from scglib.store.summaries import last_summary
from scglib.util.paths import AnyPath, children, remove_tree
from scglib.util.wording import counted

logger = logging.getLogger(__name__)


def prune_model(folder: AnyPath, corpus: StoredCorpus, after_removal: bool) -> bool:
    """Take out of a run's model what too few documents now hold. Tell whether its folder changed.

    A model with no word left is deleted, with what was made from it.
    """
    stored = _made_from(corpus, folder / "model")
    if not stored:
        return False
    checked = stored.manifest["checked"]
    if checked is None and not after_removal:  # the scores show what the last run had
        checked = (_made_from(corpus, folder / "scores") or stored).manifest["inputs"]["batches"]
    if checked is not None and not has_lost(corpus, checked):
        return False
    draft = Draft(folder / "model", MODEL)
    model = read_model(draft.previous or Snapshot.open(draft.path, MODEL))
    logger.info("Checking the model's words against the documents that are left")
    if not (result := held_to(corpus, model)):
        logger.warning("Too few documents are left for the model, so it is deleted.")
        discard(folder, corpus, ["scores", "model"])
    elif result.stored:  # it has lost nothing
        is_current = stored.manifest["format_version"] == MODEL.format_version
        with draft:
            (write_manifest if is_current else write_model)(result, draft)
    else:
        lost = len(model.vocabulary.terms) - len(result.vocabulary.terms)
        what = counted(lost, "word") if lost else "some terms of its storylines"
        logger.info(f"The model loses {what}, which too few documents hold")
        with draft:
            write_model(result, draft)
    return True


def is_emptied(source: StoredSource) -> bool:
    return not source.corpus.manifest["documents"] or not (
        source.is_whole or source.selected.count()
    )


def discard(folder: AnyPath, corpus: StoredCorpus, parts: Iterable[str]) -> None:
    """Delete some of a run's parts, and its pictures. A killed job leaves no damaged output."""
    discard_pictures(folder)
    for root in (folder / name for name in parts):
        is_begun = (root / MANIFESTS).is_dir() and not numbers_in(root)
        if not is_begun and not _made_from(corpus, root):
            continue
        for number in sorted(numbers_in(root)):
            path_of(root, number).unlink()
        for entry in children(root):
            if entry.name != MANIFESTS:
                remove_tree(entry)
        remove_tree(root)


def discard_pictures(folder: AnyPath) -> None:
    """Only a summary shows that the files of these names are a run's own."""
    if summary := last_summary(folder):
        (folder / REPORT).unlink(missing_ok=True)
        if summary["page"].get("mixture"):
            (folder / MIXTURE).unlink(missing_ok=True)


def _made_from(corpus: StoredCorpus, root: AnyPath) -> Snapshot | None:
    found = Snapshot.find(root, ANY_KIND) if root.is_dir() else None
    is_its = found and found.manifest["inputs"].get("origin") == corpus.manifest["origin"]
    return found if is_its else None
