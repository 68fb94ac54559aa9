"""Whether a reader can tell a step by its name: python -m benchmarks.names sheets|score FOLDER ...

`sheets FOLDER SEED MODEL...` draws 100 steps, an equal number from each model. For each it shows
four sets of sentences, one of that step and three of other steps of its storyline. names.txt heads
them with the step's name, and labels.txt with its label. Give each file to another reader, who
writes a letter a line to names.answers or labels.answers. `score FOLDER` counts the right ones.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from scglib.api.explore.listed import Listed
from scglib.api.explore.sample import Sample, source_for
from scglib.schema import OTHER
from scglib.store.models import trained_of

STEPS, SENTENCES, LONGEST = 100, 5, 220
LETTERS = "ABCD"


def sheets(folder: str, seed: str, *models: str) -> None:
    rng, out = random.Random(seed), Path(folder)
    items = [item for path in models for item in _items(path, STEPS // len(models), rng)]
    out.mkdir(parents=True, exist_ok=True)
    for file, heading in (("names.txt", 0), ("labels.txt", 1)):
        blocks = (f"{n}. {item[heading]}\n{item[2]}\n" for n, item in enumerate(items, 1))
        (out / file).write_text("\n".join(blocks), "utf-8")
    (out / "key").write_text("\n".join(item[3] for item in items), "utf-8")


def _items(path: str, count: int, rng: random.Random) -> Iterator[tuple[str, str, str, str]]:
    """Yield a step's name, its label, the four sets, and the right one's letter."""
    model = trained_of(path)
    each = Listed(Sample(model, source_for(model, model.inputs["corpus"]))).quoted.members
    choices = []
    for line in model.listing.storylines:
        members = each[line.storyline]
        texts = {
            step.step: members.texts.filter(members.steps == step.step).to_pylist()
            for step in line.steps
        }
        texts = {step: own for step, own in texts.items() if len(own) >= SENTENCES}
        named = [step for step in line.steps if step.name != OTHER and step.step in texts]
        choices += [(step, texts) for step in named if len(texts) >= len(LETTERS)]
    for step, texts in rng.sample(choices, count):
        shown = rng.sample([other for other in texts if other != step.step], len(LETTERS) - 1)
        shown.insert(right := rng.randrange(len(LETTERS)), step.step)
        sets = (
            f"  {letter}: "
            + " | ".join(
                " ".join(text.split())[:LONGEST] for text in rng.sample(texts[own], SENTENCES)
            )
            for letter, own in zip(LETTERS, shown, strict=True)
        )
        yield step.name, step.label, "\n".join(sets), LETTERS[right]


def score(folder: str) -> None:
    key = Path(folder, "key").read_text("utf-8").split()
    for name in ("names", "labels"):
        answers = Path(folder, f"{name}.answers").read_text("utf-8").split()
        right = [given == wanted for given, wanted in zip(answers, key, strict=True)]
        quarters = [sum(right[first : first + STEPS // 4]) for first in range(0, STEPS, STEPS // 4)]
        print(f"{name}: {sum(right)} of {len(key)}, and by quarter {quarters}")


if __name__ == "__main__":
    {"sheets": sheets, "score": score}[sys.argv[1]](*sys.argv[2:])
