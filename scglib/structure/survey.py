"""How common words and names are in a corpus, as a sample shows it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scglib.structure.cases import Names
from scglib.structure.labels import shares_of
from scglib.structure.profiles import Profiles
from scglib.util.holders import least_holders
from scglib.util.masking import need_masks

MOST_TERMS = 30_000
COMMON_NAME, LEAST_CASES = 0.1, 10  # a name in this share of the cases, and so many, is of no one


class Survey(NamedTuple):
    terms: pa.Array  # the words that enough cases hold
    holders: np.ndarray  # how many hold each
    cases: int
    names: Names
    common_names: list[str]  # the words of those that may count as words in steps

    @property
    def term_shares(self) -> dict[str, float]:
        return dict(zip(self.terms.to_pylist(), (self.holders / self.cases).tolist(), strict=True))


def survey_of(sample: Profiles, is_text: bool) -> tuple[Survey, Profiles]:
    """Return the first document of each case too."""
    names = Names.of(sample.names)
    cases = sample.cases(names)
    total = cases.wording.documents
    counts, terms = cases.wording.terms.tally(cases.wording.document_edges)
    holders = counts.getnnz(axis=0)
    common = np.argsort(-holders, kind="stable")[:MOST_TERMS]
    common = common[holders[common] >= (least_holders(total) if total >= LEAST_CASES else 1)]
    # Few cases may stand for many documents, and what a model may keep goes by those.
    everywhere = shares_of(sample.wording.terms, sample.wording.document_edges, terms.take(common))
    documents = sample.wording.documents
    common = common[np.round(everywhere * documents) >= least_holders(documents)]
    if is_text:
        common = common[~need_masks(terms.take(common))]
    return Survey(terms.take(common), holders[common], total, names, _common(cases.names)), cases


def _common(lists: pa.Array) -> list[str]:
    names = Names.of(lists)
    are_common = names.shares >= max(COMMON_NAME, LEAST_CASES / len(lists))
    are_common &= ~need_masks(names.names)
    common = names.names.filter(pa.array(are_common)).to_pylist()
    return sorted({word for name in common for word in name.split()})
