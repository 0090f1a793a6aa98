"""Rows with values: brute force in exact fractions, and simulated fraud."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

import rocwidgets as rw
from tests.oracles import EXACT_WEIGHTS, Sample, quietly, samples

# Tenths, so that profits which tie in fractions differ by rounding in floats.
_VALUES = st.sampled_from([Fraction(tenths, 10) for tenths in (-70, -3, -1, 0, 1, 2, 3, 2500)])


@dataclass(frozen=True)
class Valued:
    sample: Sample
    values: tuple[Fraction, ...]

    def results(self):
        labels, scores, weights, counts, folds = zip(*self.sample.rows, strict=True)
        with quietly():
            return rw.Results(
                labels,
                scores,
                value=[float(value) for value in self.values],
                sample_weight=None if set(weights) == {1} else weights,
                counts=None if set(counts) == {1} else counts,
                folds=None if set(folds) == {0} else folds,
                direction="lower" if self.sample.lower else "higher",
            )

    def profit(self, threshold, keep=lambda row: True):
        rows = self.sample.rows
        scale = Fraction(sum(row.count for row in rows)) / sum(row.mass for row in rows)
        return scale * sum(
            row.mass * value
            for row, value in zip(rows, self.values, strict=True)
            if keep(row) and self.sample.flags(row.score, threshold)
        )

    def best(self, keep=lambda row: True):
        thresholds = self.sample.where(keep).thresholds()
        return max(thresholds, key=lambda threshold: self.profit(threshold, keep))


@st.composite
def valued_samples(draw, folds=1, weights=EXACT_WEIGHTS):
    sample = draw(samples(folds, weights))
    return Valued(sample, tuple(draw(_VALUES) for _ in sample.rows))


def fraud(rows=1_500, seed=0, sigma=1.0):
    """Return labels, a good and a weak classifier's scores, and what a review of each row earns."""
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < 0.15
    good = rng.normal(size=rows) + 2 * y
    weak = rng.normal(size=rows) + 0.5 * y
    value = np.where(y, rng.lognormal(5, sigma, rows), 0) - 40
    return y, {"good": good, "weak": weak}, value


def fraud_results(**options):
    y, scores, value = fraud()
    return rw.Results(y, scores, value=value, **options)
