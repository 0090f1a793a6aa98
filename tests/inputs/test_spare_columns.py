"""A spare column never changes a count, a rate or an AUC, and the order of the rows never does."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import rocwidgets as rw
from rocwidgets.inputs.tabular.opening import review_table
from rocwidgets.sources.problems import Question

pytestmark = pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")

TEMPTING_NAMES = [
    *("decision", "predicted", "predict", "y_pred", "prediction_label", "Label", "label", "target"),
    *("model", "method", "seed", "run", "repeat", "fold", "Resample", "split", "set", "role"),
    *("id", "patient_id", "subject", "pT", "rowIndex", "Unnamed: 0", "index", "image"),
    *("N", "count", "freq", "weight", "w", "sampling_weight", "score", "p1", "confidence"),
]
FILLINGS = {
    "zeros and ones": lambda rng, y: rng.integers(0, 2, len(y)),
    "the truth": lambda rng, y: y,
    "constant": lambda rng, y: np.zeros(len(y), dtype=int),
    "small numbers": lambda rng, y: rng.integers(-1, 5, len(y)),
    "numbers with gaps": lambda rng, y: rng.choice([1, 2, 3, np.nan], len(y)),
    "identifiers": lambda rng, y: rng.integers(0, len(y) // 2, len(y)),
    "pairs": lambda rng, y: np.argsort(np.argsort(y, kind="stable")) // 2,
    "half unknown": lambda rng, y: [f"p{n}" if n % 2 else "unknown" for n in range(len(y))],
    "in turn": lambda rng, y: np.arange(len(y)) % 3,
    "probabilities": lambda rng, y: rng.random(len(y)),
    "models": lambda rng, y: rng.choice(["svm", "forest"], len(y)),
    "parts": lambda rng, y: rng.choice(["train", "test", "Sales"], len(y)),
    "text with gaps": lambda rng, y: rng.choice(["a", "b", ""], len(y)),
}
spare_columns = st.dictionaries(
    st.sampled_from(TEMPTING_NAMES), st.sampled_from(list(FILLINGS)), max_size=4
)


def outcome(frame, **arguments):
    """Return the counts at a threshold and the AUC, or else the first remedy of the question."""
    try:
        results = rw.Results.from_frame(frame, label="ill", scores="marker", **arguments)
    except Question as question:
        return question.remedies[0].argument
    point = results.curve().at(0.75)
    return point.tp, point.fp, point.fn, point.tn, pytest.approx(results.curve().auc)


@settings(max_examples=150)
@given(spare_columns, st.integers(0, 99), st.sampled_from([0, 0.5]), st.booleans())
def test_every_number_is_unchanged_or_there_is_a_question(spare, seed, lowest, dropna):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(60) % 3 == 0).astype(int)
    marker = lowest + (1 - lowest) * (rng.random(60) + 0.4 * y) / 1.4
    columns = {name: FILLINGS[filling](rng, y) for name, filling in spare.items()}
    frame = pd.DataFrame({"ill": y, "marker": marker, **columns})
    flagged = marker >= 0.75
    counts = [np.sum((y == truth) & (flagged == flag)) for flag in (1, 0) for truth in (1, 0)]

    in_order = outcome(frame, dropna=dropna)
    assert isinstance(in_order, str) or in_order == (*counts, roc_auc_score(y, marker))
    shuffled = pl.from_pandas(frame.iloc[rng.permutation(60)])
    after_shuffling = outcome(shuffled, dropna=dropna)
    if isinstance(in_order, str):
        assert after_shuffling == in_order
    else:
        assert after_shuffling == (*counts, roc_auc_score(y, marker))


@settings(max_examples=60)
@given(spare_columns, st.integers(0, 99))
def test_a_review_lists_the_question_that_loading_raises(spare, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(40) % 2
    columns = {name: FILLINGS[filling](rng, y) for name, filling in spare.items()}
    frame = pd.DataFrame({"y_true": y, "y_prob": rng.random(40), **columns})
    questions = review_table(frame).questions
    assert all(len(str(question)) < 400 for question in questions)
    if questions:
        with pytest.raises(Question) as raised:
            rw.Results.from_frame(frame)
        assert str(raised.value) == str(questions[0])


def test_an_ordinary_table_opens_without_a_question():
    rng = np.random.default_rng(0)
    rows = 400
    y = rng.integers(0, 2, rows)
    frame = pd.DataFrame(
        {
            "record_id": np.arange(rows),
            "outcome": y,
            "risk": (rng.random(rows) + 0.4 * y) / 1.4,
            "age": rng.integers(20, 90, rows),
            "sex": rng.integers(0, 2, rows),
            "pT": rng.choice(["T1", "T2", "T3", "T4"], rows),
            "N": rng.integers(0, 4, rows),
            "count": rng.integers(1, 50, rows),
            "subject": rng.choice(["maths", "art", "history"], rows),
            "site_id": rng.integers(1, 5, rows),
            "model": rng.choice(["Golf", "Polo", "Passat"], rows),
            "role": rng.choice(["Development", "Sales"], rows),
            "transport": rng.choice(["train", "bus"], rows),
        }
    )
    for table in (frame, pl.from_pandas(frame), pl.from_pandas(frame).lazy()):
        for arguments in ({}, {"label": "outcome", "scores": "risk"}):
            results = rw.Results.from_frame(table, **arguments)
            assert results.description.roles == {"label": ("outcome",), "scores": ("risk",)}
            assert results.curve().auc == pytest.approx(roc_auc_score(y, frame["risk"]))
