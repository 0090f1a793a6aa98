"""`Recalibration`, a fitted map from scores to probabilities."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar, runtime_checkable

from numpy.typing import ArrayLike

from rocwidgets.core.curves.new_scores import one_score_a_row
from rocwidgets.core.curves.point import Costs
from rocwidgets.inference.case import Case
from rocwidgets.inference.probabilities.recalibration import FittedMap, Judgement
from rocwidgets.sources.scores import LLR, PROBABILITY
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import percent
from rocwidgets.text.table import Cell, Table

if TYPE_CHECKING:
    import pandas as pd


@runtime_checkable
class ResultsLike(Protocol):
    """What this file needs of `Results`, which imports it."""

    def _case(self, classifier: str | None, target: Hashable) -> Case: ...

    @classmethod
    def _from_source(cls, source: Source) -> Self: ...


ResultsT = TypeVar("ResultsT", bound=ResultsLike)


class Recalibration:
    """A map from one classifier's scores to probabilities of one target.

    Get one from `Results.recalibration` or `Cohorts.recalibration`. It reports nothing about the
    rows that fitted it: `summary` and `apply` judge it on others. A pickle holds the map and no
    rows.

    Examples
    --------
    >>> fitted = rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration()
    >>> fitted.probabilities([0, 2]).round(2)
    array([0.5, 0.7])
    """

    def __init__(
        self,
        fitted: FittedMap,
        other_cohorts: Mapping[Hashable, ResultsLike] | None = None,
        *,
        at_set_prior: bool = False,
    ) -> None:
        self._fitted = fitted
        self._other_cohorts = other_cohorts
        self._at_set_prior = at_set_prior

    @property
    def prior(self) -> float:
        """The prevalence at which `probabilities` hold."""
        return self._fitted.map.prior

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user of the map should know about it."""
        return self._fitted.map.notes

    def probabilities(self, scores: ArrayLike) -> Floats:
        """Return the probability of the target at each score.

        Parameters
        ----------
        scores : array-like
            New scores of the same classifier.

        Examples
        --------
        >>> fitted = rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).recalibration(method="isotonic")
        >>> fitted.probabilities([3])
        array([0.5])
        """
        return self._fitted.map.probabilities(self._checked(scores))

    def llr(self, scores: ArrayLike) -> Floats:
        """Return the natural-log likelihood ratio at each score. It holds at any prevalence.

        Parameters
        ----------
        scores : array-like
            New scores of the same classifier.

        Examples
        --------
        >>> rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration().llr([2]).round(2)
        array([0.84])
        """
        return self._fitted.map.llr(self._checked(scores))

    def apply(self, results: ResultsT, *, kind: str = "probability") -> ResultsT:
        """Return other rows with their scores recalibrated, to measure or to explore.

        Parameters
        ----------
        results : Results
            Rows of the same classifier that did not fit the map.
        kind : {"probability", "llr"}, default "probability"
            What the new scores are.

        Returns
        -------
        Results
            The same rows, with the new scores.

        Raises
        ------
        ValueError
            If any of these rows are known to have fitted the map.

        Examples
        --------
        >>> fitted = rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration()
        >>> round(fitted.apply(rw.Results([0, 0, 1], [-3, 1, 2])).calibration().brier, 2)
        0.17
        """
        if kind not in (PROBABILITY, LLR):
            raise ValueError(f"kind must be 'probability' or 'llr', not {kind!r}.")
        recalibrated = self._fitted.applied(self._case(results), kind)
        return results._from_source(recalibrated.source)

    def summary(
        self,
        results: ResultsLike | Mapping[Any, ResultsLike] | None = None,
        *,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> pd.DataFrame:
        """Return a table of how the map does on rows that did not fit it.

        Parameters
        ----------
        results : Results or Cohorts, optional
            The rows to judge it on. By default, the other cohorts of `Cohorts.recalibration`.
        fp_cost, fn_cost : float, default 1
            The costs of a false positive and a false negative, for the DCFs.
        prior : float, optional
            The prevalence for the DCFs. By default it is that of each cohort.

        Returns
        -------
        pandas.DataFrame
            A row for each cohort, with the figures of `Results.calibration`, then `min_dcf`,
            `actual_dcf`, `cllr` and `min_cllr`. `notes` says why a number is missing.

        Examples
        --------
        >>> fitted = rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration()
        >>> fitted.summary(rw.Results([0, 0, 1], [-3, 1, 2]), prior=0.5).actual_dcf.tolist()
        [0.5]
        """
        judged = self._other_cohorts if results is None else results
        if not judged:
            raise ValueError("Pass results: other rows than those that fitted the map.")
        costs = Costs(fp_cost, fn_cost, prior)
        cohorts = judged if isinstance(judged, Mapping) else {None: judged}
        cases = {cohort: self._case(member) for cohort, member in cohorts.items()}
        rows = {cohort: self._summary_row(cohort, case, costs) for cohort, case in cases.items()}
        return Table({}, rows).to_frame()

    def __getstate__(self) -> dict[str, Any]:
        # A map is stored to be deployed, so the rows must not travel with it.
        return self.__dict__ | {"_other_cohorts": None}

    def __repr__(self) -> str:
        fitted = self._fitted
        subject = (
            f"{fitted.classifier!r} for {fitted.target!r}, at a prior of {percent(self.prior)}"
        )
        return "\n".join([f"Recalibration of {subject}: {fitted.map}", *self.notes])

    def _checked(self, scores: ArrayLike) -> Floats:
        return one_score_a_row(scores, self._fitted.target, self._fitted.grades)

    def _case(self, results: object) -> Case:
        if not isinstance(results, ResultsLike):
            raise TypeError(
                f"results must be Results, not {type(results).__name__}. For bare scores, use "
                "probabilities or llr."
            )
        return results._case(self._fitted.classifier, self._fitted.target)

    def _summary_row(self, cohort: Hashable, case: Case, costs: Costs) -> dict[str, Cell]:
        """Return the cells of one cohort. Results without cohorts are the one cohort None."""
        row = {}
        if cohort is not None:
            row["cohort"] = Cell(cohort)
        row["classifier"] = Cell(case.classifier)
        row["target"] = Cell(case.target)

        # One cohort that fitted the map does not stop the others. Without cohorts, it is refused.
        if cohort is not None and self._fitted.has_seen(case):
            notes = ["These rows fitted the map, and so cannot judge it."]
        elif case.lacks:
            notes = [f"These rows have {case.lacks}."]
        else:
            measures = Judgement.of(self._fitted, case).at(costs)
            row |= measures
            notes = [note for cell in measures.values() for note in cell.notes]
            notes += self.notes
            if self._at_set_prior:
                notes.append(_note_on_prior(self.prior, case.curve.prevalence))

        row["fp_cost"] = Cell(costs.fp_cost)
        row["fn_cost"] = Cell(costs.fn_cost)
        row["prior"] = Cell(costs.prior_or(case.curve.prevalence))
        row["notes"] = Cell(" ".join(dict.fromkeys(notes)))
        return row


def _note_on_prior(prior: float, prevalence: float) -> str:
    return (
        f"The probabilities hold at a prior of {percent(prior)}, but their calibration is "
        f"measured at a prevalence of {percent(prevalence)}. The DCFs and Cllr are not affected."
    )
