"""The Python API explains itself, and what it says is what the settings do."""

import dataclasses
import doctest
import inspect
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import scglib
from scglib import Corpus, GridModel, InputError, SequentialGrid, SketchIndex
from scglib.api.keywords import as_keywords
from scglib.cli import main
from scglib.settings import apply, edit, explore, outputs, prepare, run, sketches
from scglib.settings.base import flag as flag_for
from scglib.settings.train import TrainSettings
from tools import keywords

STORE = outputs.StoreSettings
# The stages whose every setting a function takes.
STAGES = {
    "run": run.RUN_STAGES,
    "vacuum": [outputs.VacuumSettings],
    "build_sketches": [sketches.SketchSettings],
    "merge_sketches": [STORE],
    "Corpus.add": [prepare.PrepareSettings, STORE],
    "Corpus.select": [prepare.Selection],
    "SequentialGrid": [TrainSettings],
    "GridModel.score": [apply.ScoreSettings],
    "GridModel.align": [apply.AlignSettings],
    "GridModel.reorder": [apply.ReorderSettings],
    "GridModel.transform": apply.TASKS,
    "GridModel.next": [apply.NextSettings],
    "GridModel.compare": [explore.CompareSettings],
    "GridModel.similar": [explore.SimilarSettings],
    "GridModel.map": [explore.MapSettings],
    "Editor.split": [edit.SplitSettings],
    "Editor.add": [edit.AddSettings],
    "Editor.names": [edit.NamesSettings],
    "SketchIndex.top": [sketches.PmiSettings],
    "SketchIndex.count": [sketches.CountSettings],
    "SketchIndex.scripts": [sketches.ScriptSettings],
    "SketchIndex.write_associations": [sketches.AssociationSettings, STORE],
    "Sketches.save": [STORE],
}


def public_calls():
    """Return everything that a user calls with arguments of their own, by name."""
    found = {"SequentialGrid": SequentialGrid}
    for name in reversed(scglib.__all__):  # so that a shared method goes by GridModel's name
        value = getattr(scglib, name)
        if inspect.isfunction(value):
            found[name] = value
        elif value.__module__.startswith("scglib.api."):
            for own, member in inspect.getmembers(value, inspect.isroutine):
                ours = getattr(member, "__module__", None) or ""
                if (
                    own[0] != "_"
                    and ours.startswith("scglib.api.")
                    and member not in found.values()
                ):
                    found[f"{name}.{own}"] = member
    return found


CALLS = public_calls()


def parameters_of(call):
    return {n: p for n, p in inspect.signature(call).parameters.items() if n != "self"}


def documented(call):
    """Return the entries under Args."""
    section = re.search(r"^Args:\n((?:    .*\n?)+)", inspect.getdoc(call), re.M)
    entries = re.findall(r"^    (\w+): (.*(?:\n     .*)*)", section[1] if section else "", re.M)
    return {name: " ".join(text.split()) for name, text in entries}


@pytest.mark.parametrize("name", CALLS)
def test_every_parameter_is_explicit_typed_and_documented(name):
    call, parameters = CALLS[name], parameters_of(CALLS[name])
    assert list(documented(call)) == list(parameters)
    for parameter in parameters.values():
        assert parameter.kind is not parameter.VAR_KEYWORD
        assert parameter.annotation is not parameter.empty
    assert "Example:" in inspect.getdoc(call)
    if inspect.signature(call).return_annotation is not None:
        assert "Returns:" in inspect.getdoc(call)


@pytest.mark.parametrize("name", STAGES)
def test_the_keywords_and_their_stated_defaults_are_those_of_the_settings(name):
    entries = documented(CALLS[name])
    for field in (field for stage in STAGES[name] for field in dataclasses.fields(stage)):
        stated = re.search(r"Default: (.*)\.$", entries[field.name])
        if field.default in (None, "", ()) and field.default is not False:
            assert stated is None, field.name
        else:
            assert stated[1] == repr(field.default).replace("'", '"'), field.name


