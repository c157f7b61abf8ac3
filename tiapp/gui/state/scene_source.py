"""One agent's session, as a source of scenes."""

import threading
from contextlib import suppress

from tiapp.charts import Raster
from tiapp.design import Design, run_key
from tiapp.design.edits import inspected_design, inspected_group
from tiapp.engine import Cancelled, ModelError, Script, Session
from tiapp.engine.cancellation import Cancel, cancel_after
from tiapp.engine.story import tell
from tiapp.gui.state.scene import Run, Scene
from tiapp.gui.tasks import Job

RASTER_TRIALS = 8  # in a scrolling raster

_PLAIN_TRIALS = 3000  # a run longer than this is worth compiling for
_PLAIN_SECONDS = 1.0
_PREFETCH_SECONDS = 4.0
_PREFETCH_VALUES = 12_000_000


class SceneSource:
    """Makes a design's scenes. `scene` and `prefetch` may run at once on two threads."""

    def __init__(
        self, design: Design, script: Script | None, session: Session | None = None
    ) -> None:
        self.design, self.script, self.session = design, script, session
        self.model = inspected_design(design).model.declaration
        self._key = run_key(design), inspected_group(design)
        self._opening = threading.Lock()
        self._run: Run | None = None
        self._rasters: dict[int, Raster] = {}

    def runs(self, design: Design, script: Script | None) -> bool:
        """Whether `design` gives the very trials of this source."""
        return script is self.script and (run_key(design), inspected_group(design)) == self._key

    def open(self) -> Session:
        with self._opening:
            if self.session is None:
                self.session = Session(self.design, self.script)
            return self.session

    def run(self) -> Run:
        session, run = self.open(), self._run
        if run is None or (run.history is not session.history or run.source is not self.design):
            run = self._run = Run(session, self.design)
        return run

    def scene(self, trial: int, cancel: Cancel, raster_trials: int = 1) -> Scene:
        session = self.open()
        with suppress(ModelError):  # the run ends there, and its last scene says why
            session.extend_to(min(trial, session.limit), cancel)
        trial, model = max(0, min(trial, session.length)), session.model
        wanted = (
            range(max(1, trial - raster_trials + 1), trial + 1) if model.has_raster else range(0)
        )
        rasters = {each: self._rasters[each] for each in wanted if each in self._rasters}
        for each in (*(each for each in wanted[:-1] if each not in rasters), trial):
            frame = session.frame(each, cancel)
            if model.has_raster and each:
                rasters[each] = model.raster(frame.in_series)
        self._rasters = rasters
        return Scene(
            self.run(),
            frame,
            model.explain(frame.in_series) if trial else None,
            model.rules(frame.in_series.before),
            tuple(rasters[each] for each in wanted),
            model.network_diagram(frame.in_series) if model.has_diagram else None,
            story=tell(session, frame) if trial else None,
        )

    def prefetch(self, job: Job) -> None:
        """Run ahead, so that the timeline shows the whole run unless it is very long."""
        session = self.open()
        values = max(1, len(session.model.variables) * len(session.design.series.names))
        _run_ahead(session, _PLAIN_TRIALS, _PLAIN_SECONDS, job)
        if not (session.finished or job.is_set()):
            job.partial(None)
            session.compile()
            _run_ahead(
                session, max(_PREFETCH_VALUES // values, 2 * session.length), _PREFETCH_SECONDS, job
            )


def _run_ahead(session: Session, trials: int, seconds: float, job: Job) -> None:
    with suppress(ModelError, Cancelled):
        session.extend_to(min(trials, session.limit), cancel_after(seconds, job))
