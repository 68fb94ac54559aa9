"""Build sketches, or bring them up to date."""

import logging
from typing import TYPE_CHECKING, Any

from scglib.api.corpus import Source, selected
from scglib.api.index import SketchIndex
from scglib.api.inheriting import resolve
from scglib.settings.base import share_out
from scglib.settings.stages import Selection, SketchSettings
from scglib.store.draft import Draft, previous_state
from scglib.store.snapshot import PathLike

if TYPE_CHECKING:
    from scglib.spark.frames import DataFrame

logger = logging.getLogger(__name__)


class Sketches:
    """Sketches that are yet to be computed."""

    def __init__(self, source: Source, given: dict[str, Any]) -> None:
        self._source, self._given = source, given
        self._settings = SketchSettings.resolve(given)

    def to_df(self) -> "DataFrame":
        """Return `term`, `df` and `hashes`."""
        from scglib.spark.sketching import sketch_frame

        return sketch_frame(self._source.frame(), self._settings, [])

    def save(self, path: PathLike) -> SketchIndex:
        """Compute and store them. Sketches there of the same corpus take in only what is new."""
        source, previous = self._source, previous_state(path, "sketches")
        stored = previous.manifest["settings"] if previous else None
        settings = resolve(SketchSettings, self._given, stored)
        new, earlier = None, []
        if previous and settings.to_dict() == stored:
            new = source.new_batches(previous.manifest["inputs"])
            earlier = [] if new is None else previous.files("sketches")
            if new == []:
                logger.info("The sketches are up to date")
                return SketchIndex(previous)

        from scglib.spark import frames, sketching

        with frames.explained(), Draft(path, "sketches", previous) as draft:
            documents = source.frame(new)
            logger.info("Sketching the new documents" if new else "Sketching")
            sketching.write_hashes(documents, settings.hash_seed, draft.folder("documents"))
            sketches = sketching.sketch_frame(documents, settings, earlier)
            frames.write_table(sketches, draft.folder("sketches"))
            before = previous.manifest["documents"] if previous and new else 0
            snapshot = draft.publish(
                ["sketches", "documents"],
                append=["documents"] if new else [],
                documents=before + draft.rows("documents"),
                terms=draft.rows("sketches"),
                annotator=source.annotator,
                settings=settings.to_dict(),
                inputs=source.inputs,
            )
        return SketchIndex(snapshot)


def build_sketches(
    corpus: Any, k: int | str | None = None, terms: str | None = None, hash_seed: int | None = None
) -> Sketches:
    """Describe sketches of a Corpus, its path or a prepared DataFrame. `.save` computes them.

    Each term keeps `k` documents (10,000, or "all"). `terms` is "verbs" (the default) or "all".
    """
    return Sketches(Source(corpus), {"k": k, "terms": terms, "hash_seed": hash_seed})


def sketch(corpus: PathLike, out: PathLike, **given: Any) -> SketchIndex:
    """Sketch a stored corpus into a folder, inheriting that folder's selection."""
    selection, own = share_out(given, Selection, SketchSettings)
    chosen = selected(corpus, selection, previous_state(out, "sketches"))
    return build_sketches(chosen, **own).save(out)
