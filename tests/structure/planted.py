"""Documents whose kinds and stages are known."""

import numpy as np
import pyarrow as pa

from scglib.api.apply import local_batches
from scglib.parallel.storylines import learning
from scglib.parallel.storylines.documents import Documents
from scglib.readers.records.build import from_sentences
from scglib.structure.plan import Plan
from scglib.synthetic import generator
from scglib.text.features.recipe import Recipe


def told(count, seed=0):
    return list(generator.stories(count, seed))


def annotated(documents):
    records = [(None, from_sentences(0, document, None, {})) for document in documents]
    batch = local_batches.batch_of(records, "default", blanks=True)
    ids = pa.array([f"d{number}" for number in range(len(batch))])
    return local_batches.appended(batch.select(["sentences"]), "id", ids)


def documents_in(batch):
    return Documents.here(batch, len(batch["sentences"].flatten()) / len(batch), Recipe())


def learn(batch, storylines=None, steps=None, seed=0):
    return learning.learn(documents_in(batch), Plan(storylines, None, steps, seed))


def shuffled(documents, seed=0):
    rng = np.random.default_rng(seed)
    return [[document[n] for n in rng.permutation(len(document))] for document in documents]


def words_of(number, count):
    """Some made-up words that no other number has."""
    consonants, vowels = "bdfgklmnprstvz", "aeiou"
    stem = "".join(consonants[n % 14] + vowels[n % 5] for n in (number, number // 70 + 1))
    return [stem + consonants[n % 14] + vowels[n // 14] + "k" for n in range(count)]


def of_kinds(sizes, per_family=1, seed=0):
    """Lists of four stages. Each sentence has words of its kind, its family and its stage."""
    rng, documents, kinds = np.random.default_rng(seed), [], []
    for kind, size in enumerate(sizes):
        own, shared = words_of(kind, 32), words_of(500 + kind // per_family, 12)
        for _ in range(size):
            documents.append(
                [
                    [
                        *rng.choice(own[8 * stage :][:8], 4, replace=False).tolist(),
                        *rng.choice(shared, 2, replace=False).tolist(),
                        *rng.choice(words_of(900 + stage, 6), 2, replace=False).tolist(),
                    ]
                    for stage in range(4)
                ]
            )
        kinds += [kind] * size
    return documents, kinds


def of_topics(paths, seed=0):
    """A document for each list of topics, and for each topic a sentence of its own words."""
    rng, letters = np.random.default_rng(seed), list("abcdefgh")
    return [
        [[topic + letter for letter in rng.choice(letters, 5, replace=False)] for topic in path]
        for path in paths
    ]
