"""What a user is told of edits."""

from collections.abc import Iterable
from typing import NamedTuple

from scglib.api.edit import tables
from scglib.store.models import TrainedModel
from scglib.structure.history import Target


class Edit(NamedTuple):
    """An edit that a model holds.

    Attributes:
        number: Its place among them, from 1.
        made: When it was made, in UTC.
        command: What it was, in the words of `scg edit`.
    """

    number: int
    made: str
    command: str


class Part(NamedTuple):
    """A family, a storyline or a step, as an edit has left it.

    Attributes:
        id: Such as "3", "3.4" or "f2".
        name: What it is called.
        documents: How many have it.
    """

    id: str
    name: str
    documents: int


class Edited(NamedTuple):
    """What an edit did.

    Attributes:
        command: The edit, in the words of `scg edit`.
        parts: What it made or changed.
        failed: For each id that a language model was asked about in vain, the reason.
        model: The model's id now. Names do not change it.
    """

    command: str
    parts: list[Part]
    failed: dict[str, str]
    model: str


def edited(command: str, model: TrainedModel, targets: Iterable[Target]) -> Edited:
    every = (
        tables.names_now(model.structure, model.listing)
        if model.structure and model.listing
        else ()
    )
    parts = {target: Part(str(target), name, documents) for target, name, _, documents in every}
    return Edited(
        command, [parts[own] for own in dict.fromkeys(targets) if own in parts], {}, model.id
    )
