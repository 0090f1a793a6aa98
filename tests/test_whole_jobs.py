"""Three jobs from start to end. Every outlet must give the numbers that the rows give."""

import json
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

import rocwidgets as rw
from rocwidgets.text.formatting import count_text, percent
from tests.reports import Page, counted
from tests.widgets.screen import text_of

CELLS = ["tp", "fn", "fp", "tn"]


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    site = rng.choice(["dev", "ext"], 1500)
    risk = expit(rng.normal(-1, 1.4, 1500))
    ill = rng.random(1500) < expit(logit(risk) * np.where(site == "dev", 1, 0.7))
    marker = (20 - 3 * logit(risk) + rng.normal(size=1500)).round()
    columns = {"risk": risk, "marker": marker, "site": site, "w": rng.lognormal(0, 0.5, 1500)}
    return pd.DataFrame({"y": np.where(ill, "ill", "well"), **columns})


def cohorts_of(rows, **options):
    scores = {"scores": ["risk", "marker"], "direction": {"marker": "lower"}}
    return rw.Cohorts.from_frame(rows, by="site", label="y", pos_label="ill", **scores, **options)


def line_through(x, positive, weights=None):
    model = LogisticRegression(C=1e12, tol=1e-10, max_iter=1000)
    return model.fit(np.asarray(x)[:, None], positive, weights)


def legend_of(analysis, view):
    return " ".join(
        " ".join(it.get_text().split())
        for it in rw.plot(analysis, view).axes[0].get_legend().get_texts()
    )


@pytest.mark.parametrize(
    ("weight", "settings"),
    [
        (None, {}),
        ("w", {"prior": 0.05, "target": "well", "threshold": 0.3}),
        ("w", {"active": "marker"}),
    ],
)
def test_a_validation_paper(rows, weight, settings):
    cohorts = cohorts_of(rows, weight=weight)
    locked = {"tune_on": "dev", "cohort": "ext", "rule": "min_tpr", "limit": 0.8, "fn_cost": 3}
    stored = json.dumps(rw.Analysis(cohorts, **locked, **settings).settings)
    with closing(rw.explore(cohorts, **json.loads(stored))) as explorer:
        name, target, prior = explorer.active, explorer.target, explorer.prior
        table, screen = explorer.summary().set_index("cohort"), text_of(explorer)
        paper = rw.paper_table(explorer, digits=3).to_frame()
        page, legend = Page.of(explorer), legend_of(explorer, "roc")
        if name == "risk":
            slopes = rw.paper_table(explorer, of="calibration").to_frame().Slope
    lower = (name == "marker") != (target == "well")
    assert table.chose_threshold.tolist() == ["threshold" not in settings, False]
    for place, (site, part) in enumerate(rows.groupby("site")):
        row, printed = table.loc[site], paper.iloc[place]
        positive, scores = (part.y == target).to_numpy(), part[name].to_numpy()
        weights = part.w.to_numpy() if weight else np.ones(len(part))
        tp, fn, fp, tn = counts = counted(
            printed.Threshold.split()[0], positive, scores, weights, lower
        )
        tpr, fpr, share = tp / (tp + fn), fp / (fp + tn), prior or (tp + fn) / sum(counts)
        auc = roc_auc_score(positive, -scores if lower else scores, sample_weight=weights)
        ppv = share * tpr / (share * tpr + (1 - share) * fpr)
        found = row[[*CELLS, "auc", "sensitivity", "fpr", "ppv"]].tolist()
        assert found == pytest.approx([*counts, auc, tpr, fpr, ppv])
        assert f"{ppv:.3f} ({row.ppv_low:.3f}–{row.ppv_high:.3f})" == printed.PPV
        for outlet in (screen, page.words, legend, printed.AUC):
            assert f"{auc:.3f} ({row.auc_low:.3f}–{row.auc_high:.3f})" in outlet
        assert f"{percent(tpr)} {percent(fpr)}" in screen
        assert page.texts[f"tpr-{place}"][page.home] == percent(tpr)
        if name == "risk":
            risks = 1 - scores if lower else scores
            slope = line_through(logit(risks), positive, weights).coef_.item()
            brier = brier_score_loss(positive, risks, sample_weight=weights)
            benefit = share * tpr - (1 - share) * fpr / 3
            found = row[["brier", "calibration_slope", "net_benefit"]].tolist()
            assert found == pytest.approx([brier, slope, benefit], rel=1e-5)
            assert slopes[place].startswith(f"{slope:.2f} (")
    assert [page.texts[cell][page.home] for cell in CELLS] == list(map(count_text, counts))


def test_a_review_budget_with_an_audit(rows):
    cohorts, positive = cohorts_of(rows), (rows.y == "ill").to_numpy()
    point = cohorts.choose("max_flagged", "risk", limit=100)
    assert point.tp == positive[np.argsort(-rows.risk.to_numpy())[:100]].sum()
    flagged = rows.risk >= point.threshold
    among = {"tpr": positive, "fpr": ~positive, "flagged": np.ones(len(rows), dtype=bool)}
    expected = {key: np.ptp(flagged[it].groupby(rows.site).mean()) for key, it in among.items()}
    gaps = cohorts.gaps(point).to_frame().set_index("measure")
    assert gaps.difference.to_dict() == pytest.approx(expected)
    by_either_name = (cohorts.test(measure=it, threshold=point) for it in ("tpr", "sensitivity"))
    assert len({it.p_value for it in by_either_name}) == 1
    with closing(rw.explore(cohorts, rule="max_flagged", limit=100, panel="compare")) as explorer:
        screen, page = text_of(explorer), Page.of(explorer)
    assert f"it flags {flagged.sum()}." in screen
    for outlet in (screen, page.words):
        assert cohorts.gaps(point).fpr.in_words in outlet
    for stop, threshold in enumerate(page.texts["threshold"]):
        counts = map(count_text, counted(threshold, positive, rows.risk.to_numpy()))
        assert [page.texts[f"all-{cell}"][stop] for cell in CELLS] == list(counts)


