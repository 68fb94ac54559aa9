from itertools import combinations

import numpy as np
import pytest

from scglib import GridModel, SequentialGrid
from scglib.grid.clusters import brown_clusters


def information(classes, pairs, counts):
    """The mutual information of adjacent classes, over the words that have entered."""
    total = 0.0
    for a in classes:
        for b in classes:
            if n := pairs[np.ix_(a, b)].sum():
                total += n * np.log(n * counts.sum() / (counts[a].sum() * counts[b].sum()))
    return total


def by_trying_every_merge(pairs, counts, size):
    classes = [[word] for word in range(size)]
    for word in range(size, len(counts)):
        classes.append([word])
        merges = (
            [c for c in classes if c not in (a, b)] + [a + b] for a, b in combinations(classes, 2)
        )
        classes = max(merges, key=lambda merged: information(merged, pairs, counts))
    return [min(next(c for c in classes if word in c)) for word in range(len(counts))]


@pytest.mark.parametrize("seed", range(6))
def test_each_merge_is_the_one_that_keeps_most_mutual_information(seed):
    rng = np.random.default_rng(seed)
    pairs = rng.integers(1, 100_000 if seed % 2 else 300, (22, 22)) * (rng.random((22, 22)) < 0.4)
    order = np.argsort(-pairs.sum(axis=1))
    pairs = pairs[np.ix_(order, order)]
    counts = pairs.sum(axis=1) + 1
    found = brown_clusters(counts, *pairs.nonzero(), pairs[pairs.nonzero()], 5)
    assert found.tolist() == by_trying_every_merge(pairs, counts, 5)


def test_words_used_alike_share_a_class_that_is_stored_and_never_shown(tmp_path):
    rng = np.random.default_rng(0)
    kinds = [["the", "a"], ["dog", "cat", "hen"], ["ran", "sat"], ["home", "there", "away"]]
    documents = [[[str(rng.choice(k)) for k in kinds] for _ in range(3)] for _ in range(200)]
    grid = SequentialGrid((2, 2, 2), iterations=2, clusters=True, cluster_count=4)
    grid.fit(documents).save(tmp_path / "model")
    model = GridModel.load(tmp_path / "model")
    classes = model._trained.recipe.classes
    assert sorted(
        sorted(w for w in classes if classes[w] == c) for c in {*classes.values()}
    ) == sorted(map(sorted, kinds))
    assert sum(term.startswith("CLASS=") for term in model.vocabulary) == 4
    assert model.score([[["dog", "ran", "zzz"]]])[0][2:4] == (4, 1)
    assert not any("=" in word for layer in model.layer_words(50) for word in layer)


def test_with_fewer_words_than_classes_each_is_its_own():
    model = SequentialGrid((1, 1, 2), iterations=1, min_count=1, clusters=True).fit(
        [[["a"], ["b"]]]
    )
    assert model.vocabulary == ["CLASS=a", "CLASS=b", "a", "b"]
