"""Some of a passage's tokens, and the ways from them to others.

Most rules concern a small share of the tokens, such as the verbs, and so work on those alone.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scglib.text.events.columns import NONE, Column, at
from scglib.text.events.passage import Passage
from scglib.text.events.trees import Tree, are_among


@dataclass(frozen=True)
class ParsedPassage:
    """A passage with its trees, to choose tokens from."""

    passage: Passage
    tree: Tree

    def at(self, places: np.ndarray) -> "Tokens":
        return Tokens(self, places)

    def with_form(self, forms: Collection[str]) -> "Tokens":
        return self.at(np.flatnonzero(self.passage.forms.among(forms)))

    def with_relation(self, *names: str) -> "Tokens":
        return self.at(np.flatnonzero(are_among(self.tree.relations, names)))


@dataclass(frozen=True)
class Tokens:
    """A row of tokens, of which any may be NONE. Every test of NONE is false."""

    text: ParsedPassage
    places: np.ndarray  # in the passage
    _children: dict[tuple[str, ...], "Tokens"] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, chosen: np.ndarray) -> "Tokens":
        return self.text.at(self.places[chosen])

    def only(self, kept: np.ndarray) -> "Tokens":
        """Return a row as long as this, with NONE for the tokens that are not kept."""
        return self.text.at(np.where(kept, self.places, NONE))

    def replaced(self, chosen: np.ndarray, others: "Tokens") -> "Tokens":
        """Return this row with the other row's tokens in the chosen positions."""
        return self.text.at(np.where(chosen, others.places, self.places))

    def otherwise(self, others: "Tokens") -> "Tokens":
        """Return this row with the other row's tokens in place of NONE."""
        return self.replaced(~self.exist, others)

    @cached_property
    def exist(self) -> np.ndarray:
        return self.places != NONE

    @cached_property
    def words(self) -> Column:
        return self.text.passage.words.at(self.places)

    @cached_property
    def forms(self) -> Column:
        return self.text.passage.forms.at(self.places)

    @cached_property
    def lemmas(self) -> Column:
        return self.text.passage.lemmas.at(self.places)

    @cached_property
    def tags(self) -> Column:
        return self.text.passage.tags.at(self.places)

    @cached_property
    def relations(self) -> np.ndarray:
        return at(self.text.tree.relations, self.places, NONE)

    def is_(self, *names: str) -> np.ndarray:
        """Tell which have one of these relations to their head."""
        return are_among(self.relations, names)

    @cached_property
    def heads(self) -> "Tokens":
        return self.text.at(at(self.text.tree.heads, self.places, NONE))

    @cached_property
    def before(self) -> "Tokens":
        """The token just before each, in the same sentence."""
        is_first = at(self.text.passage.opens_sentence, self.places, True)
        return self.text.at(np.where(is_first, NONE, self.places - 1))

    @cached_property
    def after(self) -> "Tokens":
        """The token just after each, in the same sentence."""
        is_last = at(self.text.passage.closes_sentence, self.places, True)
        return self.text.at(np.where(is_last, NONE, self.places + 1))

    def child(self, *names: str) -> "Tokens":
        """Return each one's last child by one of these relations."""
        if names not in self._children:
            self._children[names] = self.child_among(self.text.with_relation(*names))
        return self._children[names]

    def child_among(self, *groups: "Tokens") -> "Tokens":
        """Return each one's last child in any of these groups, each in the order of the text."""
        children = np.concatenate([group.places for group in groups])
        if len(groups) > 1:
            children.sort()
        last_children = np.full(len(self.text.passage) + 1, NONE, np.int32)
        last_children[self.text.at(children).heads.places] = children
        last_children[NONE] = NONE
        return self.text.at(last_children.take(self.places))