def costs_of(ratios, positive, prior, weights):
    """The actual DCF and Cllr of log-likelihood ratios."""
    tp, fn, fp, tn = counted(str(-logit(prior)), positive, ratios, weights)
    dcf = (prior * fn / (tp + fn) + (1 - prior) * fp / (fp + tn)) / min(prior, 1 - prior)
    bits = np.logaddexp(0, np.where(positive, -ratios, ratios)) / np.log(2)
    return [
        dcf,
        np.mean([np.average(bits[it], weights=weights[it]) for it in (positive, ~positive)]),
    ]


@pytest.mark.parametrize(("weight", "target"), [(None, "ill"), ("w", "well")])
def test_a_verification_system_from_dev_to_eval(rows, weight, target):
    cohorts = cohorts_of(rows, weight=weight)
    rows = rows.assign(positive=rows.y == target, w=rows.w if weight else 1.0)
    dev, ext = (part for _, part in rows.groupby("site"))
    line = line_through(dev.marker, dev.positive, dev.w)
    odds = line.decision_function(ext.marker.to_numpy()[:, None])
    ratios = odds - logit(np.average(dev.positive, weights=dev.w))
    expected = costs_of(ratios, ext.positive.to_numpy(), 0.2, ext.w.to_numpy())
    found = cohorts.recalibration("marker", target, tune_on="dev").summary(prior=0.2)
    assert found.loc[0, ["actual_dcf", "cllr"]].tolist() == pytest.approx(expected, rel=1e-5)
    settings = {"active": "marker", "target": target, "prior": 0.2, "recalibration": "logistic"}
    analysis = rw.Analysis(cohorts, tune_on="dev", likelihood_ratios=True, **settings)
    paper = rw.paper_table(analysis, of="recalibration").to_frame()
    for printed in (Page.of(analysis).tables[-1][2][-3:-1], paper.loc[1, ["Actual DCF", "Cllr"]]):
        assert list(printed) == [f"{it:.3f}" for it in expected]
    for missing in ("calibration", "recalibration"):
        with pytest.raises(ValueError, match="recalibration"):
            rw.paper_table(rw.Analysis(cohorts, active="marker"), of=missing)


@pytest.mark.parametrize("split", [False, True])
def test_the_summary_reads_scores_as_ratios_where_the_screen_does(rows, split):
    results, positive = rw.Results(rows.y == "ill", rows.risk), (rows.y == "ill").to_numpy()
    given = rw.Cohorts({"all": results}) if split else results
    row = rw.Analysis(given, likelihood_ratios=True, prior=0.4).summary().iloc[0]
    expected = costs_of(rows.risk.to_numpy(), positive, 0.4, np.ones(len(rows)))
    assert [row.actual_dcf, row.cllr] == pytest.approx(expected)
    assert (row.kind, "brier" in row) == ("llr", False)


def test_a_point_from_the_screen_remembers_the_rows_that_chose_it(rows):
    cohorts = cohorts_of(rows)
    analysis = rw.Analysis(cohorts, tune_on="dev", cohort="ext")
    for point in (analysis.operating_point, analysis.points["ext"], analysis.rule_points["risk"]):
        assert cohorts.summary(threshold=point).chose_threshold.tolist() == [True, False]
    analysis.threshold = 0.3
    assert not cohorts.summary(threshold=analysis.operating_point).chose_threshold.any()


def test_a_locked_point_is_a_threshold_for_its_own_classifier(rows):
    cohorts = cohorts_of(rows)
    point = cohorts.choose("youden", "marker", tune_on="dev")
    assert point == cohorts["dev"].choose("youden", "marker")
    analysis = rw.Analysis(cohorts["ext"], threshold=point, active="marker")
    assert analysis.operating_point.tp == cohorts["ext"].at(point).tp
    with pytest.raises(ValueError, match="active='marker'"):
        rw.Analysis(cohorts["ext"], threshold=point)


def test_all_rows_cannot_fit_a_map_and_a_set_prior_is_pointed_out(rows):
    cohorts = rw.Cohorts(dict(cohorts_of(rows)))
    assert cohorts.kinds == {"risk": "probability", "marker": "score"}
    with pytest.raises(ValueError, match="tune_on"):
        cohorts.recalibration("marker", tune_on=None)
    notes = [cohorts.recalibration("marker", prior=it).summary().notes[0] for it in (None, 0.01)]
    assert [bool(it) for it in notes] == [False, True]


def test_predictive_values_of_clusters_are_as_unsure_as_those_of_one_row_each(rows):
    alone = rw.Results(rows.y == "ill", rows.risk).summary(threshold=0.3)
    thrice = rows.loc[rows.index.repeat(3)]
    clustered = rw.Results(thrice.y == "ill", thrice.risk, clusters=thrice.index.to_numpy())
    limits = ["ppv_low", "ppv_high", "npv_low", "npv_high"]
    found = clustered.summary(threshold=0.3)[limits].to_numpy()
    assert found == pytest.approx(alone[limits].to_numpy(), abs=0.002)
