"""Bootstrap resamples of a curve. They reweigh the sorted scores, and never sort again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from rocwidgets.core.uncertainty.intervals import Limits, normal_quantile, stretched
from rocwidgets.core.uncertainty.resampled import Cells, Resamples, Weights
from rocwidgets.core.uncertainty.units import Sample
from rocwidgets.support.arrays import Floats, Ints

# Drawing one cell's binomial count costs about as much as drawing this many single rows.
_ROWS_PER_BINOMIAL = 12
# A batch of resamples holds about this many rows, which keeps the temporary arrays in the cache.
_BATCH = 2**15


@dataclass(frozen=True)
class Sampler:
    """A source of bootstrap resamples.

    `draw(count)` gives that many for each classifier. One resample takes `width` numbers to draw.
    """

    width: int
    draw: Callable[[int], Iterable[Resamples]]

    def batches(self, n_resamples: int) -> list[int]:
        """Return the sizes of the batches in which to draw `n_resamples`."""
        size = max(_BATCH // self.width, 1)
        return [min(size, n_resamples - start) for start in range(0, n_resamples, size)]


def multinomial(sizes: Weights, rng: np.random.Generator) -> Callable[[int], Weights]:
    """Return a function that draws so many resamples of the rows in cells of these `sizes`."""
    total = round(sizes.sum())
    count = len(sizes)
    if total > _ROWS_PER_BINOMIAL * count:
        # As floats, since products of counts this large could overflow.
        return lambda batch: rng.multinomial(total, sizes / total, batch).astype(np.float64)
    cell_of = None if total == count else np.arange(count).repeat(np.rint(sizes).astype(np.intp))

    def draw(batch: int) -> Weights:
        rows = _uniform(total, batch * total, rng).reshape(batch, total)
        return _sum_by_cell(rows if cell_of is None else cell_of.take(rows), count)

    return draw


def _sum_by_cell(cells: Ints, count: int, weights: NDArray[np.floating] | None = None) -> Weights:
    """Return a `bincount` of each row of `cells`, or of `weights`."""
    batch = len(cells if weights is None else weights)
    # Each resample gets cell numbers of its own, so that one call counts them all.
    apart = cells if batch == 1 else cells + np.arange(0, batch * count, count)[:, None]
    flat = None if weights is None else weights.ravel()
    return np.bincount(apart.ravel(), flat, batch * count).reshape(batch, count)


def _uniform(end: int, size: int, rng: np.random.Generator) -> Ints:
    """Return draws like `rng.integers(end, size=size)`, in half the time: two from each word."""
    if not 1 < end <= 2**24:
        return rng.integers(end, size=size)
    words = np.random.SFC64(rng.integers(2**63)).random_raw(size // 2 + 1)
    drawn = words.view(np.uint32)[:size]
    drawn //= np.uint32(2**32 // end)
    # Every number below `end` is equally likely; the rare ones beyond it are drawn again.
    if drawn.max() >= end:
        beyond = np.flatnonzero(drawn >= end)
        drawn[beyond] = rng.integers(end, size=len(beyond))
    return drawn


def of_curve(cells: Cells, rng: np.random.Generator) -> Sampler:
    """Return a sampler that draws within each class, where weights count independent rows."""
    sizes = [
        np.diff(ranking.weight(ends), prepend=0)
        for ranking, ends in zip(cells.rankings, cells.ends, strict=True)
    ]
    positives, negatives = (multinomial(class_sizes, rng) for class_sizes in sizes)
    width = sum(
        min(round(class_sizes.sum()), _ROWS_PER_BINOMIAL * len(class_sizes))
        for class_sizes in sizes
    )
    return Sampler(width, lambda batch: [Resamples(cells, positives(batch), negatives(batch))])


def of_units(
    classifiers: Sequence[tuple[Cells, Floats]],
    sample: Sample,
    rng: np.random.Generator,
    values: Floats | None = None,
) -> Sampler:
    """Return a sampler of whole units, which draws the same units for every classifier.

    With `values`, a resample earns their weighted mean over its rows, of which those that are not
    flagged add 0. Both classes are then drawn from one pool, as their sizes bear on a profit.
    """
    if values is not None and sample.shared is None:
        no_units = np.empty(0, dtype=np.intp)
        sample = replace(sample, shared=(no_units, no_units))
    cells_of_rows = [
        [cells.of_rows(side, scores[members.rows]) for side, members in enumerate(sample.classes)]
        for cells, scores in classifiers
    ]
    times_drawn = _times_drawn(sample, rng)

    def draw(batch: int) -> Iterator[Resamples]:
        weights = [
            members.by_row(times) * (1.0 if members.weights is None else members.weights)
            for members, times in zip(sample.classes, times_drawn(batch), strict=True)
        ]
        amounts = None
        if values is not None:
            totals = sum(of_class.sum(axis=1, keepdims=True) for of_class in weights)
            amounts = [
                of_class * values[members.rows] / totals
                for members, of_class in zip(sample.classes, weights, strict=True)
            ]
        for (cells, _), of_rows in zip(classifiers, cells_of_rows, strict=True):
            earnings = None if amounts is None else _sums_of_classes(cells, of_rows, amounts)
            yield Resamples(cells, *_sums_of_classes(cells, of_rows, weights), earnings)

    return Sampler(sum(len(members.rows) for members in sample.classes), draw)


def _sums_of_classes(
    cells: Cells, cells_of_rows: Sequence[Ints], numbers: Sequence[NDArray[np.floating]]
) -> tuple[Weights, Weights]:
    """Return the sum of the rows' `numbers` in each cell of the positives and of the negatives."""
    positives, negatives = (
        _sum_by_cell(row_cells, len(ends), of_class)
        for row_cells, ends, of_class in zip(cells_of_rows, cells.ends, numbers, strict=True)
    )
    return positives, negatives


