"""EM for each grid of an ensemble, with its progress and its checkpoints."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from scglib.analysis.order import measure_order
from scglib.grid import em
from scglib.grid.documents import Documents, Vocabulary
from scglib.grid.engine import Engine
from scglib.grid.geometry import Geometry
from scglib.grid.initial import Survey, continued, initial_parameters
from scglib.grid.parameters import Hmm, Parameters
from scglib.grid.sampling import growing_samples
from scglib.schema import Order
from scglib.settings.train import TrainSettings
from scglib.store.checkpoints import Checkpoints
from scglib.store.models import TrainedModel
from scglib.util.progress import clock

logger = logging.getLogger(__name__)

TOKENS_FOR_A_WORD = 50  # in an E-step, that take as long as its row takes to move and to update


@dataclass
class Grids:
    """An engine whose documents are encoded, and all else that training starts from."""

    engine: Engine
    survey: Survey
    vocabulary: Vocabulary
    earlier: TrainedModel | None
    places: np.ndarray  # each word's id in the earlier model
    checkpoints: Checkpoints | None

    def fit(
        self, settings: TrainSettings, first_slot: int
    ) -> tuple[tuple[em.Fit, ...], Order | None, Survey | None]:
        """Return the grids and, if it is measured, the first one's order on held-out documents.

        Each grid's checkpoint has a slot, and these are numbered from `first_slot`.
        """
        members = range(settings.ensemble)
        fits = tuple(self._member(settings, member, first_slot + member) for member in members)
        # A model that reserved nothing has seen the documents that are held out now.
        if not settings.reserve or (self.earlier and not self.earlier.settings["reserve"]):
            return fits, None, None
        return fits, *measure_order(self.engine, fits[0].parameters, self.survey)

    def _member(self, settings: TrainSettings, member: int, slot: int) -> em.Fit:
        tokens = self.survey.tokens
        held = int(self.vocabulary.counts.sum()) - tokens if settings.holdout else 0
        words = len(self.vocabulary.terms)
        table = words * math.prod(settings.grid)
        schedule = growing_samples(
            settings, tokens, self.survey.documents, table, is_warm=bool(self.earlier)
        )
        shares = (
            [own.share for own in schedule.stretches] if schedule else [1.0] * settings.iterations
        )
        work = np.array(shares) * tokens / self.engine.partitions + TOKENS_FOR_A_WORD * words
        if schedule and not member:
            first, last = (f"{100 * share:.2g}%" for share in (shares[0], shares[-1]))
            sizes = first if first == last else f"{first} to {last}"
            logger.info(f"Each iteration takes {sizes} of them; --batches 1 takes all")
        report = _reporter(settings, member, tokens, held, work)
        more_to_come = member + 1 < settings.ensemble or settings.storylines != 0

        def on_iteration(progress: em.Progress) -> None:
            if self.checkpoints:
                last = bool(em.stop_reason(progress.kept.history, settings))
                self.checkpoints.save(slot, progress, force=last and more_to_come)
            report(progress.kept.history)

        check = partial(_held_out_likelihood, self.engine) if settings.holdout else None
        expect = self.engine.expect
        return em.fit(
            self._start(settings, member, slot), expect, settings, on_iteration, check, schedule
        )

    def _start(self, settings: TrainSettings, member: int, slot: int) -> Parameters | em.Progress:
        geometry, unigram = (
            Geometry(settings.grid, settings.window_size),
            self.vocabulary.frequencies,
        )
        start = initial_parameters(geometry, self.survey, unigram, settings, settings.seed + member)
        if self.earlier:
            start = continued(start, self.earlier.fits[member].parameters, self.places, settings)
        self.engine.restart()
        if self.checkpoints and (saved := self.checkpoints.load(slot, start)):
            grid = f"grid {member + 1} " if settings.ensemble > 1 else ""
            logger.info(f"Resuming {grid}after iteration {len(saved.kept.history.objective)}")
            return saved
        return start


def _held_out_likelihood(engine: Engine, hmm: Hmm) -> float:
    def total(own: Hmm, batches: Iterable[Documents]) -> np.ndarray:
        from scglib.grid.inference import Inference  # loads the compiler

        return np.array([Inference(own).total(batches)])

    return engine.held_out(hmm, total).item()


def _reporter(
    settings: TrainSettings, member: int, tokens: int, held: int, work: np.ndarray
) -> Callable[[em.History], None]:
    """`work` is in proportion to each iteration's time."""
    times, each = [], settings.iterations
    grid = f"Grid {member + 1}/{settings.ensemble}, iteration" if settings.ensemble > 1 else None
    measure = "bound" if settings.mixture else "log-likelihood"
    measure = f"tempered {measure}" if settings.temper != 1 else measure
    measure = f"anchored {measure}" if settings.anchor else measure

    def report(history: em.History) -> None:
        times.append(time.monotonic())
        done = len(history.log_likelihood)
        left = ""
        # The first iteration may have compiled kernels, so only those after it are timed.
        if timed := min(len(times) - 1, 10):
            rate = (times[-1] - times[-1 - timed]) / work[done - timed : done].sum()
            to_do = work[done:].sum() + (settings.ensemble - member - 1) * work.sum()
            left = f", {clock(rate * to_do)} left"
        progress = member * each + done, settings.ensemble * each
        check = f" ({history.held_out[-1] / held:.4f} held out)" if held else ""
        logger.info(
            f"{grid or 'Iteration'} {done}/{each}: {measure} "
            f"{history.log_likelihood[-1] / tokens:.4f} a token{check}{left}",
            extra={"progress": progress},
        )

    return report
