"""Which figures and tables the data calls for, and the paragraph on methods."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from importlib.metadata import version

from rocwidgets.analysis import Analysis, Scene, jobs, scene_of
from rocwidgets.analysis.case_jobs import CHANGES
from rocwidgets.analysis.class_jobs import MACRO_COMPARISONS
from rocwidgets.analysis.jobs import request_answers
from rocwidgets.analysis.marked_points import MarkedPoints, place_of
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.export.report.variants import variant, with_leading_classifiers
from rocwidgets.inference.decisions.rate_rows import profit_keys, rate_row
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.probabilities.score_kinds import kind_in_use
from rocwidgets.plots.recalibration import RECALIBRATION, recalibrates
from rocwidgets.plots.risks import with_risks
from rocwidgets.plots.scope import set_priors_words
from rocwidgets.plots.views import VIEWS, CurvePlot
from rocwidgets.sources.scores import LLR
from rocwidgets.tables import probabilities
from rocwidgets.tables.changes import change_words
from rocwidgets.tables.cohort_table import audit_findings
from rocwidgets.tables.comparisons import comparison_words
from rocwidgets.tables.order import in_screen_order
from rocwidgets.tables.outcome import is_weighted
from rocwidgets.tables.paper import HELD_OUT, interval_table, listed_series
from rocwidgets.tables.scope import scope_note
from rocwidgets.tables.series import bootstrap_table, classifier_table, measure_table
from rocwidgets.tables.zones import zones_table
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import percent
from rocwidgets.text.table import Cell, Table

# Five classifiers make ten pairs.
_MOST_COMPARED = 5


def views_of(scene: Scene, open_tab: str) -> tuple[list[str], list[str]]:
    """Return the two views beside the slider, and the further ones. Both heed the `open_tab`."""
    has_risks = bool(with_risks(scene)) or recalibrates(scene)
    is_called_for = {
        "calibration": has_risks,
        "benefit": has_risks,
        "cohorts": bool(scene.cohort_points),
        # These two stand in the section on all classes.
        "classes": False,
        "confusion": False,
    }
    further = [view for view, called_for in is_called_for.items() if called_for]
    is_curve = isinstance(VIEWS[open_tab].draw, CurvePlot)
    main = ["gains", "roc"] if profit_keys(scene.case) else ["roc", open_tab if is_curve else "det"]
    if open_tab not in (*main, *is_called_for, "det"):
        further.append(open_tab)
    return main, further


def tables_of(analysis: Analysis, drawn: Analysis) -> Iterator[tuple[str, Table]]:
    """Yield the title of each table that the slider does not change, and that table.

    `drawn` is the analysis of the figures, which may have fewer classifiers.
    """
    scene = scene_of(analysis)
    in_one_cohort = scene.cohorts is not None and not scene.across_cohorts
    where = f" in {cohort_name(scene.cohort)}" if in_one_cohort else ""
    if scene.across_classifiers:
        yield f"Classifiers{where}", _classifier_table(scene)
    if scene.points or not scene.problem:
        yield f"Rates at the chosen threshold{where}", _rates_table(scene)
    if scene.marked_points:
        yield "Marked points", _marked_table(scene.marked_points)
    if scene.show_zones:
        yield "Zones for ruling out and ruling in", zones_table(scene)
    kinds = [kind_in_use(case, scene.likelihood_ratios) for case in scene.cases]
    if scene.partial_area or LLR in kinds:
        answers = request_answers(analysis, [jobs.FURTHER_MEASURES], wait=True)
        yield f"Further measures{where}", measure_table(scene, answers)
    if scene.show_bootstrap:
        answers = request_answers(analysis, [jobs.BOOTSTRAP], wait=True)
        yield f"Bootstrap intervals{where}", bootstrap_table(scene, answers)
    if recalibrates(scene):
        answers = request_answers(analysis, [RECALIBRATION], wait=True)
        table = probabilities.recalibration_table(scene, answers)
        yield "Calibration before and after recalibration", table
        if table.rows:
            return  # Beside it, the figures of the cohort that fitted would pass for "before".
    if with_risks(scene_of(drawn)):
        answers = request_answers(drawn, [probabilities.CALIBRATIONS], wait=True)
        table = probabilities.calibration_table(scene_of(drawn), answers)
        yield f"Calibration{where}", in_screen_order(scene, table)


def table_notes(scene: Scene, table: Table) -> list[str]:
    """Return a table's scope and notes, less those that "What was counted" gives."""
    notes = dict.fromkeys([*scope_note(scene), *table.notes])
    return [note for note in notes if note not in scene.results.notes]


