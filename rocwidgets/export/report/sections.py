"""Which figures and tables the data calls for, and the paragraph on methods."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.marked_points import place_of
from rocwidgets.core.cohort_names import cohort_name
from rocwidgets.core.formatting import percent, plural
from rocwidgets.core.table import Cell, Table
from rocwidgets.export.report.figures import MOST_DRAWN
from rocwidgets.export.report.variants import variant
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.probabilities import kind_in_use
from rocwidgets.inference.sampling import real_rows
from rocwidgets.plots.risks import with_risks
from rocwidgets.plots.views import VIEWS, CurvePlot
from rocwidgets.sources.kinds import LLR
from rocwidgets.tables import probabilities
from rocwidgets.tables.cohorts import audit_words
from rocwidgets.tables.decision import zones_table
from rocwidgets.tables.outcome import is_weighted
from rocwidgets.tables.paper import RATES, interval_table, listed
from rocwidgets.tables.series import bootstrap_table, classifier_table, measure_table


def to_draw(analysis: Analysis) -> Analysis:
    """`analysis`, or from a crowd of classifiers only the active one and those of highest AUC."""
    if analysis.across_cohorts or len(analysis.shown()) <= MOST_DRAWN:
        return analysis
    ranked = sorted(analysis.shown(), key=lambda it: (it.name != analysis.active, -it.curve.auc))
    return variant(analysis, selected=[series.name for series in ranked[:MOST_DRAWN]])


def views_of(analysis: Analysis, tab: str) -> tuple[list[str], list[str]]:
    """Return the two views beside the slider, and the further ones. Both heed the open `tab`."""
    of_curves = isinstance(VIEWS[tab].draw, CurvePlot)
    wanted = {
        "calibration": with_risks(analysis),
        "benefit": with_risks(analysis),
        "cohorts": analysis.cohort_points,
        "classes": VIEWS["classes"].applies(analysis),
    }
    further = [view for view, applies in wanted.items() if applies]
    further += [tab] * (not of_curves and tab not in wanted)
    return ["roc", tab if of_curves else "det"], further


def tables_of(analysis: Analysis, drawn: Analysis) -> Iterator[tuple[str, Table]]:
    """Each table that stays as it is when the slider moves, after its title."""
    apart = analysis.cohorts is not None and not analysis.across_cohorts
    where = f" in {cohort_name(analysis.cohort)}" * apart
    if analysis.across_cohorts:
        repeated: tuple[str, ...] = ("auc", "threshold")
    else:
        # Over separate folds that table has a mean AUC, and no interval.
        repeated = ("positives", "negatives", *["auc"] * analysis.scene.averaging.merged)
        table = classifier_table(analysis)
        rows = {series: table.rows[series] for series in listed(analysis)}
        notes = [note for note in table.notes if note not in analysis.results.notes]
        if analysis.prior is not None and MEASURES[analysis.chosen_rule.merit].follows_prior:
            notes.append(f"The last column is at a prior of {percent(analysis.prior)}.")
        yield f"Classifiers{where}", Table(table.headings, rows, notes)
    table = interval_table(analysis)
    headings = {key: cell for key, cell in table.headings.items() if key not in repeated}
    if analysis.points or not analysis.problem:
        yield f"Rates at the chosen threshold{where}", replace(table, headings=headings)
    if analysis.marked_points:
        yield "Marked points", _marked_table(analysis.marked_points)
    if analysis.show_zones:
        yield "Ruling out and ruling in", zones_table(analysis)
    kinds = [kind_in_use(case, analysis.likelihood_ratios) for case in analysis.cases]
    if analysis.partial_area or LLR in kinds:
        jobs.FURTHER_MEASURES.request(analysis, wait=True)
        yield f"Further measures{where}", measure_table(analysis)
    if analysis.show_bootstrap:
        jobs.BOOTSTRAP.request(analysis, wait=True)
        yield f"Bootstrap intervals{where}", bootstrap_table(analysis)
    if with_risks(drawn):
        probabilities.CALIBRATIONS.request(drawn, wait=True)
        yield f"Calibration{where}", probabilities.calibration_table(drawn)
    if analysis.recalibration and analysis.tune_on is not None:
        probabilities.RECALIBRATION.request(analysis, wait=True)
        yield "After recalibration", probabilities.recalibration_table(analysis)


def audit(across: Analysis) -> tuple[list[str], list[str]]:
    """Whether the cohorts differ, as the Compare panel says it."""
    if len(across.cohort_points) < 2:
        return [], []
    jobs.COHORT_AUDIT.request(across, wait=True)
    return audit_words(across)


def _marked_table(points: Mapping[str, Any]) -> Table:
    rows = {}
    for name, rates in points.items():
        fpr, tpr = place_of(rates)
        values = {"tpr": tpr, "specificity": 1 - fpr}
        rows[name] = {"name": Cell(name, name)} | {
            k: Cell(v, percent(v)) for k, v in values.items()
        }
    headings = {key: Cell(key, RATES[key]) for key in ("tpr", "specificity")}
    notes = ["These rates were given, not counted from the data."]
    return Table({"name": Cell("name", "Point")} | headings, rows, notes)


def methods_words(analysis: Analysis) -> list[str]:
    """The size of the data, how it was counted, and by which version."""
    cases = [case for _, case in analysis.cohort_cases]
    sizes = [real_rows(case.source, case.target) for case in cases]
    positives, negatives = map(sum, zip(*sizes, strict=True))
    cohorts = f" in {plural(len(cases), 'cohort')}" if analysis.cohorts else ""
    curve, others = analysis.case.curve, len(analysis.results.classes) - 1
    said = [
        f"The data has {plural(positives + negatives, 'case')}{cohorts}: "
        f"{plural(positives, 'positive')} (class {analysis.target}) and "
        f"{plural(negatives, 'negative')}" + (" (all other cases)." if others > 1 else "."),
        f"A case is flagged when its score is at or {'below' if curve.lower else 'above'} the "
        "threshold.",
    ]
    if any(map(is_weighted, cases)):
        said.append("Cases are weighted: the matrix holds sums of weights, and rates follow them.")
    if folds := analysis.source.outline.folds:
        mean = f", as the mean of {curve.repeats} repeats" if curve.repeats > 1 else ""
        said.append(f"The scores come from {plural(len(folds), 'fold')}, counted together{mean}.")
        if not analysis.scene.averaging.merged:
            said.append(f"The curves keep the folds apart. {analysis.scene.averaging.estimates}")
    if analysis.prior is not None:
        said.append(
            f"Precision, NPV, net benefit and cost are at a prior of {percent(analysis.prior)}. "
            "Counts and calibration are at the data's own share of positives."
        )
    said += [
        "The AUC is the chance that a positive is ranked ahead of a negative: 0.5 is guessing, and "
        "1 is perfect.",
        *analysis.results.notes,
        f"Made with rocwidgets {version('rocwidgets')}.",
    ]
    return said
