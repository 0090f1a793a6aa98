"""No one in a small cohort can be read from the report."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold

import rocwidgets as rw
from rocwidgets.analysis import scene_of
from rocwidgets.export.report import make_report
from rocwidgets.inference.decisions.decision import FLATTERED
from rocwidgets.results.subsets import only_cohorts
from tests.reports import Page
from tests.studies import scored

ROWS = 166
RARE = 6
SITE = np.array(["rare"] * RARE + ["north", "south"] * 80)


def people(seed, rare=RARE):
    """Labels and risks that differ between seeds only in the first `rare` rows."""
    labels, scores = scored(ROWS, decimals=9)
    rng = np.random.default_rng(seed)
    labels[:rare] = rng.permutation(rare) < 1 + 3 * seed
    for column in scores.values():
        column[:rare] = rng.normal(size=rare) * 3
    return labels, {name: expit(column) for name, column in scores.items()}


def split(seed, **options):
    return rw.Results(*people(seed), **options).by(SITE)


def separate(seed):
    labels, scores = people(seed)
    return rw.Cohorts(
        {
            name: rw.Results(labels[name == SITE], scores["good"][name == SITE])
            for name in ("north", "rare", "south")
        }
    )


def lazy(seed):
    labels, scores = people(seed)
    frame = pl.LazyFrame({"y": labels, "good": scores["good"], "site": SITE})
    return rw.Cohorts.from_frame(frame, by="site", label="y", scores="good")


def beside_the_whole(seed):
    """Return all rows beside two large cohorts, which would leave a small one by subtraction."""
    whole = rw.Results(*people(seed))
    sites = whole.by(SITE)
    return rw.Cohorts({"north": sites["north"], "south": sites["south"], "all": whole})


def opened_beside_the_whole(seed, names):
    """Return all rows beside some sites, where each was opened on its own."""
    labels, scores = people(seed)
    rows = {name: name == SITE for name in ("north", "south", "rare")}
    rows |= {"common": SITE != "rare", "all": np.ones(ROWS, dtype=bool)}
    return rw.Cohorts(
        {name: rw.Results(labels[rows[name]], scores["good"][rows[name]]) for name in names}
    )


def few_patients(seed):
    """Forty rows, but of only four patients."""
    patients = np.where(np.arange(ROWS) < 40, np.arange(ROWS) % 4, np.arange(ROWS))
    site = np.where(np.arange(ROWS) < 40, "rare", SITE)
    return rw.Results(*people(seed, 40), clusters=patients).by(site)


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (split, {"cohort": "rare", "show_zones": True, "show_own_best": True}),
        (split, {"rule": "max_flagged", "limit": 40, "across": "classifiers", "cohort": "rare"}),
        (split, {"tune_on": "rare", "threshold": 0.5, "show_zones": True}),
        (split, {"tune_on": "rare"}),
        (lambda seed: opened_beside_the_whole(seed, ["north", "south", "all"]), {}),
        (lambda seed: opened_beside_the_whole(seed, ["common", "all"]), {}),
        (lambda seed: opened_beside_the_whole(seed, ["north", "rare", "all"]), {}),
        (lambda seed: split(seed, folds=np.arange(ROWS) % 3), {"rule": "min_tpr", "limit": 1}),
        (separate, {"recalibration": "logistic"}),
        (lazy, {}),
        (beside_the_whole, {}),
        (few_patients, {}),
        (lambda seed: split(seed)["rare"], {}),
    ],
)
def test_a_small_cohorts_labels_and_scores_change_no_byte(make, settings):
    first, second = (make_report(rw.Analysis(make(seed), **settings)) for seed in (0, 1))
    assert first.content == second.content
    assert "fewer than 20 independent cases" in Page(first.content.decode()).words
    assert "min_cohort_size=0" in first.warning


def test_a_given_point_keeps_its_caveat_but_not_the_totals_that_chose_it():
    pages = []
    for seed in (0, 1):
        cohorts = split(seed)
        # The same threshold for both, as the author has vouched for that one number.
        point = replace(cohorts.pooled.choose("youden", "good"), threshold=0.7)
        pages.append(Page.of(rw.Analysis(cohorts, threshold=point)))
    assert pages[0].source == pages[1].source
    assert FLATTERED in pages[0].words
    chosen_there = rw.Analysis(cohorts, threshold=cohorts["rare"].choose("youden", "good"))
    assert "The results are withheld." in Page.of(chosen_there).words


def test_another_classifiers_threshold_from_those_rows_is_left_out():
    pages = []
    for seed in (0, 1):
        cohorts = split(seed)
        point = cohorts["rare"].choose("youden", "weak")
        analysis = rw.Analysis(cohorts, active="weak", threshold=point)
        analysis.active = "good"
        pages.append(Page.of(analysis))
    assert pages[0].source == pages[1].source
    assert "chose the threshold: weak." in pages[0].words


def test_the_rest_is_reported_as_if_it_were_all():
    labels, scores = people(0)
    rest = rw.Results(labels[RARE:], {name: column[RARE:] for name, column in scores.items()})
    page = Page.of(rw.Analysis(split(0)))
    expected = Page.of(rw.Analysis(rest.by(SITE[RARE:])))
    assert (page.tables, page.texts) == (expected.tables, expected.texts)
    assert "“rare”" in page.words
    assert "Withheld" not in expected.words


def test_the_author_is_told_if_the_threshold_changes(tmp_path):
    analysis = rw.Analysis(split(0), rule="max_flagged", limit=100)
    with pytest.warns(
        rw.DataWarning, match=f"“rare”.*, not {scene_of(analysis).decision().threshold_words}"
    ):
        rw.report(analysis, tmp_path / "report.html")


def test_an_argument_lifts_it(tmp_path):
    file = rw.report(split(0), tmp_path / "report.html", min_cohort_size=RARE)
    page = Page(file.read_text(encoding="utf-8"))
    assert "rare: AUC" in page.words
    assert "Withheld" not in page.words
    with pytest.raises(ValueError, match="min_cohort_size"):
        rw.report(split(0), file, min_cohort_size=None)


def test_counted_rows_are_many_cases_and_weights_and_repeats_are_not():
    many = np.full(ROWS, 50)
    assert make_report(rw.Analysis(split(0, counts=many))).warning is None
    assert "“rare”" in make_report(rw.Analysis(split(0, sample_weight=many))).warning
    labels, scores = people(0)
    folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=4, random_state=0)
    features = scores["good"][:, None]
    repeated = rw.Results.cross_validate(LogisticRegression(), features, labels, cv=folds)
    assert "“rare”" in make_report(rw.Analysis(repeated.by(SITE))).warning


def test_only_small_cohorts_give_a_page_that_says_so():
    page = Page.of(rw.Analysis(rw.Results([0, 1] * 6, range(12)).by(list("aabb") * 3)))
    assert "The results are withheld." in page.words
    assert not page.tables


@pytest.mark.filterwarnings("ignore::rocwidgets.DataWarning")
def test_the_notes_on_follow_up_tell_nothing_of_a_withheld_cohort():
    rng = np.random.default_rng(0)
    days = np.concatenate([rng.uniform(1, 99, 95), [200] * 5, [10, 20, 30, 200, 200]])
    results = rw.Results(np.arange(105) % 2, rng.random(105), time=days, horizon=100)
    cohorts = results.by(["large"] * 100 + ["tiny"] * 5)
    assert "Only 7 patients" in " ".join(cohorts.notes)
    notes = " ".join(only_cohorts(cohorts, ["large"], "of withheld cohorts").notes)
    assert "Only 5 patients" in notes
    assert "Only 7" not in notes
    assert "tiny" not in notes