def _classifier_table(scene: Scene) -> Table:
    """Return the screen's table of classifiers, with only the selected ones."""
    table = classifier_table(scene)
    listed = set(listed_series(scene))
    rows = {series: row for series, row in table.rows.items() if series in listed}
    notes = table_notes(scene, table)
    if scene.prior is not None and MEASURES[scene.chosen_rule.merit].follows_prior:
        notes.append(f"The last column is at a prevalence of {percent(scene.prior)}.")
    return Table(table.headings, rows, notes)


@dataclass(frozen=True)
class _WithHeldOut(Cell):
    """A rate and its interval, with its held-out value below them."""

    held_out: str = ""

    def __html__(self) -> str:
        return f"{super().__html__()} <small>held out {escape(self.held_out)}</small>"


def _columns_given_elsewhere(scene: Scene) -> list[str]:
    if scene.across_cohorts:
        return ["auc", "threshold"]
    if scene.averaging.merged:
        return ["positives", "negatives", "auc"]
    # Over separate folds the table of classifiers has a mean AUC, and no interval.
    return ["positives", "negatives"]


def _rates_table(scene: Scene) -> Table:
    """Return the paper's table, made narrow enough for a page."""
    table = in_screen_order(scene, interval_table(scene))
    rows = {}
    for case, row in table.rows.items():
        rows[case] = dict(row)
        for key, column in HELD_OUT.items():
            if column in row and not math.isnan(row[column].value):
                rows[case][key] = _WithHeldOut(**vars(row[key]), held_out=row[column].text)
    hidden = (*_columns_given_elsewhere(scene), *HELD_OUT.values())
    headings = {key: cell for key, cell in table.headings.items() if key not in hidden}
    return Table(headings, rows, table.notes)


def grounds(scene: Scene, verdict: str) -> list[str]:
    """Return how the threshold came about, and how far to trust its counts."""
    decision = scene.decision()
    sentences = [decision.in_words]
    if standing := decision.limit_standing():
        sentences.append(standing[0])
    trivial = decision.on(decision.tuning).point.in_words
    if trivial and not decision.by_hand and isinstance(decision.rule, LowestCost):
        sentences.append(f"At these costs, it is cheapest to {trivial}.")
    keys = ["tpr", "specificity", *profit_keys(decision.tuning)]
    row = rate_row(decision, decision.tuning, keys, held_out=True)
    if row.held_out and not trivial:
        sensitivity = row.held_out["tpr"].text
        specificity = row.held_out["specificity"].text
        figures = f"the sensitivity is {sensitivity} and the specificity {specificity}"
        if profit := row.held_out.get("profit"):
            figures = f"the profit is {profit.text}, {figures}"
        sentences.append(f"That flatters the counts there. On held-out rows, {figures}.")
    if scene.active not in scene.verdict.best:
        sentences.append(verdict)
    return sentences


@dataclass(frozen=True)
class FindingsSection:
    """A question, what statistical tests find on it, and the notes on those."""

    question: str
    findings: Sequence[str] = ()
    notes: Sequence[str] = ()
    pairs: Table | None = None


