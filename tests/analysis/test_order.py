from collections import Counter
from itertools import chain

import numpy as np
import pytest
from scipy.stats import binomtest

from scglib import SequentialGrid
from scglib.analysis.order import wilson
from scglib.grid.documents import lots_of
from scglib.grid.in_process import features_of
from scglib.report.verdict import verdict
from scglib.sketch import minhash
from tests.grid.oracles import story_lists
from tests.structure.planted import of_topics, shuffled

STORIES = story_lists(500)


def fit(documents, **settings):
    return SequentialGrid((4, 4, 5), iterations=12, storylines=0, **settings).fit(documents)


def test_order_and_depth_are_those_of_the_reserved_documents(monkeypatch):
    monkeypatch.setattr(minhash, "NEAR", 1)  # or a near-copy of another story would not count
    model = fit(STORIES)
    held = [d for d, lot in zip(STORIES, lots_of(features_of(STORIES)), strict=True) if lot < 0.1]
    layers = [place.z for document in held for place in model.align(document).sentences]
    positions = np.concatenate([(np.arange(len(d)) + 0.5) / len(d) for d in held])
    order = model.order
    assert (order["documents"], order["found"]) == (len(held), True)
    assert order["depth"] == pytest.approx(np.corrcoef(layers, positions)[0, 1])
    assert order["low"] < 0.97 < order["accuracy"] <= order["high"]
    holders = Counter(word for d in STORIES for word in set(chain(*d)))
    trained = sum(holders[word] >= 5 for d in STORIES if d not in held for word in chain(*d))
    assert model._trained.fit.cell_tokens.sum() == pytest.approx(trained, rel=1e-4)
    assert "from 500 documents" in repr(model)


@pytest.mark.parametrize("seed", range(3))
def test_no_order_is_found_in_shuffled_documents(seed):
    order = fit(shuffled(STORIES, seed), seed=seed).order
    assert (order["found"], order["low"] < 0.5 < order["high"]) == (False, True)
    assert "too close to chance" in verdict(order)


@pytest.mark.parametrize(
    ("documents", "reason"),
    [
        (STORIES[:200] + [d[:1] for d in STORIES[200:]], "60% of the documents have one sentence"),
        (STORIES[:20], "too few different documents"),
    ],
    ids=["short", "few"],
)
def test_the_verdict_says_why_order_cannot_be_claimed(documents, reason):
    order = fit(documents).order
    assert (order["found"], reason in verdict(order)) == (False, True)


def test_two_unseen_documents_are_too_few_to_say_that_there_is_no_order():
    order = fit(STORIES).order | {"documents": 2, "low": 0.34, "found": False}
    assert verdict(order).startswith("The grid's order was not tested")


def test_near_copies_of_shuffled_documents_show_no_order():
    texts = shuffled(of_topics([list("pqrstuvwxyz")] * 80))
    copies = [[*text[:-1], [*text[-1], f"extra{n}"]] for text in texts for n in range(5)]
    assert not fit(copies, min_count=1).order["found"]


def test_order_is_not_measured_on_documents_that_an_earlier_model_was_trained_on():
    earlier = fit(STORIES, reserve=0)
    assert SequentialGrid(warm_start=earlier, reserve=50).fit(STORIES).order is None


def test_the_paper_preset_trains_on_everything_and_claims_nothing():
    model = SequentialGrid((3, 3, 2), preset="paper", iterations=1).fit(STORIES[:100])
    assert (model.order, model.align(STORIES[0]).storyline) == (None, None)
    assert model._trained.fit.cell_tokens.sum() == pytest.approx(
        model._trained.vocabulary.counts.sum()
    )


def test_layers_follow_position_even_where_topics_are_far_stronger():
    rng, topics = np.random.default_rng(0), [a + b for a in "pqrst" for b in "uvwx"]
    paths = [[topic] * 8 for topic in rng.choice(topics, 600)]
    documents = [
        [
            [*sentence, *sentence, f"part{n // 2}" if rng.random() < 0.5 else "part"]
            for n, sentence in enumerate(d)
        ]
        for d in of_topics(paths)
    ]
    plain = fit(documents, anchor=0, sharing=0, end="none")
    assert plain.order["depth"] < 0.5 < 0.8 < fit(documents).order["depth"]


@pytest.mark.parametrize(("wins", "trials"), [(0, 5), (7, 10), (40, 40), (300, 500)])
def test_the_interval_is_wilsons(wins, trials):
    expected = binomtest(wins, trials).proportion_ci(method="wilson")
    assert wilson(wins, trials) == pytest.approx(expected, abs=1e-4)
