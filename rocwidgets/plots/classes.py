"""All classes of one classifier at once, each against the rest."""

from collections.abc import Hashable

import numpy as np

from rocwidgets.analysis import Analysis, jobs
from rocwidgets.analysis.runner import Pending
from rocwidgets.analysis.settings import Snapshot
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.inference.sampling import FEW_UNITS, real_rows
from rocwidgets.plots.captions import why_no_curve
from rocwidgets.plots.forest import Entry, forest_plot
from rocwidgets.plots.layers import Plot, remark_plot
from rocwidgets.plots.scope import scope_words
from rocwidgets.plots.style import color_of
from rocwidgets.sources.progress import Progress
from rocwidgets.text.formatting import area_text, plural
from rocwidgets.text.table import Cell

_TITLE = "Classes, worst first"


def classes_plot(analysis: Analysis) -> Plot:
    """The active classifier's AUC for each class. A click makes a class the target."""
    if why := why_no_curve(analysis):
        return remark_plot(_TITLE, why)
    if isinstance(found := CLASS_AREAS.answer(analysis), Pending):
        return remark_plot(_TITLE, f"Sorting each class: {found}")
    color = color_of(analysis.active_series)
    entries = [
        Entry(
            str(label),
            cell,
            color,
            {"target": label},
            plural(rows, "row"),
            rows < FEW_UNITS,
            label == analysis.target,
        )
        for label, (cell, rows) in sorted(found.items(), key=lambda item: item[1][0].value)
    ]
    plot = forest_plot(_TITLE, "AUC against the rest", entries, as_percent=False)
    plot.scope = scope_words(analysis, across="classes")
    if plot.scope:
        plot.key.append((None, plot.scope))
    macro = area_text(float(np.mean([entry.cell.value for entry in entries])))
    plot.key.append((None, f"macro AUC {macro}"))
    return plot


def _class_areas(at: Snapshot, progress: Progress) -> dict[Hashable, tuple[Cell, int]]:
    return {
        label: (
            MEASURES["auc"].cell(Evaluation(Case(at.source, at.active, label))),
            real_rows(at.source, label)[0],
        )
        for label, _ in jobs.in_steps(at.source.outline.targets, progress)
    }


CLASS_AREAS = jobs.Job(
    ("source", "active"),
    _class_areas,
    lambda analysis: None if analysis.case.lacks else len(analysis.results.targets) / 4,
)
