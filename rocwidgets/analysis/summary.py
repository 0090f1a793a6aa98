"""A scene in brief, as the frame of `Analysis.summary` and as the lines of its `repr`."""

import math
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING

from rocwidgets.analysis.scene import Scene
from rocwidgets.analysis.series import Series
from rocwidgets.core.curves.curve import UndefinedCurve
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.rules.registry import UnreachableLimit
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.seeded import bootstrap_cells
from rocwidgets.inference.summary import Summary, SummaryRow, check_measures
from rocwidgets.results.deciding import described_rows
from rocwidgets.text.formatting import percent, plural

if TYPE_CHECKING:
    import pandas as pd


def summary_lines(scene: Scene) -> list[str]:
    """Return a heading, a line for each series that is drawn, and the operating point."""
    heading = f"ROC analysis, {'horizon' if scene.has_horizons else 'target'} {scene.target!r}"
    if scene.across_classes:
        heading += f", {len(scene.shown):,} of {plural(len(scene.series), scene.target_noun)}"
    if scene.source.outline.folds:
        heading += ", folds merged"
    lines = [heading]
    auc = MEASURES["auc"].label
    eer = MEASURES["eer"].abbreviation
    for series in scene.shown:
        curve = series.curve
        line = f"  {series.name}: {auc} {curve.auc:.3f}, {eer} {percent(curve.eer)}"
        if not series.averaging.merged:
            line += f" (mean {auc} of separate folds {series.case.folds.auc[0]:.3f})"
        lines.append(line)
    lines.append(scene.problem_in_python or repr(scene.operating_point))
    return lines


def summary_frame(scene: Scene, measures: Iterable[str] | None) -> "pd.DataFrame":
    """Return a row for each selected series. Without `measures` it has the panels' columns too."""
    keys = check_measures(measures, decided=True)
    summary = Summary(True, keys, scene.likelihood_ratios, scene.partial_area)
    listed = [
        series for series in scene.series.values() if series.case.classifier in scene.selected
    ]
    decisions = [(scene.decision_of(series), series.cohort) for series in listed]
    rows = described_rows(summary, decisions, scene.results.description)
    if measures is None and rows:
        _add_panels(scene, dict(zip(listed, rows, strict=True)))
    return summary.frame(rows)


def _add_panels(scene: Scene, rows: Mapping[Series, SummaryRow]) -> None:
    """Add what the Measures and Compare panels show."""
    for series, row in rows.items():
        if scene.partial_area:
            _add_partial_range(row, scene.partial_area)
        if scene.show_bootstrap:
            _add_bootstrap(row, scene.decision_of(series), series.case, scene.partial_area)
    if scene.across_classes:
        return  # The tests are of classifiers, and these rows are of only one.
    rows_by_key = {series.key: row for series, row in rows.items()}
    _add_comparisons(rows_by_key, scene.comparisons(), scene.active_series.key)


def _add_partial_range(row: SummaryRow, partial: PartialArea) -> None:
    """Say what the row's partial AUC is the area of."""
    rate = "FPR" if partial.fpr else "TPR"
    low, high = partial.fpr or partial.tpr or (0, 1)
    row.add(partial_auc_range=f"{rate} {low:g} to {high:g}")
    row.add(partial_auc_standardized=partial.standardized)


def _add_bootstrap(row: SummaryRow, decision: Decision, case: Case, partial: PartialArea) -> None:
    """Add the bootstrap's limits, beside the usual ones."""
    try:
        cells = bootstrap_cells(case, decision.rule, partial)
    except (NoInterval, UnreachableLimit, UndefinedCurve) as reason:
        row.notes.append(f"No bootstrap intervals. {reason}")
        return
    # The resampled threshold is the rule's own choice on these rows, which may not be in use.
    resampled_threshold_applies = case == decision.tuning and not decision.by_hand
    for key, cell in cells.items():
        if key != "threshold" or resampled_threshold_applies:
            row.add(**{f"{key}_bootstrap_{end}": cell.more[end] for end in ("low", "high")})
            row.notes += cell.notes
    row.add(bootstrap_method=cells["auc"].hint)


def _add_comparisons(
    rows: Mapping[Hashable, SummaryRow], pairs: Iterable[Comparison], reference: Hashable
) -> None:
    """Give each row its AUC minus that of the `reference` row, with the test of that pair."""
    for pair in pairs:
        if pair.b == reference:
            row = rows[pair.a]
            difference = pair.difference
            low, high = pair.low, pair.high
        elif pair.a == reference:
            row = rows[pair.b]
            difference = -pair.difference
            low, high = -pair.high, -pair.low
        else:
            continue
        row.add(
            compared_with=reference,
            auc_difference=difference,
            auc_difference_low=low,
            auc_difference_high=high,
            auc_difference_method=pair.method,
            auc_p_value=pair.p_value,
            auc_p_adjusted=pair.p_adjusted,
        )
        if math.isnan(pair.p_value):
            row.notes.append(pair.in_words)
