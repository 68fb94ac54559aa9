import errno
import json
import os
import random
import time

import pytest

import scglib
from scglib import GridModel, InputError, ScgError, SequentialGrid
from scglib.store import draft
from scglib.store.kinds import MODEL
from scglib.util.paths import Uri, to_path
from tests.support import contents

DOCUMENTS = [[["be", "born"], ["study", "piano"]], [["be"], ["die", "piano"]]]


def fitted(seed=0):
    return SequentialGrid((3, 3, 2), min_count=1, iterations=2, seed=seed).fit(DOCUMENTS)


@pytest.fixture
def saved(tmp_path):
    fitted().save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.slow
def test_a_changed_byte_in_a_model_is_named_or_does_no_harm(saved):
    rng, whole = random.Random(0), GridModel.load(saved)
    noticed = 0
    for file in sorted(saved.rglob("*.parquet")) * 150:
        content = file.read_bytes()
        damaged = bytearray(content)
        damaged[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        file.write_bytes(damaged)
        try:
            found = GridModel.load(saved).log_likelihood(DOCUMENTS).tolist()
        except InputError as error:
            noticed += f"{file.name} is damaged" in str(error)
        else:
            assert found == whole.log_likelihood(DOCUMENTS).tolist()
        file.write_bytes(content)
    assert noticed > 100


@pytest.mark.parametrize(
    "change",
    [
        {"grid": [9, 9, 9]},
        {"recipe": {}},
        {"tables": []},
        {"delta": {"x": 1}},
        {"tables": {"words": [{"path": "../x"}]}},
    ],
)
def test_a_manifest_that_does_not_suit_its_files_is_named(saved, change):
    (path,) = (saved / "_manifests").iterdir()
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(InputError, match=r"00000001\.json is damaged"):
        GridModel.load(saved)


@pytest.mark.parametrize("step", ["write_parquet", "create_new"])
def test_a_full_disk_is_said_plainly_and_costs_nothing(saved, monkeypatch, step):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(saved)
    monkeypatch.setattr(draft, step, full)
    with pytest.raises(ScgError, match=f"no space left for {saved}"):
        fitted(1).save(saved)
    assert contents(saved) == before


def test_a_vacuum_goes_by_when_a_file_was_superseded_and_not_by_its_age(saved, monkeypatch):
    def later(hours):
        monkeypatch.setattr(time, "time", lambda: start + 3600 * hours)
        return scglib.vacuum(saved).files

    start, first = time.time(), {f for fs in scglib.info(saved)["tables"].values() for f in fs}
    for file in first:
        os.utime(file, (0, 0))
    fitted(1).save(saved)
    assert (later(167), set(later(169))) == ([], first | {str(saved / "_manifests/00000001.json")})
    assert GridModel.load(saved).id == fitted(1).id


def test_a_vacuum_spares_a_running_job_unless_told_and_the_job_then_publishes_nothing(saved):
    with draft.Draft(saved, MODEL) as running:
        assert scglib.vacuum(saved).files == []
        scglib.vacuum(saved, older_than=0)
        with pytest.raises(ScgError, match="removed while it ran"):
            running.publish(["words"], {})
    assert GridModel.load(saved).id == fitted().id


def test_a_vacuum_refuses_a_folder_that_is_no_output(tmp_path):
    (tmp_path / "data" / ("0" * 16)).mkdir(parents=True)
    with pytest.raises(InputError, match="is no output"):
        scglib.vacuum(tmp_path, 0)


@pytest.mark.parametrize(
    "command",
    ["info {0}", "vacuum {0}", "remove {0} a", "score {0} {0}", "pmi {0} a", "train {1} --out {0}"],
)
def test_every_command_refuses_a_newer_format_by_name(saved, scg, tmp_path, command):
    (saved / "_manifests/00000002.json").write_text('{"format_version": 4, "scglib": "3.0"}')
    before = contents(saved)
    ran = scg(*command.format(saved, tmp_path).split())
    assert (ran.code, contents(saved)) == (2, before)
    assert f"{saved} is in format 4 by scglib 3.0" in ran.err


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("file:///data/a%20b", "/data/a b"),
        ("dbfs:/tmp/a", "/dbfs/tmp/a"),
        ("dbfs:/Volumes/main/a", "/Volumes/main/a"),
        ("S3://bucket//a #1/", "s3://bucket/a #1"),
        (
            "abfss://box@account.dfs.core.windows.net/a",
            "abfss://box@account.dfs.core.windows.net/a",
        ),
    ],
)
def test_a_uri_is_mounted_or_remote(given, expected):
    found = to_path(given)
    assert (str(found), isinstance(found, Uri)) == (expected, "://" in expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("ftp://host/a", "not read"),
        ("s3:/bucket", "lacks a slash"),
        ("s3://me:secret@b/a", "password"),
    ],
)
def test_a_uri_that_cannot_be_used_is_refused(given, message):
    with pytest.raises(InputError, match=message) as refusal:
        to_path(given)
    assert "secret" not in str(refusal.value)
