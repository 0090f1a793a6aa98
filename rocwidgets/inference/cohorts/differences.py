"""Tests between cohorts: the same classifier and target on different rows."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from rocwidgets.core.curves.point import Costs
from rocwidgets.core.uncertainty import delong
from rocwidgets.core.uncertainty.audit import CohortComparison, CohortTest, Gap
from rocwidgets.core.uncertainty.comparison import Comparison, with_holm
from rocwidgets.core.uncertainty.intervals import NoInterval
from rocwidgets.core.uncertainty.unpaired import Shares, trials_behind, trials_of_area, welch
from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.cohorts.estimates import (
    estimate,
    row_influences,
    value_of,
)
from rocwidgets.inference.decisions.overlap import scores_recur
from rocwidgets.inference.intervals import NO_DEVIATION, _deviations
from rocwidgets.inference.measures import MEASURES
from rocwidgets.sources.cohort_rows import origin_id, sharing_rows
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached, cached_property
from rocwidgets.text.formatting import listing

# A cohort's own variance of its AUC counts half when its smaller class has so many units.
_HALF_TRUST = 30
# With fewer units in a class, DeLong's smallest p-values, on which Holm relies, are far too small.
_DELONG_FROM = 100
_DELONG, _OF_SHARES = "unpaired DeLong", "Newcombe's interval, chi-squared test"
_NO_VARIANCE = "An AUC has zero variance, as when the classes do not overlap."
_ALIKE = (
    "Many scores of {!r} and {!r} are the same. If they share rows, take those out of one, or "
    "name each row's case in both with clusters=."
)
_TOO_FEW = "Fewer than two cohorts have it."


@dataclass(frozen=True, eq=False)
class AcrossCohorts:
    """One of `COHORT_MEASURES` in each of `cases`. All but the AUC need the `threshold`."""

    cases: Mapping[Hashable, Case]
    measure: str = "auc"
    threshold: float = math.nan
    costs: Costs = Costs()
    level: float = 0.95
    # The cohorts whose rows chose the threshold.
    tuned: frozenset[Hashable] = frozenset()

    def compare(self, a: Hashable, b: Hashable, *, always_delong: bool = False) -> CohortComparison:
        """`a` minus `b`, alone. Small ones get DeLong's test only if asked."""
        if a == b:
            raise ValueError(f"Name two different cohorts, not {a!r} twice.")
        two = replace(self, cases={a: self.cases[a], b: self.cases[b]})
        if reason := two._overlap or " ".join(two._left_out):
            method = _DELONG if self.measure == "auc" else _OF_SHARES
            return replace(two._untested(a, b, method), reason=reason)
        pair = two._pair(0, 1, 0 if always_delong else sampling.FEW_UNITS)
        return replace(pair, notes=(*pair.notes, *two._doubts))

    def test(self, *, pairs: bool = True) -> CohortTest:
        """The test across all cohorts, and then, if wanted, of the `pairs`."""
        found = CohortTest(self._label, self._tested, self.level, notes=self._notes)
        if reason := self._why_no_test:
            return replace(found, reason=reason)
        statistic, p_value = self._shares.homogeneity()
        found = replace(found, statistic=statistic, p_value=p_value)
        return replace(found, pairs=self._all_pairs(p_value)) if pairs else found

    def gap(self) -> Gap:
        """The largest difference between two cohorts."""
        values = {key: value for key, value in self.values.items() if not math.isnan(value)}
        found = Gap(self._label, self.level, notes=self._notes)
        if len(values) < 2:
            return replace(found, reason=_TOO_FEW)
        lowest, *_, highest = sorted(values, key=values.__getitem__)
        low, high = values[lowest], values[highest]
        found = replace(found, highest=highest, lowest=lowest, difference=high - low)
        found = replace(found, ratio=low / high if high else math.nan)
        if (reason := self._why_no_test) or len(self._tested) < len(values):
            return replace(found, reason=reason or "A cohort has no interval.")
        # The gap is at least each pair's difference, so its lower limit must hold for all at once.
        strict = 1 - (1 - self.level) / math.comb(len(values), 2)
        others = ~np.eye(len(values), dtype=bool)
        least = self._shares.lowest_differences(strict)[others].max()
        most = -self._shares.lowest_differences(self.level)[others].min()
        return replace(found, low=max(float(least), 0.0), high=float(most))

    @cached_property
    def values(self) -> dict[Hashable, float]:
        """The measure in each cohort; NaN where it has none."""
        asked = self.measure, self.threshold, self.costs
        return {key: value_of(case, *asked) for key, case in self.cases.items()}

    @property
    def _label(self) -> str:
        return MEASURES[self.measure].noun

    @cached_property
    def _overlap(self) -> str | None:
        shared = sharing_rows({key: case.source for key, case in self.cases.items()})
        return shared and f"The cohorts {shared[0]!r} and {shared[1]!r} have rows in common."

    @property
    def _why_no_test(self) -> str | None:
        return self._overlap or (_TOO_FEW if len(self._tested) < 2 else None)

    @cached_property
    def _precision(self) -> dict[Hashable, float | str]:
        """The variance of each AUC or the trials behind each rate, or else why it is not known."""
        return {key: self._precision_in(case) for key, case in self.cases.items()}

    def _precision_in(self, case: Case) -> float | str:
        if self.measure != "auc":
            found = estimate(case, self.measure, self.threshold, self.costs)
            return found if isinstance(found, str) else trials_behind(found)
        if case.lacks:
            return f"There are {case.lacks}."
        try:
            sd, least, *_ = _deviations(case.source, case)
        except NoInterval as reason:
            return str(reason)
        return max(sd, least) ** 2 * sampling.inflation(case.source, True)

    @cached_property
    def _tested(self) -> tuple[Hashable, ...]:
        return tuple(key for key, found in self._precision.items() if not isinstance(found, str))

    @cached_property
    def _left_out(self) -> tuple[str, ...]:
        by_reason: dict[str, list[Hashable]] = {}
        for key, found in self._precision.items():
            if isinstance(found, str):
                by_reason.setdefault(found, []).append(key)
        return tuple(f"No test for {listing(keys, 5)}. {why}" for why, keys in by_reason.items())

    @property
    def _flattered(self) -> tuple[str, ...]:
        """Choosing on all rows flatters the cohorts alike; choosing on some opens a difference."""
        tuned = [key for key in self.cases if key in self.tuned]
        if len(tuned) in (0, len(self.cases)):
            return ()
        return (f"The threshold was chosen on {listing(tuned, 5)}, and so looks too good there.",)

    @property
    def _doubts(self) -> tuple[str, ...]:
        alike = _alike(next(iter(self.cases.values())).source, tuple(self.cases.items()))
        return self._flattered + ((_ALIKE.format(*alike),) if alike else ())

    @property
    def _notes(self) -> tuple[str, ...]:
        return self._left_out + self._doubts

    @cached_property
    def _known(self) -> Floats:
        return np.array([self._precision[key] for key in self._tested], dtype=np.float64)

    @cached_property
    def _units(self) -> Floats:
        """The effective number of independent positives and negatives in each tested cohort."""
        cases = [self.cases[key] for key in self._tested]
        return np.array(
            [sampling.unit_counts(case.source, case.target).effective for case in cases]
        )

    @cached_property
    def _shares(self) -> Shares:
        values = np.array([self.values[key] for key in self._tested])
        trials = self._trials_of_areas(values) if self.measure == "auc" else self._known
        return Shares(values, trials, self._correlation())

    def _trials_of_areas(self, areas: Floats) -> Floats:
        """A small cohort that looks good by luck also looks sure, so lean on its size instead."""
        cases = [self.cases[key] for key in self._tested]
        rows = np.array([sampling.row_counts(case.source, case.target).effective for case in cases])
        design = np.ones(len(cases))
        for at, (case, sizes) in enumerate(zip(cases, rows, strict=True)):
            design[at] = sampling.inflation(case.source, True)
            if case.source.outline.sampling == "clustered" and self._known[at]:
                as_rows = delong.variance_of_curve(case.curve, np.maximum(sizes - 1, 1).tolist())
                design[at] = max(design[at], self._known[at] / as_rows)
        common = np.average(areas, weights=rows.min(axis=1))
        by_size = design / trials_of_area(common, rows[:, 0], rows[:, 1])
        varies, fewest = self._known > 0, self._units.min(axis=1)
        own = np.divide(self._known, areas * (1 - areas), out=by_size.copy(), where=varies)
        trust = fewest / (fewest + _HALF_TRUST)
        return 1 / (trust * own + (1 - trust) * by_size)

    def _correlation(self) -> Floats:
        """What clusters with rows in several cohorts do to their errors."""
        cases = [self.cases[key] for key in self._tested]
        sources = tuple(case.source for case in cases)
        correlation, numbers = np.eye(len(cases)), _cluster_numbers(sources[0], sources)
        if not numbers:
            return correlation
        from scipy.sparse import coo_array

        pulls = []
        for at in numbers:
            clusters = sources[at].rows.clusters
            assert clusters is not None
            own = np.bincount(
                clusters.codes, row_influences(cases[at], self.measure, self.threshold)
            )
            pulls.append(own / (np.linalg.norm(own) or 1))
        cohort = np.repeat(list(numbers), [len(own) for own in pulls])
        places = cohort, np.concatenate(list(numbers.values()))
        table = coo_array((np.concatenate(pulls), places), (len(cases), places[1].max() + 1))
        correlation = (table @ table.T).toarray()
        np.fill_diagonal(correlation, 1)
        # Few clusters can agree by luck, so what is left to differ is widened as by Student's t.
        sides = {"tpr": [0], "fpr": [1]}.get(self.measure, [0, 1])
        units = self._units[:, sides].min(axis=1).clip(2)
        wider = (stdtrit(np.minimum.outer(units, units) - 1, 0.975) / ndtri(0.975)) ** 2
        return np.asarray(np.minimum(correlation, (1 - (1 - correlation) * wider).clip(0)))

    def _untested(self, a: Hashable, b: Hashable, method: str) -> CohortComparison:
        source = max((self.cases[key].source for key in (a, b)), key=_allowances)
        method = sampling.method_name(source, method, sampling.inflation(source, True))
        difference = self.values[a] - self.values[b]
        return CohortComparison(a, b, difference, self.level, method, measure=self._label)

    @cached_property
    def _of_pairs(self) -> tuple[Floats, Floats]:
        return self._shares.z_of_pairs(), self._shares.lowest_differences(self.level)

    def _pair(self, i: int, j: int, delong_from: int) -> CohortComparison:
        """Areas get DeLong's test where every class has so many units, and else that of rates."""
        a, b = self._tested[i], self._tested[j]
        if self.measure == "auc" and self._units[[i, j]].min() >= delong_from:
            pair = self._by_delong(self._untested(a, b, _DELONG), [i, j])
            if not (pair.reason and delong_from):
                return pair
        pair = self._untested(a, b, _OF_SHARES)
        z, lowest = self._of_pairs
        p = float(2 * ndtr(-abs(z[i, j])))
        limits = float(lowest[i, j]), float(-lowest[j, i])
        return replace(
            pair, low=limits[0], high=limits[1], z=float(z[i, j]), p_value=p, p_adjusted=p
        )

    def _by_delong(self, pair: CohortComparison, both: list[int]) -> CohortComparison:
        cases = {key: self.cases[key] for key in (pair.a, pair.b)}
        variances, correlation = self._known[both], self._shares.correlation[both[0], both[1]]
        if variances.min() <= NO_DEVIATION**2 or correlation > 1 - 1e-12:
            return replace(pair, reason=_NO_VARIANCE)
        # Bins may have moved each area, so only what is left of the difference counts.
        slack = sum(case.curve.auc_error for case in cases.values())
        sure = math.copysign(max(abs(pair.difference) - slack, 0), pair.difference)
        t, p, reach = welch(sure, variances, self._units[both].sum(axis=1), correlation, self.level)
        low, high = (
            max(pair.difference - reach - slack, -1),
            min(pair.difference + reach + slack, 1),
        )
        return replace(pair, low=low, high=high, z=t, p_value=p, p_adjusted=p)

    def _all_pairs(self, across: float) -> tuple[Comparison, ...]:
        places = combinations(range(len(self._tested)), 2)
        pairs = with_holm([self._pair(i, j, _DELONG_FROM) for i, j in places])
        return tuple(replace(pair, p_adjusted=max(pair.p_adjusted, across)) for pair in pairs)


@cached(4)
def _alike(_: Source, cases: tuple[tuple[Hashable, Case], ...], /) -> tuple[Hashable, ...] | None:
    """Two separate results whose scores suggest common rows, unless clusters name those."""
    if len({origin_id(case.source) for _, case in cases}) == 1:
        return None
    apart = [(key, case) for key, case in cases if case.source.outline.sampling != "clustered"]
    for (a, own), (b, other) in combinations(apart, 2):
        if scores_recur(own, other):
            return a, b
    return None


def _allowances(source: Source) -> tuple[bool, bool]:
    return not sampling.is_independent(source), bool(source.outline.folds)


@cached(2)
def _cluster_numbers(_: Source, sources: tuple[Source, ...], /) -> dict[int, Ints]:
    """For each source with clusters, a number for each that it shares with those of its name.

    It is empty where no cluster is in two sources.
    """
    number_of: dict[Hashable, int] = {}
    numbers = {
        at: np.array([number_of.setdefault(name, len(number_of)) for name in clusters.values])
        for at, source in enumerate(sources)
        if source.outline.sampling == "clustered" and (clusters := source.rows.clusters)
    }
    return numbers if sum(map(len, numbers.values())) > len(number_of) else {}
