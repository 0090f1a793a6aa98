"""Convert logits to probabilities, or to log odds.

Each row is converted by itself, so the same logit has the same score in any data.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import LOG_ODDS, PROBABILITY, Scores
from rocwidgets.support.arrays import Bools, Floats, row_blocks
from rocwidgets.support.parallel import map_on_cores

# Between these probabilities, logits tie only if they agree to `_DECIMALS` anyway.
_NEARLY_0 = 1e-300
_NEARLY_1 = 1 - 1e-6
_DECIMALS = 9
# Among millions of rows a few pairs may tie by chance, and move no digit that is shown.
_NEGLIGIBLE_SHARE_OF_PAIRS = 1e-9
_FEW_CLASSES = 64


def with_logits_converted(rows: Rows) -> Rows:
    """Return the rows with each classifier's logits as what its `from_logits` names."""
    scores = {name: _converted(rows, name) for name in rows.scores}
    return replace(rows, scores=scores)


def _converted(rows: Rows, name: str) -> Scores:
    scores = rows.scores[name]
    logits = scores.values
    # A label of multilabel data, like a lone column, does not compete with other columns.
    independent = rows.members is not None or logits.shape[1] == 1
    if scores.from_logits == LOG_ODDS:
        return scores if independent else replace(scores, values=_by_blocks(_log_odds, logits))

    probabilities = _by_blocks(special.expit if independent else _softmax, logits)
    if scores.kind == PROBABILITY:
        return replace(scores, values=probabilities)
    # Unless the user has accepted them, look for ties that rounding to 0 or 1 has made.
    for column in _extreme_columns(probabilities):
        label = scores.classes[column]
        known = rows.is_known(label)
        positive = rows.is_class(label)
        at_risk = np.flatnonzero(_is_extreme(probabilities[:, column]) & known)
        negligible = _NEGLIGIBLE_SHARE_OF_PAIRS * positive.sum() * (known & ~positive).sum()
        ties_after = _tied_pairs(probabilities[at_risk, column], positive[at_risk])
        if ties_after <= negligible:
            continue
        log_odds = logits[at_risk] if independent else _by_blocks(_log_odds, logits[at_risk])
        ties_before = _tied_pairs(log_odds[:, column].round(_DECIMALS), positive[at_risk])
        if ties_after - ties_before > negligible:
            raise Question(
                f"Some logits of {scores_argument(name)} are so large that their probabilities "
                "round to 0 or 1, which ties positives with negatives.",
                Remedy("kind", "to rank them exactly, with thresholds in log odds", "'score'"),
                Remedy("kind", "to accept the ties", "'probability'"),
            )
    return replace(scores, values=probabilities)


def _by_blocks(convert: Callable[[Floats], Floats], logits: Floats) -> Floats:
    """Convert so few rows at a time that all temporary arrays stay in the processor's cache."""
    converted = np.empty(logits.shape)

    def convert_block(block: slice) -> None:
        converted[block] = convert(logits[block])

    map_on_cores(convert_block, row_blocks(logits), logits.size)
    return converted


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


def _extreme_columns(probabilities: Floats) -> list[int]:
    """Return the columns in which some probability is nearly 0 or nearly 1."""
    has_extreme = np.zeros(probabilities.shape[1], dtype=bool)
    for block in row_blocks(probabilities):
        has_extreme[np.flatnonzero(_is_extreme(probabilities[block])) % len(has_extreme)] = True
    return np.flatnonzero(has_extreme).tolist()


def _tied_pairs(values: Floats, positive: Bools) -> float:
    """Count the pairs of a positive and a negative that have the same value."""
    groups = np.unique(values, return_inverse=True)[1]
    return float(np.bincount(groups, positive) @ np.bincount(groups, ~positive))
