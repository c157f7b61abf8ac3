"""A fit laid out for reading. The window shows a section at a time, and the report all of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from tiapp.analysis.fitting import listings, methods, plots
from tiapp.analysis.fitting.candidates import title_of
from tiapp.analysis.fitting.labels import model_label, number_titles
from tiapp.analysis.fitting.listings import Listing
from tiapp.charts import Chart

if TYPE_CHECKING:
    from tiapp.analysis.fitting.fits import Fits
    from tiapp.analysis.fitting.recovery import Recovery


@dataclass(frozen=True, eq=False)
class Part:
    title: str
    about: str = ""  # how to read it
    table: Listing | None = None
    charts: Sequence[Chart] = ()
    caution: str = ""
    prose: Sequence[str] = ()  # paragraphs


@dataclass(frozen=True, eq=False)
class Sections:
    """Details are of the first of `models`, and plots of behaviour show them all."""

    fits: "Fits"
    models: Sequence[str]
    recovery: "Recovery | None" = None

    @property
    def titles(self) -> list[str]:
        return [title for title in self._makers if title != "Rule stacks" or len(self.fits.stacks)]

    def parts(self, title: str) -> list[Part]:
        return list(self._makers[title]())

    @property
    def _makers(self) -> dict[str, Callable[[], Iterator[Part]]]:
        return {
            "Comparison": self._comparison,
            "Estimates": self._estimates,
            "Checks": self._checks,
            "Subjects": self._subjects,
            "Rule stacks": self._stacks,
            "Recovery": self._recovery,
            "Method": self._method,
        }

    def _comparison(self) -> Iterator[Part]:
        fits = self.fits
        measure = "frequency" if fits.subjects[1:] else "probability"
        about = (
            f"The best by {measure} is first, and the other measures may disagree. A model is of "
            "interest only if it beats the baselines, which learn nothing."
        )
        charts = [plots.selection_chart(fits.comparison, len(fits.subjects))]
        charts += [plots.against_chance(fits.fits)] if fits.models else []
        yield Part("", about, listings.comparison(fits), charts)

    def _estimates(self) -> Iterator[Part]:
        fits, model = self.fits, self.models[0]
        is_best = model == fits.comparison["model"][0]  # so its caution is beside the headline
        title, caution = model_label(model), "" if is_best else fits.caution(model)
        if not fits.results[model].candidate.free:
            yield Part(title, "It has no parameter to estimate.")
            return
        own = Part(f"{title}: this subject", "", listings.estimates(fits, model), caution=caution)
        if len(fits.subjects) == 1:
            yield own
        if len(fits.choices) == 1:
            return
        if len(fits.differences):
            about = (
                "An interval that excludes 0 is evidence that the groups differ. The intervals "
                "are not corrected for their number."
            )
            table = listings.differences(fits, model)
            yield Part(f"{title}: differences between groups", about, table)
        groups = dict(zip(fits.choices.agents, fits.choices.groups, strict=True))
        titles = number_titles(fits.results[model].candidate)
        yield Part(
            f"{title}: the population",
            "The mean of each parameter in the population from which these subjects came.",
            listings.population(fits, model),
            plots.population_charts(fits.population, fits.estimates, groups, model, titles),
            caution if fits.subjects[1:] else "",
        )
        if fits.subjects[1:]:
            about = (
                "Estimates, with 95% intervals. Each draws on the other subjects, so it is "
                "steadier than the subject’s own most likely value."
            )
            yield replace(own, title=f"{title}: each subject", about=about, caution="")

    def _checks(self) -> Iterator[Part]:
        fits, models = self.fits, list(self.models)
        about = (
            "The best of several models can still be wrong. Here a fitted model meets the same "
            "boards but makes its own choices. If it is right, it scores as the subjects did."
        )
        if len(set(fits.choices.groups)) > 1:
            about += " These checks pool all the subjects, groups and phases."
        elif len(fits.choices) > 1:
            about += " These checks pool all the subjects and phases."
        missed = listings.misses(fits, models[:1])
        yield Part("Choosing freely", about, None, fits.check_charts(models))
        if missed.rows:
            yield Part(f"Where {title_of(models[0])} fails", "", missed)
        elif len(fits.checks):
            yield Part("", f"{title_of(models[0])} passes every check.")
        about = "An easier test: the model is told what the subject chose on each trial before."
        yield Part("Fitted and observed", about, None, fits.fitted_charts(models))

    def _subjects(self) -> Iterator[Part]:
        fits, model = self.fits, self.models[0]
        if len(fits.subjects) == 1:
            yield Part("Every model’s most likely values", "", listings.most_likely(fits))
            return
        if fits.models:
            about = "Each subject is fitted alone here, so a short record may name the wrong model."
            charts = plots.subject_charts(fits.fits)
            yield Part("Each subject’s best model", about, listings.most_likely(fits), charts)
        yield Part(f"Each subject under {title_of(model)}", "", listings.most_likely(fits, model))

    def _stacks(self) -> Iterator[Part]:
        about = " ".join(self.fits.stack_notes)
        yield Part("", about, None, [plots.stack_chart(self.fits.stacks)])
        yield Part("", "", listings.stacks(self.fits))

    def _recovery(self) -> Iterator[Part]:
        fits, recovery, model = self.fits, self.recovery, self.models[0]
        if not recovery:
            return
        about = (
            "Each row is a model that made simulated subjects, and shows which model the fit "
            "then named. Models that are often mistaken for each other cannot be told apart in "
            "one subject by these trials."
        )
        own = replace(recovery, samples=recovery.samples[recovery.samples["model"] == model])
        confusion, *charts = own.charts()
        yield Part("Models", about, None, [confusion])
        table, title = listings.recovered(fits, recovery, model), f"{title_of(model)}’s parameters"
        if table.rows:
            names = map(table.columns[0].text, range(table.rows))
            charts = [replace(c, title=name) for c, name in zip(charts, names, strict=True)]
            yield Part(title, "", table, charts)
        else:
            yield Part(title, "It was not among the models simulated.")

    def _method(self) -> Iterator[Part]:
        about = "Written from what was done in this fit, for you to adapt."
        yield Part("", about, prose=methods.methods(self.fits, self.recovery))
        if self.fits.source:
            yield Part("Data", prose=[self.fits.source])
        if reasons := methods.left_out(self.fits):
            yield Part("Models that were not fitted", prose=reasons)
