"""One classifier's checked scores, and the kinds that scores can be of."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

from rocwidgets.support.arrays import Floats

# The values of the argument `kind`, and what messages call such scores.
PROBABILITY = "probability"
LLR = "llr"
SCORE = "score"
KINDS = {PROBABILITY: "probabilities", LLR: "log-likelihood ratios", SCORE: "plain scores"}

# What `logits=True` can turn logits into.
PROBABILITIES = "probabilities"
LOG_ODDS = "log odds"


@dataclass(frozen=True)
class Kind:
    """The kind of a classifier's scores, and how that is known."""

    # One of `KINDS`.
    key: str
    reason: str
    # Whether only the values or the name of the scores speak for it.
    assumed: bool = False

    def __str__(self) -> str:
        return f"{KINDS[self.key]} ({self.reason})"


@dataclass(frozen=True, eq=False)
class Scores:
    """One classifier's checked scores. The column `values[:, k]` is for `classes[k]`."""

    values: Floats
    classes: tuple[Hashable, ...]
    # Whether low scores point to the class.
    lower: bool = False
    # If an estimator gave the scores, the method that was called and the estimator's name.
    method: str | None = None
    estimator: str | None = None
    # For each class, the estimator's own threshold if it has one. None if the folds' differ.
    thresholds: Mapping[Hashable, float | None] = field(default_factory=dict)
    # The kind that the user stated, if any. Ask `kind_of` for the kind that applies.
    kind: str | None = None
    # If the scores came as logits, what they are now: `PROBABILITIES` or `LOG_ODDS`.
    from_logits: str | None = None
    # If the scores came as ordered categories, their names. The score k stands for `grades[k]`.
    grades: tuple[str, ...] = ()
    # Whether one score stands in the column of each of several horizons, and so is no one's risk.
    serves_all_horizons: bool = False

    def towards(self, target: Hashable) -> tuple[Floats, bool]:
        """Return the scores for `target`, and whether the low ones point to it."""
        if target in self.classes:
            return self.values[:, self.classes.index(target)], self.lower
        # Of two classes only the other has a column, which is read from its other end.
        return self.values[:, 0], not self.lower

    def for_target(self, target: Hashable) -> Scores:
        """Return only the column of `target`, without copying it."""
        column, lower = self.towards(target)
        return replace(self, values=column[:, None], classes=(target,), lower=lower)


def check_same_ranks(classifier: str, grades: Mapping[str, tuple[str, ...]]) -> None:
    """Refuse lists of ordered grades in which one number, and so one threshold, names two grades.

    `grades` has each list under the words for where it comes from.
    """
    longest_place, longest = max(grades.items(), key=lambda item: len(item[1]))
    for place, own in grades.items():
        for grade, other in zip(own, longest, strict=False):
            if grade != other:
                raise ValueError(
                    f"The grades of {classifier!r} differ, so one threshold would mean {grade!r} "
                    f"in {place} and {other!r} in {longest_place}. Give both the same list of "
                    "ordered categories, also those that no row has."
                )
