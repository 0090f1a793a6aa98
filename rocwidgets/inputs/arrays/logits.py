"""Logits as probabilities, or as log odds.

Each row is converted by itself, so the same logit has the same score in any data.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from rocwidgets.inputs.arrays.scores import describe
from rocwidgets.sources.kinds import PROBABILITY
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.sources.rows import LOG_ODDS, Rows, Scores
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
    stand_alone = rows.members is not None or logits.shape[1] == 1
    if not stand_alone:
        # Two infinities have no difference, and the order in memory decides how a sum rounds.
        logits = np.ascontiguousarray(logits).clip(-1e300, 1e300)

    def log_odds(column: int, wanted: Bools | slice) -> Floats:
        own = logits[wanted, column]
        if stand_alone:
            return own
        others = np.delete(logits[wanted], column, axis=1)
        return np.asarray(own - special.logsumexp(others, axis=1))

    if scores.from_logits == LOG_ODDS:
        columns = [log_odds(column, slice(None)) for column in range(logits.shape[1])]
        return replace(scores, values=np.array(columns).T)

    table = special.expit(logits) if stand_alone else special.softmax(logits, axis=1)
    if scores.kind == PROBABILITY:
        return replace(scores, values=table)
    extreme = (table < _NEARLY_0) | (table > _NEARLY_1)
    for column in np.flatnonzero(extreme.any(axis=0)).tolist():
        label = scores.classes[column]
        known = rows.is_known(label)
        positive = rows.is_class(label)
        wanted = extreme[:, column] & known
        before = _tied_pairs(log_odds(column, wanted).round(_DECIMALS), positive[wanted])
        after = _tied_pairs(table[wanted, column], positive[wanted])
        pairs = int(positive.sum()) * int((known & ~positive).sum())
        if after - before > _NEGLIGIBLE_SHARE_OF_PAIRS * pairs:
            raise Question(
                f"Some logits of {describe(name)} are so large that their probabilities round to "
                "0 or 1, which ties positives with negatives.",
                Cure("kind", "to rank them exactly, with thresholds in log odds", "'score'"),
                Cure("kind", "to accept the ties", "'probability'"),
            )
    return replace(scores, values=table)


def _tied_pairs(values: Floats, positive: Bools) -> float:
    """Count the pairs of a positive and a negative that have the same value."""
    groups = np.unique(values, return_inverse=True)[1]
    return float(np.bincount(groups, positive) @ np.bincount(groups, ~positive))
