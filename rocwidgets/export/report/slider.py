"""All that follows the report's slider, written out for every stop."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape

from rocwidgets.analysis import Scene
from rocwidgets.analysis.acting_costs import costs_act
from rocwidgets.core.curves.point import OperatingPoint
from rocwidgets.export.report.stops import slider_stops
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.rate_rows import follow_up_caveats, profit_keys, rate_row
from rocwidgets.inference.measures import MEASURES
from rocwidgets.tables import outcome
from rocwidgets.text.formatting import FLAG_EVERYTHING, FLAG_NOTHING, count_text, percent, shortened
from rocwidgets.text.money import profit_text
from rocwidgets.text.short_names import short_cohort_name
from rocwidgets.text.table import Cell, Table

_RATES = ("tpr", "fpr", "precision", "npv")
_OF_COHORTS = ("tpr", "fpr", "flagged")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class LiveCell(Cell):
    """A cell whose text the page looks up under `slot` when the slider moves."""

    slot: str = ""

    def __html__(self) -> str:
        caption = f" <small>{escape(self.caption)}</small>" if self.caption else ""
        return f'<span data-slot="{self.slot}">{escape(self.text)}</span>{caption}'


class HomeCell(Cell):
    """A cell that holds only at the slider's `home` stop, and is hidden once the slider moves."""

    def __html__(self) -> str:
        return f'<span class="at-home">{escape(self.text)}</span>'


@dataclass(frozen=True)
class ReportedRows:
    """Rows that get a sentence and a matrix. `prefix` keeps their slots apart from others'."""

    title: str
    prefix: str
    case: Case


