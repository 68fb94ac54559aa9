import json
import os
import re
import shutil

import pytest

import scglib
from scglib import Corpus, SequentialGrid
from tests.support import write_lines

HOSTILE = [
    "</script><script>window.hacked=1</script>",
    '"><img src=x onerror="window.hacked=1">',
    "<!--<script> 'single' &lt; $content",
    "$x$ and $\\frac{$",
    "=1+cmd|' /C calc'!A0",
]
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("SCG_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium to test the page in; apt install chromium, or set SCG_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser):
    """Open a file. Any console message, error or request for anything else fails the test."""
    faults, context = [], browser.new_context(offline=True, has_touch=True)
    context.set_default_timeout(20_000)

    def open_page(path, width=1366, height=768):
        page, address = context.new_page(), path.as_uri()
        page.set_viewport_size({"width": width, "height": height})
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on(
            "request",
            lambda r: (
                (r.url.startswith("file:") and r.is_navigation_request()) or faults.append(r.url)
            ),
        )
        page.goto(address)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def content_of():
    def read(path):
        return json.loads(
            re.search('application/json">(.*?)</script>', path.read_text("utf-8"), re.S)[1]
        )

    return read


@pytest.fixture(scope="session")
def hostile(spark, tmp_path_factory):
    """A corpus whose texts, ids and values are all hostile, a model of it, and those strings."""
    folder = tmp_path_factory.mktemp("hostile")
    rows = [
        {
            "id": f"{text} {n}",
            "sentences": [f"Dogs bark at {text}", "Cats sleep.", "Birds sing."],
            "=kind": text,
            "n": -n,
            "date": f"{1990 + n}-01-01",
        }
        for n, text in enumerate(HOSTILE * 2)
    ]
    corpus = Corpus.open(folder / "corpus", create=True)
    corpus.add(write_lines(folder / "in.jsonl", *rows))
    lists = [[["dog", "bark"], ["cat", "sleep"], ["bird", "sing"]]] * 9 + [
        [[text] * 9] * 3 for text in HOSTILE
    ]
    model = SequentialGrid((3, 2, 3), (1, 1), min_count=1).fit(lists)
    return (
        corpus,
        model,
        scglib.build_sketches(corpus, terms="all").save(folder / "sketches"),
        HOSTILE,
    )
