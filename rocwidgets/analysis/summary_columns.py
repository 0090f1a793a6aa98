"""The columns that an analysis adds to `summary`, from the panels of the screen."""

import math
from collections.abc import Hashable, Mapping, Sequence

from rocwidgets.core.curves.curve import UndefinedCurve
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.core.rules.registry import UnreachableLimit
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.inference.seeded import bootstrap_cells
from rocwidgets.inference.summary import SummaryRow


def add_partial_range(row: SummaryRow, partial: PartialArea) -> None:
    """Say what the row's partial AUC is the area of."""
    rate, (low, high) = ("FPR", partial.fpr) if partial.fpr else ("TPR", partial.tpr or (0, 1))
    row.add(partial_auc_range=f"{rate} {low:g} to {high:g}")
    row.add(partial_auc_standardized=partial.standardized)


def add_bootstrap(row: SummaryRow, decision: Decision, case: Case, partial: PartialArea) -> None:
    """Add the limits that the Measures panel shows, beside the usual ones."""
    try:
        cells = bootstrap_cells(case, decision.rule, partial)
    except (NoInterval, UnreachableLimit, UndefinedCurve) as reason:
        row.notes.append(f"No bootstrap intervals. {reason}")
        return
    for key, cell in cells.items():
        # The resampled threshold is the rule's own choice on these rows, which may not be in use.
        if key != "threshold" or (case == decision.tuning and not decision.by_hand):
            row.add(**{f"{key}_bootstrap_{end}": cell.more[end] for end in ("low", "high")})
            row.notes += cell.notes
    row.add(bootstrap_method=cells["auc"].hint)


def add_comparisons(
    rows: Mapping[Hashable, SummaryRow], pairs: Sequence[Comparison], reference: Hashable
) -> None:
    """Give each row its AUC minus that of the `reference` row, with the test of that pair."""
    for pair in pairs:
        if reference not in (pair.a, pair.b):
            continue
        if pair.b == reference:
            row = rows[pair.a]
            difference, low, high = pair.difference, pair.low, pair.high
        else:
            row = rows[pair.b]
            difference, low, high = -pair.difference, -pair.high, -pair.low
        row.add(compared_with=reference, auc_difference=difference)
        row.add(auc_difference_low=low, auc_difference_high=high, auc_difference_method=pair.method)
        row.add(auc_p_value=pair.p_value, auc_p_adjusted=pair.p_adjusted)
        if math.isnan(pair.p_value):
            row.notes.append(pair.in_words)
