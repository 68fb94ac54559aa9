"""The sketches of events that a run keeps beside those of verbs."""

import logging
from dataclasses import replace

from scglib.api.corpus.source import StoredSource
from scglib.api.outputs.drafts import draft_for
from scglib.api.sketches.build import update_sketches
from scglib.api.sketches.index import SketchIndex
from scglib.schema import ENGLISH, MANIFESTS, language_of, sentence_columns
from scglib.settings.sketches import SketchSettings
from scglib.store.kinds import ANY_KIND, SKETCH_SET
from scglib.store.parquet import sample_of
from scglib.store.snapshot import Snapshot, StoredCorpus
from scglib.text.english.detect import looks_english
from scglib.util.paths import AnyPath, children

logger = logging.getLogger(__name__)


def update_events(
    folder: AnyPath, source: StoredSource, verbs: SketchSettings, table_format: str, may_begin: bool
) -> SketchIndex | None:
    """Keep the events that are there up to date, or begin them if the corpus has any to find."""
    found = Snapshot.find(folder, ANY_KIND) if folder.is_dir() else None
    is_ours = found and found.manifest["settings"].get("terms") == "events"
    if not is_ours and not (may_begin and verbs.terms == "verbs" and _has_events(source.corpus)):
        return None
    names = [entry.name for entry in children(folder)] if folder.is_dir() else []
    if not is_ours and (found or folder.is_file() or (names and MANIFESTS not in names)):
        logger.warning(f"{folder} holds something else, so this run makes no sketches of events.")
        return None
    draft = draft_for(folder, SKETCH_SET, None, table_format)
    return update_sketches(draft, source, replace(verbs, terms="events"))


def _has_events(corpus: StoredCorpus) -> bool:
    """Tell whether most documents are in English, or came with their own dependencies."""
    is_english = language_of(corpus.manifest["annotator"]) == ENGLISH
    lead, columns = 0, ["text", *sentence_columns(["dependencies"])]
    for row in sample_of(corpus.files("documents"), columns):
        is_parsed = any(sentence["dependencies"] for sentence in row.get("sentences", ()))
        lead += {True: 1, None: 0, False: -1}[
            is_parsed or (is_english and looks_english(row["text"]))
        ]
    return lead >= 0
