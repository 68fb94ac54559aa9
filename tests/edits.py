"""Invented reports of known kinds, and what every part of a run says of them."""

import random

import pandas as pd

import scglib
from scglib.util.rows import to_builtins
from tests.nights import seen
from tests.structure.planted import words_of
from tests.support import content_of, write_lines

QUICK = {"grid": "2x2x3", "iterations": 2, "k": 20}
FRAME = "It was the {} {} of a {} {} with the {} {} in that {} {}."


def reports(kind, count, first=0):
    """Each has four stages. A kind has two variants, which show in a few words of each sentence."""
    for number in range(first, first + count):
        rng, variant = random.Random(f"{kind} {number}"), number % 3 == 0
        own, marks = words_of(kind, 32), words_of(300 + 2 * kind + variant, 2)
        sentences = [
            [
                *rng.sample(own[8 * stage :][:8], 5),
                rng.choice(marks),
                *rng.sample(words_of(900 + stage, 6), 2),
            ]
            for stage in range(4)
        ]
        text = [FRAME.format(*rng.sample(words, 8)) for words in sentences]
        yield {"id": f"k{kind}-{number}", "text": text, "kind": kind, "variant": variant}


def deliver(folder, name, *lots):
    folder.mkdir(exist_ok=True)
    write_lines(folder / f"{name}.jsonl", *(row for lot in lots for row in lot))
    return folder


def placed(out):
    """Return each document's storyline and steps, as the model gives them for its text."""
    texts = pd.DataFrame(
        seen(out / "corpus", "documents", "id, [s.text FOR s IN sentences]"), columns=["id", "text"]
    )
    rows = scglib.GridModel.load(out).transform(texts, "storylines").to_dict("records")
    return {
        row["id"]: (None, None)
        if pd.isna(row["scg_storyline"])
        else (row["scg_storyline"], list(row["scg_steps"]))
        for row in rows
    }


def names_of(storylines):
    """Return the name of each id, from rows as JSON has them."""
    names = {str(line["storyline"]): line["name"] for line in storylines}
    for line in storylines:
        names |= {f"{line['storyline']}.{step['step']}": step["name"] for step in line["steps"]}
    return names


def names_in(out):
    lines = scglib.GridModel.load(out).storylines()
    return names_of(to_builtins(lines))


def assert_in_agreement(out):
    """The model, the scores and the page say the same of every document, id and name."""
    model, documents = scglib.GridModel.load(out), placed(out)
    scores = seen(out / "scores", "results", "id, model, storyline")
    assert scores == sorted((name, model.id, own[0]) for name, own in documents.items())
    page = content_of(out / "report.html")
    assert names_of(page["storylines"]) == names_in(out)
    for line in page["storylines"]:
        members = [steps for number, steps in documents.values() if number == line["storyline"]]
        assert line["documents"] == len(members)
        tellers = {s["step"]: sum(s["step"] in steps for steps in members) for s in line["steps"]}
        assert {step["step"]: step["documents"] for step in line["steps"]} == tellers
        assert {step for steps in members for step in steps} <= tellers.keys()
    assert scglib.info(out)["out_of_step"] == []
    return documents
