"""Say how far a long stage has come, and how long it still needs."""

import logging
import time

logger = logging.getLogger(__name__)

QUIET = 5.0  # seconds before the first report, and between reports


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02d}:{seconds:02d}" if hours else f"{minutes}:{seconds:02d}"


class Progress:
    """Counts tasks of about equal size, of which `at_once` run together. No `doing`, no reports."""

    def __init__(self, doing: str, total: int, at_once: int) -> None:
        self._doing, self._total, self._at_once = doing, total, at_once
        self._done, self._reported = 0, time.monotonic()
        # The first tasks start workers and compile kernels, so the estimate begins after them.
        self._warm: tuple[int, float] | None = None

    def advance(self, tasks: int = 1) -> None:
        self._done += tasks
        now, left = time.monotonic(), self._total - self._done
        if not self._warm and self._done >= self._at_once:
            self._warm = self._done, now
        if not self._doing or not left or now - self._reported < QUIET:
            return
        message, self._reported = f"{self._doing}: {100 * self._done // self._total}%", now
        if self._warm and (timed := self._done - self._warm[0]) >= self._at_once:
            message += f", {clock((now - self._warm[1]) / timed * left)} left"
        logger.info(message, extra={"progress": (self._done, self._total)})
