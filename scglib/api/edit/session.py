"""One edit of a stored model: read it, change it, publish it, and let its run follow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from scglib.api.corpus.corpus import source_of
from scglib.api.corpus.source import Source, StoredSource
from scglib.api.explore.learning import documents_of, plan_of
from scglib.api.explore.listed import Listed
from scglib.api.explore.sample import Sample
from scglib.api.explore.vetting import own_corpus, vetted
from scglib.api.run.stages import Run
from scglib.errors import InputError, ScgError, shell_message
from scglib.parallel.storylines.editing import Editing
from scglib.settings.prepare import Selection
from scglib.store.draft import Draft, now
from scglib.store.kinds import MODEL
from scglib.store.models import TrainedModel, read_model, write_model
from scglib.store.snapshot import Snapshot
from scglib.store.summaries import last_summary
from scglib.structure.editing import recorded
from scglib.structure.history import Given
from scglib.structure.model import Structure
from scglib.text.annotators.base import check_annotator
from scglib.util.paths import PathLike


class Session:
    """If another job publishes the model first, this edit fails, and changes nothing."""

    def __init__(self, path: PathLike, corpus: Any) -> None:
        self._draft, self._corpus = Draft(Snapshot.open(path, MODEL).path, MODEL), corpus
        self.model = read_model(self._draft.previous or Snapshot.open(path, MODEL))
        if not self.model.structure or not self.model.listing:
            raise InputError(f"{path} stores no storylines. Train some with --storylines auto.")
        self.structure, self.listing = self.model.structure, self.model.listing

    @cached_property
    def source_at_hand(self) -> Source | None:
        """The model's own documents. By others, an edit would lose what only its own support."""
        model = self.model
        given = None if self._corpus is None else source_of(self._corpus)
        if given and "origin" not in model.inputs:  # it was trained on a DataFrame, or on lists
            check_annotator(model.annotator, given.annotator, "The model")
            return given
        if given and given.inputs.get("origin") != model.inputs["origin"]:
            raise InputError(
                "--corpus is not the corpus that the model was trained on. Add those documents to "
                "that one, with scg run or scg prepare, and then edit."
            )
        if (found := own_corpus(model, given)) and found.manifest["documents"]:
            return StoredSource(found, Selection(**model.inputs["selection"]), kept={})
        return None

    @property
    def source(self) -> Source:
        if not self.source_at_hand:
            raise InputError(
                "This edit needs documents, and the model's own are not at hand. Give --corpus."
            )
        return self.source_at_hand

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.model, self.source)

    @property
    def editing(self) -> Editing:
        return Editing(self.structure, documents_of(self.model, self.source), plan_of(self.model))

    def store(self, command: str, after: Structure, names: Sequence[Given] = ()) -> TrainedModel:
        """Publish the storylines as they are `after` an edit, and the names that it gives."""
        structure = recorded(self.structure, after, command, now(), names)
        return self.publish(command, structure, recount=after is not self.structure)

    def publish(self, command: str, structure: Structure, recount: bool) -> TrainedModel:
        """Unless it is to `recount`, only names have changed, and the model keeps its id."""
        if recount:
            model = self._recounted(structure)
        else:
            model = replace(self.model, structure=structure, listing=self.listing.named(structure))
        with self._draft as draft:
            model = replace(model, stored=write_model(model, draft))
        if draft.root.name == "model" and last_summary(draft.root.parent):
            try:
                Run(draft.root.parent, {}, keep_model=True).follow_edit(command)
            except ScgError as error:
                done = "The edit is stored, but the scores and the page are not up to date"
                kind = InputError if isinstance(error, InputError) else ScgError
                raise kind(f"{done}: {shell_message(error)}") from None
        return model

    def _recounted(self, structure: Structure) -> TrainedModel:
        source = self.source
        model = replace(self.model, structure=structure, stored=None)
        model = replace(model, listing=Listed(Sample(model, source)).listing(quoting=False))
        # An edit must not make it usual for the documents of a new kind to follow no storyline.
        usual = self.model.usually_unassigned
        model = vetted(replace(model, unassigned_in_training=usual), source)
        if "origin" in model.inputs:
            # The edit may have taken words from documents that came after training.
            return replace(model, checked=source.inputs["batches"])
        return model
