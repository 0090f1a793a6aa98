"""The panel for two cut-offs: one to rule the target out, and one to rule it in."""

from collections.abc import Sequence

import ipywidgets as w

from rocwidgets.plots.ticks import percent_label
from rocwidgets.tables.zones import narrow_zones_table, prevalence_note
from rocwidgets.widgets.markup import note, table_html, tag
from rocwidgets.widgets.part import Part
from rocwidgets.widgets.tooltips import set_tooltip
from rocwidgets.widgets.typed_values import typed_share

_LIMITS = {"zone_tpr": "Rule out at sensitivity", "zone_specificity": "Rule in at specificity"}


class ZoneTable(Part):
    """Boxes for both limits, and counts of the rows ruled out, in the grey zone and ruled in.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 0, 1], [1, 2, 3, 4, 5]))
    >>> rw.ZoneTable(analysis).boxes["zone_tpr"].value = "50%"
    >>> analysis.zones.undecided
    0.0
    """

    css_class = "rw-zones"

    def build(self) -> Sequence[w.Widget]:
        self.boxes = {trait: self._box(trait, label) for trait, label in _LIMITS.items()}
        self.readout = self.make(w.HTML)
        pairs = [
            self.row(self._label(trait, label), self.boxes[trait])
            for trait, label in _LIMITS.items()
        ]
        return *pairs, self.readout

    def _label(self, trait: str, label: str) -> w.HTML:
        return self.make(w.HTML, value=tag("span", f"{label} ≥", title=self.help_of(trait)))

    def _box(self, trait: str, label: str) -> w.Text:
        box = self.entry(f"{label}, in per cent")
        set_tooltip(box, self.help_of(trait))
        return self.bind(
            box, trait, lambda: percent_label(getattr(self.analysis, trait)), typed_share
        )

    def refresh(self) -> None:
        table = narrow_zones_table(self.scene)
        # This note has a line of its own, so that a drag of the prevalence moves nothing under it.
        prevalence = note(prevalence_note(self.scene)) if table.rows else ""
        self.readout.value = table_html(table) + prevalence
