"""Getting the jar and the models, and the annotator's life in a stored corpus."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import scglib
from scglib.api.outputs.spark_policy import annotator_identity
from scglib.errors import InputError
from scglib.spark.sparknlp.models import load_model
from tests.support import write_lines


def python(environment, *arguments, cwd=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | environment, cwd=cwd, capture_output=True, text=True
    )


@pytest.fixture
def fresh():
    load_model.cache_clear()
    yield
    load_model.cache_clear()


def test_the_command_starts_spark_with_the_jar_and_the_corpus_keeps_its_annotator(
    sparknlp, models, name, central, scg, tmp_path
):
    first = write_lines(tmp_path / "first.jsonl", {"id": "a", "text": "Dogs chased cats."})
    second = write_lines(tmp_path / "second.jsonl", {"id": "b", "text": "It sneezed."})
    out, relative = tmp_path / "corpus", "sparknlp:lemma=lemma,pos=./pos"
    arguments = ["prepare", first, "--out", out, "--annotator", relative]
    ran = python(central, "-m", "scglib", *arguments, cwd=models)
    assert ran.returncode == 0, ran.stderr
    about = scg("info", out, "--json").json()["annotator"]
    assert about["name"] == name
    assert f"sparknlp-{sparknlp.version()}" in about["version"]

    added = scg("prepare", second, "--out", out)
    assert added.code == 0, added.err
    rows = map(json.loads, scg("export", out).out.splitlines())
    found = {row["id"]: row["sentences"][0] for row in rows}
    assert found["a"]["lemmas"] == ["hound", "chase", "mouse", "."]
    assert found["b"]["tags"] == ["PRON", "NOUN", "PUNCT"]


def test_a_jar_that_cannot_be_fetched_is_one_message(name, resolving_by, tmp_path):
    empty = f'<filesystem name="r"><artifact pattern="{tmp_path}/[artifact].[ext]"/></filesystem>'
    environment = resolving_by(empty, "--conf", f"spark.jars.ivy={tmp_path / 'cache'}")
    source = write_lines(tmp_path / "in.jsonl", {"text": "It sneezed."})
    arguments = ["prepare", source, "--out", tmp_path / "corpus", "--annotator", name]
    ran = python(environment, "-m", "scglib", *arguments)
    assert ran.returncode == 2
    assert "could not fetch com.johnsnowlabs.nlp:spark-nlp_2.1" in ran.stderr
    assert "Traceback" not in ran.stderr
    assert not (tmp_path / "corpus").exists()


def test_a_running_session_without_the_jar_is_refused_and_left_running(name):
    script = f"""
import scglib
from scglib.spark.runtime.session import get_session
spark = get_session()
try:
    scglib.prepare(spark.sql("select 'It sneezed.' as text"), annotator={name!r})
except scglib.errors.InputError as error:
    print(error, spark.range(7).count())
"""
    ran = python({}, "-c", script)
    assert "--packages com.johnsnowlabs.nlp:spark-nlp_2.1" in ran.stdout, ran.stderr
    assert ran.stdout.endswith(" 7\n")


def test_a_damaged_model_is_refused_with_its_folder(models, tmp_path):
    shutil.copytree(models / "pos" / "metadata", tmp_path / "pos" / "metadata")
    with pytest.raises(InputError, match=f"{tmp_path.name}.*folder is whole"):
        annotator_identity(f"sparknlp:pos={tmp_path / 'pos'},lemma={models / 'lemma'}")


def test_pretrained_models_are_asked_for_by_name_without_printing_to_the_results(
    sparknlp, spark, models, downloads, fresh, capsys
):
    kinds = sparknlp.annotator
    downloads["PerceptronModel", "pos_anc", "en"] = lambda: kinds.PerceptronModel.load(
        str(models / "pos")
    )
    downloads["LemmatizerModel", "lemma_antbnc", "en"] = lambda: kinds.LemmatizerModel.load(
        str(models / "lemma")
    )
    frame = spark.sql("select 'Dogs chased cats.' as text")
    (row,) = scglib.prepare(frame, annotator="sparknlp").collect()
    assert row.sentences[0].lemmas == ["hound", "chase", "mouse", "."]
    assert capsys.readouterr().out == ""


def test_an_unknown_pretrained_model_is_refused_with_the_remedy(spark, downloads):
    downloads["PerceptronModel", "pos_absent", "en"] = lambda: None
    with pytest.raises(InputError, match=r"pos_absent: there is no English model.*pos=FOLDER"):
        annotator_identity("sparknlp:pos=pos_absent")
