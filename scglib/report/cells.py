"""The words of the sentences that land in each cell, and the sentences that show them."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_matrix

from scglib.analysis.paths import Journeys
from scglib.analysis.scorer import EncodedBatch
from scglib.report.library import CHARACTERS, Library
from scglib.store.models import TrainedModel
from scglib.structure.vectors import membership

LEAST_DOCUMENTS = 3  # that have a word in a cell, for it to stand for the cell
COMMON = 1_000  # words, which may live in many places
MOST_PLACES, LEAST_WEIGHT = (120, 15), 0.08  # of a common word and of another; against its best
IN_A_CELL, IN_ALL_CELLS = 3, 3_000  # example sentences


class Cells:
    """They are counted in a sample. Without one, they are what the model expects."""

    def __init__(
        self, model: TrainedModel, sample: EncodedBatch | None, journeys: Journeys | None
    ) -> None:
        self.model, self.sample, self.journeys = model, sample, journeys
        self.count, words = len(model.fit.cell_tokens), len(model.vocabulary.terms)
        self.held = csr_matrix((0, words))  # (sentences, words): 1 for each shown word
        self.landings = np.zeros(0, np.int64)
        if sample and journeys:
            self.held = (sample.documents.counts(words) > 0).multiply(model.are_shown).tocsr()
            self.held = self.held.astype(np.float32)
            self.held.eliminate_zeros()
            self.landings = journeys.cells

    @cached_property
    def seen(self) -> csr_matrix:
        """(words, cells): the sampled sentences that have a word and land in a cell."""
        return (membership(self.landings, self.count) @ self.held).T.tocsr()

    @cached_property
    def expected(self) -> np.ndarray:
        """(cells, words): the same in training, by the model."""
        chances = self.model.fit.parameters.histograms(np.float32).T * self.model.are_shown
        return chances * (self.model.fit.cell_tokens[:, None] + 1e-9).astype(np.float32)

    @cached_property
    def table(self) -> np.ndarray:
        """(cells, words): a word's share of a cell. It is 0 for one document's stray names."""
        if not self.journeys or not self.sample:
            counts = self.expected
            totals = self.model.fit.cell_tokens
        else:
            keys = self.journeys.owners * self.count + self.landings
            visits, numbers = np.unique(keys, return_inverse=True)
            told = (membership(numbers, len(visits)) @ self.held > 0).astype(np.float32)
            counts = (membership(visits % self.count, self.count) @ told).toarray()
            sizes = np.diff(self.sample.documents.sentence_starts)
            totals = np.bincount(self.landings, sizes, self.count)
        common = counts >= min(LEAST_DOCUMENTS, counts.max() / 2)
        return (counts * common / np.maximum(totals, 1)[:, None]).astype(np.float32)

    @cached_property
    def places(self) -> list[np.ndarray]:
        """Each word's best cells, as rows of a cell and its sentences or else its weight."""
        places, seen = [], self.seen
        for word, (first, end) in enumerate(zip(seen.indptr, seen.indptr[1:], strict=False)):
            cells, amounts = seen.indices[first:end], seen.data[first:end]
            if first == end and self.model.are_shown[word]:
                cells, amounts = np.arange(self.count), self.expected[:, word]
                amounts = 100 * amounts / max(amounts.max(), 1e-30)
            best = np.lexsort((cells, -amounts))[: MOST_PLACES[word >= COMMON]]
            best = best[amounts[best] >= LEAST_WEIGHT * amounts.max(initial=0)]
            places.append(np.column_stack([cells[best], amounts[best].round()]).astype(np.int64))
        return places

    def examples(self, library: Library) -> list[list[int]]:
        """Choose short sentences, of different documents, with words that mark their cell."""
        entries, unigram = self.held.tocoo(), self.model.fit.parameters.unigram
        chances = self.table[self.landings[entries.row], entries.col]
        lifts = np.log(np.maximum(chances / unigram[entries.col], 1)).clip(max=2.5)
        sums = np.bincount(entries.row, lifts, len(self.landings))
        characters = self._characters(library)
        merit = sums / (self.held.getnnz(axis=1) + 4) - np.maximum(characters - 160, 0) / 100
        most, found = np.clip(IN_ALL_CELLS // self.count, 1, IN_A_CELL), []
        order = np.lexsort((-merit, library.have_masks[: len(merit)], self.landings))
        for own in np.split(order, np.bincount(self.landings, None, self.count).cumsum()[:-1]):
            firsts: dict[str, int] = {}
            for number in own[sums[own] > 0][: 5 * most].tolist():
                if library.owners[number] not in library.owners[list(firsts.values())]:
                    firsts.setdefault(library.texts[number].as_py(), number)
            found.append(library.take(list(firsts.values())[:most]))
        return found

    def cover(self, library: Library, leaving: int) -> None:
        """Take a sentence for each place that a search lights up, the brightest first."""
        entries, characters = self.held.tocoo(), self._characters(library)
        keys = entries.col.astype(np.int64) * self.count + self.landings[entries.row]
        pairs, numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
        tops = self.seen.max(axis=1).toarray()[pairs // self.count, 0]
        worth = np.where(counts >= LEAST_WEIGHT * tops, np.sqrt(counts) * counts / tops, 0)
        has = csr_matrix(
            (np.ones(len(keys)), (entries.row, numbers)), (len(characters), len(pairs))
        )
        merit = np.where(characters <= CHARACTERS, (has @ np.sqrt(worth)) / (characters + 60), -1)
        order = np.lexsort((-merit[entries.row], library.have_masks[entries.row], numbers))
        best = entries.row[order[counts.cumsum() - counts]]
        covered = has[[n for n in library.held if n < len(characters)]].getnnz(axis=0) > 0
        for pair in np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)].tolist():
            if library.room <= leaving:
                return
            if not covered[pair] and library.take([number := best[pair]]):
                covered[has.indices[has.indptr[number] : has.indptr[number + 1]]] = True

    def _characters(self, library: Library) -> np.ndarray:
        return pc.utf8_length(library.texts[: len(self.landings)]).to_numpy()