def cohort_tests(across: Analysis) -> FindingsSection:
    """Return whether the cohorts differ, for an analysis whose series are its cohorts."""
    question = "Do the cohorts differ?"
    if len(across.cohort_points) < 2:
        return FindingsSection(question)
    answers = request_answers(across, [jobs.COHORT_AUDIT], wait=True)
    findings, pairs, notes = audit_findings(scene_of(across), answers)
    return FindingsSection(question, findings, notes, pairs)


def classifier_tests(analysis: Analysis, verdict: str) -> FindingsSection:
    """Return the `verdict` under the rule, and whether the classifiers' AUCs differ."""
    question = "Do the classifiers differ?"
    scene = scene_of(analysis)
    if len(scene.selected) < 2:
        return FindingsSection(question)
    if not scene.across_classifiers:
        analysis = variant(analysis, across="classifiers")
    compared = with_leading_classifiers(analysis, _MOST_COMPARED)
    findings: list[str] = []
    notes: list[str] = []
    if len(scene_of(compared).cases) > 1:
        answers = request_answers(compared, [jobs.COMPARISONS, MACRO_COMPARISONS], wait=True)
        findings, notes = comparison_words(scene_of(compared), answers)
    answers = request_answers(compared, [CHANGES], wait=True)
    changes, notes_on_changes = change_words(scene_of(compared), answers)
    findings += changes
    notes = list(dict.fromkeys([*notes, *notes_on_changes]))
    if scene.cohorts is not None:  # The verdict may be of other rows.
        cohort = cohort_name(scene.cohort)
        findings = [f"In {cohort}: {finding}" for finding in findings]
    if verdict:
        findings.insert(0, verdict)
    if compared is not analysis:
        notes.append(
            f"The AUCs are those of {scene.active} and of the {_MOST_COMPARED - 1} highest "
            f"among {len(scene.selected)}. The p-values do not allow for that choice."
        )
    return FindingsSection(question, findings, notes)


def _marked_table(points: MarkedPoints) -> Table:
    rows = {}
    for name, rates in points.items():
        fpr, tpr = place_of(rates)
        rows[name] = {
            "name": Cell(name, name),
            "tpr": Cell(tpr, percent(tpr)),
            "specificity": Cell(1 - fpr, percent(1 - fpr)),
        }
    headings = {"name": Cell("name", "Point")}
    headings |= {key: Cell(key, MEASURES[key].paper_label) for key in ("tpr", "specificity")}
    return Table(headings, rows, ["These rates were given, not counted from the data."])


def methods_words(scene: Scene) -> list[str]:
    """Return how the cases were counted, and by which version."""
    curve = scene.case.curve
    side = "below" if curve.lower else "above"
    sentences = [f"A case is flagged when its score is at or {side} the threshold."]
    if scene.has_horizons:
        sentences.append(
            "A patient is positive with the event by the horizon, and negative if followed beyond "
            "it or after a competing event. Those who were censored by then are allowed for by "
            "inverse probability of censoring weights, which the intervals take as known."
        )
    elif any(is_weighted(case) for _, case in scene.cohort_cases):
        sentences.append(
            "Cases are weighted: the matrix holds sums of weights, and rates follow them."
        )
    if profit_keys(scene.case):
        sentences.append("The profit is the sum of the flagged cases' values, whatever the costs.")
    if scene.source.outline.folds:
        mean = f", as the mean of {curve.repeats} repeats" if curve.repeats > 1 else ""
        sentences.append(f"The folds are counted together{mean}.")
        if not scene.averaging.merged:
            sentences.append(f"The curves keep the folds apart. {scene.averaging.estimates}")
    if scene.prior is not None:
        prevalence = set_priors_words(scene) if scene.has_several_targets else percent(scene.prior)
        sentences.append(
            f"Precision, NPV, net benefit and cost are at a prevalence of {prevalence}. "
            "Counts and calibration are at the data's own prevalence."
        )
    sentences += [
        "The AUC is the chance that a positive is ranked ahead of a negative: 0.5 is guessing, and "
        "1 is perfect.",
        f"Made with rocwidgets {version('rocwidgets')}.",
    ]
    return sentences
