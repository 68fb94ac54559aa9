import shutil
from collections import Counter

import pytest

import scglib
from scglib import InputError
from scglib.api.run.stages import Run
from scglib.errors import DiskFullError
from tests import edits, privacy
from tests.edits import assert_in_agreement, names_in, placed
from tests.structure.planted import words_of
from tests.support import contents


def variants(kind, count):
    return {row["id"] for row in edits.reports(kind, count) if row["variant"]}


def following(documents, storyline):
    return {name for name, (number, _) in documents.items() if number == storyline}


def test_a_name_reaches_every_output_and_leaves_the_scores_alone(scg, out):
    before, scores = scglib.GridModel.load(out).id, contents(out / "scores")
    for target, name in (("1", "refunds"), ("1.2", "checks the PIN"), ("f0", "money")):
        done = scg("edit", out, "rename", target, name, "--json").json()
        assert [(part["id"], part["name"]) for part in done["parts"]] == [(target, name)]
    assert_in_agreement(out)
    model = scglib.GridModel.load(out / "model")
    assert (model.id, contents(out / "scores")) == (before, scores)
    listed = scg("storylines", out, out / "corpus").out
    assert [name for name in ("refunds", "checks the PIN", "money") if name not in listed] == []
    assert "refunds" in scg("compare", out, out / "corpus", "--by", "kind").out
    text = next(edits.reports(1, 1))["text"]
    forecast = model.next(text[:2])
    assert (forecast.name, forecast.next[0].name) == ("refunds", "checks the PIN")
    source = edits.deliver(out.parent / "new", "one", edits.reports(1, 1))
    assert "checks the PIN" in scg("align", out, source).out
    for command in (["score", out, source], ["similar", out, out / "corpus", "--id", "k1-0"]):
        assert "1 (refunds)" in scg(*command).out
    cut = model.storylines(out / "corpus", 2)
    assert ("refunds" in [line.name for line in cut]) == ([1] in [line.parts for line in cut])


def test_a_merge_keeps_the_first_id_and_moves_no_other_document(out):
    before, editor = placed(out), scglib.edit(out)
    editor.rename("0.1", "kept through the merge")
    assert [(part.id, part.documents) for part in editor.merge(2, 0).parts] == [("2", 135)]
    after = assert_in_agreement(out)
    assert following(after, 2) == following(before, 0) | following(before, 2)
    assert {n: after[n] for n in following(before, 1)} == {
        n: before[n] for n in following(before, 1)
    }
    assert all(after[name][1] == before[name][1] for name in following(before, 2))
    (heir,) = {after[name][1][1] for name in following(before, 0)}
    assert names_in(out)[f"2.{heir}"] == "kept through the merge"
    found = scglib.GridModel.load(out).compare(out / "corpus", "kind")
    assert sorted((row.storyline, row.documents) for row in found.storylines) == [(1, 60), (2, 135)]


def test_a_split_finds_the_variants_and_the_largest_keeps_the_id(out):
    before = placed(out)
    done = scglib.edit(out).split(0)
    assert [(part.id, part.documents) for part in done.parts] == [("0", 60), ("3", 30)]
    after = assert_in_agreement(out)
    assert following(after, 3) == variants(0, 90)
    assert {name for name in before if before[name] != after[name]} == variants(0, 90)
    families = {line.storyline: line.family for line in scglib.GridModel.load(out).storylines()}
    assert families[3] == families[0]


def test_a_split_of_a_merge_parts_all_of_its_documents(out):
    before, editor = placed(out), scglib.edit(out)
    editor.merge(2, 1)
    editor.split(2)
    after = placed(out)
    assert (following(after, 2), following(after, 3)) == (
        following(before, 1),
        following(before, 2),
    )


@pytest.mark.parametrize(
    "basis", [{"words": words_of(303, 2)}, {"like": ["k1-0", "k1-3", "k1-6", "k1-9"]}], ids=str
)
def test_an_added_storyline_draws_the_documents_that_the_user_meant(out, basis):
    (part,) = scglib.edit(out).add("the variant", **basis).parts
    assert part[:2] == ("3", "the variant")
    drawn = following(assert_in_agreement(out), 3)
    assert len(drawn & variants(1, 60)) >= 18
    assert len(drawn - variants(1, 60)) <= 2
    assert not any(b"k1-" in content for content in contents(out / "model").values() if content)


def test_merged_steps_are_just_the_sentences_of_either(out):
    before = placed(out)
    scglib.edit(out).merge("1.2", (1, 0))
    expected = {
        name: (number, [2 if (number, step) == (1, 0) else step for step in steps])
        for name, (number, steps) in before.items()
    }
    assert assert_in_agreement(out) == expected
    forecast = scglib.GridModel.load(out).next(next(edits.reports(1, 1))["text"][:1], top=9)
    assert (forecast.step, sorted(step.step for step in forecast.next)) == (2, [1, 2, 3])
    assert forecast.ends + sum(step.chance for step in forecast.next) == pytest.approx(1)


