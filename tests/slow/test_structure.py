"""Storylines, steps and order on real corpora. docs/results.md has the figures of three seeds."""

import gzip
import json

import numpy as np
import pytest

import scglib
from scglib.api.corpus.recipe import recipe_for
from scglib.api.train import fitting
from scglib.evaluate import experiment, structure
from scglib.grid.in_process import LocalEngine
from scglib.settings.train import TrainSettings
from tests.edits import deliver
from tests.nights import seen
from tests.structure.planted import annotated, learn

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "kinds", "steps"),
    [
        pytest.param("dialogues", 0.9, 0.75, marks=pytest.mark.figures),
        ("everyday", 0.98, 0.34),
        ("abstracts", 0, 0.22),
        pytest.param("cities", 0, 0.37, marks=pytest.mark.figures),
        ("news", 0.8, 0.1),
        ("judgments", 0, 0.18),
    ],
)
def test_kinds_and_steps_agree_with_the_labels(real_data, monkeypatch, name, kinds, steps):
    monkeypatch.setattr(structure.baselines, "guesses", lambda *_: {})  # they take the most time
    found = structure.evaluate(str(real_data / f"structure/{name}.jsonl.gz"), {})
    assert (found["kinds"] or 0) >= kinds
    assert found["steps"] >= steps


@pytest.mark.figures
@pytest.mark.parametrize(
    ("path", "given", "measure", "least"),
    [
        ("reuters21578", {"kind_column": "topics"}, "rare_kinds", 0.48),
        ("kinds/accidents.jsonl.gz", {}, "rare_kinds", 0.25),
        ("kinds/newsgroups.jsonl.gz", {}, "kinds", 0.42),
    ],
)
def test_kinds_are_found_in_large_collections(real_data, monkeypatch, path, given, measure, least):
    monkeypatch.setattr(structure.baselines, "guesses", lambda *_: {})
    assert structure.evaluate(str(real_data / path), given | {"runs": 3})[measure] >= least


@pytest.mark.parametrize(
    "sizes",
    [
        {"Flights_1": 310, "Movies_1": 34},
        {"Events_2": 268, "Hotels_2": 33, "Flights_2": 33},
        {"Restaurants_1": 182, "Music_2": 40, "Banks_1": 20, "Services_3": 15, "Buses_1": 12},
        {"Music_2": 149},
    ],
    ids=lambda sizes: "-".join(sizes),
)
def test_a_lopsided_mix_of_dialogues_has_about_its_true_number_of_kinds(real_data, sizes):
    with gzip.open(real_data / "structure/dialogues.jsonl.gz") as file:
        rows = list(map(json.loads, file))
    each = ([row for row in rows if row["kind"] == kind][:size] for kind, size in sizes.items())
    batch = annotated(row["sentences"] for own in each for row in own)
    assert abs(len(learn(batch, steps=1).lines) - len(sizes)) <= 2


@pytest.mark.figures
def test_on_mixed_news_the_layers_follow_position(real_data):
    batches = experiment.annotated(
        experiment.read_training(str(real_data / "news/articles.csv.gz"))
    )
    order = fitting.fit(LocalEngine(batches), TrainSettings(), recipe_for(TrainSettings())).order
    assert order["depth"] >= 0.7
    assert order["accuracy"] >= 0.86


def test_german_has_steps(real_data, monkeypatch):
    monkeypatch.setattr(structure.baselines, "guesses", lambda *_: {})
    path = str(real_data / "structure/places-de.jsonl.gz")
    assert structure.evaluate(path, {"language": "de"})["steps"] >= 0.37


@pytest.mark.parametrize("service", ["Banks_1", "Media_1", "Services_2"])
def test_a_service_that_comes_on_the_second_night_gets_a_storyline_of_its_own(
    real_data, tmp_path, service
):
    with gzip.open(real_data / "structure" / "dialogues.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    new = {row["id"] for row in rows if row["kind"] == service}
    chats = [{"id": row["id"], "sentences": row["sentences"]} for row in rows]
    out, nights = tmp_path / "out", []
    for night in (False, True):
        source = deliver(
            tmp_path / "in", str(night), (c for c in chats if (c["id"] in new) == night)
        )
        record = scglib.run(source, out, retrain=True, grid="2x2x3", iterations=1, steps=1).record
        nights.append(dict(seen(out / "scores", "results", "id, storyline")))
    before, after = nights
    assert np.mean([after[name] in record["new_storylines"] for name in new]) >= 0.8
    assert np.mean([after[name] == storyline for name, storyline in before.items()]) >= 0.95
