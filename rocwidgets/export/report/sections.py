"""Which figures and tables the data calls for, and the paragraph on methods."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from importlib.metadata import version
from typing import Any

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.marked_points import place_of
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.export.report.figures import MOST_DRAWN
from rocwidgets.export.report.variants import variant
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.probabilities.score_kinds import kind_in_use
from rocwidgets.plots.risks import with_risks
from rocwidgets.plots.views import VIEWS, CurvePlot
from rocwidgets.sources.kinds import LLR
from rocwidgets.tables import probabilities
from rocwidgets.tables.cohort_table import audit_words
from rocwidgets.tables.comparisons import comparison_words
from rocwidgets.tables.decision import zones_table
from rocwidgets.tables.outcome import is_weighted
from rocwidgets.tables.paper import HELD_OUT, RATES, interval_table, listed
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import bootstrap_table, classifier_table, measure_table
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import percent, shortened
from rocwidgets.text.table import Cell, Table

# Five classifiers make ten pairs.
_MOST_COMPARED = 5


def to_draw(analysis: Analysis) -> Analysis:
    """Return `analysis` with no more classifiers than a figure can show."""
    return analysis if analysis.across_cohorts else _leading(analysis, MOST_DRAWN)


def _leading(analysis: Analysis, most: int) -> Analysis:
    """Return `analysis`, or from a crowd only the active classifier and those of highest AUC."""
    if len(analysis.shown()) <= most:
        return analysis
    ranked = sorted(
        analysis.shown(), key=lambda series: (series.name != analysis.active, -series.curve.auc)
    )
    return variant(analysis, selected=[series.name for series in ranked[:most]])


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
    if not of_curves and tab not in wanted:
        further.append(tab)
    return ["roc", tab if of_curves else "det"], further


def tables_of(analysis: Analysis, drawn: Analysis) -> Iterator[tuple[str, Table]]:
    """Each table that stays as it is when the slider moves, after its title."""
    apart = analysis.cohorts is not None and not analysis.across_cohorts
    where = f" in {cohort_name(analysis.cohort)}" if apart else ""
    if analysis.across_cohorts:
        repeated: tuple[str, ...] = ("auc", "threshold")
    else:
        repeated = ("positives", "negatives")
        # Over separate folds the first table has a mean AUC, and no interval.
        if analysis.scene.averaging.merged:
            repeated += ("auc",)
        table = classifier_table(analysis)
        rows = {series: table.rows[series] for series in listed(analysis)}
        notes = own_notes(analysis, table)
        if analysis.prior is not None and MEASURES[analysis.chosen_rule.merit].follows_prior:
            notes.append(f"The last column is at a prior of {percent(analysis.prior)}.")
        yield f"Classifiers{where}", Table(table.headings, rows, notes)
    if analysis.points or not analysis.problem:
        yield f"Rates at the chosen threshold{where}", _rates_table(analysis, repeated)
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


def own_notes(analysis: Analysis, table: Table) -> list[str]:
    """Return a table's scope and notes, less those that "What was counted" gives."""
    notes = dict.fromkeys([*scope_note(analysis), *table.notes])
    return [note for note in notes if note not in analysis.results.notes]


@dataclass(frozen=True)
class _WithHeldOut(Cell):
    """A rate and its interval, with its held-out value below them."""

    held_out: str = ""

    def __html__(self) -> str:
        return f"{super().__html__()} <small>held out {escape(self.held_out)}</small>"


def _rates_table(analysis: Analysis, repeated: Sequence[str]) -> Table:
    """Return the paper's table without the `repeated` columns, and narrow enough for a page."""
    table = interval_table(analysis)
    rows = {}
    for case, row in table.rows.items():
        rows[case] = dict(row)
        for key, column in HELD_OUT.items():
            if not math.isnan(row[column].value):
                rows[case][key] = _WithHeldOut(**vars(row[key]), held_out=row[column].text)
    hidden = (*repeated, *HELD_OUT.values())
    headings = {key: cell for key, cell in table.headings.items() if key not in hidden}
    return Table(headings, rows, table.notes)