def test_a_split_step_gives_a_new_id_and_moves_no_other_sentence(out):
    editor = scglib.edit(out)
    editor.merge("0.1", "0.2")
    assert [part.id for part in editor.split("0.1").parts] == ["0.1", "0.4"]
    after = assert_in_agreement(out)
    paths = Counter(tuple(after[name][1]) for name in following(after, 0))
    assert paths in ({(0, 1, 4, 3): 90}, {(0, 4, 1, 3): 90})
    (line, *_) = scglib.GridModel.load(out).storylines()
    assert tuple(step.step for step in line.steps) in paths


@pytest.mark.parametrize("basis", ["words", "like"])
def test_an_added_step_takes_the_sentences_that_have_its_words(out, basis):
    rows = [*edits.reports(0, 20, first=100)]
    for row in rows:
        row["text"].insert(2, "The agent verified the passport.")
    scglib.run(edits.deliver(out.parent / "in", "more", rows), out)
    given = {
        "words": ["Verified", "passports", "passport"],
        "like": [row["id"] for row in rows[:3]],
    }
    (part,) = scglib.edit(out).add("checks identity", to=0, **{basis: given[basis]}).parts
    assert part == ("0.4", "checks identity", 20)
    after = assert_in_agreement(out)
    assert {tuple(after[row["id"]][1]) for row in rows} == {(0, 1, 4, 2, 3)}


def test_undoing_every_edit_gives_the_first_model_back_and_no_id_comes_again(scg, out):
    first, editor = (scglib.GridModel.load(out).id, names_in(out), placed(out)), scglib.edit(out)
    editor.split(0)
    editor.add("the variant", words=words_of(303, 2))
    editor.merge(2, 3)
    editor.merge("1.1", "1.2")
    editor.split("1.1")
    editor.rename(2, "both")
    listed = scg("edit", out, "list", "--json").json()["edits"]
    assert [own["command"].split()[0] for own in listed] == [
        "split",
        "add",
        "merge",
        "merge",
        "split",
        "rename",
    ]
    scglib.vacuum(out, older_than=0)
    for _ in listed:
        editor.undo()
    assert (scglib.GridModel.load(out).id, names_in(out), assert_in_agreement(out)) == first
    with pytest.raises(InputError, match="no edit to undo"):
        editor.undo()
    assert [part.id for part in editor.split(0).parts] == ["0", "5"]
    editor.merge("1.1", "1.2")
    assert [part.id for part in editor.split("1.1").parts] == ["1.1", "1.5"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rename", "7", "x"], "The model has no storyline 7. Its storylines are 0, 1."),
        (["rename", "2", "x"], "no storyline 2 now: an edit retired that id"),
        (["rename", "0.9", "x"], "no step 0.9. The steps of storyline 0 are 0 to 3."),
        (["rename", "f7", "x"], "no family 7"),
        (["rename", "one", "x"], '"one" is no id'),
        (["rename", "0", "  "], "A name must be some text"),
        (["rename", "0", "x" * 101], "over 100 characters"),
        (["rename", "0", "\x1b[2Jx"], "control character"),
        (["merge", "0", "0"], "two different ids"),
        (["merge", "0.1", "1.1"], "steps of one storyline"),
        (["merge", "0", "0.1"], "either storylines, or steps"),
        (["split", "f0"], "only be renamed"),
        (["split", "0", "--into", "1"], "--into must be a whole number, 2 or more"),
        (["split", "0.0", "--into", "20"], "too few different documents in step 0.0"),
        (["add", "x"], "either --like"),
        (["add", "x", "--like", "k0-0", "nobody"], 'no document "nobody"'),
        (["add", "x", "--words", "unicorn"], "Fewer than 3 documents would follow"),
        (["add", "x", "--words", "the"], "a word that says something"),
        (["add", "x", "--words", "unicorn", "--to", "0"], "Fewer than 3 documents of storyline 0"),
        (["add", "x", "--words", "a", "--to", "2"], "no storyline 2 now"),
        (["names"], "either a table of names, or --endpoint"),
    ],
)
def test_a_wrong_edit_gets_a_clear_error_and_changes_nothing(scg, merged, arguments, message):
    before = contents(merged)
    ran = scg("edit", merged, *arguments)
    assert (ran.code, contents(merged)) == (2, before)
    assert message in ran.err


def test_a_real_number_is_no_id(out):
    with pytest.raises(InputError, match=r"3\.1 and 3\.10 differ"):
        scglib.edit(out).rename(0.1, "x")


def test_a_model_far_from_its_corpus_can_be_renamed_and_asks_for_documents_to_merge(out, tmp_path):
    lists = [[["flood", "rain"], ["rescue", "boat"]], [["trial", "jury"], ["judge", "fine"]]] * 5
    scglib.SequentialGrid("2x2x2", iterations=1, storylines=2).fit(lists).save(tmp_path / "lists")
    assert scglib.edit(tmp_path / "lists").rename(0, "one").parts[0].name == "one"
    with pytest.raises(InputError, match=r"not at hand\. Give `corpus`"):
        scglib.edit(tmp_path / "lists").merge(0, 1)
    alone = shutil.copytree(out / "model", tmp_path / "elsewhere" / "alone")
    moved = shutil.copytree(out / "corpus", tmp_path / "moved")
    other = scglib.Corpus.open(tmp_path / "other", create=True)
    other.add(edits.deliver(tmp_path / "in", "other", edits.reports(0, 9)))
    with pytest.raises(InputError, match="is not the corpus that the model was trained on"):
        scglib.edit(alone, other).merge(0, 1)
    assert scglib.edit(alone, moved).merge(0, 1).parts[0].documents == 150


