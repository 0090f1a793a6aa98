"""One HTML file for readers without Python, from the same plots and tables as the screen."""

from dataclasses import dataclass, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from rocwidgets.analysis import Analysis, Scene, lock_of, scene_of
from rocwidgets.analysis.calls import shortest_call
from rocwidgets.export.arguments import as_analysis
from rocwidgets.export.report import sections
from rocwidgets.export.report.classes import class_section
from rocwidgets.export.report.figures import report_figures
from rocwidgets.export.report.slider import Slider
from rocwidgets.export.report.small_cohorts import MIN_COHORT_SIZE, without_small_cohorts
from rocwidgets.export.report.variants import variant, with_drawable_classifiers
from rocwidgets.inference.decisions.rate_rows import profit_keys
from rocwidgets.results import Cohorts, Results
from rocwidgets.sources.problems import warn
from rocwidgets.tables.cohort_table import cohort_table
from rocwidgets.tables.paper import counted_paragraphs
from rocwidgets.text.table import Table


def report(
    analysis: Analysis | Results | Cohorts,
    path: str | PathLike[str],
    *,
    title: str | None = None,
    min_cohort_size: int = MIN_COHORT_SIZE,
) -> Path:
    """Write the decision, the figures and the tables to one HTML file that opens offline.

    Parameters
    ----------
    analysis : Analysis, Results or Cohorts
        An explorer is an `Analysis`. Results are taken at the default settings.
    path : str or path
        Ends in ".html" or ".htm". A file that is there is replaced.
    title : str, default None
        The heading; None names the target.
    min_cohort_size : int, default 20
        A cohort with fewer cases, or clusters, is withheld, as each person's label and score could
        be read from it. The whole report is then made without its rows, and says so. 0 shows all.

    Returns
    -------
    pathlib.Path
        The file.

    Raises
    ------
    ValueError
        If no classifier is selected, or `path` ends otherwise.
    ModuleNotFoundError
        Without matplotlib, which the `plot` extra has.

    Warns
    -----
    DataWarning
        If a cohort is withheld. It also says whether that changes the threshold.

    Examples
    --------
    >>> import tempfile
    >>> results = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     page = rw.report(results, f"{folder}/report.html").read_text(encoding="utf-8")
    >>> "Of 4 cases, 1 is flagged, and 1 of 2 positives is missed." in page
    True
    """
    analysis = as_analysis(analysis, "report")
    file = Path(path).expanduser()
    if file.suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            f"path must end in .html, not be {file.name!r}. For a PDF, print that from a browser."
        )
    if type(min_cohort_size) is not int or min_cohort_size < 0:
        raise ValueError(f"min_cohort_size must be a whole number from 0, not {min_cohort_size!r}.")
    page = make_report(analysis, title, min_cohort_size)
    file.write_bytes(page.content)
    if page.warning:
        warn(page.warning)
    return file


@dataclass(frozen=True)
class Report:
    """The contents of the file, and what its author should know of them."""

    content: bytes
    warning: str | None


def make_report(
    analysis: Analysis, title: str | None = None, min_cohort_size: int = MIN_COHORT_SIZE
) -> Report:
    """Make the report without writing it."""
    with lock_of(analysis):
        if not analysis.selected:
            raise ValueError("No classifier is selected, so there is nothing to report.")
        shareable = without_small_cohorts(analysis, min_cohort_size)
        contents = {
            "title": _default_title(analysis) if title is None else title,
            "classifier": analysis.active,
            "target": scene_of(analysis).source.outline.positive_name(analysis.target),
            "withheld": shareable.notice,
            "has_results": shareable.analysis is not None,
        }
        # Only the shareable analysis may be read from here on.
        if shareable.analysis is not None:
            open_tab = getattr(analysis, "view", "det")  # Only an explorer has tabs.
            contents |= _results(shareable.analysis, open_tab)
        return Report(_template().render(contents).encode(), shareable.warning)


def _default_title(analysis: Analysis) -> str:
    if follow_up := scene_of(analysis).source.outline.follow_up:
        return f"Predicting the {follow_up.event_by(analysis.target)}"
    if isinstance(analysis.target, str):
        return f"Detecting “{analysis.target}”"
    return f"Detecting class {analysis.target}"


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html")


def _results(analysis: Analysis, open_tab: str) -> dict[str, Any]:
    """Return the variables of `page.html` that hold results."""
    scene = scene_of(analysis)
    slider = None if scene.problem else Slider(scene)
    drawn = with_drawable_classifiers(analysis)
    if profit_keys(scene.case) and open_tab != "gains":
        drawn = variant(drawn, gains_measure="profit")
    main_views, further_views = sections.views_of(scene, open_tab)
    verdict = scene.verdict.in_words()
    cohorts = None
    tests = [sections.classifier_tests(analysis, verdict)]
    if scene.cohorts is not None:
        across = analysis if scene.across_cohorts else variant(analysis, across="cohorts")
        cohorts = _cohort_table(scene_of(across), slider)
        tests.insert(0, sections.cohort_tests(across))
    return {
        "problem": scene.problem_in_python,
        "slider": slider,
        "grounds": sections.grounds(scene, verdict) if slider else [],
        "cohorts": cohorts,
        "classes": class_section(analysis, main_views),
        "tests": [section for section in tests if section.findings],
        "figures": report_figures(drawn, main_views, slider),
        "further_figures": report_figures(drawn, further_views, None),
        "drawn": len(drawn.selected),
        "selected": len(scene.selected),
        "tables": list(sections.tables_of(analysis, drawn)),
        "counted": counted_paragraphs(scene),
        "methods": sections.methods_words(scene),
        "call": shortest_call(variant(analysis)),
    }


def _cohort_table(scene: Scene, slider: Slider | None) -> Table:
    table = cohort_table(scene)
    table = replace(table, notes=sections.table_notes(scene, table))
    return slider.with_live_rates(table) if slider else table
