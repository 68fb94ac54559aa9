"""What a user is told of each storyline."""

from itertools import zip_longest
from typing import Any, NamedTuple

import pyarrow as pa

from scglib.schema import OTHER, STRINGS

IN_A_NAME = 4  # words, for a family


class Keyword(NamedTuple):
    """A word that marks a storyline.

    Attributes:
        word: Its commonest written form.
        share: The share of the storyline's documents that hold it, in any form.
    """

    word: str
    share: float


class Step(NamedTuple):
    """Something that a storyline's documents typically tell.

    Attributes:
        step: Its number within the storyline. Steps are numbered by their position.
        label: Its most telling words, between commas, or "(other)" if no words mark it.
        share: The share of the storyline's documents that have it.
        position: Its sentences' mean position, from 0 for a document's start to 1 for its end.
        low: The position before which a quarter of them lie.
        high: The position after which a quarter of them lie.
        settled: Whether it has a place of its own. If not, it may come anywhere.
        example: A real sentence that stands for it.
        document: The id of that sentence's document.
        speaker: Who says at least four in five of its sentences, if anyone is known to.
    """

    step: int
    label: str
    share: float
    position: float | None
    low: float | None
    high: float | None
    settled: bool
    example: str | None
    document: str | None
    speaker: str | None = None


class Transition(NamedTuple):
    """A move from one step to the next, or to the same one again.

    Attributes:
        from_: The step of a sentence. In JSON and in tables it is "from".
        to: The step of the sentence after it.
        share: The share of the first step's sentences that go on so.
        ordered: Whether that is commoner than in shuffled documents.
    """

    from_: int
    to: int
    share: float
    ordered: bool


class Unusual(NamedTuple):
    """A document that departs from its storyline.

    Attributes:
        id: The document's id.
        reason: "missing_step", "odd_order" or "odd_words".
        detail: What is unusual, in words.
    """

    id: str
    reason: str
    detail: str


class Storyline(NamedTuple):
    """A kind of document, with its steps.

    Attributes:
        storyline: Its id, from 0 for the largest in the documents that it was learned from.
        label: Its most telling words, between commas.
        share: The share of the documents that follow it.
        cells: Its busiest cell in each of the grid's layers that it visits.
        words: Its documents' words in each of those layers.
        examples: The ids of central members that have most of its steps.
        keywords: The label's words and others, with their shares.
        ordered: Whether any step has a settled place, or leads to another more than by chance.
        steps: What its documents typically tell.
        transitions: What follows what, each step's commonest move first.
        unusual: Members that depart from it, each with the reason.
        documents: How many follow it.
        family: The number of its family, or None if there are too few storylines for families.
        stability: How well other seeds find the same documents, from 0 to 1. It is None for a
            branch of the tree, and in a model of format 2.
        parts: The ids of the model's storylines that it holds: its own, unless the listing is
            another cut of the tree. It is empty if it was found for this listing alone.
    """

    storyline: int
    label: str
    share: float
    cells: list[int]
    words: list[list[str]]
    examples: list[str]
    keywords: list[Keyword]
    ordered: bool
    steps: list[Step]
    transitions: list[Transition]
    unusual: list[Unusual]
    documents: int
    family: int | None
    stability: float | None
    parts: list[int]


class Family(NamedTuple):
    """A group of related storylines.

    Attributes:
        family: Its number.
        name: A word from each of its largest storylines, between commas.
        documents: How many follow its storylines.
    """

    family: int
    name: str
    documents: int


def _records(kind: Any, *types: pa.DataType) -> pa.DataType:
    names = (name.rstrip("_") for name in kind._fields)
    return pa.list_(pa.struct(list(zip(names, types, strict=True))))


_TEXT, _WHOLE, _REAL = pa.string(), pa.int32(), pa.float64()
_PARTS = {"keywords": Keyword, "steps": Step, "transitions": Transition, "unusual": Unusual}
SCHEMA = pa.schema(
    [
        ("storyline", _WHOLE),
        ("label", _TEXT),
        ("documents", pa.int64()),
        ("share", _REAL),
        ("cells", pa.list_(_WHOLE)),
        ("words", pa.list_(STRINGS)),
        ("examples", STRINGS),
        ("keywords", _records(Keyword, _TEXT, _REAL)),
        ("ordered", pa.bool_()),
        ("steps", _records(Step, _WHOLE, _TEXT, *[_REAL] * 4, pa.bool_(), *[_TEXT] * 3)),
        ("transitions", _records(Transition, _WHOLE, _WHOLE, _REAL, pa.bool_())),
        ("unusual", _records(Unusual, _TEXT, _TEXT, _TEXT)),
        ("family", _WHOLE),
        ("stability", _REAL),
        ("parts", pa.list_(_WHOLE)),
    ]
)
FAMILIES = pa.schema({"family": _WHOLE, "name": _TEXT, "documents": pa.int64()})


class Listing(NamedTuple):
    storylines: list[Storyline]
    sampled: int  # the documents that the shares are of

    @property
    def unassigned(self) -> float:
        following = sum(line.documents for line in self.storylines)
        return 1 - following / self.sampled if self.sampled else 1.0

    @property
    def families(self) -> list[Family]:
        members: dict[int, list[Storyline]] = {}
        for line in sorted(self.storylines, key=lambda line: -line.documents):
            if line.family is not None:
                members.setdefault(line.family, []).append(line)
        return [
            Family(number, _family_name(own), sum(line.documents for line in own))
            for number, own in sorted(members.items())
        ]


def _family_name(members: list[Storyline]) -> str:
    """Take the first word of each label that is not yet taken, and then their second words."""
    labels = [line.label.split(", ") for line in members if line.label != OTHER]
    chosen: list[str] = []
    for word in (word for rank in zip_longest(*labels) for word in rank if word):
        if not any(word.startswith(own) or own.startswith(word) for own in chosen):  # as a plural
            chosen.append(word)
    return ", ".join(chosen[:IN_A_NAME]) or OTHER


def storyline_of(row: dict[str, Any]) -> Storyline:
    """Read a row of `SCHEMA`."""
    parts = {name: [kind(*p.values()) for p in row[name]] for name, kind in _PARTS.items()}
    return Storyline._make((row | parts)[name] for name in Storyline._fields)
