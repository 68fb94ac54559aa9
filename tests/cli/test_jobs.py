import runpy
import sys
from pathlib import Path

import pytest

from scglib.cli.parser import parse

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("job", sorted((ROOT / "jobs").glob("*.py")), ids=lambda path: path.stem)
def test_a_job_is_its_command_and_fails_as_a_process_does(job, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(job)])
    with pytest.raises(SystemExit, match="2"):
        runpy.run_path(str(job), run_name="__main__")
    assert f"See `scg {job.stem} --help`" in capsys.readouterr().err


def test_a_job_that_succeeds_raises_no_system_exit(tmp_path, monkeypatch, capsys):
    (tmp_path / "_manifests").mkdir()
    monkeypatch.setattr(sys, "argv", ["vacuum.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "jobs/vacuum.py"), run_name="__main__")
    assert "Deleted 0 files" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("laptop", "sample", 20_000),
        ("cluster", "grid", "15x15x6"),
        ("nightly", "on_change", "replace"),
    ],
)
def test_the_example_settings_are_a_runs(name, key, value):
    options = parse(["run", "in", "--out", "out", "--config", str(ROOT / "conf" / f"{name}.toml")])
    assert options.settings[key] == value
