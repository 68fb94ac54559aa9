import pytest

import scglib
from tests.support import write_lines
from tests.trials import trials

SMALL = ["--grid", "2x2x2", "--iterations", 1, "--storylines", 0, "--min-count", 1]
GERMAN = "Der Mann ist nicht mit dem Zug gefahren und das war ein großer Fehler von ihm, sagte sie."


def test_a_run_ends_with_scripts_of_events_and_keeps_them_through_a_removal(scg, tmp_path):
    rows = [*trials(150), {"id": "odd", "text": "The juggler yodelled."}]
    ran = scg(
        "run", write_lines(tmp_path / "in.jsonl", *rows), "--out", out := tmp_path / "o", *SMALL
    )
    assert "X (teacher, farmer) is arrested -> X is charged -> X pleads" in ran.out
    assert f"script {out / 'events'}" in ran.out
    assert '"is arrested"' in (out / "report.html").read_text("utf-8")
    assert "yodel.subj" in scglib.SketchIndex.open(out / "events").frequencies()
    scglib.remove(out, "odd")
    assert "yodel.subj" not in scglib.SketchIndex.open(out / "events").frequencies()
    assert scglib.info(out)["parts"]["events"]["documents"] == 150


@pytest.mark.parametrize("text", [GERMAN, "Police arrested the man."])
def test_no_events_are_made_of_german_or_over_a_users_own_folder(scg, tmp_path, text):
    rows = ({"id": n, "text": text} for n in range(3))
    mine = tmp_path / "out" / "events" / "mine.txt"
    if text != GERMAN:
        mine.parent.mkdir(parents=True)
        mine.touch()
    ran = scg("run", write_lines(tmp_path / "in.jsonl", *rows), "--out", tmp_path / "out", *SMALL)
    assert ran.code == 0
    assert list((tmp_path / "out").glob("events/*")) == ([] if text == GERMAN else [mine])
    assert ("holds something else" in ran.err) == (text != GERMAN)
