"""Tables with a row for each series: the one on the first screen, legends, and more measures."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.scene import Series
from rocwidgets.core.rules.registry import UnreachableLimit
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.decisions.rate_rows import rate_row
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.plots.captions import costs_words
from rocwidgets.plots.glyphs import glyph
from rocwidgets.plots.layers import Line
from rocwidgets.plots.scope import partial_area_words
from rocwidgets.plots.style import color_of, dash_of
from rocwidgets.support.caching import cached
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import area_text, percent, shortened, some
from rocwidgets.text.table import Cell, Table

_NAME = {"name": Cell("name", "Classifier")}
# The measures that have a mean and an SD over folds.
_OF_FOLDS = ("auc", "eer")


@cached(1)
def described(series: Series) -> dict[str, Cell]:
    """The cells that no setting changes."""
    sample = glyph(Line([], [], color_of(series), 3, dash_of(series)), 26)
    cells = {"name": Cell(series.name, series.name, swatch=sample)}
    if lack := series.case.lacks:
        return cells | dict.fromkeys(_OF_FOLDS, Cell(math.nan, "–", lack))
    for key in _OF_FOLDS:
        measure = MEASURES[key]
        if series.averaging.merged:
            cells[key] = measure.cell(Evaluation(series.case))
        else:
            mean, sd = getattr(series.case.folds, key)
            write = area_text if key == "auc" else percent
            spread = "" if math.isnan(sd) else f"± {write(sd)}"
            cells[key] = Cell(mean, write(mean), spread, more={"sd": sd})
    return cells


@cached(1)
def _decided(series: Series, decision: Decision, badge: str, /) -> dict[str, Cell]:
    if decision.problem:
        return described(series) | {"threshold": Cell(math.nan, aside="out of reach")}
    merit = decision.rule.merit
    cells = rate_row(decision, series.case, [merit]).cells
    return described(series) | {
        "threshold": cells["threshold"],
        merit: replace(cells[merit], badge="" if decision.by_hand else badge),
    }


def classifier_table(analysis: Analysis) -> Table:
    """Every series' AUC and EER, and for those that are drawn the threshold and its merit."""
    verdict = analysis.verdict
    # The verdict is of the rows that choose, so "here" would be false of any others.
    ranked_here = bool(verdict.badge) and analysis.case == analysis.tuning_case()
    badges = dict.fromkeys(verdict.best, verdict.badge) if ranked_here else {}
    rows = {series: described(series) for series in analysis.scene.series.values()}
    for series in analysis.shown():
        decision = analysis.decision(series.case.classifier)
        rows[series] = _decided(series, decision, badges.get(series.name, ""))
    merit = MEASURES[analysis.chosen_rule.merit]
    headings = _NAME | {
        "auc": auc_heading(analysis),
        "eer": MEASURES["eer"].heading(),
        "threshold": MEASURES["threshold"].heading(),
        merit.key: merit.heading(),
    }
    return Table(headings, rows, remarks_on(analysis, rows))


def auc_heading(analysis: Analysis) -> Cell:
    """The head of the column of AUCs, which says what stands beside each."""
    words = "AUC (95% interval)" if analysis.scene.averaging.merged else "AUC of folds (± SD)"
    return replace(MEASURES["auc"].heading(), text=words)


def remarks_on(analysis: Analysis, rows: Mapping[Series, Mapping[str, Cell]]) -> list[str]:
    """The notes on the data and on the rows' AUCs, each once and with whom it concerns."""
    said_of: dict[str, list[str]] = {}
    for series, row in rows.items():
        for remark in row["auc"].notes:
            said_of.setdefault(remark, []).append(shortened(series.name))
    remarks = [*analysis.results.notes]
    remarks += [
        remark if len(whose) == len(analysis.scene.series) else f"{some(whose)}: {remark}"
        for remark, whose in said_of.items()
    ]
    return remarks


def legend_table(analysis: Analysis, drawn: Sequence[Series], keys: Sequence[str]) -> Table:
    """These measures of the series that are `drawn`, as they stand in the other tables."""
    rows = {}
    for series in drawn:
        known, asked = described(series), Evaluation(series.case, analysis.chosen_rule)
        rows[series] = {key: known.get(key) or MEASURES[key].cell(asked) for key in ("name", *keys)}
        if series.among_cohorts and analysis.decision().singles_out(series.case):
            rows[series]["name"] = Cell(series.name, f"{series.name} (chose the threshold)")
    headings, notes = _NAME | {key: MEASURES[key].heading(short=True) for key in keys}, []
    for key in keys:
        if analysis.scene.averaging.merged:
            notes += ["in brackets: 95% interval"] * (key == "auc")
        else:
            basis = "mean ± SD of the folds" if key in _OF_FOLDS else "of the merged rows"
            notes.append(f"{headings[key].text}: {basis}")
        if MEASURES[key].follows_prior:
            notes.append(f"{headings[key].text} at {costs_words(analysis)}")
    return Table(headings, rows, notes if rows else ())


def _of_cases(
    analysis: Analysis, found: Mapping[Hashable, Mapping[str, Cell]], *notes: str
) -> Table:
    rows = {it: {"name": described(it)["name"], **found[it.case]} for it in analysis.shown()}
    keys = dict.fromkeys(key for row in found.values() for key in row)
    remarks = (remark for row in found.values() for cell in row.values() for remark in cell.notes)
    headings = {"name": Cell("name", "Cohort" if analysis.across_cohorts else "Classifier")}
    headings |= {key: MEASURES[key].heading() for key in keys}
    if "partial_auc" in headings:
        headings["partial_auc"] = Cell("partial_auc", partial_area_words(analysis.partial_area))
    scope = scope_note(analysis, uses_prior=True)
    return Table(headings, rows, (*scope, *notes, *dict.fromkeys(remarks)))


def measure_table(analysis: Analysis) -> Table:
    """The measures that the first screen has no room for."""
    if isinstance(found := jobs.FURTHER_MEASURES.answer(analysis), Pending):
        return Table({}, {}, [f"Measuring: {found}"])
    basis = f"Average precision and DCF are at {costs_words(analysis)}."
    return _of_cases(analysis, found, basis)


def bootstrap_table(analysis: Analysis) -> Table:
    """Bootstrap intervals of the measures, and of the rule's threshold."""
    try:
        found = jobs.BOOTSTRAP.answer(analysis)
    except (NoInterval, UnreachableLimit) as reason:
        return Table({}, {}, [f"No bootstrap intervals: {reason}"])
    if isinstance(found, Pending):
        return Table({}, {}, [f"Resampling: {found}"])
    method = next((row["auc"].hint for row in found.values()), "bootstrap")
    return _of_cases(
        analysis, found, f"95% intervals by {method}. The threshold is the rule's own choice there."
    )
