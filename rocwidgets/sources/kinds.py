"""Work out whether scores are probabilities, log-likelihood ratios, or only an order."""

import copy
import re
from collections.abc import Hashable, Mapping

from rocwidgets.core.calibration.reliability import ROUNDING
from rocwidgets.sources.cohort_rows import Cohort
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.scores import KINDS, PROBABILITY, SCORE, Kind
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached

_STATED = "as stated"
# Such scores often lie between 0 and 1 without being probabilities.
_NAMED_OTHERWISE = re.compile(
    r"(?<![a-z])(cos|cosine|similarity|distance|correlation|percentile|llr)(?![a-z])", re.IGNORECASE
)


def score_range(source: Source, name: str) -> tuple[float, float]:
    """Return the lowest and the highest of a classifier's scores, for any class."""
    if isinstance(source, RowSource):
        values = source.all_targets.rows.scores[name].values
        return float(values.min()), float(values.max())
    ranges = [source.merged(name, target).score_range for target in source.outline.targets]
    return min(map(min, ranges)), max(map(max, ranges))


@cached(lambda source: len(source.outline.scores))
def within_0_and_1(source: Source, name: str, /) -> bool:
    """Return whether a classifier's scores could be probabilities."""
    if isinstance(source, RowSource):
        # The first rows settle the matter for most scores that are not probabilities.
        first = source.all_targets.rows.scores[name].values[:100]
        if first.min() < -ROUNDING or first.max() > 1 + ROUNDING:
            return False
    lowest, highest = score_range(source, name)
    return -ROUNDING <= lowest <= highest <= 1 + ROUNDING


@cached(lambda source: len(source.outline.scores))
def kind_of(source: Source, name: str, /) -> Kind:
    """Return the kind that was stated, or else the one that the estimator or the values show."""
    source = source.all_targets
    if name in source.shared_kinds:
        return source.shared_kinds[name]
    if isinstance(source, Cohort):
        return kind_of(source.whole, name)
    scores = source.outline.scores[name]
    if scores.kind is not None:
        return Kind(scores.kind, _STATED)
    if scores.serves_all_horizons:
        return Kind(SCORE, "one score for several horizons")
    if scores.method == "decision_function":
        return Kind(SCORE, "from decision_function")
    if scores.lower:
        return Kind(SCORE, "low ones are flagged")
    if not within_0_and_1(source, name):
        return Kind(SCORE, "not all are from 0 to 1")
    if scores.method == "predict_proba":
        return Kind(PROBABILITY, "from predict_proba")
    if _NAMED_OTHERWISE.search(name):
        return Kind(SCORE, "by their name", assumed=True)
    return Kind(PROBABILITY, "assumed, as all are from 0 to 1", assumed=True)


def check_stated(source: Source) -> None:
    """Refuse scores that are said to be probabilities and cannot be."""
    for name, scores in source.outline.scores.items():
        if scores.kind == PROBABILITY and not within_0_and_1(source, name):
            lowest, highest = score_range(source, name)
            raise ValueError(
                f"kind says that {name!r} gives probabilities, but its scores run from {lowest:g} "
                f"to {highest:g}. Divide per cent by 100, pass logits=True for logits, or leave "
                "kind out and use recalibration."
            )


def _shared_kind(sources: Mapping[Hashable, Source], name: str) -> Kind:
    """Return the one kind that a classifier's scores are taken as in all these cohorts."""
    kinds = {key: kind_of(source, name) for key, source in sources.items()}
    # For each kind that was stated, a cohort for which it was.
    stated_in = {kind.key: key for key, kind in kinds.items() if kind.reason == _STATED}
    if not stated_in:
        for key, kind in kinds.items():
            if kind.key != PROBABILITY:
                return Kind(SCORE, f"as in cohort {key!r}")
        return next(iter(kinds.values()))

    stated, cohort = next(iter(stated_in.items()))
    for key, source in sources.items():
        stated_otherwise = kinds[key].reason == _STATED and kinds[key].key != stated
        if stated_otherwise or (stated == PROBABILITY and not within_0_and_1(source, name)):
            raise ValueError(
                f"The scores of {name!r} are {KINDS[stated]} in cohort {cohort!r}, but "
                f"{kinds[key]} in {key!r}. Cohorts need scores of one kind: open them with the "
                "same kind=."
            )
    return kinds[cohort]


def of_one_kind(sources: Mapping[Hashable, Source]) -> dict[Hashable, Source]:
    """Return copies of the cohorts that must take a classifier's scores as the others do."""
    names = next(iter(sources.values())).outline.scores
    shared = {name: _shared_kind(sources, name) for name in names}
    copies = {}
    for key, source in sources.items():
        if any(kind_of(source, name).key != kind.key for name, kind in shared.items()):
            copies[key] = copy.copy(source)  # It has the same rows, and none of the caches.
            copies[key].shared_kinds = shared
    return copies
