"""The summaries that runs leave: read the last one, and fold and clear the old ones."""

import json
import re
from typing import Any

from scglib.schema import SUMMARIES, SUMMARY
from scglib.store.atomic import write_whole
from scglib.store.checksums import is_intact, sealed
from scglib.store.manifests import refuse_newer
from scglib.util.paths import AnyPath, children, files_under

EARLIER, LATEST_KEPT = "earlier.jsonl", 10
CLEARED = "(cleared by scg vacuum)"
_COPY = re.compile(r"[0-9T-]{17}Z-[0-9a-f]{4}\.json")


def last_summary(folder: AnyPath) -> dict[str, Any]:
    """Return nothing if there is none. If the summary is lost or damaged, its copy stands in."""
    if found := _read(folder / SUMMARY):
        return found
    copies = [path for path in children(folder / SUMMARIES) if path.suffix == ".json"]
    return next(filter(None, map(_read, reversed(copies))), {})


def fold_summaries(folder: AnyPath, cutoff: float) -> None:
    """Move the copies that are older than `cutoff` into the lines of one file."""
    home = folder / SUMMARIES
    copies = sorted(entry for entry in files_under(home) if _COPY.fullmatch(entry.name))
    old = {e.name: _read(home / e.name) for e in copies[:-LATEST_KEPT] if e.modified <= cutoff}
    if not (old := {name: summary for name, summary in old.items() if summary}):
        return
    lines = (home / EARLIER).read_bytes().splitlines() if (home / EARLIER).exists() else []
    lines += [json.dumps(summary).encode() for summary in old.values()]
    write_whole(home / EARLIER, b"".join(line + b"\n" for line in dict.fromkeys(lines)))
    for name in old:
        (home / name).unlink(missing_ok=True)


def clear_summaries(folder: AnyPath, cutoff: float) -> None:
    """Take documents' words out of the copies that are older than `cutoff`, and of other documents.

    Those words are in the scripts, and may be in an error.
    """
    home, current = folder / SUMMARIES, last_summary(folder).get("page", {}).get("documents")

    def cleared(summary: dict[str, Any]) -> dict[str, Any]:
        page = summary["page"]
        if current and page.get("documents") == current:
            return summary
        if "scripts" in page:  # without its key, a page is drawn again
            page = sealed({name: page[name] for name in page if name not in ("scripts", "key")})
        return summary | {"page": page} | ({"error": CLEARED} if "error" in summary else {})

    for entry in files_under(home):
        if _COPY.fullmatch(entry.name) and entry.modified <= cutoff:
            summary = _read(home / entry.name)
            if summary and (plain := cleared(summary)) != summary:
                write_whole(home / entry.name, json.dumps(plain, indent=1).encode() + b"\n")
    if (home / EARLIER).exists():
        lines = (home / EARLIER).read_bytes().splitlines()
        summaries = (_parsed(line, home) for line in lines)
        pairs = zip(lines, summaries, strict=True)
        plain_lines = [json.dumps(cleared(own)).encode() if own else line for line, own in pairs]
        if plain_lines != lines:
            write_whole(home / EARLIER, b"".join(line + b"\n" for line in plain_lines))


def _read(path: AnyPath) -> dict[str, Any]:
    try:
        return _parsed(path.read_bytes(), path.parent)
    except OSError:
        return {}


def _parsed(content: bytes, folder: AnyPath) -> dict[str, Any]:
    try:
        last = json.loads(content)
    except ValueError:
        return {}
    if not isinstance(last, dict) or last.get("kind") != "summary":
        return {}
    refuse_newer(last, folder)
    return last if isinstance(last.get("page"), dict) and is_intact(last["page"]) else {}
