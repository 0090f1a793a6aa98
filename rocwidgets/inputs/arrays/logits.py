"""Convert logits to probabilities, or to log odds.

Each row is converted by itself, so the same logit has the same score in any data.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from rocwidgets.inputs.arrays.scores import scores_argument
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.sources.rows import Rows
from rocwidgets.sources.scores import LOG_ODDS, PROBABILITY, Scores
from rocwidgets.support.arrays import Bools, Floats

# Between these probabilities, logits tie only if they agree to `_DECIMALS` anyway.
_NEARLY_0 = 1e-300
_NEARLY_1 = 1 - 1e-6
_DECIMALS = 9
# Among millions of rows a few pairs may tie by chance, and move no digit that is shown.
_NEGLIGIBLE_SHARE_OF_PAIRS = 1e-9


def with_logits_converted(rows: Rows) -> Rows:
    """Return the rows with each classifier's logits as what its `from_logits` names."""
    scores = {name: _converted(rows, name) for name in rows.scores}
    return replace(rows, scores=scores)


def _converted(rows: Rows, name: str) -> Scores:
    scores = rows.scores[name]
    logits = scores.values
    # A label of multilabel data, like a lone column, does not compete with other columns.
    independent = rows.members is not None or logits.shape[1] == 1
    if not independent:
        # Two infinities have no difference, and the order in memory decides how a sum rounds.
        logits = np.ascontiguousarray(logits).clip(-1e300, 1e300)

    if scores.from_logits == LOG_ODDS:
        columns = [_log_odds(logits, column, independent) for column in range(logits.shape[1])]
        return replace(scores, values=np.array(columns).T)

    probabilities = special.expit(logits) if independent else special.softmax(logits, axis=1)
    if scores.kind == PROBABILITY:
        return replace(scores, values=probabilities)
    # Unless the user has accepted them, look for ties that rounding to 0 or 1 has made.
    extreme = (probabilities < _NEARLY_0) | (probabilities > _NEARLY_1)
    for column in np.flatnonzero(extreme.any(axis=0)).tolist():
        label = scores.classes[column]
        known = rows.is_known(label)
        positive = rows.is_class(label)
        at_risk = extreme[:, column] & known
        log_odds = _log_odds(logits, column, independent, at_risk)
        ties_before = _tied_pairs(log_odds.round(_DECIMALS), positive[at_risk])
        ties_after = _tied_pairs(probabilities[at_risk, column], positive[at_risk])
        pairs = int(positive.sum()) * int((known & ~positive).sum())
        if ties_after - ties_before > _NEGLIGIBLE_SHARE_OF_PAIRS * pairs:
            raise Question(
                f"Some logits of {scores_argument(name)} are so large that their probabilities "
                "round to 0 or 1, which ties positives with negatives.",
                Remedy("kind", "to rank them exactly, with thresholds in log odds", "'score'"),
                Remedy("kind", "to accept the ties", "'probability'"),
            )
    return replace(scores, values=probabilities)


def _log_odds(
    logits: Floats, column: int, independent: bool, rows: Bools | slice = slice(None)
) -> Floats:
    """Return the log odds of one column's class, in these rows."""
    if independent:
        return logits[rows, column]
    rivals = np.delete(logits[rows], column, axis=1)
    return np.asarray(logits[rows, column] - special.logsumexp(rivals, axis=1))


def _tied_pairs(values: Floats, positive: Bools) -> float:
    """Count the pairs of a positive and a negative that have the same value."""
    groups = np.unique(values, return_inverse=True)[1]
    return float(np.bincount(groups, positive) @ np.bincount(groups, ~positive))
