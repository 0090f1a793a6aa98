"""What is known of where a classifier's scores came from."""

from collections.abc import Hashable

from rocwidgets.handoff.origin import Origin
from rocwidgets.sources.kinds import kind_of, within_0_and_1
from rocwidgets.sources.scores import LLR, LOG_ODDS, PROBABILITIES, PROBABILITY
from rocwidgets.sources.source import Source


def origin_of(source: Source, name: str, target: Hashable) -> Origin:
    """Return what is known of one classifier's scores for `target`."""
    scores = source.outline.scores[name]
    default = scores.thresholds.get(target, _default_threshold(source, name))
    plain_numbers = scores.method is None and scores.from_logits != LOG_ODDS
    follow_up = source.outline.follow_up
    return Origin(
        name,
        target,
        source.outline.other_than(target),
        scores.method,
        default,
        estimator=scores.estimator,
        from_0_to_1=plain_numbers and within_0_and_1(source, name),
        from_logits=scores.from_logits == PROBABILITIES,
        cross_validated=len(source.outline.folds) > 1,
        grades=scores.grades,
        event=None if follow_up is None else follow_up.event_by(target),
        caveats=() if follow_up is None else tuple(follow_up.caveats(target)),
        rows_id=source.rows_id,
    )


def _default_threshold(source: Source, name: str) -> float | None:
    """Return the customary threshold: 0.5 for probabilities, and 0 for ratios and margins."""
    method = source.outline.scores[name].method
    kind = kind_of(source, name).key
    if method == "decision_function" or kind == LLR:
        return 0.0
    if method == "predict_proba" or kind == PROBABILITY:
        return 0.5
    return None
