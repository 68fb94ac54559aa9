"""The summary that each run leaves in its folder."""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from scglib import __version__
from scglib.errors import InputError, ScgError
from scglib.places import Place
from scglib.store.draft import now
from scglib.store.files import write_whole
from scglib.store.manifests import FORMAT_VERSION, MANIFESTS

LATEST, HISTORY = "summary.json", "runs"


class Journal:
    def __init__(self, folder: Place, own_files: tuple[str, ...]) -> None:
        """Refuse a folder in which a file of the run's would replace someone else's."""
        self.folder, self._start = folder, time.monotonic()
        if not (folder / "corpus" / MANIFESTS).is_dir():
            for name in (
                name for name in (LATEST, HISTORY, *own_files) if (folder / name).exists()
            ):
                raise InputError(f"{folder} holds another's {name}. Choose a new or empty folder.")
        self.last: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError):
            self.last = dict(json.loads((folder / LATEST).read_bytes()))
        self.entry: dict[str, Any] = {
            "kind": "summary",
            "format_version": FORMAT_VERSION,
            "scglib": __version__,
            "status": "failed",
            "started": now(),
            "seconds": {},
            "page": self.last.get("page"),
        }

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        self.entry["seconds"][stage] = round(time.monotonic() - start, 2)

    @contextmanager
    def closing(self) -> Iterator[None]:
        """Write the summary on leaving, and with it the reason for any failure."""
        try:
            yield
        except Exception as error:
            self.entry["error"] = str(error)
            with suppress(ScgError):
                self._write()
            raise
        self.entry["status"] = "ok"
        self._write()

    def _write(self) -> None:
        self.entry["seconds"]["total"] = round(time.monotonic() - self._start, 2)
        content = json.dumps(self.entry, indent=1, allow_nan=False).encode() + b"\n"
        name = f"{self.entry['started'][:19].replace(':', '')}Z-{uuid.uuid4().hex[:4]}.json"
        write_whole(self.folder / HISTORY / name, content)
        write_whole(self.folder / LATEST, content)


def fit_of(scores: dict[str, Any], scored_now: bool) -> dict[str, Any]:
    """Say how well the model fits the documents just scored, from the scores' manifest."""
    scored = scores["batches"].get(scores["state"], 0) if scored_now else 0
    totals = scores["totals"]
    latest, previous = (totals[-1], totals[-2:-1]) if scored else ({}, totals[-1:])
    own, baseline = _per_token(latest), _per_token(totals[0] if totals else {})
    words = latest.get("tokens", 0) + latest.get("unknown", 0)
    return {
        "scored": scored,
        "unknown_word_rate": latest["unknown"] / words if words else None,
        "likelihood": {
            "per_token": own,
            "baseline": baseline,
            "previous": _per_token(previous[0] if previous else {}),
            "drift": None if own is None or baseline is None else own - baseline,
        },
    }


def _per_token(totals: dict[str, Any]) -> float | None:
    return totals["log_likelihood"] / totals["tokens"] if totals.get("tokens") else None
