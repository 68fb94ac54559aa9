"""Open a folder for tables of results."""

from scglib.errors import InputError
from scglib.store.draft import Draft, previous_state
from scglib.store.snapshot import PathLike, local_path

FILE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".xlsx", ".txt")


def results_draft(out: PathLike, advice: str = "") -> Draft:
    if local_path(out).suffix.lower() in FILE_SUFFIXES:
        raise InputError(
            f"--out names a folder for Parquet tables, and {out} is named as a file.{advice}"
        )
    return Draft(out, "results", previous_state(out, "results"))