class Slider:
    """The active classifier at each stop of the slider. `home` is the stop of its `decision`."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.decision = scene.decision()
        self.stops, self.home = slider_stops(self.decision)
        self.lower = scene.case.curve.lower
        self._decisions = [self.decision.moved_to(stop) for stop in self.stops]
        # Each live text at each stop, by the name of its slot.
        self.texts: dict[str, list[str]] = {}
        words = [decision.threshold_words for decision in self._decisions]
        self.threshold = self._live("threshold", words)
        lead_points = self.points(self.places[0].case)
        self.headline = self._live("headline", map(self._headline, words, lead_points))

    def points(self, case: Case) -> list[OperatingPoint]:
        """Return the counts of `case` at each stop."""
        return [decision.on(case).point for decision in self._decisions]

    def _live(self, slot: str, texts: Iterable[str]) -> LiveCell:
        """Keep a text for each stop under `slot`, and return the cell that shows them."""
        self.texts[slot] = list(texts)
        return LiveCell(None, self.texts[slot][self.home], slot=slot)

    def _live_cells(self, slots: str, case: Case, keys: Sequence[str]) -> dict[str, LiveCell]:
        """Return these measures of `case`. `slots` is the pattern of their slots' names."""
        rows = [rate_row(decision, case, keys).cells for decision in self._decisions]
        return {key: self._live(slots.format(key), (row[key].text for row in rows)) for key in keys}

    def _headline(self, threshold: str, point: OperatingPoint) -> str:
        """Return the decision, after what it earns in the first of `places` if that is known."""
        decision = f"flag at a score of {threshold} or {'less' if self.lower else 'more'}"
        if threshold in (FLAG_NOTHING, FLAG_EVERYTHING):
            decision = threshold
        if point.profit is None:
            return f"{decision[0].upper()}{decision[1:]}."
        amount = profit_text(abs(point.profit), point.profit_rows)
        money = f"A {'loss' if point.profit < 0 else 'profit'} of {amount}"
        rows = self.places[0].title
        where = f" {rows[0].lower()}{rows[1:]}" if rows else ""
        return f"{money}{where}: {decision}."

    @property
    def places(self) -> list[ReportedRows]:
        """All cohorts, if the rule chooses on all, and then the rows on show."""
        scene = self.scene
        if scene.cohorts is None:
            return [ReportedRows("", "", scene.case)]
        name = short_cohort_name(scene.cohort, scene.sources, _LONGEST_NAME)
        title = f"In cohort {name}" if name.isdigit() else f"In {name}"
        shown = ReportedRows(title, "", scene.case)
        if scene.tune_on is not None or len(scene.cohorts) == 1:
            return [shown]
        return [ReportedRows("In all cohorts together", "all-", self.decision.tuning), shown]

    def outcomes(self) -> list[LiveCell]:
        """Return what the threshold does in each of `places`."""
        sentences = []
        for number, place in enumerate(self.places):
            start = f"{place.title}, of" if place.title else "Of"
            weighted = outcome.is_weighted(place.case)
            points = self.points(place.case)
            noun = "weighted case" if weighted else "case"
            estimate = ""
            if place.case.source.outline.follow_up is not None:
                noun = "patient"
                estimate = " These counts are estimates." if weighted else ""
            texts = (f"{start} {_outcome_words(point, noun)}{estimate}" for point in points)
            sentences.append(self._live(f"outcome-{number}", texts))
            if number == 0 and self.scene.prior is not None and not place.case.lacks:
                sentences.append(self._live("at-prior", map(_prior_words, points)))
        return sentences

    def matrix(self, place: ReportedRows) -> Table:
        """Return the screen's confusion matrix."""
        table = outcome.count_table(self.scene)
        counts = self._live_cells(place.prefix + "{}", place.case, ("tp", "fn", "fp", "tn"))
        rows = {}
        for keys, row in table.rows.items():
            flagged, passed = (
                replace(counts[key], caption=MEASURES[key].explanation) for key in keys
            )
            side = "positives" if "tp" in keys else "negatives"
            truth = Cell(row["truth"].value, shortened(row["truth"].value), side)
            rows[keys] = {"truth": truth, "flagged": flagged, "passed": passed}
        return replace(table, rows=rows)

    def rates(self, place: ReportedRows) -> Table:
        """Return the main rates with their meanings and held-out values."""
        scene = self.scene
        keys = [*profit_keys(place.case), *_RATES]
        if costs_act(scene):
            keys.append("expected_cost")
        live = self._live_cells(place.prefix + "{}", place.case, keys)
        chosen = rate_row(self.decision, place.case, keys, held_out=True)
        rows: dict[str, dict[str, Cell]] = {}
        for key in keys:
            meaning = MEASURES[key].explanation.format(scene.costs)
            term = replace(outcome.term_cell(scene, key), aside=meaning)
            rows[key] = {"rate": term, "value": live[key]}
        headings = {"rate": Cell("rate"), "value": Cell("value")}
        if chosen.held_out:
            headings["value"] = Cell("value", "These rows")
            headings["held_out"] = HomeCell("held_out", "Held out")
            for key, cell in chosen.held_out.items():
                rows[key]["held_out"] = HomeCell(cell.value, cell.text)
        notes = follow_up_caveats(place.case)
        if scene.prior is not None:
            notes.append(outcome.prior_note(scene.prior))
        if place.case.source.outline.folds:
            notes.append(outcome.merged_rows_note(place.case.curve.repeats))
        return Table(headings, rows, notes)

    def caveats(self, place: ReportedRows) -> list[str]:
        """Return what to know of the rates of `place`, which holds until the slider moves."""
        row = rate_row(self.decision, place.case, ["tpr", *profit_keys(place.case)], held_out=True)
        if row.held_out:
            return [*row.caveats, self.decision.held_out_words]
        return list(row.caveats)

    def with_live_rates(self, table: Table) -> Table:
        """Return a table of cohorts with rates that follow the slider."""
        keys = (*_OF_COHORTS, *profit_keys(*self.decision.cases.values()))
        rows = {
            series: {**row, **self._live_cells(f"{{}}-{series.place}", series.case, keys)}
            for series, row in table.rows.items()
        }
        headings = {**table.headings, "flagged": MEASURES["flagged"].heading()}
        notes = list(table.notes)
        if self.scene.prior is not None:
            notes.append(f"Flagged is at a prevalence of {percent(self.scene.prior)}.")
        return Table(headings, rows, notes)


def _with_word(count: float, one: str, many: str) -> str:
    text = count_text(count)
    return f"{text} {one if text == '1' else many}"


def _outcome_words(point: OperatingPoint, noun: str) -> str:
    cases = _with_word(point.tp + point.fp + point.fn + point.tn, noun, f"{noun}s")
    flagged = _with_word(point.tp + point.fp, "is", "are")
    if not point.positives:
        return f"{cases}, {flagged} flagged. There are no positives."
    positives = _with_word(point.tp + point.fn, "positive", "positives")
    verb = "is" if point.fn == 1 else "are"
    return f"{cases}, {flagged} flagged, and {count_text(point.fn)} of {positives} {verb} missed."


def _prior_words(point: OperatingPoint) -> str:
    right = f", {percent(point.precision)} of them rightly" if point.flagged else ""
    return (
        f"Those counts are the data's. Where {percent(point.prior)} of cases are positive (the "
        f"prevalence that was set), {percent(point.flagged)} would be flagged{right}."
    )
