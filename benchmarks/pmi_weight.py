"""Weigh the PMI against the grid in `scg endings`, for the default model and a tempered one.

python benchmarks/pmi_weight.py STORIES VALIDATION_FILE

The default weight is the default model's best on the Story Cloze validation file. As a check, some
stories are held out, and each one's last sentence is set against that of the most similar other.
"""

import argparse

import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import TfidfVectorizer

from scglib.analysis.endings import rank
from scglib.api.apply import local_batches
from scglib.evaluate import cloze, experiment
from scglib.settings.train import TrainSettings

HELD_OUT = 5_000
TEMPERS = [1.0, 0.3]
WEIGHTS = [0, 0.01, 0.03, 0.05, 0.1, 0.2, 0.3, 1]  # each is multiplied by the temper

Items = tuple[pa.RecordBatch, list[int]]  # stories with their endings, and the right ones' numbers


def held_out_items(stories: list[list[str]]) -> Items:
    vectors = TfidfVectorizer().fit_transform(" ".join(story[:-1]) for story in stories)
    similarity = (vectors @ vectors.T).toarray()
    np.fill_diagonal(similarity, -1)
    nearest = [stories[number] for number in similarity.argmax(axis=1)]
    openings = [story[:-1] for story in stories]
    endings = [[story[-1], other[-1]] for story, other in zip(stories, nearest, strict=True)]
    columns = [
        local_batches.annotate([{"split": row} for row in rows], experiment.annotator_of())
        for rows in (openings, endings)
    ]
    return pa.RecordBatch.from_arrays(columns, ["sentences", "endings"]), [0] * len(stories)


def cloze_items(path: str) -> Items:
    items = experiment.read_test(path)
    batch = experiment.annotated([items])[0]
    answers = [cloze.answer_of(item) for item in items]
    return local_batches.with_endings(batch, (), experiment.annotator_of()), answers


def weigh(stories: str, validation: str) -> None:
    found = [each for group in experiment.read_training(stories) for each in group]
    shuffled = [found[number] for number in np.random.default_rng(0).permutation(len(found))]
    held_out = [record.sentences for _, record in shuffled[:HELD_OUT]]
    sets = {"validation": cloze_items(validation), "held out": held_out_items(held_out)}
    batches = experiment.annotated(list(local_batches.in_batches(shuffled[HELD_OUT:])))
    cohesions = {terms: cloze.exact_cohesion(batches, terms) for terms in ("all", "verbs")}
    print(*(f"{weight:5}" for weight in WEIGHTS))
    for temper in TEMPERS:
        (scorer,) = experiment.trained(batches, TrainSettings(temper=temper), 1)
        for name, (batch, answers) in sets.items():
            read = scorer.read(batch)
            for terms, cohesion in cohesions.items():
                rankings = (rank(scorer, read, cohesion, weight * temper) for weight in WEIGHTS)
                means = (cloze.marks_of(each, answers, "score").mean() for each in rankings)
                label = f"{name}, --temper {temper}, --terms {terms}"
                print(*(f"{mean:.3f}" for mean in means), label, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories")
    parser.add_argument("validation")
    options = parser.parse_args()
    weigh(options.stories, options.validation)