def _times_drawn(sample: Sample, rng: np.random.Generator) -> Callable[[int], list[Weights]]:
    """Return a function that draws, for so many resamples, how often each class's units occur.

    Units are drawn within each class, unless some unit has both.
    """
    positives, negatives = (
        np.ones(len(members.unit_weights)) if members.copies is None else members.copies
        for members in sample.classes
    )
    if sample.shared is None:
        classes = multinomial(positives, rng), multinomial(negatives, rng)
        return lambda batch: [draw(batch) for draw in classes]
    among_positives, among_negatives = sample.shared
    has_no_positives = np.ones(len(negatives), dtype=bool)
    has_no_positives[among_negatives] = False
    # The pool has the positives' units, and then the others. This is each negative unit's place.
    place = len(positives) + has_no_positives.cumsum() - 1
    place[among_negatives] = among_positives
    pool = multinomial(np.concatenate([positives, negatives[has_no_positives]]), rng)

    def from_one_pool(batch: int) -> list[Weights]:
        times = pool(batch)
        while True:
            drawn = [times[:, : len(positives)], times.take(place, axis=1)]
            lacks_a_class = ~(drawn[0].any(axis=1) & drawn[1].any(axis=1))
            if not lacks_a_class.any():
                return drawn
            times[lacks_a_class] = pool(lacks_a_class.sum())

    return from_one_pool


def percentile_limits(
    values: Floats, level: float, wider: float, lowest: float, highest: float = 1.0
) -> Limits:
    """Return the middle `level` of `values`, stretched by `wider`, from `lowest` to `highest`."""
    low, median, high = np.quantile(values, [(1 - level) / 2, 0.5, (1 + level) / 2]).tolist()
    return stretched(median, (low, high), wider, (float(lowest), highest))


def threshold_limits(thresholds: Floats, level: float, wider: float, lower: bool) -> Limits:
    """Return percentile limits that are real thresholds. NaN is beyond the strictest score."""
    sign = -1 if lower else 1
    beyond = int((len(thresholds) - 1) * ndtr(-wider * normal_quantile(level)))
    loose, strict = (sign * np.sort(sign * thresholds)[[beyond, -1 - beyond]]).tolist()
    return (strict, loose) if lower else (loose, strict)
