"""The Python examples of each release's manual still run, as they were written."""

import shutil

import pytest

from tests.released import FORMAT_1

PROGRAMS = sorted((FORMAT_1.parent / "programs").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_a_releases_examples_run(spark, story_file, tmp_path, monkeypatch, program):
    path = shutil.copy(story_file, tmp_path / "stories.jsonl")
    monkeypatch.chdir(tmp_path)
    names = {}
    # The JVM keeps the working folder that it started in.
    exec(program.read_text().replace('json("stories.jsonl")', f"json({str(path)!r})"), names)
    assert (names["summary"].added, len(names["lines"])) == (400, 3)
    assert names["lines"].documents().count() == 400
