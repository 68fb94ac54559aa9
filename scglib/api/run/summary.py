"""The summary that each run leaves in its folder."""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from scglib import __version__
from scglib.errors import InputError, ScgError, shell_message
from scglib.schema import OF_A_RUN, SUMMARIES, SUMMARY
from scglib.store.atomic import write_whole
from scglib.store.checksums import sealed
from scglib.store.draft import now
from scglib.store.kinds import ResultsManifest
from scglib.store.summaries import last_summary
from scglib.util.paths import AnyPath

MIXTURE = "mixture.png"


class RunSummary:
    def __init__(self, folder: AnyPath) -> None:
        """Refuse a folder in which a file of the run's would replace someone else's."""
        self.folder, self._start = folder, time.monotonic()
        last = last_summary(folder)
        for name in () if last else (*OF_A_RUN, MIXTURE):
            if (folder / name).exists():
                raise InputError(
                    f"{folder / name} is not known to be a run's. Move it, or choose another --out."
                )
        self.has_begun = bool(last)
        self.entry: dict[str, Any] = {
            "kind": "summary",
            "format_version": 1,
            "scglib": __version__,
            "status": "running",
            "started": now(),
            "seconds": {},
            "page": last.get("page", {}),
        }

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        self.entry["seconds"][stage] = round(time.monotonic() - start, 2)

    def begin(self) -> None:
        """Mark the folder as a run's. A job that is killed leaves this summary."""
        write_whole(self.folder / SUMMARY, self._content())
        self.has_begun = True

    def forget_page(self) -> None:
        """Keep only its settings, when it is about to be deleted."""
        self.entry["page"] = {"settings": self.entry["page"]["settings"]}

    @contextmanager
    def closing(self) -> Iterator[None]:
        """Write the summary on leaving, and with it the reason for any failure."""
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            with suppress(ScgError):
                self._close(
                    status="failed",
                    error=shell_message(error) if isinstance(error, Exception) else "interrupted",
                )
            raise
        self._close(status="ok")

    def _close(self, **outcome: str) -> None:
        if not self.has_begun:  # the folder is not yet known to be a run's
            return
        self.entry |= outcome
        self.entry["seconds"]["total"] = round(time.monotonic() - self._start, 2)
        name = f"{self.entry['started'][:19].replace(':', '')}Z-{uuid.uuid4().hex[:4]}.json"
        for path in (self.folder / SUMMARIES / name, self.folder / SUMMARY):
            write_whole(path, self._content())

    def _content(self) -> bytes:
        self.entry["page"] |= sealed(self.entry["page"])  # the next run inherits it
        return json.dumps(self.entry, indent=1, allow_nan=False).encode() + b"\n"


def fit_of(scores: ResultsManifest, scored_now: bool) -> dict[str, Any]:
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