def grounds(analysis: Analysis, verdict: str) -> list[str]:
    """Return how the threshold came about, and how far to trust its counts."""
    decision = analysis.decision()
    sentences = [decision.in_words]
    if standing := decision.limit_standing():
        sentences.append(standing[0])
    trivial = decision.on(decision.tuning).point.in_words
    if trivial and not decision.by_hand and isinstance(decision.rule, LowestCost):
        sentences.append(f"At these costs, it is cheapest to {trivial}.")
    row = rate_row(decision, decision.tuning, ["tpr", "specificity"], held_out=True)
    if row.held_out and not trivial:
        sensitivity = row.held_out["tpr"].text
        specificity = row.held_out["specificity"].text
        sentences.append(
            f"That flatters the counts there. On held-out rows, the sensitivity is {sensitivity} "
            f"and the specificity {specificity}."
        )
    if analysis.active not in analysis.verdict.best:
        sentences.append(verdict)
    return sentences


@dataclass(frozen=True)
class Tests:
    """A question, what the tests find on it, and the notes on those."""

    question: str
    findings: Sequence[str] = ()
    notes: Sequence[str] = ()


def cohort_tests(across: Analysis) -> Tests:
    """Return whether the cohorts differ, as the Compare panel says it."""
    question = "Do the cohorts differ?"
    if len(across.cohort_points) < 2:
        return Tests(question)
    jobs.COHORT_AUDIT.request(across, wait=True)
    return Tests(question, *audit_words(across))


def classifier_tests(analysis: Analysis, verdict: str) -> Tests:
    """Return the `verdict` under the rule, and whether the classifiers' AUCs differ."""
    question = "Do the classifiers differ?"
    if len(analysis.selected) < 2:
        return Tests(question)
    if analysis.across_cohorts:
        analysis = variant(analysis, across="classifiers")
    compared = _leading(analysis, _MOST_COMPARED)
    findings: list[str] = []
    notes: list[str] = []
    if len(compared.cases) > 1:
        jobs.COMPARISONS.request(compared, wait=True)
        findings, notes = comparison_words(compared)
    if analysis.cohorts is not None:  # The verdict may be of other rows.
        findings = [f"In {shortened(cohort_name(analysis.cohort))}: {each}" for each in findings]
    if compared is not analysis:
        notes.append(
            f"The AUCs are those of {analysis.active} and of the {_MOST_COMPARED - 1} highest "
            f"among {len(analysis.selected)}. The p-values do not allow for that choice."
        )
    return Tests(question, [verdict, *findings] if verdict else findings, notes)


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
    """Return how the cases were counted, and by which version."""
    curve = analysis.case.curve
    side = "below" if curve.lower else "above"
    sentences = [f"A case is flagged when its score is at or {side} the threshold."]
    if any(is_weighted(case) for _, case in analysis.cohort_cases):
        sentences.append(
            "Cases are weighted: the matrix holds sums of weights, and rates follow them."
        )
    if analysis.source.outline.folds:
        mean = f", as the mean of {curve.repeats} repeats" if curve.repeats > 1 else ""
        sentences.append(f"The folds are counted together{mean}.")
        if not analysis.scene.averaging.merged:
            sentences.append(
                f"The curves keep the folds apart. {analysis.scene.averaging.estimates}"
            )
    if analysis.prior is not None:
        sentences.append(
            f"Precision, NPV, net benefit and cost are at a prior of {percent(analysis.prior)}. "
            "Counts and calibration are at the data's own share of positives."
        )
    sentences += [
        "The AUC is the chance that a positive is ranked ahead of a negative: 0.5 is guessing, and "
        "1 is perfect.",
        f"Made with rocwidgets {version('rocwidgets')}.",
    ]
    return sentences
