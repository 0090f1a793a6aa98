"""What a classifier's scores are: probabilities, log-likelihood ratios, or only an order."""

import copy
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from rocwidgets.core.calibration.reliability import ROUNDING
from rocwidgets.sources.source import RowSource, Source
from rocwidgets.support.caching import cached

PROBABILITY, LLR, SCORE = "probability", "llr", "score"
KINDS = {PROBABILITY: "probabilities", LLR: "log-likelihood ratios", SCORE: "plain scores"}

_STATED = "as stated"
# Such scores often lie between 0 and 1 without being probabilities.
_NAMED_OTHERWISE = re.compile(
    r"(?<![a-z])(cos|cosine|similarity|distance|correlation|percentile|llr)(?![a-z])", re.IGNORECASE
)


@dataclass(frozen=True)
class Kind:
    """One of `KINDS`, and how it is known. It is `assumed` where only the values speak for it."""

    key: str
    reason: str
    assumed: bool = False

    def __str__(self) -> str:
        return f"{KINDS[self.key]} ({self.reason})"


def score_range(source: Source, name: str) -> tuple[float, float]:
    """The lowest and the highest of a classifier's scores, for any class."""
    if isinstance(source, RowSource):
        values = source.all_targets.rows.scores[name].values
        return float(values.min()), float(values.max())
    ends = [end for it in source.outline.targets for end in source.merged(name, it).score_range]
    return min(ends), max(ends)


@cached(lambda source: len(source.outline.scores))
def within_0_and_1(source: Source, name: str, /) -> bool:
    """Whether the values could be probabilities."""
    if isinstance(source, RowSource):  # A glance settles most other scores.
        first = source.all_targets.rows.scores[name].values[:100]
        if first.min() < -ROUNDING or first.max() > 1 + ROUNDING:
            return False
    lowest, highest = score_range(source, name)
    return -ROUNDING <= lowest <= highest <= 1 + ROUNDING


@cached(lambda source: len(source.outline.scores))
def kind_of(source: Source, name: str, /) -> Kind:
    """The kind that was stated, or else that which the estimator or the values show."""
    source = source.all_targets
    shared: Mapping[str, Kind] = vars(source).get("_shared_kinds", {})
    if name in shared:
        return shared[name]
    if (whole := getattr(source, "whole", None)) is not None:
        return kind_of(whole, name)
    scores = source.outline.scores[name]
    if scores.kind is not None:
        return Kind(scores.kind, _STATED)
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
    kinds = {key: kind_of(source, name) for key, source in sources.items()}
    stated = {kind.key: key for key, kind in kinds.items() if kind.reason == _STATED}
    plain = next((key for key, kind in kinds.items() if kind.key != PROBABILITY), None)
    if not stated:
        first = next(iter(kinds.values()))
        return first if plain is None else Kind(SCORE, f"as in cohort {plain!r}")
    kind, where = next(iter(stated.items()))
    for key, source in sources.items():
        differs = kinds[key].reason == _STATED and kinds[key].key != kind
        if differs or (kind == PROBABILITY and not within_0_and_1(source, name)):
            raise ValueError(
                f"The scores of {name!r} are {KINDS[kind]} in cohort {where!r}, but {kinds[key]} "
                f"in {key!r}. Cohorts need scores of one kind: open them with the same kind=."
            )
    return kinds[where]


def of_one_kind(sources: Mapping[Hashable, Source]) -> dict[Hashable, Source]:
    """Copies of the cohorts that would, on their own, take a classifier's scores otherwise."""
    names = next(iter(sources.values())).outline.scores
    shared, copies = {name: _shared_kind(sources, name) for name in names}, {}
    for key, source in sources.items():
        if any(kind_of(source, name).key != kind.key for name, kind in shared.items()):
            copies[key] = copy.copy(source)  # It has the same rows, and none of the caches.
            vars(copies[key])["_shared_kinds"] = shared
    return copies
