"""Tests between cohorts, which have the same classifier and target on different rows."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from rocwidgets.core.curves.point import Costs
from rocwidgets.core.uncertainty import delong
from rocwidgets.core.uncertainty.audit import CohortComparison, CohortTest, Gap
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.core.uncertainty.unpaired import Shares, trials_behind, trials_of_area, welch
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.cohorts.estimates import interval_or_reason, value_of
from rocwidgets.inference.cohorts.shared_clusters import error_correlations
from rocwidgets.inference.decisions.overlap import scores_recur
from rocwidgets.inference.intervals import NO_DEVIATION, auc_spread
from rocwidgets.inference.measures import MEASURES
from rocwidgets.inference.sampling import LEVEL, NEGATIVES, POSITIVES
from rocwidgets.sources.cohort_rows import origin_id, sharing_rows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.text.formatting import listing

# A cohort's own variance of its AUC counts half when its smaller class has so many units.
_HALF_TRUST = 30
# With fewer units in a class, DeLong's smallest p-values, on which Holm relies, are far too small.
_DELONG_FROM = 100
# Above this, a correlation is 1 but for rounding.
_FULL_CORRELATION = 1 - 1e-12
# A note names up to so many cohorts.
_MOST_NAMES = 5
_DELONG = "unpaired DeLong"
_NEWCOMBE = "Newcombe's interval, chi-squared test"
_NO_VARIANCE = "An AUC has zero variance, as when the classes do not overlap."
_ALIKE = (
    "Many scores of {!r} and {!r} are the same. If they share rows, take those out of one, or "
    "name each row's case in both with clusters=."
)
_TOO_FEW = "Fewer than two cohorts have it."


@dataclass(frozen=True, eq=False)
class AcrossCohorts:
    """One measure in several cohorts, with the tests of whether they differ in it.

    Attributes
    ----------
    cases
        Each cohort's case.
    measure
        One of `COHORT_MEASURES`.
    threshold, costs
        Where the rates are counted, and at what prior. The AUC needs neither.
    level
        The confidence level of the intervals.
    tuned
        The cohorts whose rows chose the threshold.
    """

    cases: Mapping[Hashable, Case]
    measure: str = "auc"
    threshold: float = math.nan
    costs: Costs = Costs()
    level: float = LEVEL
    tuned: frozenset[Hashable] = frozenset()

    @cached_property
    def values(self) -> dict[Hashable, float]:
        """The measure in each cohort, which is NaN where the cohort does not have it."""
        return {
            cohort: value_of(case, self.measure, self.threshold, self.costs)
            for cohort, case in self.cases.items()
        }

    def compare(self, a: Hashable, b: Hashable, *, always_delong: bool = False) -> CohortComparison:
        """Test cohort `a` minus cohort `b`. Small ones get DeLong's test only on request."""
        if a == b:
            raise ValueError(f"Name two different cohorts, not {a!r} twice.")
        both = replace(self, cases={a: self.cases[a], b: self.cases[b]})
        if reason := both._overlap or " ".join(both._notes_on_untested):
            method = _DELONG if self.measure == "auc" else _NEWCOMBE
            return replace(both._untested_pair(a, b, method), reason=reason)
        if always_delong and self.measure == "auc":
            pair = both._pair_by_delong(0, 1)
        else:
            pair = both._pair(0, 1, delong_from=sampling.FEW_UNITS)
        return replace(pair, notes=(*pair.notes, *both._caveats))

    def test(self, *, pairs: bool = True) -> CohortTest:
        """Test whether any cohorts differ and, with `pairs`, which of them do."""
        test = CohortTest(self._noun, self._tested, self.level, notes=self._notes)
        if reason := self._why_no_test:
            return replace(test, reason=reason)
        statistic, p_value = self._shares.homogeneity()
        test = replace(test, statistic=statistic, p_value=p_value)
        return replace(test, pairs=self._all_pairs(p_value)) if pairs else test

    def gap(self) -> Gap:
        """Return the largest difference between two cohorts, with its interval."""
        values = {cohort: value for cohort, value in self.values.items() if not math.isnan(value)}
        gap = Gap(self._noun, self.level, notes=self._notes)
        if len(values) < 2:
            return replace(gap, reason=_TOO_FEW)
        lowest, *_, highest = sorted(values, key=lambda cohort: values[cohort])
        gap = replace(
            gap,
            highest=highest,
            lowest=lowest,
            difference=values[highest] - values[lowest],
            ratio=values[lowest] / values[highest] if values[highest] else math.nan,
        )
        if reason := self._why_no_test:
            return replace(gap, reason=reason)
        if len(self._tested) < len(values):
            return replace(gap, reason="A cohort has no interval.")
        # The gap is at least each pair's difference, so its lower limit must hold for all at once.
        joint_level = 1 - (1 - self.level) / math.comb(len(values), 2)
        is_pair = ~np.eye(len(values), dtype=bool)
        low = self._shares.lowest_differences(joint_level)[is_pair].max()
        high = -self._shares.lowest_differences(self.level)[is_pair].min()
        return replace(gap, low=max(float(low), 0.0), high=float(high))

    @property
    def _noun(self) -> str:
        return MEASURES[self.measure].noun

    # Which cohorts can be tested, and what a reader must know.

    @cached_property
    def _uncertainties(self) -> dict[Hashable, float | str]:
        """The variance of each AUC or the trials behind each rate, or else why it is not known."""
        return {cohort: self._uncertainty_or_reason(case) for cohort, case in self.cases.items()}

    def _uncertainty_or_reason(self, case: Case) -> float | str:
        if self.measure != "auc":
            interval = interval_or_reason(case, self.measure, self.threshold, self.costs)
            return interval if isinstance(interval, str) else trials_behind(interval)
        if case.lacks:
            return f"There are {case.lacks}."
        try:
            spread = auc_spread(case.source, case)
        except NoInterval as reason:
            return str(reason)
        sd = max(spread.sd, spread.sd_floor)
        return sd**2 * sampling.inflation(case.source, retraining=True)

    @cached_property
    def _tested(self) -> tuple[Hashable, ...]:
        """The cohorts that can be tested. The arrays below have an entry for each."""
        return tuple(
            cohort for cohort, value in self._uncertainties.items() if not isinstance(value, str)
        )

    @cached_property
    def _overlap(self) -> str | None:
        """A sentence that names two cohorts with rows in common, if there are any."""
        pair = sharing_rows({cohort: case.source for cohort, case in self.cases.items()})
        if pair is None:
            return None
        return f"The cohorts {pair[0]!r} and {pair[1]!r} have rows in common."

    @property
    def _why_no_test(self) -> str | None:
        if self._overlap:
            return self._overlap
        return _TOO_FEW if len(self._tested) < 2 else None

    @cached_property
    def _notes_on_untested(self) -> tuple[str, ...]:
        by_reason: dict[str, list[Hashable]] = {}
        for cohort, reason in self._uncertainties.items():
            if isinstance(reason, str):
                by_reason.setdefault(reason, []).append(cohort)
        return tuple(
            f"No test for {listing(cohorts, _MOST_NAMES)}. {reason}"
            for reason, cohorts in by_reason.items()
        )

    @property
    def _caveats(self) -> tuple[str, ...]:
        caveats = []
        # Choosing on all rows flatters the cohorts alike, but choosing on some opens a difference.
        tuned = [cohort for cohort in self.cases if cohort in self.tuned]
        if 0 < len(tuned) < len(self.cases):
            names = listing(tuned, _MOST_NAMES)
            caveats.append(f"The threshold was chosen on {names}, and so looks too good there.")
        first = next(iter(self.cases.values()))
        if pair := _pair_with_common_scores(first.source, tuple(self.cases.items())):
            caveats.append(_ALIKE.format(*pair))
        return tuple(caveats)

    @property
    def _notes(self) -> tuple[str, ...]:
        return self._notes_on_untested + self._caveats

    # The tested cohorts as proportions of so many trials.

    @cached_property
    def _tested_cases(self) -> list[Case]:
        return [self.cases[cohort] for cohort in self._tested]

    @cached_property
    def _variances_or_trials(self) -> Floats:
        return np.array([self._uncertainties[cohort] for cohort in self._tested], dtype=np.float64)

    @cached_property
    def _units(self) -> Floats:
        """The effective numbers of independent positives and negatives."""
        sizes = [sampling.unit_counts(case.source, case.target) for case in self._tested_cases]
        return np.array([size.effective for size in sizes])

    @cached_property
    def _shares(self) -> Shares:
        values = np.array([self.values[cohort] for cohort in self._tested])
        trials = (
            self._trials_of_aucs(values) if self.measure == "auc" else self._variances_or_trials
        )
        correlations = error_correlations(self._tested_cases, self.measure, self.threshold)
        return Shares(values, trials, correlations)

    def _trials_of_aucs(self, aucs: Floats) -> Floats:
        """Return the number of trials in which a proportion would vary as much as each AUC.

        A small cohort that looks good by luck also looks sure. So the smaller it is, the more its
        variance is taken from its size, and the less from its own scores.
        """
        cases = self._tested_cases
        variances = self._variances_or_trials
        rows = np.array([sampling.row_counts(case.source, case.target).effective for case in cases])
        design_effects = np.array(list(map(_design_effect, cases, variances, rows)))
        common_auc = np.average(aucs, weights=rows.min(axis=1))
        # Both of these are reciprocals of a number of trials.
        by_size = design_effects / trials_of_area(
            common_auc, rows[:, POSITIVES], rows[:, NEGATIVES]
        )
        by_scores = np.divide(variances, aucs * (1 - aucs), out=by_size.copy(), where=variances > 0)
        smaller_class = self._units.min(axis=1)
        trust = smaller_class / (smaller_class + _HALF_TRUST)
        return 1 / (trust * by_scores + (1 - trust) * by_size)

    # Pairs of cohorts. `i` and `j` are positions in `_tested`.

    def _all_pairs(self, overall_p_value: float) -> tuple[Comparison, ...]:
        """Return the tests of all pairs, none of them surer than the test across all cohorts."""
        positions = combinations(range(len(self._tested)), 2)
        pairs = with_holm([self._pair(i, j, delong_from=_DELONG_FROM) for i, j in positions])
        return tuple(
            replace(pair, p_adjusted=max(pair.p_adjusted, overall_p_value)) for pair in pairs
        )

    def _pair(self, i: int, j: int, *, delong_from: int) -> CohortComparison:
        """Test AUCs by DeLong's method if every class has so many units, and else as rates."""
        if self.measure == "auc" and self._units[[i, j]].min() >= delong_from:
            pair = self._pair_by_delong(i, j)
            if not pair.reason:
                return pair
        return self._pair_by_newcombe(i, j)

    def _untested_pair(self, a: Hashable, b: Hashable, method: str) -> CohortComparison:
        source = max(self.cases[a].source, self.cases[b].source, key=_allowances)
        method = sampling.method_name(source, method, sampling.inflation(source, retraining=True))
        difference = self.values[a] - self.values[b]
        is_rate = self.measure != "auc"
        return CohortComparison(
            a, b, difference, self.level, method, measure=self._noun, as_points=is_rate
        )

    @cached_property
    def _z_scores(self) -> Floats:
        return self._shares.z_of_pairs()

    @cached_property
    def _lower_limits(self) -> Floats:
        return self._shares.lowest_differences(self.level)

    def _pair_by_newcombe(self, i: int, j: int) -> CohortComparison:
        pair = self._untested_pair(self._tested[i], self._tested[j], _NEWCOMBE)
        z = float(self._z_scores[i, j])
        p_value = float(2 * ndtr(-abs(z)))
        low = float(self._lower_limits[i, j])
        high = float(-self._lower_limits[j, i])
        return replace(pair, low=low, high=high, z=z, p_value=p_value, p_adjusted=p_value)

    def _pair_by_delong(self, i: int, j: int) -> CohortComparison:
        pair = self._untested_pair(self._tested[i], self._tested[j], _DELONG)
        variances = self._variances_or_trials[[i, j]]
        correlation = self._shares.correlation[i, j]
        if variances.min() <= NO_DEVIATION**2 or correlation > _FULL_CORRELATION:
            return replace(pair, reason=_NO_VARIANCE)
        # Bins may have moved each AUC, so only what is left of the difference counts.
        bin_error = self._tested_cases[i].curve.auc_error + self._tested_cases[j].curve.auc_error
        remainder = math.copysign(max(abs(pair.difference) - bin_error, 0), pair.difference)
        units = self._units[[i, j]].sum(axis=1)
        t, p_value, margin = welch(remainder, variances, units, correlation, self.level)
        low = max(pair.difference - margin - bin_error, -1)
        high = min(pair.difference + margin + bin_error, 1)
        return replace(pair, low=low, high=high, z=t, p_value=p_value, p_adjusted=p_value)


def _design_effect(case: Case, variance: float, class_sizes: Floats) -> float:
    """Return how many times retraining or clusters multiply the variance of an AUC."""
    inflation = sampling.inflation(case.source, retraining=True)
    if case.source.outline.sampling != "clustered" or not variance:
        return inflation
    variance_of_rows = delong.variance_of_curve(case.curve, np.maximum(class_sizes - 1, 1).tolist())
    return max(inflation, variance / variance_of_rows)


def _allowances(source: Source) -> tuple[bool, bool]:
    """Return a sort key that is highest for the source whose method allows for the most."""
    return not sampling.is_independent(source), bool(source.outline.folds)


@cached(4)
def _pair_with_common_scores(
    _: Source, cases: tuple[tuple[Hashable, Case], ...], /
) -> tuple[Hashable, Hashable] | None:
    """Return two separate results whose scores suggest common rows, unless clusters name those."""
    if len({origin_id(case.source) for _, case in cases}) == 1:
        return None
    unclustered = {
        cohort: case for cohort, case in cases if case.source.outline.sampling != "clustered"
    }
    for a, b in combinations(unclustered, 2):
        if scores_recur(unclustered[a], unclustered[b]):
            return a, b
    return None
