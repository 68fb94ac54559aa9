"""Install as users do, into a new environment outside the checkout, and run the demo there."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def call(*command, cwd):
    ran = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def from_a_wheel(folder):
    call(sys.executable, "-m", "build", "--outdir", folder / "dist", ROOT, cwd=folder)
    return f"{next((folder / 'dist').glob('*.whl'))}[spark]"


def from_git(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    # pip 23 refuses a requirement whose URL has no host.
    return f"scglib[spark] @ git+{ROOT.as_uri().replace('file://', 'file://localhost')}"


@pytest.mark.parametrize("requirement", [from_a_wheel, from_git])
def test_the_demo_runs_from_a_fresh_install(tmp_path, requirement):
    call(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    call(tmp_path / "env/bin/pip", "install", "--no-compile", requirement(tmp_path), cwd=tmp_path)
    printed = call(tmp_path / "env/bin/scg", "demo", cwd=tmp_path)
    assert "synthetic" in printed
    assert "How 2,000 documents unfold" in (tmp_path / "scg-demo/report.html").read_text("utf-8")
    query = ["pmi", "scg-demo/sketches", "plead", "--top", 1000, "--json"]
    results = json.loads(call(tmp_path / "env/bin/scg", *query, cwd=tmp_path))["results"]
    verbs = {row["term"] for row in results}
    assert ("convict" in verbs, "evacuate" in verbs) == (True, False)
