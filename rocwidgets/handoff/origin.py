"""The records that travel with a threshold: whose scores it cuts, and what chose it."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from rocwidgets.handoff.stored_values import Entries


@dataclass(frozen=True)
class Tuning:
    """The rule that chose a threshold, with its options, and the rows on which it chose.

    Attributes
    ----------
    rule : str
        The rule's name, as passed to `rule=`.
    limit : float or None
        The rule's limit, if it takes one.
    confidence : float or None
        The confidence with which the limit holds, if one was set.
    classifiers : int
        For how many classifiers at once the confidence holds.
    beta : float
        The beta of the F-score.
    fp_cost : float
        The cost of a false positive.
    fn_cost : float
        The cost of a false negative.
    prior : float or None
        The prevalence that was assumed, or None for that of the rows.
    positives : float
        The number, or the weight, of the positives on which the rule chose.
    negatives : float
        The same for the negatives.
    cross_validated : bool
        Whether the scores came from cross-validation.
    fingerprint : str
        A digest of those rows' scores and labels, by which they are recognised.

    Examples
    --------
    >>> tuning = rw.Results([0, 0, 1, 1], [1, 3, 2, 4]).choose("max_fpr", limit=0.5).origin.tuning
    >>> tuning.rule, tuning.limit
    ('max_fpr', 0.5)
    """

    rule: str
    limit: float | None
    confidence: float | None
    classifiers: int
    beta: float
    fp_cost: float
    fn_cost: float
    prior: float | None
    positives: float
    negatives: float
    cross_validated: bool
    fingerprint: str

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as JSON values, under their own names."""
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, object]) -> Self:
        """Return the tuning that `to_dict` stored."""
        entries = Entries({"chosen_by": stored}).section("chosen_by")
        return cls(
            rule=entries.text("rule"),
            limit=entries.optional_number("limit"),
            confidence=entries.optional_number("confidence", highest=1),
            classifiers=entries.count("classifiers"),
            beta=entries.positive("beta"),
            fp_cost=entries.positive("fp_cost"),
            fn_cost=entries.positive("fn_cost"),
            prior=entries.optional_number("prior", highest=1),
            positives=entries.number("positives"),
            negatives=entries.number("negatives"),
            cross_validated=entries.flag("cross_validated"),
            fingerprint=entries.text("fingerprint"),
        )


@dataclass(frozen=True)
class Origin:
    """Where the scores of a curve or a point came from.

    Attributes
    ----------
    classifier : str or None
        The classifier's name.
    target : hashable
        The class that is flagged.
    other : hashable or None
        The second class, where there are exactly two.
    response_method : str or None
        The estimator's method that made the scores, or None if they came as numbers.
    default_threshold : float or None
        The threshold at which the classifier itself decides, where that is known.
    fold : hashable or None
        The fold, if the rows are those of one fold.
    estimator : str or None
        The name of the estimator's class, where that is known.
    from_0_to_1 : bool
        Whether scores that came as numbers could be an estimator's probabilities.
    from_logits : bool
        Whether the scores are probabilities that `logits=True` made.
    cross_validated : bool
        Whether the rows have folds, and so were scored by several fits.
    tuning : Tuning or None
        What chose a point's threshold, or None if the threshold was given.
    grades : tuple of str
        If the scores came as ordered categories, their names: the score k stands for
        ``grades[k]``.
    event : str or None
        With follow-up, what the positives had, such as "event by 730 days". The target is then
        the horizon.
    caveats : tuple of str
        With follow-up, that the counts are estimates, and what was observed.

    Examples
    --------
    >>> results = rw.Results(["no", "yes"], {"model": [1, 2]}, pos_label="yes")
    >>> origin = results.choose("cost").origin
    >>> origin.classifier, origin.target, origin.other
    ('model', 'yes', 'no')
    """

    classifier: str | None = None
    target: Hashable = None
    other: Hashable = None
    response_method: str | None = None
    default_threshold: float | None = None
    fold: Hashable = None
    estimator: str | None = None
    from_0_to_1: bool = False
    from_logits: bool = False
    cross_validated: bool = False
    # Tells the rows that were counted from any others. A stored point does not keep it.
    rows_id: int = field(default=0, compare=False, repr=False)
    # For a point, the `rows_id` of the rows on which a rule chose its threshold; else 0.
    chosen_on: int = field(default=0, compare=False, repr=False)
    tuning: Tuning | None = field(default=None, compare=False, repr=False)
    grades: tuple[str, ...] = field(default=(), compare=False, repr=False)
    event: str | None = field(default=None, compare=False, repr=False)
    caveats: tuple[str, ...] = field(default=(), compare=False, repr=False)


def grade_at(grades: Sequence[str], threshold: float, *, lower: bool) -> str | None:
    """Return the loosest of `grades` that `threshold` flags, or None if it lies beyond them."""
    if not 0 <= threshold <= len(grades) - 1:
        return None
    return grades[math.floor(threshold) if lower else math.ceil(threshold)]
