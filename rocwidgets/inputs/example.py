"""A made-up table of predictions to try things on."""

from typing import Any

import numpy as np
from scipy.special import expit

from rocwidgets.support.extras import require


def example(rows: int = 2_000, seed: int = 0) -> Any:
    """A pandas frame of simulated transactions: a `label`, a `fold` and three models' scores.

    The curves of "forest" and "logistic" cross, so that the costs decide between them.

    >>> results = rw.Results.from_frame(rw.example(), label="label", pos_label="fraud")
    >>> results.classifiers, results.classes
    (('forest', 'logistic', 'bayes'), ('fraud', 'genuine'))
    """
    rng = np.random.default_rng(seed)
    fraud = rng.random(rows) < 0.2
    shared = rng.normal(size=rows)
    columns: dict[str, Any] = {
        "label": np.where(fraud, "fraud", "genuine"),
        "fold": np.arange(rows) % 5 + 1,
    }
    for name, gap, spread in (("forest", 2.4, 1.7), ("logistic", 1.7, 0.8), ("bayes", 1.1, 1.0)):
        noise = 0.6 * shared + 0.8 * rng.normal(size=rows)
        columns[name] = expit(np.where(fraud, gap + spread * noise, noise) - 1.6).round(4)
    return require("pandas").DataFrame(columns)
