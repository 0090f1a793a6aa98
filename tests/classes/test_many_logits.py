"""Logits are converted in blocks of rows, which must change no digit."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

import rocwidgets as rw
from rocwidgets.results import source_of


def logits_of(classes, scale, rows=4_000):
    rng = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    return labels, scale * (rng.normal(size=(rows, classes)) + np.eye(classes)[labels])


def converted(labels, logits, **options):
    return source_of(rw.Results(labels, logits, logits=True, **options)).rows.scores["score"].values


@pytest.mark.parametrize("classes", [3, 10, 100])
@pytest.mark.parametrize("order", "CF")
def test_probabilities_are_those_of_scipy_and_the_logits_stay_as_they_were(classes, order):
    labels, logits = logits_of(classes, 3)
    given = logits.copy(order)
    assert np.array_equal(converted(labels, given), softmax(logits, axis=1))
    assert np.array_equal(given, logits)


@pytest.mark.parametrize("classes", [2, 10])
@pytest.mark.parametrize("scale", [1, 1_000])
def test_log_odds_are_each_logit_less_the_log_sum_of_its_rivals(classes, scale):
    labels, logits = logits_of(classes, scale)
    logits[0] = logits[0].max()
    rivals = [logsumexp(np.delete(logits, k, axis=1), axis=1) for k in range(classes)]
    log_odds = converted(labels, logits, kind="score")
    np.testing.assert_allclose(log_odds, logits - np.transpose(rivals), rtol=1e-12, atol=1e-12)
    assert len(set(log_odds[0])) == 1


def test_ties_from_rounding_are_found_across_blocks():
    labels, logits = logits_of(10, 1)
    logits[[0, -1], 0] = 50, 60
    with pytest.raises(rw.Question, match="round to 0 or 1"):
        converted(labels, logits)
