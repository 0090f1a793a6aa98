"""The table of the active classifier's zones, which are ruled out, the grey zone and ruled in."""

from dataclasses import replace

from rocwidgets.analysis import Scene
from rocwidgets.core.rules.registry import MinTPR
from rocwidgets.inference.decisions.zones import NO_SCORES, zone_table
from rocwidgets.tables.outcome import whose
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import percent
from rocwidgets.text.limits import percent_beside
from rocwidgets.text.table import Table


def zones_table(scene: Scene) -> Table:
    """Return a row for each zone, with notes on the rates that the cut-offs reach."""
    table = _zone_rows(scene)
    if table.rows and scene.prior is not None:
        return replace(table, notes=[*table.notes, prevalence_note(scene)])
    return table


def narrow_zones_table(scene: Scene) -> Table:
    """Return a column for each zone, to fit a panel. Its notes lack the `prevalence_note`."""
    table = _zone_rows(scene)
    if not table.rows:
        return table
    ruled_out, grey, ruled_in = (row["scores"] for row in table.rows.values())
    if NO_SCORES in (ruled_out.text, grey.text, ruled_in.text):
        return table.transposed()
    # Both ends of the grey zone stand beside it already.
    grey_row = {**table.rows["undecided"], "scores": replace(grey, text="between", hint=grey.text)}
    return replace(table, rows={**table.rows, "undecided": grey_row}).transposed()


def prevalence_note(scene: Scene) -> str:
    """Return at which prevalence the zones' shares are."""
    if scene.prior is None:
        return "Shares are at the data's prevalence."
    return f"Shares are at a prevalence of {percent(scene.prior)}."


def _zone_rows(scene: Scene) -> Table:
    zones = scene.zones
    if zones is None:
        return Table({}, {}, [scene.why_no_choice or scene.problem or ""])
    decision = scene.decision()
    rule_out = decision.words_for(zones.rule_out.threshold)
    rule_in = decision.words_for(zones.rule_in.threshold)
    table = zone_table(zones, rule_out, rule_in)
    tpr = percent_beside(zones.rule_out.tpr, scene.zone_tpr)
    specificity = percent_beside(zones.rule_in.specificity, scene.zone_specificity)
    reached = (
        f"The cut-offs of {whose(scene)} rule out at sensitivity {tpr}, "
        f"and rule in at specificity {specificity}."
    )
    notes = [*scope_note(scene, across="classifiers"), *table.notes, reached]
    if caveat := _caveat(scene):
        notes.append(caveat)
    return replace(table, notes=notes)


def _caveat(scene: Scene) -> str | None:
    """Return on which rows the cut-offs were chosen, which no hand-set threshold changes."""
    if scene.cohorts is not None and scene.tune_on is None:
        return "Each cut-off was chosen on all cohorts together, which flatters their figures."
    decision = scene.decision()
    rule_out = replace(decision, rule=MinTPR(decision.rule.costs, scene.zone_tpr), given=None)
    return rule_out.caveat(scene.case, subject="Each cut-off")
