"""A map to probabilities that is fitted on some rows and judged on others."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Self
from zlib import crc32

import numpy as np

from rocwidgets.core.calibration.maps import METHODS, ScoreMap
from rocwidgets.core.curves.point import Costs
from rocwidgets.core.rules.registry import LowestCost
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.overlap import share_rows
from rocwidgets.inference.measures import MEASURES, OF_LLRS, OF_PROBABILITIES, Evaluation
from rocwidgets.inference.probabilities.score_kinds import has_risks, kind_in_use, unpooled_curve
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.kinds import kind_of
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.scores import LLR, PROBABILITY, Scores, check_same_ranks
from rocwidgets.sources.source import Source
from rocwidgets.text.formatting import listing
from rocwidgets.text.table import Cell


def _digest(case: Case) -> tuple[Hashable, ...]:
    """Return a checksum that is equal for the same scores and labels, even if opened anew."""
    return tuple(
        (ranking.total, crc32(np.ascontiguousarray(ranking.values).data))
        for ranking in case.rankings
    )


@dataclass(frozen=True, eq=False)
class FittedMap:
    """A map to probabilities, with what is needed to know the rows that it was fitted on."""

    map: ScoreMap
    classifier: str
    target: Hashable
    lower: bool
    digest: tuple[Hashable, ...]
    source: Source | None
    grades: tuple[str, ...] = ()

    @classmethod
    def of(cls, case: Case, method: object, prior: float | None) -> Self:
        """Fit on `case`, with the classes weighted to `prior` if there is one."""
        if not isinstance(method, str) or method not in METHODS:
            raise ValueError(f"method must be one of {listing(METHODS)}, not {method!r}.")
        curve = unpooled_curve(case)
        prior = Costs(prior=prior).prior_or(curve.prevalence)
        from_probabilities = kind_of(case.source, case.classifier).key == PROBABILITY
        score_map = METHODS[method](curve, prior, from_probabilities)
        return cls(
            score_map,
            case.classifier,
            case.target,
            curve.lower,
            _digest(case),
            case.source,
            curve.origin.grades,
        )

    def __getstate__(self) -> dict[str, object]:
        # A map that is saved for use elsewhere must not carry the rows along.
        return vars(self) | {"source": None}

    def has_seen(self, case: Case) -> bool:
        """Tell whether some of the rows of `case` are known to have fitted it."""
        if _digest(case) == self.digest:
            return True
        if self.source is None:
            return False
        return share_rows(Case(self.source, self.classifier, self.target), case)

    def applied(self, case: Case, kind: str) -> Case:
        """Return `case` with its scores mapped to the `kind` "probability" or "llr"."""
        if self.has_seen(case):
            raise ValueError(
                "These rows fitted the map, so they would look calibrated whatever it is worth. "
                "Judge it on other rows, such as another cohort."
            )
        if case.curve.defined().lower != self.lower:
            raise ValueError(
                f"The map was fitted on scores of {self.classifier!r} that point the other way. "
                "Give both results the same direction= and the same columns."
            )
        grades = {"these results": case.curve.origin.grades, "the map": self.grades}
        check_same_ranks(self.classifier, grades)
        rows = case.source.rows
        target = case.target
        convert = self.map.llr if kind == LLR else self.map.probabilities
        values = convert(rows.scores[case.classifier].towards(target)[0])[:, None]
        if rows.members is not None:  # The other labels have no new scores.
            codes = (~rows.is_class(target)).astype(np.int8)
            labels = Categories((target, f"not {target}"), codes)
            rows = replace(rows, labels=labels, members=None, timeline=None)
        scores = {case.classifier: Scores(values, (target,), kind=kind)}
        rows = replace(rows, scores=scores, pos_label=target, dropped=0, missing={})
        return replace(case, source=RowSource(rows))


def calibration_cells(case: Case) -> dict[str, Cell]:
    """Return the measures of a case whose scores are probabilities, by key."""
    return {key: MEASURES[key].cell(Evaluation(case)) for key in OF_PROBABILITIES}


class Judgement:
    """How well some rows are calibrated. Making one does all the slow work.

    Attributes
    ----------
    probabilities
        The rows with probabilities for scores, if they have any.
    ratios
        The rows with log-likelihood ratios for scores, if they have any.
    """

    def __init__(self, probabilities: Case | None, ratios: Case | None) -> None:
        self.probabilities = probabilities
        self.ratios = ratios
        self._cells = calibration_cells(probabilities) if probabilities else {}
        self.at(Costs())  # This sorts the ratios, so that later costs are only looked up.

    @classmethod
    def of(cls, fitted: FittedMap, case: Case) -> Self:
        """Apply the map to `case`, and measure the result."""
        return cls(fitted.applied(case, PROBABILITY), fitted.applied(case, LLR))

    @classmethod
    def without_map(cls, case: Case, likelihood_ratios: bool) -> Self:
        """Measure the scores of `case` as they are, so far as their kind allows."""
        probabilities = case if has_risks(case, likelihood_ratios) else None
        ratios = case if kind_in_use(case, likelihood_ratios) == LLR else None
        return cls(probabilities, ratios)

    def at(self, costs: Costs) -> dict[str, Cell]:
        """Return the measures of the probabilities, and those of the ratios at these costs."""
        if self.ratios is None:
            return dict(self._cells)
        evaluation = Evaluation(self.ratios, LowestCost(costs))
        return self._cells | {key: MEASURES[key].cell(evaluation) for key in OF_LLRS}
