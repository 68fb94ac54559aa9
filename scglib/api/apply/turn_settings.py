"""Read a model's new documents as its corpus was read, if they have the same columns of turns."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

from scglib.errors import InputError
from scglib.readers.records.build import Item
from scglib.schema import SPEAKER, Record
from scglib.settings.base import flag
from scglib.settings.prepare import NO_ID, ReadSettings
from scglib.store.models import TrainedModel

logger = logging.getLogger(__name__)

TRIED = 20  # records


def as_in_training(
    model: TrainedModel, given: ReadSettings, read: Callable[[ReadSettings], Iterable[Item]]
) -> ReadSettings:
    """Add those of the model's settings by which `read` finds documents. Given ones stand."""
    own, speaker = model.turns, model.turns.get("speaker_column")
    unspoken = {key: value for key, value in own.items() if key != "speaker_column"}
    choices = [] if given.group_by or given.id_column == NO_ID else [own, unspoken]
    choices += [{"speaker_column": speaker}] if speaker and not given.speaker_column else []
    for choice in filter(None, choices):
        added = {key: value for key, value in choice.items() if not getattr(given, key)}
        with suppress(InputError):
            settings = ReadSettings.resolve(added, given.to_dict())
            records = (item for item in islice(read(settings), TRIED) if isinstance(item, Record))
            if any(SPEAKER in own.columns or not settings.speaker_column for own in records):
                flags = " ".join(f"{flag(key)} {value}" for key, value in added.items())
                logger.info("Reading as the model's corpus was read: %s", flags)
                return settings
    return given