@pytest.mark.parametrize("name", [name for name in CALLS if parameters_of(CALLS[name])])
def test_an_unknown_keyword_gets_a_suggestion(name):
    last = list(parameters_of(CALLS[name]))[-1]
    with pytest.raises(InputError, match=f'no setting "{last}s" here'):
        CALLS[name](**{f"{last}s": 1})


def test_every_export_has_a_docstring_and_a_line_in_the_stub():
    stub = Path(scglib.__file__).with_suffix(".pyi").read_text()
    assert sorted(re.findall(r" as (\w+)", stub)) == scglib.__all__
    assert [name for name in scglib.__all__ if not getattr(scglib, name).__doc__] == []


def test_the_examples_in_docstrings_run(spark, finished, story_file, tmp_path, monkeypatch):
    shutil.copytree(finished, tmp_path / "out")
    shutil.copy(story_file, tmp_path / "stories.jsonl")
    monkeypatch.chdir(tmp_path)
    names = {
        "scglib": scglib,
        "spark": spark,
        "corpus": Corpus.open("out/corpus"),
        "model": GridModel.load("out/model"),
        "index": SketchIndex.open("out/sketches"),
        "story": ["Police arrested the clerk.", "She pleaded guilty.", "The judge sentenced her."],
    }
    runner, parser = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS), doctest.DocTestParser()
    for name, call in CALLS.items():
        runner.run(parser.get_doctest(inspect.getdoc(call), names, name, None, 0))
    assert runner.tries >= len(CALLS)
    assert runner.failures == 0


@pytest.mark.parametrize(
    ("shell", "python"),
    [
        ("Lower --min-df or --min-support.", "Lower `min_df` or `min_support`."),
        ("Use --format lines, or -k all.", 'Use `format="lines"`, or `k="all"`.'),
        ("--grid 4x4x5 or --batches 1 would fit.", '`grid="4x4x5"` or `batches=1` would fit.'),
        ('There is no column "a --seed b".', 'There is no column "a --seed b".'),
        ("Start Spark with --packages x.", "Start Spark with --packages x."),
        ("my--seed.csv is empty.", "my--seed.csv is empty."),
    ],
)
def test_flags_become_keywords_and_other_text_stays(shell, python):
    assert as_keywords(shell, {}) == python


def test_one_mistake_names_a_keyword_in_python_and_a_flag_in_the_shell(scg, stored_run):
    with pytest.raises(InputError, match=r"^`n` must be a whole number"):
        SketchIndex.open(stored_run / "sketches").top("charge", n=0)
    assert (
        "--top must be a whole number"
        in scg("pmi", stored_run / "sketches", "charge", "--top", 0).err
    )


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (scglib.GridModel.load, "old --seed 3/model"),
        (scglib.info, "exp -k 100"),
        (lambda text: scglib.SequentialGrid(start=text), "a --grid"),
    ],
)
def test_a_users_own_text_is_not_taken_for_flags(call, text):
    with pytest.raises(scglib.InputError) as raised:
        call(text)
    assert text in str(raised.value)


def test_the_keywords_that_editors_see_are_up_to_date():
    is_current = keywords.STUB.read_text("utf-8") == keywords.stub()
    assert is_current, "A setting has changed. Run: python -m tools.keywords"


def test_the_help_of_run_shows_the_common_flags_and_says_how_to_see_the_rest(capsys):
    shown = {}
    for flag in ("--help", "--help-all"):
        with pytest.raises(SystemExit):
            main(["run", flag])
        shown[flag] = capsys.readouterr().out
    assert re.search(r"--help-all.\s+lists", shown["--help"])
    assert [flag in shown["--help"] for flag in ("--group-by", "--move-prior")] == [True, False]
    names = (name for stage in run.RUN_STAGES for name in stage.names())
    assert [name for name in names if flag_for(name) not in shown["--help-all"]] == []


def test_a_result_has_all_of_its_fields_wherever_it_goes(finished):
    model = GridModel.load(finished / "model")
    (score,) = scores = model.score([["Police arrested the clerk.", "She pleaded guilty."]])
    assert score.storyline is not None
    assert pd.DataFrame(scores)["storyline"].tolist() == [score.storyline]
    assert score != score._replace(storyline=score.storyline + 1)
