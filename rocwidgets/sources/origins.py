"""What is known of where a classifier's scores came from."""

from collections.abc import Hashable

from rocwidgets.core.curves.origin import Origin
from rocwidgets.sources.kinds import LLR, PROBABILITY, kind_of, within_0_and_1
from rocwidgets.sources.rows import LOG_ODDS
from rocwidgets.sources.source import Source


def origin_of(source: Source, name: str, target: Hashable) -> Origin:
    """The origin of one classifier's curve for `target`."""
    scores = source.outline.scores[name]
    default = scores.thresholds.get(target, _default_threshold(source, name))
    plain_numbers = scores.method is None and scores.from_logits != LOG_ODDS
    return Origin(
        name,
        target,
        source.outline.other_than(target),
        scores.method,
        default,
        estimator=scores.estimator,
        from_0_to_1=plain_numbers and within_0_and_1(source, name),
        cross_validated=len(source.outline.folds) > 1,
        rows_id=source.rows_id,
    )


def _default_threshold(source: Source, name: str) -> float | None:
    """Where scores cut by themselves: 0.5 for probabilities, 0 for ratios and margins."""
    method, kind = source.outline.scores[name].method, kind_of(source, name).key
    if method == "decision_function" or kind == LLR:
        return 0.0
    return 0.5 if method == "predict_proba" or kind == PROBABILITY else None
