import shutil

import pytest

import scglib
from tests import edits


@pytest.fixture(scope="session")
def unedited(built_once):
    """A run of 90, 60 and 45 reports, whose kinds are storylines 0, 1 and 2."""

    def build(folder):
        lots = (edits.reports(kind, count) for kind, count in enumerate([90, 60, 45]))
        source = edits.deliver(folder.with_name("reports"), "first", *lots)
        scglib.run(source, folder, storylines=3, families=2, steps=4, **edits.QUICK)

    return built_once("unedited", build)


@pytest.fixture
def out(unedited, tmp_path):
    return shutil.copytree(unedited, tmp_path / "out")


@pytest.fixture(scope="session")
def merged(unedited, built_once):
    """The same, with storyline 2 merged into 1. It is not to be changed."""
    return built_once(
        "merged", lambda path: scglib.edit(shutil.copytree(unedited, path)).merge(1, 2)
    )
