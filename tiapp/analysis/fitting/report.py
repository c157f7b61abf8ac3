"""A fit as one self-contained HTML page."""

from typing import TYPE_CHECKING

from tiapp.analysis.fitting import listings, methods
from tiapp.analysis.fitting.labels import data_files, model_label
from tiapp.analysis.fitting.sections import Part, Sections
from tiapp.templates import render
from tiapp.version import VERSION
from tiapp.words import counted

if TYPE_CHECKING:
    from tiapp.analysis.fitting.fits import Fits
    from tiapp.analysis.fitting.recovery import Recovery

REPORT_FILE = "report.html"
_PLOTTED = 3  # models
_MOST_FILES = 2  # in the heading; Method names them all
_MOST_ROWS = 100  # of a table; the CSV files have the rest


def report(fits: "Fits", recovery: "Recovery | None") -> str:
    """The best model in full, and the other models' tables folded away."""
    from tiapp.charts.figure import bare_svg  # matplotlib is slow to import

    ranked = list(fits.comparison["model"])
    laid_out = Sections(fits, ranked[:_PLOTTED], recovery)
    sections = {title: laid_out.parts(title) for title in laid_out.titles if ranked}
    others = [name for name in ranked[1:] if fits.results[name].candidate.free]
    folded = {
        "Estimates": {name: _estimates(fits, name) for name in others},
        "Recovery": {
            name: [Part("", table=listings.recovered(fits, recovery, name))]
            for name in others
            if recovery and name in set(recovery.samples["model"])
        },
    }
    return render(
        "fit.html",
        fits=fits,
        version=VERSION,
        scope=f"{counted(len(fits.models), 'model')} fitted to {_whom(fits)}",
        warnings=methods.warnings(fits),
        sections={title: parts for title, parts in sections.items() if parts},
        folded=folded,
        most_rows=_MOST_ROWS,
        model_label=model_label,
        svg=bare_svg,
    )


def _whom(fits: "Fits") -> str:
    lone = len(fits.subjects) == 1
    whom = f"subject {fits.subjects[0]}" if lone else counted(len(fits.subjects), "subject")
    files = data_files(fits.trials.file_names, _MOST_FILES)
    return f"{whom} from {files}" if files else whom


def _estimates(fits: "Fits", model: str) -> list[Part]:
    main = listings.population if fits.subjects[1:] else listings.estimates
    parts = [Part("", table=main(fits, model), caution=fits.caution(model))]
    if len(fits.differences):
        parts.append(Part("Differences between groups", table=listings.differences(fits, model)))
    return parts
