"""`Recalibration`: a fitted map from scores to probabilities."""

from collections.abc import Hashable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from rocwidgets.core.curves.new_scores import one_score_a_row
from rocwidgets.core.curves.point import Costs
from rocwidgets.inference.case import Case
from rocwidgets.inference.probabilities.recalibration import FittedMap, Judgement
from rocwidgets.results.cohorts import Member
from rocwidgets.results.ways_in import WaysIn
from rocwidgets.sources.kinds import LLR, PROBABILITY
from rocwidgets.support.arrays import Floats
from rocwidgets.text.formatting import percent
from rocwidgets.text.table import Cell, Table


class Recalibration:
    """A map from one classifier's scores to probabilities of one target.

    It reports nothing about the rows that fitted it: `summary` and `apply` judge it on others.
    A pickle holds the map and no rows.

    >>> fitted = rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration()
    >>> fitted.probabilities([0, 2]).round(2)
    array([0.5, 0.7])
    """

    def __init__(
        self,
        fitted: FittedMap,
        others: Mapping[Hashable, WaysIn] | None = None,
        *,
        at_set_prior: bool = False,
    ) -> None:
        self._fitted, self._others, self._at_set_prior = fitted, others, at_set_prior

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_others": None}

    @property
    def prior(self) -> float:
        """The share of targets at which `probabilities` hold."""
        return self._fitted.map.prior

    @property
    def notes(self) -> tuple[str, ...]:
        """What a user of the map should know of it."""
        return self._fitted.map.notes

    def probabilities(self, scores: ArrayLike) -> Floats:
        """The probability of the target at each of these new scores.

        >>> fitted = rw.Results([0, 1, 0, 1], [1, 2, 3, 4]).recalibration(method="isotonic")
        >>> fitted.probabilities([3])
        array([0.5])
        """
        return self._fitted.map.probabilities(one_score_a_row(scores, self._fitted.target))

    def llr(self, scores: ArrayLike) -> Floats:
        """The natural-log likelihood ratio at each of these new scores. It holds at any prior.

        >>> rw.Results([0, 1, 0, 1], [-2, -1, 1, 2]).recalibration().llr([2]).round(2)
        array([0.84])
        """
        return self._fitted.map.llr(one_score_a_row(scores, self._fitted.target))

    def _case(self, results: Any) -> Case:
        if not isinstance(results, WaysIn):
            raise TypeError(
                f"results must be Results, not {type(results).__name__}. For bare scores, use "
                "probabilities or llr."
            )
        return Case.of(results._source, self._fitted.classifier, self._fitted.target)

    def apply(self, results: Member, *, kind: str = "probability") -> Member:
        """Other rows as `Results` of the recalibrated scores, to measure or to explore.

        Parameters
        ----------
        results
            Rows of the same classifier that did not fit the map.
        kind : {"probability", "llr"}, default "probability"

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
        return results._of(self._fitted.applied(self._case(results), kind).source)

    def summary(
        self,
        results: WaysIn | Mapping[Any, WaysIn] | None = None,
        *,
        fp_cost: float = 1,
        fn_cost: float = 1,
        prior: float | None = None,
    ) -> Any:
        """How the map does on rows that did not fit it.

        Parameters
        ----------
        results : Results or Cohorts, optional
            The rows to judge it on. By default, the other cohorts of `Cohorts.recalibration`.
        fp_cost, fn_cost : default 1
        prior : optional
            These bear on the DCFs. Without a prior, each cohort's share of targets is taken.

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
        judged = self._others if results is None else results
        if not judged:
            raise ValueError("Pass results: other rows than those that fitted the map.")
        costs, rows = Costs(fp_cost, fn_cost, prior), {}
        for key, each in judged.items() if isinstance(judged, Mapping) else [(None, judged)]:
            case, cells = self._case(each), {}
            if key is not None and self._fitted.has_seen(case):
                notes = ["These rows fitted the map, and so cannot judge it."]
            elif case.lacks:
                notes = [f"These rows have {case.lacks}."]
            else:
                cells = Judgement.of(self._fitted, case).at(costs)
                notes = [note for cell in cells.values() for note in cell.notes]
                notes += [*self.notes, *self._off_prior(case)]
            named = {} if key is None else {"cohort": key}
            named |= {"classifier": case.classifier, "target": case.target}
            basis = vars(costs) | {"prior": costs.prior_or(case.curve.prevalence)}
            basis["notes"] = " ".join(dict.fromkeys(notes))
            rows[key] = _cells(named) | cells | _cells(basis)
        return Table({}, rows).to_frame()

    def _off_prior(self, case: Case) -> list[str]:
        if not self._at_set_prior:
            return []
        return [
            f"The probabilities hold at a prior of {percent(self.prior)}, but their calibration is "
            f"measured where {percent(case.curve.prevalence)} are targets. The DCFs and Cllr are "
            "not affected."
        ]

    def __repr__(self) -> str:
        fitted = self._fitted
        whose = f"{fitted.classifier!r} for {fitted.target!r}, at a prior of {percent(self.prior)}"
        return "\n".join([f"Recalibration of {whose}: {fitted.map}", *self.notes])


def _cells(values: Mapping[str, Any]) -> dict[str, Cell]:
    return {key: Cell(value) for key, value in values.items()}
