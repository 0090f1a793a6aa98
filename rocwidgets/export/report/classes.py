"""The report's section on all classes at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rocwidgets.analysis import Analysis, Scene, scene_of
from rocwidgets.analysis.class_jobs import AVERAGE_AUCS
from rocwidgets.analysis.jobs import request_answers
from rocwidgets.export.report.figures import ReportFigure, report_figures
from rocwidgets.export.report.variants import variant
from rocwidgets.plots.views import VIEWS
from rocwidgets.tables.class_averages import averages_table, averages_words
from rocwidgets.tables.cohort_table import cohort_scope_note, cohort_table
from rocwidgets.text.formatting import plural
from rocwidgets.text.table import Table

# A longer table would fill pages.
_MOST_LISTED = 100
_VIEWS = ("roc", "det", "pr", "classes", "confusion")


@dataclass(frozen=True)
class ClassSection:
    """The active classifier for every class: the `averages` in a sentence, figures and a table."""

    title: str
    averages: str
    figures: list[ReportFigure]
    table: Table


def class_section(analysis: Analysis, main_views: Sequence[str]) -> ClassSection | None:
    """Return the section if there are several classes. `main_views` stand above it already."""
    scene = scene_of(analysis)
    if not scene.has_several_targets or not scene.source.outline.with_curves:
        return None
    views = [view for view in _VIEWS if VIEWS[view].applies(scene)]
    if scene.across_classes:
        views = [view for view in views if view not in main_views]
    else:
        analysis = variant(analysis)
        analysis.across = "classes"  # Set by itself, it merges folds that cannot stay apart.
        scene = scene_of(analysis)
    averages = averages_table(scene, request_answers(analysis, [AVERAGE_AUCS], wait=True))
    return ClassSection(
        title=f"Every {scene.target_noun}",
        averages=averages_words(averages),
        figures=report_figures(analysis, views, None),
        table=_table(scene, averages),
    )


def _table(scene: Scene, averages: Table) -> Table:
    table = cohort_table(scene)
    notes = cohort_scope_note(scene)
    if len(table.rows) > _MOST_LISTED:
        notes.append(
            f"Of {plural(len(table.rows), scene.target_noun)}, these are the {_MOST_LISTED} of "
            "lowest AUC."
        )
        worst = list(table.sorted_by("auc", highest_first=False).rows.items())[:_MOST_LISTED]
        table = replace(table, rows=dict(worst))
    if "threshold" in table.headings:
        notes += _threshold_notes(scene)
    notes += [note for note in (*table.notes, *averages.notes) if note not in scene.results.notes]
    return replace(table, notes=list(dict.fromkeys(notes)))


def _threshold_notes(scene: Scene) -> list[str]:
    """Return how the thresholds came about, and whether that flatters their rates."""
    decisions = [scene.decision_of(series) for series in scene.shown]
    by_rule = [decision for decision in decisions if not decision.by_hand and not decision.problem]
    if not by_rule:
        return []
    decision = by_rule[0]
    subject = "Each threshold" if len(by_rule) == len(decisions) else "Each unmarked threshold"
    caveat = decision.caveat(decision.cases[scene.cohort], subject)
    return [f"{subject} follows the rule {decision.rule_words}.", *filter(None, [caveat])]
