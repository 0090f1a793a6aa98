"""The questions that are asked of cohorts: one threshold for all, and whether they differ."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from rocwidgets.core.curves.point import Costs, OperatingPoint
from rocwidgets.core.rules.registry import make_rule
from rocwidgets.core.uncertainty.audit import CohortComparison, CohortTest, Gaps
from rocwidgets.core.uncertainty.intervals import check_level
from rocwidgets.inference.case import Case
from rocwidgets.inference.cohorts.differences import AcrossCohorts
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.measures import Evaluation
from rocwidgets.results.cohorts import CohortMapping, Member, Where, cases_of, default_tune_on
from rocwidgets.results.deciding import Cut, given_decision, stated, summarise
from rocwidgets.sources.source import Source
from rocwidgets.text.formatting import listing

# What `summary` and papers call two of the measures.
_ALSO_CALLED = {"sensitivity": "tpr", "ppv": "precision"}


class CohortMethods(CohortMapping[Member]):
    """`classifier` and `target` are as for `Results`. A point brings its own, and its costs."""

    def _cases(self, classifier: str | None, target: Hashable) -> dict[Hashable, Case]:
        return cases_of(self, classifier, target)

    def _across(
        self, measure: str, cut: Cut | None, classifier: str | None, target: Hashable, level: float
    ) -> AcrossCohorts:
        measure = _ALSO_CALLED.get(measure, measure)
        if measure not in COHORT_MEASURES:
            raise ValueError(f"measure must be one of {listing(COHORT_MEASURES)}, not {measure!r}.")
        rates = listing(list(COHORT_MEASURES)[1:])
        if measure == "auc" and cut is not None:
            raise TypeError(f"The AUC needs no threshold. Pass a measure that does: {rates}.")
        if measure == "auc":
            return AcrossCohorts(cases_of(self, classifier, target), level=check_level(level))
        if cut is None:
            raise TypeError(f"measure={measure!r} needs a threshold: a number or a point.")
        return given_decision(self, cut, classifier, target).across(measure, check_level(level))

    def _tuning(self, tune_on: Hashable) -> Source:
        where = default_tune_on(self) if tune_on is Where.DEFAULT else tune_on
        return (self.pooled if where is None else self[self._key(where)])._source

    def choose(
        self,
        rule: str,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        tune_on: Hashable = Where.DEFAULT,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> OperatingPoint:
        """The one point that `rule` chooses for all cohorts, counted on the rows that chose it.

        `tune_on` is as for `summary`, and the rest as for `Results.choose`.

        >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])
        >>> cohorts.at(cohorts.choose("youden", tune_on="a"))["b"].fpr
        1.0
        """
        named = next(iter(cases_of(self, classifier, target).values()))
        case = Case(self._tuning(tune_on), named.classifier, named.target)
        case.curve.defined()
        chosen = make_rule(rule, limit, Costs(fp_cost, fn_cost, prior), confidence, beta)
        return Evaluation(case, chosen).point

    def at(
        self,
        threshold_or_point: Cut,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
    ) -> dict[Hashable, OperatingPoint]:
        """One threshold, or that of a point, counted in each cohort.

        The parameters are those of `Results.at`.

        >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])
        >>> {cohort: point.fpr for cohort, point in cohorts.at(2).items()}
        {'a': 0.0, 'b': 1.0}
        """
        costs = stated(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        decision = given_decision(self, threshold_or_point, classifier, target, costs)
        return {cohort: decision.on(case).point for cohort, case in decision.cases.items()}

    def compare(
        self,
        a: Hashable,
        b: Hashable,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        measure: str = "auc",
        threshold: Cut | None = None,
        level: float = 0.95,
        method: str = "auto",
    ) -> CohortComparison:
        """The AUC in cohort `a` minus that in `b` by DeLong's unpaired test, or a rate's.

        Parameters
        ----------
        measure : default "auc"
            Or, at a `threshold`, "tpr" ("sensitivity"), "fpr", "precision" ("ppv") or "flagged"
            (the share of all rows).
        threshold
            A number, or a point.
        level : default 0.95
            The confidence of the interval.
        method : default "auto"
            With fewer than 20 rows or clusters in a class, DeLong's test finds differences that are
            not there, and "auto" leans on the cohorts' sizes instead. "delong" is always pROC's.

        Returns
        -------
        Comparison
            `difference`, `low`, `high` and `p_value`, or the `reason` why there is no test.

        Examples
        --------
        >>> y, scores = [0, 0, 1, 1] * 2, [1, 3, 2, 4, 1, 4, 2, 3]
        >>> rw.Results(y, scores).by(list("aaaabbbb")).compare("a", "b").difference
        0.25
        """
        a, b = self._key(a), self._key(b)
        if method not in ("auto", "delong") or (method == "delong" and measure != "auc"):
            raise ValueError(f"method must be 'auto' or, for the AUC, 'delong', not {method!r}.")
        across = self._across(measure, threshold, classifier, target, level)
        return across.compare(a, b, always_delong=method == "delong")

    def test(
        self,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        measure: str = "auc",
        threshold: Cut | None = None,
        level: float = 0.95,
    ) -> CohortTest:
        """Whether a measure differs across all cohorts, and then between which of them.

        The parameters are those of `compare`.

        Returns
        -------
        CohortTest
            `p_value`, and the `pairs` with Holm's `p_adjusted`. `to_frame()` lists them.

        Examples
        --------
        >>> y, scores = [0, 0, 1, 1] * 2, [1, 3, 2, 4, 1, 4, 2, 3]
        >>> rw.Results(y, scores).by(list("aaaabbbb")).test()
        The data cannot tell whether the AUC differs between the 2 cohorts (p = ...).
        """
        return self._across(measure, threshold, classifier, target, level).test()

    def gaps(
        self,
        threshold: Cut,
        classifier: str | None = None,
        target: Hashable = None,
        *,
        level: float = 0.95,
    ) -> Gaps:
        """The largest gaps between cohorts at a threshold or point, as fairness audits quote them.

        Returns
        -------
        Gaps
            `tpr`, `fpr` and `flagged`. Each has its `difference` with `low` and `high`, the
            cohorts `highest` and `lowest`, and the `ratio` of their rates.

        Examples
        --------
        >>> gap = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"]).gaps(2).flagged
        >>> gap.highest, gap.difference, gap.ratio
        ('b', 0.5, 0.5)
        """
        rates = ("tpr", "fpr", "flagged")
        return Gaps(*(self._across(r, threshold, classifier, target, level).gap() for r in rates))

    def summary(
        self,
        target: Hashable = None,
        *,
        threshold: Cut | Mapping[str, Cut] | None = None,
        rule: str | None = None,
        tune_on: Hashable = Where.DEFAULT,
        limit: float | None = None,
        confidence: float | None = None,
        beta: float | None = None,
        fp_cost: float | None = None,
        fn_cost: float | None = None,
        prior: float | None = None,
        measures: Iterable[str] | None = None,
    ) -> Any:
        """A pandas frame with a row for each cohort, classifier and target, unrounded.

        Parameters
        ----------
        tune_on : default the first of separate results, and all rows for `by`
            The cohort on which `rule` chooses each classifier's one threshold; None for all rows.
            Given alone, it means `rule="cost"`. It must be given where the cohorts are training
            and test rows.
        target, threshold, rule, limit, confidence, beta, fp_cost, fn_cost, prior, measures
            As for `Results.summary`.

        Returns
        -------
        pandas.DataFrame
            The columns of `Results.summary`, with `cohort` and `prevalence`.

        Raises
        ------
        UndefinedCurve
            If the cohort `tune_on` lacks positives or negatives.

        Examples
        --------
        >>> cohorts = rw.Results([0, 1, 0, 1], [1, 2, 4, 3]).by(["a", "a", "b", "b"])
        >>> table = cohorts.summary(rule="youden", tune_on="a")
        >>> table[["cohort", "threshold", "fpr", "chose_threshold"]]
          cohort  threshold  fpr  chose_threshold
        0      a        2.0  0.0             True
        1      b        2.0  1.0            False
        """
        choosing = stated(rule=rule, limit=limit, confidence=confidence, beta=beta)
        if tune_on is not Where.DEFAULT:
            choosing["tune_on"] = tune_on
        costs = stated(fp_cost=fp_cost, fn_cost=fn_cost, prior=prior)
        return summarise(
            self, target, threshold, choosing, costs, measures, lambda: self._tuning(tune_on)
        )
