import shutil
from contextlib import suppress

import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake

import scglib
from scglib import Corpus, GridModel, InputError, ScgError
from scglib.api.corpus import intake
from scglib.spark.tables import delta
from scglib.store.kinds import RESULTS
from scglib.store.snapshot import Snapshot
from tests import nights, released
from tests.support import write_lines


@pytest.fixture(scope="module")
def run(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("delta") / "a `b` 100% #é"
    folder.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SCG_WORKERS")  # as a user's would run; the other tests put tasks on Spark
        return folder, nights.three_nights(folder, table_format="delta")


@pytest.fixture
def out(run, tmp_path):
    return shutil.copytree(run[0] / "out", tmp_path / "out")


def rows_of(table):
    return pa.table(QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all())


def ids_in(corpus):
    return {row[0] for row in nights.seen(corpus, "documents", "id")}


def test_three_nights_give_the_corpus_and_sketches_of_one_fresh_run(run):
    nights.assert_as_one_fresh_run(*run, table_format="delta")


@pytest.mark.parametrize(
    ("part", "key", "operation"),
    [("corpus", "id", "MERGE"), ("sketches", "term", "WRITE"), ("scores", "id", "MERGE")],
)
def test_the_deltalake_package_reads_each_table_back(out, part, key, operation):
    about = scglib.info(out / part)["delta"]
    table = DeltaTable(about["path"])
    assert (table.version(), next(iter(table.history(1)))["operation"]) == (
        about["version"],
        operation,
    )
    listed = [row[0] for row in nights.seen(out / part, about["table"], key)]
    assert sorted(rows_of(table)[key].to_pylist()) == listed != []


def test_compaction_changes_nothing_and_a_deletion_by_sql_is_followed(run, out, spark):
    name = delta.sql_name(out / "corpus/documents")
    before = scglib.info(out / "corpus")["batches"]
    spark.sql(f"OPTIMIZE {name}")
    assert scglib.info(out / "corpus")["batches"] == before
    spark.sql(f"DELETE FROM {name} WHERE id = 'd9'")
    assert scglib.build_sketches(out / "corpus").save(out / "sketches")._index.documents == 117
    DeltaTable(out / "corpus/documents").update(
        new_values={"scg_batch": "x"}, predicate="id = 'd1'"
    )
    with pytest.raises(InputError, match="rows that scglib did not write"):
        scglib.info(out / "corpus")


def test_a_vacuum_leaves_only_the_live_files_and_no_scrap_of_text_in_the_log(out):
    assert scglib.vacuum(out / "corpus", older_than=0).bytes > 0
    listed = {file for files in scglib.info(out / "corpus")["tables"].values() for file in files}
    assert set(map(str, (out / "corpus").rglob("*.parquet"))) == listed
    logs = "".join(
        path.read_text() for path in (out / "corpus/documents/_delta_log").glob("*.json")
    )
    assert [text for text in nights.TEXTS if text[:20] in logs] == []


@pytest.mark.parametrize(
    ("owner", "step"), [(intake.Intake, "tally"), (delta.DeltaDraft, "_commit")]
)
def test_of_two_writers_at_once_one_fails_cleanly(out, tmp_path, monkeypatch, owner, step):
    one, other = (write_lines(tmp_path / f"{n}.jsonl", {"id": n, "text": "Hi."}) for n in "xy")
    original = getattr(owner, step)

    def meanwhile(*arguments):
        monkeypatch.undo()
        Corpus.open(out / "corpus").add(other)
        return original(*arguments)

    monkeypatch.setattr(owner, step, meanwhile)
    with pytest.raises(ScgError, match="Another job"):
        Corpus.open(out / "corpus").add(one)
    assert ids_in(out / "corpus") == {*nights.FINAL, "y"}


def test_a_removal_is_not_lost_to_another_jobs_commit(out, tmp_path, monkeypatch):
    commit = delta.DeltaDraft._commit

    def meanwhile(*arguments):
        monkeypatch.undo()
        scglib.remove(out / "corpus", "x")
        return commit(*arguments)

    monkeypatch.setattr(delta.DeltaDraft, "_commit", meanwhile)
    late = write_lines(tmp_path / "x.jsonl", {"id": "x", "text": "Hi."})
    with suppress(ScgError):
        Corpus.open(out / "corpus").add(late)
    assert Corpus.open(out / "corpus").add(late).skipped == {"removed": 1}
    assert ids_in(out / "corpus") == set(nights.FINAL)


def test_a_lost_log_is_damage_and_an_emptied_table_keeps_its_removed_ids(out):
    DeltaTable(out / "corpus/documents").delete()
    about = scglib.info(out / "corpus")
    assert (about["documents"], about["rows"]["removed"]) == (0, 2)
    shutil.rmtree(out / "corpus/documents/_delta_log")
    with pytest.raises(InputError, match="Delta log is missing"):
        scglib.vacuum(out, 0)


@pytest.mark.filterwarnings("ignore:.*Some lemmas may differ")
def test_a_run_of_format_1_opens_whole_and_can_be_added_to(spark, tmp_path):
    run = shutil.copytree(released.FORMAT_1 / "delta", tmp_path / "run")
    released.assert_opens_whole(run)
    released.assert_goes_on(run)


def test_an_output_keeps_its_format(out, scg):
    ran = scg("sketch", out / "corpus", "--out", out / "sketches", "--table-format", "parquet")
    assert (ran.code, "is stored as delta" in ran.err) == (2, True)


def test_a_delta_source_is_read_at_one_recorded_version(spark, tmp_path, monkeypatch):
    def write(*ids, **options):
        write_deltalake(
            tmp_path / "in", pa.table({"id": ids, "text": ["Hi."] * len(ids)}), **options
        )

    write("deleted")
    write("a", "b", mode="overwrite")
    start = intake.Intake.__init__
    monkeypatch.setattr(
        intake.Intake, "__init__", lambda *given: write("late", mode="append") or start(*given)
    )
    corpus = Corpus.open(tmp_path / "corpus", create=True)
    assert corpus.add(tmp_path / "in").source_version == 1
    assert (ids_in(corpus.path), scglib.info(corpus.path)["inputs"]["version"]) == ({"a", "b"}, 1)


def test_catalog_names_serve_as_inputs_and_as_results(out, spark, scg, tmp_path):
    spark.sql(f"CREATE DATABASE desk LOCATION '{tmp_path / 'warehouse'}'")
    rows = spark.createDataFrame(list(enumerate(nights.TEXTS[:4])), "id int, body string")
    rows.coalesce(1).write.format("delta").option(
        "delta.enableDeletionVectors", "true"
    ).saveAsTable("desk.news")
    spark.sql("DELETE FROM desk.news WHERE id = 0")
    added = scg("prepare", "table:desk.news", "--out", tmp_path / "corpus", "--json").json()
    assert (added["added"], added["source_version"]) == (3, 1)

    model = GridModel.load(out / "model")
    expected = [(str(n), model.id, model.score([nights.TEXTS[n]])[0].tokens) for n in (1, 2, 3)]
    for source in ("table:desk.news", tmp_path / "warehouse/news"):
        assert scg("score", out / "model", source, "--out", "table:desk.scores").code == 0
        stored = spark.table("desk.scores").select("id", "model", "tokens").collect()
        assert sorted(map(tuple, stored)) == expected
        assert len(scg("align", out / "model", source, "--json").out.splitlines()) == 3

    refused = scg("score", out / "model", tmp_path / "corpus", "--out", "table:desk.news")
    assert (refused.code, spark.table("desk.news").count()) == (2, 3)
    hostile = scg("prepare", "table:desk.news; DROP TABLE desk.news", "--out", tmp_path / "x")
    assert (hostile.code, spark.table("desk.news").count()) == (2, 3)


def test_results_that_are_made_without_spark_can_be_delta_tables_too(out, scg, tmp_path):
    arguments = ["--min-df", 5, "--out", tmp_path / "pairs", "--table-format", "delta", "--json"]
    about = scg("associations", out / "sketches", *arguments).json()
    assert len(rows_of(DeltaTable(about["delta"]["path"]))) == about["rows"]["associations"] > 0
    assert Snapshot.open(tmp_path / "pairs", RESULTS).table_format == "delta"
