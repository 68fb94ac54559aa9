import math
from collections import Counter

import numpy as np
import pytest

from scglib import Corpus, GridModel, InputError, SequentialGrid, build_sketches
from tests.grid.oracles import story_lists


def test_endings_are_scored_as_in_section_4_2(told):
    training = story_lists(100)
    model = SequentialGrid((3, 3, 5), preset="paper", iterations=5, min_count=1).fit(training)
    counts = Counter(word for story in training for sentence in story for word in sentence)
    story, endings = told[0][:-1], [told[0][-1], told[1][0], told[2][-1]]
    ranking = model.endings(story, endings)
    whole = model.log_likelihood([[*story, ending] for ending in endings])
    alone = [sum(math.log(counts[w] / counts.total()) for w in e if w in counts) for e in endings]
    assert [ending.unnormalised for ending in ranking.endings] == pytest.approx(whole)
    assert [ending.normalised for ending in ranking.endings] == pytest.approx(whole - alone)
    assert [ending.rank for ending in ranking.endings] == list(
        np.argsort(np.argsort(alone - whole)) + 1
    )
    assert ranking.best == np.argmax(whole - alone)


def test_a_storys_own_ending_beats_its_opening(model, told):
    assert all(model.endings(story[:-1], [story[0], story[-1]]).best == 1 for story in told[:10])


def test_endings_that_tie_share_a_rank(model, told):
    story = told[0]
    ranking = model.endings(story[:-1], [story[0], story[-1], story[-1][::-1]])
    assert ([ending.rank for ending in ranking.endings], ranking.best) == ([3, 1, 1], 1)


def test_a_blank_ending_has_no_rank_and_an_unknown_one_is_marked(grid):
    ranking = grid.endings("The jury met.", ["", "Zzz qqq.", "The judge spoke."])
    assert [ending.status for ending in ranking.endings] == ["empty", "no_known_words", "ok"]
    assert (ranking.endings[0][2:], ranking.endings[ranking.best].rank) == ((None,) * 5, 1)
    assert grid.endings("The jury met.", [" "]).status == "no_endings"


def test_an_ending_with_no_known_word_never_beats_one_that_has_some(model, told):
    story = told[0]
    ranking = model.endings(story[:-1], [["zzz"], story[0], ["qqq"]])
    unknown, misplaced, _ = ranking.endings
    assert unknown.score > misplaced.score
    assert [ending.rank for ending in ranking.endings] == [2, 1, 2]
    assert ranking.best == 1


@pytest.mark.parametrize(("temper", "weight"), [(1, 0.1), (0.3, 0.03)])
def test_the_default_weight_of_the_pmi_follows_the_temper(stored_run, temper, weight):
    corpus = Corpus.open(stored_run / "corpus")
    lemmas = [[sentence["lemmas"] for sentence in row["sentences"]] for row in corpus.export()]
    model = SequentialGrid((3, 3, 2), iterations=1, temper=temper, storylines=0).fit(lemmas)
    (ending,) = model.endings(lemmas[0][:-1], lemmas[0][-1:], stored_run / "sketches").endings
    assert ending.pmi != 0
    assert ending.score == pytest.approx(ending.normalised + weight * ending.pmi)


def test_a_story_without_endings_says_so(model, told):
    assert model.endings(told[0], []) == ("no_endings", None, [])


@pytest.mark.parametrize("endings", ["One text.", [["features"]]])
def test_endings_must_be_a_list_of_the_storys_kind(grid, endings):
    with pytest.raises(InputError, match="as a list"):
        grid.endings("The jury met.", endings)


@pytest.mark.parametrize(("k", "tolerance"), [("all", 1e-9), (60, 0.4)])
def test_sketches_add_the_pmi_of_each_pair_of_terms(finished, tmp_path, k, tolerance):
    corpus, model = Corpus.open(finished / "corpus"), GridModel.load(finished / "model")
    build_sketches(corpus, k=k, terms="all").save(tmp_path / "sketches")
    held = [{w.lower() for s in d["sentences"] for w in s["lemmas"]} for d in corpus.export()]

    def pmi(a, b):
        joint, ones, others = (sum(pair <= d for d in held) for pair in ({a, b}, {a}, {b}))
        return math.log((joint + 2) / (ones * others / len(held) + 2))

    ranking = model.endings("Police arrested Zzz.", ["Jury!", "Medal."], tmp_path / "sketches", 2)
    for ending, word in zip(ranking.endings, ("jury", "medal"), strict=True):
        exact = pmi("police", word) + pmi("arrest", word)
        if k == "all" or word == "jury":  # the smoothing draws a sample's zeros towards no effect
            assert ending.pmi == pytest.approx(exact, rel=tolerance)
        assert np.sign(ending.pmi) == np.sign(exact)
        assert ending.score == pytest.approx(ending.normalised + 2 * ending.pmi)
