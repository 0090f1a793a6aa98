"""Intervals of the AUC, the rates and the curve, against brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy.special import logit, ndtr, ndtri
from scipy.stats import binomtest, t

import rocwidgets as rw
from rocwidgets.core.uncertainty import delong
from rocwidgets.core.uncertainty.intervals import NoInterval, wilson_limits
from rocwidgets.inference.intervals import rate_intervals_are_instant
from rocwidgets.sources.row_source import RowSource
from tests import oracles
from tests.designs import KINDS, design, repeated
from tests.inputs.lazy.engines import lazy
from tests.oracles import assert_close

Z = ndtri(0.975)
RATIOS = "lr_positive", "lr_negative", "odds_ratio"


def limits(interval):
    return [interval.low, interval.high]


def everything(results, **options):
    rates = results.rate_intervals(results.curve("b").at(0.5, prior=0.2), **options)
    band, pair = (
        results.band("b", fpr=[0.13, 0.41], **options),
        results.compare("a", "b", **options),
    )
    parts = results.auc_interval("b", **options), rates.tpr, rates.fpr, rates.precision, pair
    parts += tuple(getattr(rates, name) for name in RATIOS)
    return [*map(limits, parts), band.low, band.high, results.reliable_rates(errors=3)]


@given(oracles.samples(weights=[1]))
def test_the_variance_of_a_curve_is_that_of_the_placements(sample):
    rows = [row for row in sample.rows for _ in range(row.count)] * 2
    y, scores = np.array([r.positive for r in rows]), np.array([r.score for r in rows])
    wins = (scores[y, None] > scores[~y]) + (scores[y, None] == scores[~y]) / 2
    expected = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    doubled = oracles.Sample(sample.rows * 2, sample.lower)
    assert_close(
        delong.variance_of_curve(doubled.curve()._ranked, [y.sum() - 1, (~y).sum() - 1]), expected
    )


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_interval_is_the_jackknife_over_units(kind, lower):
    data = design(kind, lower=lower)
    auc = data.auc("b", data.weights)
    reach = Z * np.sqrt(data.jackknife(lambda weights: data.auc("b", weights)))
    for target in (True, False):
        wald = data.results.auc_interval("b", target, method="delong-wald")
        assert_close(limits(wald), [auc - reach, auc + reach])
    reach *= data.widening
    default = logit(limits(data.results.auc_interval("b")))
    assert_close(default - logit(auc), np.array([-1, 1]) * reach / (auc * (1 - auc)))


@pytest.mark.parametrize(
    "options", [{"sample_weight": np.full(60, 0.37)}, {"clusters": np.arange(60)}]
)
def test_equal_weights_and_single_rows_change_nothing(options):
    data = design("")
    assert_close(everything(rw.Results(data.y, data.scores, **options)), everything(data.results))


def test_counts_are_repeated_rows():
    data = design("counts sample_weight")
    written_out = rw.Results(data.y, data.scores, sample_weight=data.weights * 1e6)
    assert_close(everything(data.results), everything(written_out))


@pytest.mark.parametrize("times", [3, np.arange(60) % 3 + 1])
@pytest.mark.parametrize("column", ["", "counts", "sample_weight", "clusters"])
def test_repeats_add_no_certainty(times, column):
    data = design("")
    options = {column: np.arange(60) // 2 + 1} if column else {}
    again = repeated(data.y, data.scores, times, **options)
    once = rw.Results(data.y, data.scores, **options)
    assert_close(everything(again, retraining=False), everything(once), 1e-10)


@pytest.mark.parametrize("options", [{}, {"sample_weight": np.arange(1, 601) % 7 + 1}])
def test_folds_that_share_training_rows_widen_everything(options):
    data = design("", rows=600)
    plain, one_fold, folded = (
        rw.Results(data.y, data.scores, folds=folds, **options)
        for folds in (None, np.zeros(600), np.arange(600) % 5)
    )
    assert_close(everything(folded, retraining=False), everything(plain))
    assert_close(everything(one_fold), everything(plain))
    wald = [results.auc_interval("a", method="delong-wald") for results in (folded, plain)]
    assert wald[0] == wald[1]

    def intervals(results):
        resampled = {"n_resamples": 400, "rng": 0}
        rates = results.rate_intervals(results.curve("c").at(0.5))
        return [
            *(results.auc_interval("c"), results.compare("b", "c"), rates.npv, rates.fpr),
            *(results.bootstrap(name, "c", **resampled) for name in ("auc", "eer")),
            results.bootstrap("threshold", "c", rule="eer", **resampled),
            results.compare("b", "c", method="bootstrap", **resampled),
            results.band("c", fpr=[0.3]),
        ]

    for wide, narrow in zip(intervals(folded), intervals(plain), strict=True):
        assert 1.3 < (wide.high - wide.low) / (narrow.high - narrow.low) < 1.9
        assert (wide.method, wide.notes) == (
            f"{narrow.method}, allowing for retraining",
            narrow.notes,
        )
    assert_close(plain.compare("a", "b").z / folded.compare("a", "b").z, 2.5**0.5)


@pytest.mark.parametrize("gap", [0, 1, 3, 4])
def test_retraining_widens_an_auc_by_half_whatever_it_is(gap):
    y = np.arange(120) % 2
    results = rw.Results(y, np.random.default_rng(0).normal(gap * y), folds=np.arange(120) // 60)
    wide, narrow = results.auc_interval(), results.auc_interval(retraining=False)
    assert 0 < wide.low < narrow.low < narrow.high < wide.high < 1
    assert 1.45 < (wide.high - wide.low) / (narrow.high - narrow.low) < 1.6


def test_lazy_frames_allow_for_retraining():
    data = design("", rows=600)
    table = pd.DataFrame({"y": data.y, "b": data.scores["b"], "fold": np.arange(600) % 5})
    found = []
    for frame in (lazy(table), table):
        results = rw.Results.from_frame(frame, label="y", scores="b", folds="fold")
        tpr = results.rate_intervals(results.curve().at(0.5)).tpr
        found.append(
            [*map(limits, (results.auc_interval(), tpr)), results.band(fpr=[0.1, 0.5]).low]
        )
    assert_close(*found)


def test_errors_that_fell_on_light_rows_claim_no_certainty():
    y, scores = np.arange(100) >= 50, np.arange(100.0)
    scores[50] = 40
    results = rw.Results(y, scores, sample_weight=np.where(np.arange(100) == 50, 0.01, 1))
    assert results.auc_interval().low < 0.99 < results.auc_interval(method="delong-wald").low


@pytest.mark.parametrize("scale", [1e160, 1e-200])
@pytest.mark.parametrize("clusters", [None, np.arange(60) // 2])
def test_the_scale_of_the_weights_changes_nothing(scale, clusters):
    data, found = design("sample_weight"), []
    for weights in (data.weights, data.weights * scale):
        results = rw.Results(data.y, data.scores, sample_weight=weights, clusters=clusters)
        resampled = results.bootstrap_many(classifier="b", n_resamples=50, rng=0).values()
        found.append([*everything(results), *map(limits, resampled)])
    assert_close(*found)


def test_copies_within_a_cluster_add_no_certainty():
    data = design("")
    copies = rw.Results(data.y.repeat(5), data.scores["b"].repeat(5), clusters=np.arange(300) // 5)
    assert_close(limits(copies.auc_interval()), limits(data.results.auc_interval("b")))
    assert copies.auc_interval().method == "DeLong (logit), by cluster"


def test_plain_rows_need_only_the_curve(monkeypatch):
    results = design("counts").results
    curve = results.curve("b")
    monkeypatch.setattr(RowSource, "rows", None)
    assert results.auc_interval("b").low < curve.auc < results.bootstrap("auc", "b", rng=0).high
    assert results.rate_intervals(curve.at(0.5)).tpr.low < results.band("b").high.max()
    assert results.reliable_rates(errors=1)[1] == 1 / curve._ranked.positives.total
    assert "_whole" not in vars(curve)


def test_one_positive_row():
    results = rw.Results([0, 0, 1, 0], [0.1, 0.7, 0.5, 0.3])
    for ask in (results.auc_interval, results.band, lambda: results.bootstrap("auc")):
        with pytest.raises(NoInterval, match="at least 2 positive rows"):
            ask()
    assert "at least 2 positive rows" in results.auc_interval_or_reason()


def test_one_cluster_of_negatives():
    results = rw.Results([0, 0, 1, 1], [1, 3, 2, 4], clusters=["a", "a", "b", "c"])
    assert "2 clusters with negative rows" in results.auc_interval_or_reason()
    assert_close(
        results.rate_intervals(results.curve().at(2)).fpr.high, wilson_limits(0.5, 1, 0.95)[1]
    )


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 0.9, 8)])
@pytest.mark.parametrize("method", ["delong", "delong-wald", "bootstrap"])
def test_separated_classes(method, weights):
    results = rw.Results([1] * 5 + [0] * 3, [8, 7, 6, 5, 4, 3, 2, 1], sample_weight=weights)
    with pytest.warns(rw.DataWarning, match="zero variance"):
        found = results.auc_interval(method=method)
    pairs = 3 if weights is None else weights[5:].sum() ** 2 / (weights[5:] @ weights[5:])
    assert_close(limits(found), [pairs / (pairs + Z**2) if method == "delong" else 1, 1])
    assert results.auc_interval_or_reason().low < 0.5


def test_constant_scores_have_no_interval():
    assert "rank alike" in rw.Results([0, 0, 1, 1], [3] * 4).auc_interval_or_reason()


@pytest.mark.parametrize("options", [{"level": 95}, {"method": "exact"}])
def test_bad_options(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        design("").results.auc_interval("a", **options)


@pytest.mark.parametrize("threshold", [-9, 0.5, 2])
def test_plain_rates_are_wilsons(threshold):
    results = design("counts").results
    p = results.curve("b").at(threshold)
    found = results.rate_intervals(p, 0.9)
    cells = {
        "tpr": (p.tp, p.fn),
        "fnr": (p.fn, p.tp),
        "fpr": (p.fp, p.tn),
        "specificity": (p.tn, p.fp),
        "precision": (p.tp, p.fp),
    }
    for name, (these, others) in cells.items():
        expected = binomtest(int(these), int(these + others)).proportion_ci(0.9, "wilson")
        assert_close(limits(getattr(found, name)), limits(expected))


@pytest.mark.parametrize("kind", KINDS)
def test_every_threshold_has_limits_around_its_rates(kind):
    results = design(kind).results
    curve = results.curve("b")
    assert rate_intervals_are_instant(results._source) == (kind in ("", "counts"))
    assert results.rate_intervals(curve.at(np.inf)).precision is None
    for threshold in curve.thresholds[1:]:
        rates = dict(vars(results.rate_intervals(curve.at(threshold, prior=0.01))))
        if threshold == curve.flag_everything:
            assert {rates.pop(name) for name in ("npv", "lr_negative", "odds_ratio")} == {None}
        for name, rate in rates.items():
            assert 0 <= rate.low <= rate.estimate <= rate.high <= (np.inf if name in RATIOS else 1)
            assert rate.low < rate.high


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("kind", KINDS[2:])
def test_rates_count_units_by_their_variance(kind, lower):
    data = design(kind, lower=lower)
    shares, units = data.weights[data.y] / data.weights[data.y].sum(), data.units[data.y]
    rows, clusters = 1 / (shares @ shares), 1 / (np.bincount(units, shares) ** 2).sum()
    for cut in (0, 0.5, 1.5):
        flagged = data.scores["b"][data.y] >= cut
        rate = shares @ flagged
        size = rate * (1 - rate) / (np.bincount(units, shares * (flagged - rate)) ** 2).sum()
        size = min(size, rows) * (t.ppf(0.975, rows - 1) / t.ppf(0.975, clusters - 1)) ** 2
        found = data.results.rate_intervals(data.results.curve("b").at(-cut if lower else cut))
        assert_close(limits(found.tpr), wilson_limits(rate, size, 0.95))


def test_a_folds_point_has_no_weighted_interval():
    data = design("sample_weight")
    results = rw.Results(data.y, data.scores, sample_weight=data.weights, folds=np.arange(60) % 2)
    with pytest.raises(NoInterval, match="merged curve"):
        results.rate_intervals(results.curve("a", fold=0).at(0))


def test_precision_at_a_prior_agrees_with_the_delta_method():
    results = rw.Results([1, 1, 0, 0], [5, 2, 5, 2], counts=[80_000, 20_000, 5_000, 95_000])
    found = results.rate_intervals(results.curve().at(5, prior=0.01)).precision
    reach = Z * np.sqrt(0.2 / 80_000 + 0.95 / 5_000)
    assert_close(logit(limits(found)) - logit(found.estimate), [-reach, reach], 1e-4)


def of_cells(tp, fn, fp, tn):
    results = rw.Results([1, 1, 0, 0], [5, 2, 5, 2], counts=[tp, fn, fp, tn])
    return results.rate_intervals(results.curve().at(5))


def test_ratios_agree_with_the_delta_method():
    tp, fn, fp, tn = 80_000, 20_000, 5_000, 95_000
    expected = {
        "lr_positive": (16, 0.2 / tp + 0.95 / fp),
        "lr_negative": (0.2 / 0.95, 0.8 / fn + 0.05 / tn),
        "odds_ratio": (76, 1 / tp + 1 / fn + 1 / fp + 1 / tn),
    }
    for name, (ratio, variance) in expected.items():
        found = getattr(of_cells(tp, fn, fp, tn), name)
        assert_close(found.estimate, ratio)
        assert_close(
            np.log(limits(found)) - np.log(ratio), [-Z * variance**0.5, Z * variance**0.5], 1e-4
        )


def test_an_empty_cell_leaves_one_limit_of_a_ratio():
    no_alarms, no_misses, perfect = (
        of_cells(15, 5, 0, 30),
        of_cells(20, 0, 6, 24),
        of_cells(20, 0, 0, 30),
    )
    for found in (
        no_alarms.lr_positive,
        no_alarms.odds_ratio,
        no_misses.odds_ratio,
        perfect.odds_ratio,
    ):
        assert 5 < found.low < 50 < found.estimate == found.high == np.inf
    assert no_misses.lr_negative.low == no_misses.lr_negative.estimate == 0
    assert 0.15 < no_misses.lr_negative.high < 0.25
    assert limits(of_cells(0, 20, 30, 0).odds_ratio) == pytest.approx(
        [0, 1 / perfect.odds_ratio.low]
    )


def test_the_band_has_the_width_that_theory_gives():
    rows, fpr = 40_000, np.array([0.01, 0.1, 0.5])
    normal = ndtri((np.arange(rows) + 0.5) / rows)
    band = rw.Results(np.repeat([0, 1], rows), np.append(normal, normal + 1)).band(fpr=fpr)
    tpr, slope = ndtr(1 + ndtri(fpr)), np.exp(-ndtri(fpr) - 0.5)
    sd = np.sqrt((tpr * (1 - tpr) + slope**2 * fpr * (1 - fpr)) / rows)
    assert_close((band.high - band.low) / (2 * Z * sd), [1, 1, 1], 0.03)


@pytest.mark.parametrize("kind", KINDS)
def test_the_band_holds_the_curve_and_claims_nothing_in_the_tail(kind):
    band = design(kind).results.band("a")
    assert np.all((band.low >= 0) & (band.low <= band.tpr) & (band.tpr <= band.high))
    assert not band.low[band.fpr < 0.01].any()
    assert band.high[0] > 0
    assert band.low[-1] == band.high.max() == 1
    assert "pointwise" in band.method


@pytest.mark.parametrize("kind", KINDS)
def test_reliable_rates_count_real_rows(kind):
    data = design(kind)
    assert data.results.reliable_rates(errors=5) == (5 / (~data.y).sum(), 5 / data.y.sum())
    assert data.results.reliable_rates(errors=500) == (1, 1)
