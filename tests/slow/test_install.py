"""Install as users do, into a new environment outside the checkout, and run the demo there."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.figures]  # test_submit.py runs an install in CI
ROOT = Path(__file__).parents[2]


def call(*command, cwd):
    ran = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def test_the_demo_runs_from_a_wheel_and_an_install_from_git_has_the_same_files(tmp_path):
    pip, scg = tmp_path / "env/bin/pip", tmp_path / "env/bin/scg"
    call(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", ROOT, cwd=tmp_path)
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    call(
        pip, "install", "--no-compile", f"{next(tmp_path.glob('dist/*.whl'))}[spark]", cwd=tmp_path
    )
    assert "synthetic" in call(scg, "demo", cwd=tmp_path)
    assert "How 2,000 documents unfold" in (tmp_path / "scg-demo/report.html").read_text("utf-8")
    query = ["pmi", "scg-demo/sketches", "plead", "--top", 1000, "--json"]
    verbs = {row["term"] for row in json.loads(call(scg, *query, cwd=tmp_path))["results"]}
    assert ("convict" in verbs, "rebuild" in verbs) == (True, False)

    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    (installed,) = tmp_path.glob("env/lib/*/site-packages/scglib")
    # pip 23 refuses a requirement whose URL has no host.
    from_git = f"scglib @ git+{ROOT.as_uri().replace('file://', 'file://localhost')}"
    call(pip, "install", "--no-deps", "--target", "git", from_git, cwd=tmp_path)
    assert files_in(tmp_path / "git/scglib") == files_in(installed)


def files_in(folder):
    return {
        path.relative_to(folder) for path in folder.rglob("*") if "__pycache__" not in path.parts
    }