def test_training_again_keeps_the_edits_or_refuses(scg, out):
    scglib.edit(out).merge(0, 1)
    scglib.edit(out).rename(0, "both")
    for flags in (["--storylines", 5], ["--steps", 2], ["--storylines-from", "opening"]):
        before = contents(out / "model")
        ran = scg("train", out / "corpus", "--out", out / "model", *flags)
        assert (ran.code, contents(out / "model")) == (2, before)
        assert f"Another {flags[0]} would lose the model's 2 edits" in ran.err
    scg(
        "prepare",
        edits.deliver(out.parent / "in", "more", edits.reports(1, 9, 100)),
        "--out",
        out / "corpus",
    )
    assert (
        scg("train", out / "corpus", "--out", out / "model", "--grid", "3x2x3", "--seed", 4).code
        == 0
    )
    lines = scglib.GridModel.load(out).storylines()
    assert [(line.storyline, line.documents) for line in lines] == [(0, 159), (2, 45)]
    assert lines[0].name == "both"


def test_the_edits_that_need_documents_work_wherever_tasks_run(out, place):
    editor = scglib.edit(out)
    assert editor.split(0).parts[1].documents == 30
    assert editor.merge(1, 2).parts[0].documents == 105
    assert editor.merge("0.0", "0.1").parts[0].documents == 60
    assert editor.add("the variant", words=words_of(303, 2)).parts[0].documents >= 18


def test_a_removal_reaches_names_and_what_is_kept_for_undoing(out):
    """The words are of documents that came after training, and that only edits have read."""
    rows = [*edits.reports(0, 12, first=100)]
    for row in rows:
        row["text"].insert(2, "The agent verified the passport.")
    scglib.run(edits.deliver(out.parent / "in", "more", rows), out)
    editor, numbers = scglib.edit(out), iter(range(99))
    editor.merge(0, 1)
    editor.split(0)
    editor.names(lambda _: f"passport check {next(numbers)}", name_steps=False)
    assert "model" in privacy.parts_holding(out, ["verif"])
    scglib.remove(out, [row["id"] for row in rows])
    scglib.vacuum(out, older_than=0)
    assert privacy.parts_holding(out, ["verif", "passport"]) == set()
    for _ in editor.list():
        editor.undo()
    assert len({own for own, _ in assert_in_agreement(out).values()}) == 3


def test_a_step_that_the_user_added_outlasts_a_merge_and_a_split(out):
    rows = [*edits.reports(1, 4, first=100), *edits.reports(2, 3, first=100)]
    for row in rows:
        row["text"][1] += f" It has {'wifi' if row['kind'] == 1 else 'laundry'}."
    scglib.run(edits.deliver(out.parent / "in", "more", rows), out)
    editor = scglib.edit(out)
    editor.add("wifi", words=["wifi"], to=1)
    editor.add("laundry", words=["laundry"], to=2)

    def tellers():
        lines = scglib.GridModel.load(out).storylines()
        steps = ((s.name, round(s.share * line.documents)) for line in lines for s in line.steps)
        return sorted(own for own in steps if own[0] in ("wifi", "laundry"))

    editor.merge(1, 2)
    assert tellers() == [("laundry", 3), ("wifi", 4)]
    editor.split(1)
    assert tellers() == [("laundry", 3), ("wifi", 4)]


@pytest.mark.parametrize("step", range(4))
def test_a_split_that_would_leave_a_part_empty_is_refused(scg, out, step):
    ran = scg("edit", out, "split", f"0.{step}", "--json")
    if ran.code:
        assert "too few different documents" in ran.err
    else:
        assert min(part["documents"] for part in ran.json()["parts"]) >= 3


def test_a_warm_start_from_another_model_does_not_replace_an_edited_one(scg, out, tmp_path):
    other = shutil.copytree(out / "model", tmp_path / "other")
    scglib.edit(other).rename(1, "theirs")
    scglib.edit(out).rename(0, "ours")
    ran = scg("train", out / "corpus", "--out", out / "model", "--warm-start", other)
    assert (ran.code, "would lose the edits" in ran.err) == (2, True)
    assert scg("train", out / "corpus", "--out", tmp_path / "new", "--warm-start", other).code == 0
    assert names_in(tmp_path / "new")["1"] == "theirs"


def test_a_full_disk_after_an_edit_says_that_the_edit_is_stored(scg, out, monkeypatch):
    def fail(*_):
        raise DiskFullError("the scores")

    monkeypatch.setattr(Run, "follow_edit", fail)
    ran = scg("edit", out, "rename", 0, "kept")
    assert (ran.code, names_in(out)["0"]) == (1, "kept")
    assert ran.err.splitlines()[-1].startswith("scg: error: The edit is stored, but")
