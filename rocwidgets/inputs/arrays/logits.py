"""Convert logits to probabilities, or to log odds.

Each row is converted by itself, so the same logit has the same score in any data.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import LOG_ODDS, PROBABILITY, Scores
from rocwidgets.support.arrays import Bools, Floats, Ints, row_blocks
from rocwidgets.support.caching import cached_property

# Between these probabilities, logits tie only if they agree to `_DECIMALS` anyway.
_NEARLY_0 = 1e-300
_NEARLY_1 = 1 - 1e-6
_DECIMALS = 9
# Among millions of rows a few pairs may tie by chance, and move no digit that is shown.
_NEGLIGIBLE_SHARE_OF_PAIRS = 1e-9
_FEW_CLASSES = 64


def with_logits_converted(rows: Rows) -> Rows:
    """Return the rows with each classifier's logits as what its `from_logits` names.

    The logits are a private copy, which this overwrites. It converts so few rows at a time that
    all temporary arrays stay in the processor's cache.
    """
    scores = {name: _converted(rows, name) for name in rows.scores}
    return replace(rows, scores=scores)


def _converted(rows: Rows, name: str) -> Scores:
    scores = rows.scores[name]
    # A label of multilabel data, like a lone column, does not compete with other columns.
    independent = rows.members is not None or scores.values.shape[1] == 1
    if scores.from_logits == LOG_ODDS and independent:
        return scores
    values = np.require(scores.values, requirements="W")
    # For the rows that have a probability of nearly 0 or 1, their positions and their logits.
    extreme_rows = []
    extreme_logits = []
    for block in row_blocks(values):
        logits = values[block]
        if scores.from_logits == LOG_ODDS:
            values[block] = _log_odds(logits)
            continue
        probabilities = special.expit(logits) if independent else _softmax(logits)
        # Unless the user has accepted them, look for ties that rounding to 0 or 1 has made.
        if scores.kind != PROBABILITY and (extreme := _is_extreme(probabilities)).any():
            in_block = np.flatnonzero(extreme.any(axis=1))
            extreme_rows.append(block.start + in_block)
            extreme_logits.append(logits[in_block])
        values[block] = probabilities

    converted = replace(scores, values=values)
    if extreme_rows:
        extremes = _Extremes(np.concatenate(extreme_rows), extreme_logits, independent)
        if _rounding_made_ties(rows, converted, extremes):
            raise Question(
                f"Some logits of {scores_argument(name)} are so large that their probabilities "
                "round to 0 or 1, which ties positives with negatives.",
                Remedy("kind", "to rank them exactly, with thresholds in log odds", "'score'"),
                Remedy("kind", "to accept the ties", "'probability'"),
            )
    return converted


@dataclass(frozen=True, eq=False)
class _Extremes:
    """The rows in which some probability is nearly 0 or 1, with their logits in blocks."""

    rows: Ints
    logits: list[Floats]
    independent: bool

    @cached_property
    def log_odds(self) -> Floats:
        """The log odds of each class in these rows."""
        return np.concatenate(self.logits if self.independent else [*map(_log_odds, self.logits)])


def _rounding_made_ties(rows: Rows, scores: Scores, extremes: _Extremes) -> bool:
    """Tell whether positives tie with negatives as probabilities, though not as log odds."""
    for column, label in enumerate(scores.classes):
        probabilities = scores.values[extremes.rows, column]
        known = rows.is_known(label)
        positive = rows.is_class(label)
        at_risk = _is_extreme(probabilities) & known[extremes.rows]
        positive_at_risk = positive[extremes.rows[at_risk]]
        if positive_at_risk.all() or not positive_at_risk.any():
            continue
        pairs = np.count_nonzero(positive) * np.count_nonzero(known & ~positive)
        negligible = _NEGLIGIBLE_SHARE_OF_PAIRS * pairs
        ties = _tied_pairs(probabilities[at_risk], positive_at_risk)
        if ties > negligible:
            log_odds = extremes.log_odds[at_risk, column].round(_DECIMALS)
            if ties - _tied_pairs(log_odds, positive_at_risk) > negligible:
                return True
    return False


def _finite(logits: Floats) -> Floats:
    """Return a copy to work in, in which infinities have a difference.

    It is stored by row whatever `logits` are, since the order in memory decides how a sum rounds.
    """
    return logits.clip(-1e300, 1e300, out=np.empty(logits.shape))


def _softmax(logits: Floats) -> Floats:
    """Return SciPy's softmax of each row to the last bit, so that thresholds carry over to it."""
    values = _finite(logits)
    # NumPy is slow to find the maximum of each of many short rows.
    by_row_or_column = np.asfortranarray(values) if values.shape[1] < _FEW_CLASSES else values
    values -= by_row_or_column.max(axis=1, keepdims=True)
    np.exp(values, out=values)
    values /= values.sum(axis=1, keepdims=True)
    return values


def _log_odds(logits: Floats) -> Floats:
    """Return the log odds of each class against all others of its row.

    The largest logit is set apart, as its rivals would vanish in a sum that included it.
    """
    values = _finite(logits)
    top = np.arange(len(values)), values.argmax(axis=1)
    largest = values[top][:, None]
    values[top] = -np.inf
    second = values.max(axis=1, keepdims=True)
    relative = np.exp(values - second)
    total = relative.sum(axis=1, keepdims=True)
    log_odds = values - largest - np.log1p((total - relative) * np.exp(second - largest))
    log_odds[top] = (largest - second - np.log1p(total - 1)).ravel()
    return np.asarray(log_odds)


def _is_extreme(probabilities: Floats) -> Bools:
    return (probabilities < _NEARLY_0) | (probabilities > _NEARLY_1)


def _tied_pairs(values: Floats, positive: Bools) -> float:
    """Count the pairs of a positive and a negative that have the same value."""
    groups = np.unique(values, return_inverse=True)[1]
    return float(np.bincount(groups, positive) @ np.bincount(groups, ~positive))
