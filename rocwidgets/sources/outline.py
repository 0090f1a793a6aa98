"""The classes, classifiers and folds of a set of rows, and checks of their names."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from rocwidgets.sources.follow_up import FollowUp, as_target
from rocwidgets.sources.problems import UndefinedCurve
from rocwidgets.sources.scores import Scores
from rocwidgets.support.arrays import Floats
from rocwidgets.support.caching import cached_property
from rocwidgets.text.formatting import listing

# Two sums of the same weights may differ by this share, as they are added in another order.
_SUM_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Outline:
    """What is known of the data without sorting it.

    A *class* is a value of the true labels. A *target* is a class that a curve can be drawn for:
    its rows are the positives, and all other rows are the negatives.
    """

    classes: tuple[Hashable, ...]
    # The weight of each class's rows. It is 0 for a class that has scores but no rows.
    class_weights: Floats
    # The default target, or None if the user must name one.
    pos_label: Hashable
    # Each classifier's `Scores`, for what they say of the columns. Read the values from
    # `Source.rows`, since those here are placeholders if the data was counted in bins.
    scores: Mapping[str, Scores]
    # The names of the folds, if there are any.
    folds: tuple[Hashable, ...]
    # The number of rows that count.
    size: int
    # The number of rows that `dropna` dropped.
    dropped: int = 0
    # What intervals must allow for: "clustered", "weighted" or "repeated", which need
    # `Source.rows`, or "plain" if the weights of a curve count independent rows.
    sampling: str = "plain"
    # For each column, how many of the dropped rows had no value in it.
    missing: Mapping[str, int] = field(default_factory=dict)
    # The weight of all rows if a row may have several labels, and otherwise None.
    multilabel_weight: float | None = None
    # For each class, the weight of the rows whose truth is known. None if all share their rows.
    known_weights: Floats | None = None
    # What was observed by each horizon, if the rows are patients who were followed over time. The
    # classes are then the horizons, and a row may be positive at several, as in multilabel data.
    follow_up: FollowUp | None = None

    def total_weight(self, target: Hashable) -> float:
        """Return the weight of the positives and the negatives of `target`."""
        if self.known_weights is not None:
            return float(self.known_weights[self.classes.index(target)])
        return self.multilabel_weight or float(self.class_weights.sum())

    @cached_property
    def weight_of(self) -> dict[Hashable, float]:
        """The weight of each class that has rows."""
        weights = zip(self.classes, self.class_weights.tolist(), strict=True)
        return {label: weight for label, weight in weights if weight}

    @cached_property
    def targets(self) -> tuple[Hashable, ...]:
        """The classes that have rows, and scores from every classifier."""
        return self._possible_targets()

    def _possible_targets(self) -> tuple[Hashable, ...]:
        present = tuple(self.weight_of)
        if self.multilabel_weight:
            return tuple(filter(self._has_negatives, present))
        if len(present) == 2:
            # The scores of one class, read from the other end, serve for the second.
            return present
        scored = [set(scores.classes) for scores in self.scores.values()]
        return tuple(label for label in present if all(label in classes for classes in scored))

    def _has_negatives(self, label: Hashable) -> bool:
        return self.weight_of[label] < self.total_weight(label) * (1 - _SUM_TOLERANCE)

    @cached_property
    def with_curves(self) -> tuple[Hashable, ...]:
        """The `targets` that have both positives and negatives."""
        if len(self.weight_of) < 2 and not self.multilabel_weight:
            return ()
        possible = set(self._possible_targets())
        return tuple(label for label in self.targets if label in possible)

    @property
    def first_target(self) -> Hashable:
        """The target that an explorer opens on: `pos_label`, the longest horizon or the rarest."""
        if self.pos_label is not None:
            return self.pos_label
        if self.follow_up is not None:
            return self.targets[-1]
        return min(self.targets, key=lambda target: self.weight_of[target])

    def check_classifier(self, classifier: object) -> str:
        """Return the name of `classifier`, which may be None if there is only one."""
        if classifier is None and len(self.scores) == 1:
            return next(iter(self.scores))
        if classifier is None or str(classifier) not in self.scores:
            problem = "Name a classifier" if classifier is None else f"No classifier {classifier!r}"
            raise ValueError(f"{problem}: choose from {listing(self.scores)}.")
        return str(classifier)

    def check_target(self, target: object) -> Hashable:
        """Return `target` as the labels spell it. None stands for `pos_label`."""
        label = self.pos_label if target is None else as_target(target)
        if label in self.targets:
            return self.targets[self.targets.index(label)]
        advice = f"choose from {listing(self.targets)}."
        if self.follow_up is not None:
            if label in self.classes:
                raise UndefinedCurve(
                    f"No one has the event by {label}, so there is no curve: {advice}"
                )
            problem = "Name a horizon as the target" if label is None else f"No horizon {label!r}"
            raise ValueError(f"{problem}: {advice}")
        if label is None:
            raise ValueError(f"Name a target, or give Results a pos_label: {advice}")
        if label not in self.classes:
            raise ValueError(f"The target {label!r} is not a class: {advice}")
        if label not in self.weight_of:
            lack = "no rows"
        elif self.multilabel_weight:
            lack = "no negatives"
        else:
            lack = "no column of scores"
        raise UndefinedCurve(f"The class {label!r} has {lack}, and so no curve: {advice}")

    def positive_name(self, target: Hashable) -> str:
        """Return what the positives of `target` are called: its label, or the event by then."""
        return str(target) if self.follow_up is None else self.follow_up.event_by(target)

    def other_than(self, target: Hashable) -> Hashable:
        """Return the class of the negatives of `target`, or None unless they are one class."""
        other_classes = [label for label in self.weight_of if label != target]
        if len(other_classes) == 1 and not self.multilabel_weight:
            return other_classes[0]
        return None
