"""Write every term's top associations, and the collection's trigger pairs."""

import heapq
import logging
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from scglib.api.outputs.drafts import results_draft
from scglib.settings.sketches import AssociationSettings
from scglib.sketch.estimators import estimate
from scglib.sketch.precedence import precedence
from scglib.sketch.ranking import Ranker, mutual_information
from scglib.sketch.sampling import Meetings
from scglib.store.draft import Draft
from scglib.store.kinds import ResultsFields
from scglib.store.snapshot import StoredSketches
from scglib.text.features.terms import term_kind
from scglib.util.paths import PathLike

logger = logging.getLogger(__name__)

_REAL = pa.float64()
ASSOCIATIONS = pa.schema(
    [
        ("seed", pa.string()),
        ("rank", pa.int32()),
        ("term", pa.string()),
        ("score", _REAL),
        ("pmi", _REAL),
        ("support", pa.int64()),
        ("low", _REAL),
        ("high", _REAL),
    ]
)
TRIGGERS = pa.schema(
    [
        ("first", pa.string()),
        ("second", pa.string()),
        ("average_mutual_information", _REAL),
        ("pmi", _REAL),
        ("support", pa.int64()),
        ("holds", _REAL),
    ]
)
ROUND = 500  # terms between reports of progress

Pair = tuple[float, int, int, float, int]  # the information, two terms, their PMI and support


def write(
    sketches: StoredSketches,
    ranker: Ranker,
    asked: AssociationSettings,
    out: PathLike,
    table_format: str | None,
) -> None:
    index = ranker.sampler.index
    seeds = np.flatnonzero(index.df >= asked.min_df).tolist()
    pairs: list[Pair] = []
    tables = [ASSOCIATIONS.empty_table()]
    with results_draft(out, table_format) as draft:
        for start in range(0, len(seeds), ROUND):
            logger.info(
                f"Term {start + 1:,} of {len(seeds):,}", extra={"progress": (start, len(seeds))}
            )
            rows = []
            for seed in seeds[start : start + ROUND]:
                meetings = ranker.sampler.meet([seed])
                scores = ranker.scores(meetings)
                found = ranker.rows(ranker.rank(meetings, asked.top, scores))
                rows += [
                    {"seed": index.terms[seed], "rank": n, **row._asdict()}
                    for n, row in enumerate(found, 1)
                ]
                pairs += _pairs(ranker, meetings, scores, asked.triggers)
                if len(pairs) > 4 * asked.triggers:
                    pairs = heapq.nlargest(asked.triggers, pairs)
            tables.append(pa.Table.from_pylist(rows, ASSOCIATIONS))
        draft.write("associations", pa.concat_tables(tables))
        _write_triggers(draft, ranker, heapq.nlargest(asked.triggers, pairs))
        fields = ResultsFields(
            task="associations",
            unit=term_kind(sketches.manifest["settings"]["terms"]).unit,
            documents=sketches.manifest["documents"],
            annotator=sketches.manifest["annotator"],
            settings=asked.to_dict(),
            inputs={"sketches": str(sketches.root), "state": sketches.manifest["state"]},
        )
        draft.publish(["associations", "triggers"], fields)


def _pairs(ranker: Ranker, meetings: Meetings, scores: np.ndarray, most: int) -> Iterator[Pair]:
    """Yield a seed's most informative partners among the later terms that it attracts."""
    (seed,), index = meetings.seeds, meetings.index
    others = seed + np.flatnonzero(np.isfinite(scores[seed:]))
    samples = meetings.samples(others)
    (joint,), (pmi,) = estimate(samples, ranker.sampler.paper, intervals=False)
    margins = (
        samples.counts * (index.documents / samples.size) if ranker.sampler.paper else samples.df
    )
    information = mutual_information(joint, margins[0], margins[1], index.documents) * (pmi > 0)
    for n in np.argsort(-information)[: min(most, np.count_nonzero(information))]:
        yield information[n], seed, int(others[n]), pmi[n], int(samples.support[n])


def _write_triggers(draft: Draft, ranker: Ranker, pairs: list[Pair]) -> None:
    index, rows = ranker.sampler.index, []
    for information, one, other, pmi, support in pairs:
        before = precedence(index, [one, other])
        terms = (one, other) if before[0, 1] >= before[1, 0] else (other, one)
        values = *(index.terms[term] for term in terms), information, pmi, support
        rows.append(dict(zip(TRIGGERS.names, (*values, before.max() / before.sum()), strict=True)))
    draft.write("triggers", pa.Table.from_pylist(rows, TRIGGERS))
