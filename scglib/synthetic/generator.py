"""Tell the plots. Story n of a seed is always the same, so any range can be made on its own."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from scglib.synthetic.plots import PLOTS, Plot

CHOICE = re.compile(r"\[(.*?)\]")
ASIDE_SHARE = 0.08
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
SYLLABLES = ("bar", "del", "fen", "gor", "hal", "kin", "lom", "mar", "nov", "ril", "tav", "wen")
PRONOUNS = (
    {"he": "he", "He": "He", "him": "him", "His": "His"},
    {"he": "she", "He": "She", "him": "her", "His": "Her"},
)


class Story(NamedTuple):
    id: str
    kind: str
    sentences: list[str]
    stages: list[int]  # each sentence's planted stage, from 0 to 4


def stories(
    count: int, seed: int = 0, first: int = 0, plots: dict[str, Plot] = PLOTS
) -> Iterator[Story]:
    for number in range(first, first + count):
        yield _tell(f"synthetic-{seed}-{number}", plots)


def write_jsonl(told: Iterable[Story], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for story in told:
            text = " ".join(story.sentences)
            row = {"id": story.id, "kind": story.kind, "synthetic": True, "text": text}
            file.write(json.dumps(row) + "\n")


def _tell(story_id: str, plots: dict[str, Plot]) -> Story:
    rng = random.Random(story_id)
    kind = rng.choice(list(plots))
    plot = plots[kind]
    slots = {
        **rng.choice(plot.variants),
        **rng.choice(PRONOUNS),
        "name": f"{_invent(rng, 'a')} {_invent(rng, 'son')}",
        "town": _invent(rng, "ford"),
        "day": rng.choice(DAYS),
    }
    story = Story(story_id, kind, [], [])
    for stage, tellings in enumerate(plot.stages.values()):
        # A stage after the first is sometimes left out, as in real accounts.
        (length,) = rng.choices(range(4), weights=(1 if stage else 0, 6, 8, 4))
        templates = rng.sample(tellings, min(length, len(tellings)))
        if templates and rng.random() < ASIDE_SHARE and plot.asides:
            templates.append(rng.choice(plot.asides))
        for template in templates:
            wording = CHOICE.sub(lambda found: rng.choice(found[1].split("|")), template)
            story.sentences.append(wording.format(**slots))
            story.stages.append(stage)
    return story


def _invent(rng: random.Random, ending: str) -> str:
    return ("".join(rng.sample(SYLLABLES, 2)) + ending).capitalize()
