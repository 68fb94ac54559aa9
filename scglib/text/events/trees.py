"""Dependency trees, with the relations of Universal Dependencies that events need."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scglib.text.events.columns import NONE, Column
from scglib.util.ragged import spans, starts_of

RELATIONS = (
    *("dep", "nsubj", "nsubj:pass", "obj", "iobj", "obl", "obl:agent", "xcomp", "ccomp", "advcl"),
    *("acl", "acl:relcl", "conj", "cc", "appos", "compound:prt", "compound", "flat", "aux"),
    *("aux:pass", "cop", "mark", "case", "det", "amod", "nmod:poss", "advmod"),
)
_ALIKE = {
    **{"nmod": "obl", "nummod": "amod", "nmod:desc": "compound", "det:poss": "nmod:poss"},
    **{"csubj": "advcl", "nsubj:outer": "dep", "nsubjpass": "nsubj:pass", "dobj": "obj"},
}


def relation_of(name: str) -> int:
    """Return the place in `RELATIONS` of the nearest to any of Universal Dependencies' own."""
    for part in (name, name.partition(":")[0]):
        if (found := _ALIKE.get(part, part)) in RELATIONS:
            return RELATIONS.index(found)
    return 0


def are_among(relations: np.ndarray, names: Collection[str]) -> np.ndarray:
    """Tell which of these places in `RELATIONS` have one of the names."""
    return reduce(np.logical_or, (relations == RELATIONS.index(name) for name in names))


@dataclass(frozen=True)
class Tree:
    """The trees of a passage's sentences."""

    heads: np.ndarray  # of each token, or NONE
    relations: np.ndarray  # places in RELATIONS; 0 for a token with no head


def given_trees(sentences: pa.Array, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, Tree]:
    """Return which sentences have their annotator's own dependencies, their tokens, and those."""
    lists = pc.struct_field(sentences, "dependencies")
    sizes = np.diff(starts)
    is_given = (np.diff(starts_of(lists)) == sizes) & (sizes > 0)
    arcs = lists.filter(pa.array(is_given)).flatten()
    firsts, sizes = starts[:-1][is_given], sizes[is_given]
    heads = arcs.field("head").fill_null(NONE).to_numpy()
    is_attached = (heads >= 0) & (heads < np.repeat(sizes, sizes))
    relations = Column.of(arcs.field("relation")).mapped(relation_of, np.int8) * is_attached
    tree = Tree(np.where(is_attached, np.repeat(firsts, sizes) + heads, NONE), relations)
    return is_given, spans(firsts, sizes), tree
