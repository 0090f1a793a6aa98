"""Two cut-offs, one to rule the target out and one to rule it in, and the rows between them."""

import math
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from rocwidgets.core.curves.point import Confusion, Costs, OperatingPoint
from rocwidgets.core.curves.shares import check_share
from rocwidgets.core.rules.registry import make_rule
from rocwidgets.handoff.origin import grade_at
from rocwidgets.inference.case import Case
from rocwidgets.inference.measures import MEASURES, Evaluation
from rocwidgets.text.formatting import FLAG_EVERYTHING, FLAG_NOTHING, count_text, percent, shortened
from rocwidgets.text.table import Cell, Table

if TYPE_CHECKING:
    import pandas

NO_SCORES = "none"
_ONE_CUT_OFF = "One cut-off meets both limits, so there is no grey zone."
_NONE_RULED_OUT = "No row is ruled out, as no useful cut-off is sensitive enough."
_NONE_RULED_IN = "No row is ruled in, as no useful cut-off is specific enough."
# Each zone's name, by its key in `Zones.counts` and in a frame.
_ZONE_NAMES = {
    key: Cell(key, name, hint=hint)
    for key, name, hint in (
        ("rule out", "Ruled out", "The rows that even the sensitive cut-off does not flag"),
        ("undecided", "Grey zone", "The rows between the two cut-offs"),
        ("rule in", "Ruled in", "The rows that even the specific cut-off flags"),
    )
}
_LONGEST_CLASS_NAME = 16


@dataclass(frozen=True, repr=False)
class Zones:
    """Two cut-offs that divide the rows into those ruled out, a grey zone and those ruled in.

    `Results.zones` returns it. Both cut-offs are operating points, so `rule_out.npv` and
    `rule_in.ppv` say how far to trust them.

    Attributes
    ----------
    rule_out : OperatingPoint
        The looser cut-off. The rows that it does not flag are ruled out.
    rule_in : OperatingPoint
        The stricter cut-off. The rows that it flags are ruled in.

    Examples
    --------
    >>> zones = rw.Results([0, 0, 1, 0, 1], [1, 2, 3, 4, 5]).zones(min_tpr=1, min_specificity=1)
    >>> zones.counts
    {'rule out': (0.0, 2.0), 'undecided': (1.0, 1.0), 'rule in': (1.0, 0.0)}
    """

    rule_out: OperatingPoint
    rule_in: OperatingPoint

    @property
    def one_cut_off(self) -> bool:
        """Whether a single threshold meets both limits. Both points are then that one."""
        loose = self.rule_out.threshold
        strict = self.rule_in.threshold
        return loose == strict or (math.isnan(loose) and math.isnan(strict))

    @property
    def undecided(self) -> float:
        """The share of rows in the grey zone between the cut-offs, at the prior."""
        return _outcomes_by_zone(self)["undecided"].flagged

    @property
    def counts(self) -> dict[str, tuple[float, float]]:
        """The numbers of positives and of negatives in each zone."""
        return {name: (zone.tp, zone.fp) for name, zone in _outcomes_by_zone(self).items()}

    def to_frame(self) -> "pandas.DataFrame":
        """Return a row for each zone, with its counts, share, risk and likelihood ratio."""
        frame: pandas.DataFrame = _exact_table(self).to_frame()
        return frame

    def __repr__(self) -> str:
        table = _exact_table(self)
        lines = [
            f"{row['zone'].text}, {row['scores'].text}: {row['share'].text} of rows "
            f"(positives {row['positives'].text}, negatives {row['negatives'].text})"
            for row in table.rows.values()
        ]
        return "\n".join([*lines, *table.notes])

    def _repr_html_(self) -> str:
        table = _exact_table(self)
        return table.to_html() + "".join(f"<p>{escape(note)}</p>" for note in table.notes)


def _outcomes_by_zone(zones: Zones) -> dict[str, Confusion]:
    """Return, for each zone, the outcome of flagging just its rows."""
    loose = zones.rule_out
    strict = zones.rule_in
    cells = {
        "rule out": (loose.positives - loose.hits, loose.negatives - loose.false_alarms),
        "undecided": (loose.hits - strict.hits, loose.false_alarms - strict.false_alarms),
        "rule in": (strict.hits, strict.false_alarms),
    }
    return {
        name: Confusion(
            tp, fp, loose.positives, loose.negatives, loose.costs, loose.repeats, loose._correction
        )
        for name, (tp, fp) in cells.items()
    }


