"""Decide among the records that share an id, or a text, with each other or with the corpus."""

from collections.abc import Iterator
from typing import Any

from scglib.parallel.keys import Row

KNOWN = "known", "already in the corpus"
CHANGED = "changed", "the corpus has this id with another text"
SUPERSEDED = "superseded", "a later record has this id"
REMOVED = "removed", "taken out by scg remove"
SAME_TEXT = "the same text as "  # and then an id


def set_aside(record: Row, reason: str, detail: str) -> Row:
    return record | {"reason": reason, "detail": detail}


def keeping_texts(records: list[Row], stored: Row | None) -> Iterator[Row]:
    """The corpus's text stands, or else the first. Its columns take each later value.

    Yields the records of one id, in which `reason` or `replaces` says what becomes of each.
    """
    digest = (stored or records[0])["digest"]
    same = [record for record in records if record["digest"] == digest]
    columns = _columns_of(stored) if stored else {}
    agreeing = _agreeing(same)
    for record in agreeing:
        columns |= _columns_of(record)
    taken = None
    if not stored or columns != _columns_of(stored):
        taken = next((own for own in agreeing if _columns_of(own) == columns), agreeing[-1])
    agree = set(map(id, agreeing))
    for record in records:
        if record is taken:
            laid = None if _columns_of(record) == columns else dict(record["columns"]) | columns
            yield record | {"replaces": bool(stored), "laid": laid}
        elif record["digest"] == digest and id(record) not in agree:
            yield set_aside(record, "conflict", "the same id and text with other columns")
        elif stored:
            yield set_aside(record, *(KNOWN if record["digest"] == digest else CHANGED))
        else:
            yield _beside(record, taken or record, record["digest"] == digest)


def replacing_texts(records: list[Row], stored: Row | None) -> Iterator[Row]:
    """The last record of an id wins, with its text and its columns. A table's rows have no last."""
    versions = list(map(_version, records))
    first = 0
    if records[0]["file"] is not None:
        first = max((n + 1 for n, own in enumerate(versions) if own != versions[-1]), default=0)
    is_known = stored is not None and versions[first] == _version(stored)
    for number, (record, version) in enumerate(zip(records, versions, strict=True)):
        if number < first:
            yield set_aside(record, *SUPERSEDED)
        elif is_known and version == versions[first]:
            yield set_aside(record, *KNOWN)
        elif number == first:
            yield record | {"replaces": bool(stored)}
        else:
            yield _beside(record, records[first], version == versions[first])


def in_a_fixed_order(records: list[Row]) -> list[Row]:
    """A table's rows come in any order, and must give the same result each night."""
    return records if records[0]["file"] is not None else sorted(records, key=_version)


def _agreeing(same: list[Row]) -> list[Row]:
    """Of a table's rows with one id, none is later. Leave out those that contradict the first."""
    if not same or same[0]["file"] is not None or same[0]["id"] == same[0]["digest"]:
        return same
    agreeing, values = [], dict[str, str]()
    for record in same:
        own = _columns_of(record)
        if all(values.get(name, value) == value for name, value in own.items()):
            agreeing.append(record)
            values |= own
    return agreeing


def _beside(record: Row, taken: Row, is_alike: bool) -> Row:
    at = f": see {taken['source']}, line {taken['line']}" if taken["source"] else ""
    if is_alike:
        return set_aside(record, "repeated", f"the same id and text{at}")
    return set_aside(record, "conflict", f"the same id with another text{at}")


def _columns_of(record: Row) -> dict[str, str]:
    """Plain text's file name is not one of the user's columns."""
    columns = dict(record["columns"] or ())
    if record["id"] == record["digest"]:
        columns.pop("file", None)
    return columns


def _version(record: Row) -> tuple[Any, ...]:
    return record["digest"], sorted(_columns_of(record).items())
