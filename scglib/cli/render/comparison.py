"""Show a comparison as a short ranked answer."""

import textwrap
from typing import Any

from scglib.cli.console import aligned
from scglib.cli.render.storylines import WIDTH, quoted
from scglib.readers.records.build import shorten

Row = dict[str, Any]

SHOWN, VALUES_SHOWN, BRANCHES = 5, 12, 4
AGAINST = {
    "storylines": "all other documents",
    "steps": "their storylines' other documents",
    "transitions": "the other documents with their first steps",
    "words": "the documents without them",
    "events": "the documents without them",
    "no_storyline": "those that follow one",
}
CAUTION = (
    "Intervals are 95%, and at most 5% of the differences are expected to be chance. They show "
    "what goes together, not what causes what."
)


def format_comparison(found: Row) -> list[str]:
    lines = _wrapped(_opening(found))
    if not any(found["differing"].values()):
        parts = (part for part in found["tested"] if part != "no_storyline")
        tested = ", ".join(f"{found['tested'][part]:,} {part}" for part in parts)
        return [*lines, "", f"Nothing differs by more than chance would give, among {tested}."]
    if found["fork"]:
        lines += ["", *_fork(found)]
    for part, count in found["differing"].items():
        heading = f"{part.capitalize()}: {count:,} of {found['tested'][part]:,} differ"
        if part == "no_storyline":
            heading = f"The documents with no storyline {'differ' if count else 'do not differ'}"
        if not count:
            lines += ["", f"{heading}."]
            continue
        by_share = found["kind"] == "periods"
        rows = [row for row in found[part] if row["differs"]][:SHOWN]
        against = "other periods" if by_share else AGAINST[part]
        lines += ["", f"{heading} from {against}.", *_table(rows, by_share)]
    return [*lines, "", *_wrapped(CAUTION)]


def _opening(found: Row) -> str:
    sizes = [f"{shorten(name, 30)} {count:,}" for name, count in found["documents"].items()]
    more = f", and {len(sizes) - VALUES_SHOWN} more" if sizes[VALUES_SHOWN:] else ""
    text = f"Documents by {shorten(found['by'])}: {', '.join(sizes[:VALUES_SHOWN])}{more}."
    valued = max((row["among"] for row in found["storylines"] + found["words"]), default=None)
    if valued and sum(found["documents"].values()) > valued:
        text += f" Some of the {valued:,} documents have several values, and count under each."
    if found["missing"]:
        text += f" Left out: {found['missing']:,} with no value."
    none = sum(found["unassigned"].values()) / sum(found["documents"].values())
    return f"{text} {_percent(none)} follow no storyline."


def _fork(found: Row) -> list[str]:
    fork = found["fork"]
    first, *_ = branches = fork["branches"][:BRANCHES]
    storyline = next(row for row in found["storylines"] if row["storyline"] == fork["storyline"])
    heading = (
        f"The rates part most in storyline {fork['storyline']} ({storyline['name']}), after step "
        f"{fork['step']} ({fork['name']}):"
    )
    value = first["value"]
    table = [("next", "", shorten(value, 20), "rate", "interval")] + [
        (
            "" if row["to"] is None else str(row["to"]),
            _branch(row, fork),
            f"{row['counts'][value]:,} of {row['documents']:,}",
            *_proportion(row["rates"][value]),
        )
        for row in branches
    ]
    header, *rows = aligned(table, [0, 2, 3], "  ")
    lines = [*_wrapped(heading), *quoted(fork["example"], 10), header]
    for line, row in zip(rows, branches, strict=True):
        lines += [line, *quoted(row["example"], 10)]
    return lines


def _branch(row: Row, fork: Row) -> str:
    name, words = row["name"].removeprefix(f"{fork['name']} -> "), row.get("words") or ""
    is_new = any(word not in name for word in words.split(", "))
    return f"{name} (here: {words})" if is_new else name


def _table(rows: list[Row], by_share: bool) -> list[str]:
    table = [("", "", "", "documents", "share" if by_share else "rate", "interval", "others")]
    for row in rows:
        value = row["value"]
        own = row["shares" if by_share else "rates"][value]
        count = row["counts"][value]
        whole = round(count / own["estimate"]) if by_share and count else row["documents"]
        others = row["other_share" if by_share else "other_rate"]
        table.append(
            (
                _number(row),
                shorten(row["name"], 70),
                shorten(value, 20),
                f"{count:,} of {whole:,}" if count or not by_share else "0",
                *_proportion(own),
                _percent(others),
            )
        )
    return aligned(table, [3, 4, 6], "  ")


def _number(row: Row) -> str:
    """A step is 3.7, for step 7 of storyline 3."""
    if row["from"] is not None:
        return f"{row['storyline']}.{row['from']}>{'end' if row['to'] is None else row['to']}"
    return ".".join(str(row[key]) for key in ("storyline", "step") if row[key] is not None)


def _proportion(part: Row) -> tuple[str, str]:
    return _percent(part["estimate"]), f"{_percent(part['low'])} to {_percent(part['high'])}"


def _percent(part: float | None) -> str:
    if part is None:
        return ""
    return f"{part:.1%}" if 0 < part < 0.095 or 0.995 <= part < 1 else f"{part:.0%}"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH)
