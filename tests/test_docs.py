import re
import shutil
from pathlib import Path

import pytest

from scglib import schema
from scglib.api.associations import ASSOCIATIONS, TRIGGERS
from scglib.store.models import TABLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_pages_examples_run(spark, story_file, tmp_path, monkeypatch):
    path = shutil.copy(story_file, tmp_path / "stories.jsonl")
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S))
    names = {}
    # The JVM keeps the working folder that it started in.
    exec(code.replace('json("stories.jsonl")', f"json({str(path)!r})"), names)
    assert names["summary"].added == 400


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_format_page_names_every_stored_column():
    tables = [
        schema.STORED,
        schema.SKIPPED,
        schema.REMOVED,
        schema.SKETCHES,
        schema.HASHES,
        *TABLES.values(),
    ]
    tables += [ASSOCIATIONS, TRIGGERS]
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/format.md").read_text("utf-8")))
    assert {name for table in tables for name in table.names} - named == set()
