"""A made-up table of predictions to try things on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from rocwidgets.support.extras import require

if TYPE_CHECKING:
    import pandas

# The mean and the standard deviation of each model's margins for fraud. Those of genuine
# transactions are standard normal.
_FRAUD_MARGINS = {"forest": (2.4, 1.7), "logistic": (1.7, 0.8), "bayes": (1.1, 1.0)}
_INTERCEPT = -1.6
_PREVALENCE = 0.2
_FOLDS = 5


def example(rows: int = 2_000, seed: int = 0) -> pandas.DataFrame:
    """Return a frame of simulated transactions, with a `label`, a `fold` and three models' scores.

    The curves of "forest" and "logistic" cross, so that the costs decide between them.

    Parameters
    ----------
    rows : int, default 2000
        The number of transactions.
    seed : int, default 0
        The seed of the random numbers.

    Examples
    --------
    >>> results = rw.Results.from_frame(rw.example(), label="label", pos_label="fraud")
    >>> results.classifiers, results.classes
    (('forest', 'logistic', 'bayes'), ('fraud', 'genuine'))
    """
    rng = np.random.default_rng(seed)
    fraud = rng.random(rows) < _PREVALENCE
    # The models err on the same rows to some degree, as real ones do.
    shared_noise = rng.normal(size=rows)
    columns: dict[str, np.ndarray] = {
        "label": np.where(fraud, "fraud", "genuine"),
        "fold": np.arange(rows) % _FOLDS + 1,
    }
    for name, (mean, sd) in _FRAUD_MARGINS.items():
        noise = 0.6 * shared_noise + 0.8 * rng.normal(size=rows)
        margins = np.where(fraud, mean + sd * noise, noise)
        columns[name] = expit(margins + _INTERCEPT).round(4)
    return require("pandas").DataFrame(columns)
