"""Twelve cases, and a way to see what the reader asks about them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from rocwidgets.sources.problems import Question
from tests.inputs.lazy.engines import ENGINES, lazy

Y = np.array([1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 0])
P = np.array([0.9, 0.3, 0.6, 0.45, 0.7, 0.1, 0.2, 0.8, 0.55, 0.35, 0.85, 0.05])
PREDICTED, CONFIDENCE = (P > 0.5).astype(int), np.maximum(P, 1 - P)
AUC = pytest.approx(roc_auc_score(Y, P))
EAGER = {"pandas": pd.DataFrame, "eager polars": pl.DataFrame, "arrow": pa.table}
LIBRARIES = [*EAGER, *ENGINES]


def table_of(library, **columns):
    columns = {name: np.asarray(values).tolist() for name, values in columns.items()}
    return EAGER[library](columns) if library in EAGER else lazy(pd.DataFrame(columns), library)


def asked(opening, *data, **options):
    """The arguments that the question offers."""
    with pytest.raises(Question) as question:
        opening(*data, **options)
    return {remedy.argument for remedy in question.value.remedies}