def _exact_table(zones: Zones) -> Table:
    return zone_table(zones, _exact_words(zones.rule_out), _exact_words(zones.rule_in))


def _exact_words(point: OperatingPoint) -> str:
    if point.in_words and not math.isfinite(point.threshold):
        return point.in_words
    grade = grade_at(point.origin.grades, point.threshold, lower=point.direction == "lower")
    return repr(point.threshold) if grade is None else grade


def zone_table(zones: Zones, loose: str, strict: str) -> Table:
    """Return a row for each zone. `loose` and `strict` are the `threshold_words` of the ends."""
    direction = zones.rule_out.direction
    spans = (
        _span_words(FLAG_EVERYTHING, loose, direction),
        _span_words(loose, strict, direction),
        _span_words(strict, FLAG_NOTHING, direction),
    )
    rows = {
        name: {
            "zone": _ZONE_NAMES[name],
            "scores": Cell(span, span),
            "positives": Cell(zone.tp, count_text(zone.tp)),
            "negatives": Cell(zone.fp, count_text(zone.fp)),
            "share": Cell(zone.flagged, percent(zone.flagged)),
            "risk": Cell(zone.precision, percent(zone.precision)),
            "likelihood_ratio": Cell(
                zone.lr_positive, MEASURES["lr_positive"].format(zone.lr_positive)
            ),
        }
        for (name, zone), span in zip(_outcomes_by_zone(zones).items(), spans, strict=True)
    }
    notes = list(zones.rule_out.origin.caveats)
    if zones.one_cut_off:
        notes.append(_ONE_CUT_OFF)
    if loose == FLAG_EVERYTHING:
        notes.append(_NONE_RULED_OUT)
    if strict == FLAG_NOTHING:
        notes.append(_NONE_RULED_IN)
    return Table(_headings(zones.rule_out), rows, notes)


def _span_words(loose: str, strict: str, direction: str) -> str:
    """Return which scores the threshold `loose` flags and the threshold `strict` does not."""
    if loose == strict:
        return NO_SCORES
    flagged, not_flagged = ("≤", ">") if direction == "lower" else ("≥", "<")
    bounds = []
    if loose != FLAG_EVERYTHING:
        bounds.append(f"{flagged} {loose}")
    if strict != FLAG_NOTHING:
        bounds.append(f"{not_flagged} {strict}")
    return " and ".join(bounds) or "all"


def _headings(point: OperatingPoint) -> dict[str, Cell]:
    target = point.origin.event or shortened(point.target, _LONGEST_CLASS_NAME)
    labels_and_hints = {
        "zone": ("Zone", ""),
        "scores": ("Scores", "The scores that fall in the zone"),
        "positives": ("Positives", f"The zone's rows of the class {target}"),
        "negatives": ("Negatives", f"The zone's rows that are not of the class {target}"),
        "share": ("Share of rows", "The zone's share of all rows"),
        "risk": ("Prevalence", "The share of the zone's rows that are positives"),
        "likelihood_ratio": (
            "Likelihood ratio",
            "How many times likelier a positive is to fall in the zone than a negative",
        ),
    }
    return {key: Cell(key, label, hint=hint) for key, (label, hint) in labels_and_hints.items()}


def zones_of(
    case: Case,
    min_tpr: float,
    min_specificity: float,
    costs: Costs,
    confidence: float | None = None,
) -> Zones:
    """Return the zones that leave the fewest rows in the grey zone within both limits."""
    sensitive = make_rule("min_tpr", check_share("min_tpr", min_tpr), costs, confidence)
    specific = make_rule(
        "min_specificity", check_share("min_specificity", min_specificity), costs, confidence
    )
    rule_out = Evaluation(case, sensitive).point
    rule_in = Evaluation(case, specific).point
    if rule_in.hits >= rule_out.hits:  # One cut-off meets both limits.
        return Zones(rule_out, rule_out)
    return Zones(rule_out, rule_in)
