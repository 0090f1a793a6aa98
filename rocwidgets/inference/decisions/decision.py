"""`Decision`, a threshold and who chose it. Every output takes its counts and caveats from it."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from rocwidgets.core.curves.curve import RankedCurve, UndefinedCurve
from rocwidgets.core.curves.point import Confusion, OperatingPoint
from rocwidgets.core.rules.limited import Limited
from rocwidgets.core.rules.registry import LowestCost, Rule, UnreachableLimit, rule_of
from rocwidgets.core.uncertainty.rates import RateIntervals
from rocwidgets.handoff.origin import Origin
from rocwidgets.inference import intervals
from rocwidgets.inference.case import Case
from rocwidgets.inference.cohorts.differences import AcrossCohorts
from rocwidgets.inference.decisions import holdout
from rocwidgets.inference.decisions.limits import fitted
from rocwidgets.inference.decisions.overlap import rows_that_chose, share_rows
from rocwidgets.inference.decisions.threshold_text import (
    common_grades,
    threshold_text,
    threshold_words,
)
from rocwidgets.inference.measures import Evaluation
from rocwidgets.inference.sampling import LEVEL
from rocwidgets.sources.progress import Progress
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import FLAG_NOTHING, shortened, some
from rocwidgets.text.short_names import short_name

_THE_THRESHOLD = "The threshold"
_FLATTERED = "{} was chosen on these rows, which flatters them."
FLATTERED = _FLATTERED.format(_THE_THRESHOLD)
# What stands for the rule, in a table or a menu, where the threshold is given.
BY_HAND = "by hand"
# A sentence has room for so many characters of a name.
LONGEST_NAME = 40
_LONGEST_NAME_BY_LIMIT = 24


@dataclass(frozen=True, eq=False)
class Decision:
    """One classifier's threshold for one target, which all cohorts share.

    Attributes
    ----------
    cases
        The classifier's case in each cohort. Results without cohorts are the one cohort None.
    rule
        What chooses the threshold, unless one is `given`. Its costs and its limit are those by
        which any threshold is read.
    tuning
        The rows on which `rule` chooses: one of the cohorts, or all of them together.
    given
        A threshold that was set by hand, or taken from a point.
    origin
        The origin of that point, which remembers the rule and the rows that chose it.
    """

    cases: Mapping[Hashable, Case]
    rule: Rule
    tuning: Case
    given: float | None = None
    origin: Origin = Origin()

    @property
    def classifier(self) -> str:
        """The name of the classifier whose scores are cut."""
        return self.tuning.classifier

    @property
    def target(self) -> Hashable:
        """The class that is flagged."""
        return self.tuning.target

    @property
    def by_hand(self) -> bool:
        """Whether the threshold was given, and so does not follow `rule`."""
        return self.given is not None

    @property
    def has_cohorts(self) -> bool:
        """Whether the rows come in named cohorts."""
        return None not in self.cases

    def moved_to(self, threshold: float) -> Self:
        """Return the same decision with a threshold that is set by hand."""
        return replace(self, given=threshold, origin=Origin())

    # The threshold, and what it does.

    @cached_property
    def _choice(self) -> Evaluation:
        """The rule on the rows that choose."""
        if self.tuning.lacks:
            raise UndefinedCurve(f"{self.why_rows_cannot_choose} Pass another tune_on.")
        return Evaluation(self.tuning, self.rule)

    @property
    def why_rows_cannot_choose(self) -> str | None:
        """Which class the rows of `tuning` lack, in a sentence, or None if they have both."""
        if not self.tuning.lacks:
            return None
        rows = self.short_tuning_words
        target = shortened(self.target, LONGEST_NAME)
        return (
            f"With the target class {target} there are {self.tuning.lacks} in {rows}, so no rule "
            "can choose there."
        )

    @property
    def threshold(self) -> float:
        """The threshold. Reading it raises an error where there is a `problem`."""
        return self._choice.point.threshold if self.given is None else self.given

    @cached_property
    def problem(self) -> str | None:
        """Why there is no threshold, if there is none."""
        try:
            _ = self.on(self.tuning).point
        except (UnreachableLimit, UndefinedCurve) as reason:
            return str(reason)
        return None

    @cached(lambda decision: len(decision.cases) + 1)
    def on(self, case: Case, /) -> Evaluation:
        """Return the evaluation of `case` at the threshold, or raise if there is a `problem`."""
        if self.given is None and case == self.tuning:
            return self._choice
        curve = case.curve
        threshold = curve.flag_nothing if math.isnan(self.threshold) else self.threshold
        point = curve.point(threshold, self.rule.costs)
        if self.has_cohorts and curve.coarse:
            point = replace(point, threshold=_outside_bins(curve, threshold))
        choice = self.origin if self.by_hand else self._choice.point.origin
        origin = replace(point.origin, chosen_on=choice.chosen_on, tuning=choice.tuning)
        return Evaluation(case, self.rule, applied=replace(point, origin=origin))

    def point_on(self, case: Case) -> OperatingPoint | None:
        """Return the counts of `case` at the threshold, or None where there is a `problem`."""
        return None if self.problem else self.on(case).point

    def across(self, measure: str, level: float = LEVEL) -> AcrossCohorts:
        """Return a measure in each cohort, to be compared. Only the AUC needs no threshold."""
        if measure == "auc":
            return AcrossCohorts(self.cases, level=level)
        tuned = frozenset(self.chosen_on)
        return AcrossCohorts(self.cases, measure, self.threshold, self.rule.costs, level, tuned)

    # Which rows chose it.

    @cached_property
    def _chooser(self) -> Case | None:
        """The rows that chose the threshold, if they are known."""
        if not self.by_hand:
            return None if self.problem else self.tuning
        return rows_that_chose(self.origin, tuple(self.cases.values()))

    @cached_property
    def chosen_on(self) -> tuple[Hashable, ...]:
        """The cohorts whose rows helped to choose the threshold."""
        chooser = self._chooser
        if chooser is None:
            return ()
        if not self.by_hand and chooser not in self._cohort_of:
            return tuple(self.cases)
        return tuple(key for key, case in self.cases.items() if share_rows(chooser, case))

    @cached_property
    def _cohort_of(self) -> dict[Case, Hashable]:
        return {case: key for key, case in self.cases.items()}

    def had_say(self, case: Case) -> bool:
        """Tell whether any rows of a cohort, or of all together, helped to choose the threshold."""
        if case in self._cohort_of:
            return self._cohort_of[case] in self.chosen_on
        return bool(self.chosen_on)

    def singles_out(self, case: Case) -> bool:
        """Tell whether `case` helped to choose the threshold while another cohort did not."""
        return self.had_say(case) and len(self.chosen_on) < len(self.cases)

    # How far to trust it.

    def intervals_are_instant(self, case: Case) -> bool:
        """Tell whether `rate_intervals` needs no pass over the rows."""
        return intervals.rate_intervals_are_instant(case.source)

    def rate_intervals(self, case: Case) -> RateIntervals:
        """Return 95% intervals of the rates of `case`, allowing for any choice on its rows."""
        point = self.on(case).point
        return intervals.rate_intervals(case, point, LEVEL, chosen_here=self.had_say(case))

    @property
    def why_no_held_out(self) -> str | None:
        """Why the rule cannot be judged on held-out rows, or None if it can."""
        if self.by_hand:
            return "Only a threshold that follows a rule can be held out."
        return self.problem or holdout.why_no_holdout(self.tuning.source, self.target)

    def held_out(self, progress: Progress | None = None) -> Confusion:
        """Return the outcomes when each part of `tuning` is cut where the rule cuts the rest."""
        return holdout.held_out(self.tuning, self.rule, progress)

    @property
    def held_out_words(self) -> str:
        """How the held-out figures come about, in one sentence."""
        return holdout.how_held_out(self.tuning.source)

    # How it is put in words.

    @cached_property
    def threshold_words(self) -> str:
        """The threshold as it is shown."""
        return self.words_for(self.on(self.tuning).point.threshold)

    def words_for(self, threshold: float) -> str:
        """Return `text_for` any threshold, or else "flag nothing" or "flag everything"."""
        first, *others = self._curves
        return threshold_words(first, threshold, *others)

    def text_for(self, threshold: float) -> str:
        """Return any threshold as a grade, or in digits that keep the counts of every cohort."""
        first, *others = self._curves
        return threshold_text(first, threshold, *others)

    @property
    def _curves(self) -> list[RankedCurve]:
        return [case.curve for case in self.cases.values()]

    @cached_property
    def grades(self) -> tuple[str, ...]:
        """The names of the scores, if those are the same ordered grades in every cohort."""
        return common_grades(*self._curves)

    @property
    def rule_words(self) -> str:
        """The rule as the menu names it, with its limit, costs or beta."""
        return _rule_words(self.rule)

    @property
    def in_words(self) -> str:
        """How the threshold came about, and on which rows."""
        if not self.by_hand:
            how = f"The threshold follows the rule {self.rule_words}."
            return how if self.problem else f"{how} It was chosen on {self._chooser_words}."
        if self.origin.tuning is None:
            return "The threshold was set by hand."
        rule = rule_of(self.origin.tuning)
        how = "" if rule is None else f", by the rule {_rule_words(rule)}"
        return f"The threshold was given. It was chosen on {self._chooser_words}{how}."

    @property
    def _chooser_words(self) -> str:
        if self._chooser is None:
            return "other results"  # Whether they have rows in common with these is not known.
        if not self.chosen_on:
            return "other rows"
        if not self.by_hand or self._chooser in self._cohort_of:
            return self._rows_words(self._chooser)
        if not self.has_cohorts:
            return "rows that are among these"
        return f"rows of {some([cohort_name(key) for key in self.chosen_on])}"

    @property
    def tuning_words(self) -> str:
        """What a sentence calls the rows on which the rule chooses."""
        return self._rows_words(self.tuning)

    @property
    def short_tuning_words(self) -> str:
        """`tuning_words` for the screen, where a long name is cut to the part that differs."""
        return self._short(self.tuning_words)

    def _short(self, rows_words: str, most: int = LONGEST_NAME) -> str:
        names = [cohort_name(key) for key in self.cases]
        if rows_words in names:
            return short_name(rows_words, names, most)
        return shortened(rows_words, most)

    def _rows_words(self, case: Case) -> str:
        if not self.has_cohorts:
            return "these rows"
        return cohort_name(self._cohort_of.get(case, "all cohorts together"))

    def caveat(self, case: Case, subject: str = _THE_THRESHOLD) -> str | None:
        """Return what a reader of the rates of `case` must know about who chose the threshold."""
        if self.had_say(case):
            return _FLATTERED.format(subject)
        no_rows_chose = self.by_hand and self.origin.tuning is None
        if self.problem or no_rows_chose:
            return None
        chooser = self._short(self._chooser_words)
        caveat = f"{subject} was chosen on {chooser}, and applied unchanged."
        if self._chooser is None:
            caveat += " If those hold any of these rows, the rates here are flattered."
        return caveat

    def overlap_note(self, case: Case) -> str | None:
        """Return a note for a cohort that shares rows with the one that chose the threshold."""
        both_cohorts = self._chooser in self._cohort_of and case in self._cohort_of
        if both_cohorts and case != self._chooser and self.had_say(case):
            chooser = self._short(self._chooser_words)
            return f"This cohort has rows in common with {chooser}."
        return None

    def limit_standing(self) -> tuple[str, bool] | None:
        """Return how a given threshold stands to the rule's limit, and whether it keeps it."""
        if not self.by_hand or not isinstance(self.rule, Limited) or self.tuning.lacks:
            return None
        point = self.on(self.tuning).point
        if point.in_words == FLAG_NOTHING and self.rule.limited == "precision":
            return f"No precision to hold to the limit: {self.rule.in_words}.", True
        rule = fitted(self.rule, self.tuning)
        assert isinstance(rule, Limited)
        try:
            kept = rule.is_met(point)
        except UnreachableLimit as reason:
            return str(reason), False
        where = ""
        if self.has_cohorts:
            rows = cohort_name(self._cohort_of.get(self.tuning, "all rows"))
            where = f" on {self._short(rows, _LONGEST_NAME_BY_LIMIT)}"
        verb = "keeps" if kept else "breaks"
        return f"This threshold {verb} the limit{where}: {self.rule.in_words}.", kept


def _rule_words(rule: Rule) -> str:
    words = f"“{rule.in_words if isinstance(rule, Limited) else rule.label}”"
    if isinstance(rule, LowestCost):
        costs = rule.costs
        words += f", where a false positive costs {costs.fp_cost:g}"
        words += f" and a false negative {costs.fn_cost:g}"
    if rule.beta != 1:
        words += f", with beta {rule.beta:g}"
    return words


def _outside_bins(curve: RankedCurve, threshold: float) -> float:
    """Return a shared threshold as it is, unless it cuts a bin. Then it moves to the bin's end."""
    edges = curve.bin_edges
    if edges is None:
        return threshold
    edges_flagged = int(edges.rows_flagged(threshold))
    # Each bin has two edges, so an odd number of them lies beyond a threshold inside one.
    if edges_flagged % 2 == 0:
        return threshold
    return float(edges.ordered[edges_flagged - 2]) if edges_flagged > 1 else curve.flag_nothing
