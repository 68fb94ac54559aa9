import json
import shutil

import pyarrow.parquet as pq
import pytest

import scglib
from scglib import GridModel, SequentialGrid
from scglib.synthetic.generator import stories
from scglib.util.rows import to_builtins
from tests.grid.oracles import story_lists
from tests.support import contents, write_lines

TASKS = ["score", "align", "reorder", "endings"]
STORY = next(stories(1, seed=1)).sentences
TEXT, ENDINGS = " ".join(STORY[:-1]), [STORY[0], STORY[-1]]


@pytest.fixture
def mixed(tmp_path):
    texts = {"story": TEXT, "blank": " ", "short": "The jury met.", "odd": "Zzz qqq. Qqq!"}
    rows = [{"id": name, "text": text, "endings": ENDINGS} for name, text in texts.items()]
    return write_lines(tmp_path / "new.jsonl", *rows, "{broken", rows[0])


def printed(ran):
    assert ran.code == 0, ran.err
    return [json.loads(line, parse_constant=pytest.fail) for line in ran.out.splitlines()]


def stored(folder):
    files = scglib.info(folder)["tables"]["results"]
    rows = [row for file in files for row in pq.read_table(file).drop("scg_batch").to_pylist()]
    return sorted(rows, key=lambda row: row["line"])


@pytest.mark.parametrize("task", TASKS)
def test_each_record_gets_a_row_that_python_agrees_with(scg, finished, mixed, task):
    rows = printed(scg(task, finished / "model", mixed, "--json"))
    one = "ok" if task == "endings" else "one_sentence"
    statuses = ["ok", "empty", one, "no_known_words", "malformed", "ok"]
    assert [(row["line"], row["status"]) for row in rows] == list(enumerate(statuses, 1))
    model = GridModel.load(finished / "model")
    if task == "score":
        (expected,) = model.score([TEXT])
    else:
        expected = getattr(model, task)(TEXT, *[ENDINGS] * (task == "endings"))
    origin = {"id": "story", "source": str(mixed), "line": 1, "model": model.id}
    assert rows[0] == origin | to_builtins(expected)
    table = scg(task, finished / "model", mixed).out
    assert all(word in table for word in ("story", "empty", "no_known_words", "malformed"))
    assert "None" not in table


@pytest.mark.parametrize("task", TASKS)
def test_a_table_holds_the_rows_that_are_printed(scg, finished, mixed, tmp_path, task):
    command = [task, finished / "model", mixed]
    about = scg(*command, "--out", tmp_path / "out", "--json").json()
    assert (about["kind"], about["documents"], about["statuses"]["empty"]) == ("results", 6, 1)
    assert stored(tmp_path / "out") == printed(scg(*command, "--json"))


def test_it_holds_them_wherever_its_tasks_run(scg, finished, mixed, tmp_path, place):
    test_a_table_holds_the_rows_that_are_printed(scg, finished, mixed, tmp_path, "endings")


def test_a_stored_corpus_is_an_input(scg, finished, story_file, tmp_path):
    command = ["score", finished / "model", "--shuffles", 3]
    expected = printed(scg(*command, story_file, "--json"))
    here = printed(scg(*command, finished / "corpus", "--json"))
    assert sorted(here, key=lambda row: row["line"]) == expected
    assert "400 ok" in scg(*command, finished / "corpus", "--out", tmp_path / "out").out
    assert stored(tmp_path / "out") == expected


def test_endings_are_found_in_numbered_or_named_columns(scg, finished, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text(f'text,Ending 1,Ending 2,a\n"{TEXT}","{ENDINGS[0]}","{ENDINGS[1]}",Police.\n')
    command = ["endings", finished / "model", path, "--json"]
    assert [e["text"] for e in scg(*command).json()["endings"]] == ENDINGS
    named = scg(*command, "--ending-columns", "a", "Ending 2", "--sketches", finished / "sketches")
    assert [e["text"] for e in named.json()["endings"]] == ["Police.", ENDINGS[1]]
    assert named.json()["endings"][1]["pmi"] is not None
    assert 'no column "b"' in scg(*command, "--ending-columns", "b").err


def test_blanks_keep_sentences_and_endings_in_their_places(scg, finished, tmp_path):
    row = {"sentences": [STORY[-1], "", STORY[0]], "ending1": "", "ending2": STORY[-1]}
    arguments = [finished / "model", write_lines(tmp_path / "in.jsonl", row), "--json"]
    assert scg("endings", *arguments).json()["best"] == 1
    found = scg("reorder", *arguments).json()
    assert (sorted(found["order"]), [n for n in found["order"] if n != 1]) == ([0, 1, 2], [2, 0])
    scg("reorder", *arguments, "--out", tmp_path / "out")
    assert stored(tmp_path / "out") == [found]


def test_a_model_whose_manifest_lacks_a_field_is_called_damaged(scg, stored_run, tmp_path):
    manifest = max((shutil.copytree(stored_run / "model", tmp_path / "m") / "_manifests").iterdir())
    manifest.write_text(manifest.read_text().replace('"members"', '"other"'))
    assert "is damaged (it lacks members)" in scg("info", tmp_path / "m").err


def test_mistakes_are_refused_and_nothing_is_written(scg, finished, mixed, story_file, tmp_path):
    shutil.copytree(finished / "model", tmp_path / "model")
    before, model = contents(tmp_path), tmp_path / "model"
    for command, message in [
        (["score", model, mixed, "--out", model], "model"),
        (["score", model, mixed, "--out", tmp_path / "scores.csv"], "--json"),
        (["score", finished / "corpus", mixed], "model"),
        (["score", model, tmp_path / "absent.txt"], "absent.txt"),
        (["endings", model, story_file, "--out", tmp_path / "out"], "no column of endings"),
        (["map", model, "--figure", "mixture", "--out", tmp_path / "a.png"], "--mixture"),
        (["map", model, "--figure", "mixture", "--out", tmp_path / "a.html"], ".png"),
    ]:
        ran = scg(*command)
        assert (ran.code, ran.out) == (2, ""), command
        assert message in ran.err
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_figure_3_is_drawn_the_same_each_time(scg, tmp_path, suffix, start):
    SequentialGrid((2, 2, 2), mixture=True, iterations=2).fit(story_lists(30)).save(tmp_path / "m")
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        assert scg("map", tmp_path / "m", "--figure", "mixture", "--out", path).code == 0
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_figure_3_has_a_point_for_every_word_by_rank():
    from scglib.report.mixing import draw_mixing

    model = SequentialGrid((2, 2, 2), mixture=True, sentiment=True, iterations=2).fit(
        story_lists(30)
    )
    shares = [
        p for word, p in zip(model.vocabulary, model.proportions, strict=True) if "=" not in word
    ]
    points = draw_mixing(model._trained).axes[0].collections[0].get_offsets()
    assert points.tolist() == [[rank, share] for rank, share in enumerate(shares, 1)]
