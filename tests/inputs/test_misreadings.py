"""Tables that tempt a wrong guess: each opens with the right numbers, or asks a question."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB

import rocwidgets as rw
from rocwidgets.inputs.tabular.opening import review_table
from tests.inputs.asking import asked, table_of

from_frame = rw.Results.from_frame
RNG = np.random.default_rng(0)
ROWS = 200
Y = RNG.integers(0, 2, ROWS)
P = expit(RNG.normal(size=ROWS) + 1.5 * Y - 0.75)
AUC = pytest.approx(roc_auc_score(Y, P))
NAMED = {"label": "y", "scores": "p"}


@pytest.fixture(params=["pandas", "polars"])
def make(request):
    return lambda **columns: table_of(request.param, **columns)


def test_a_similarity_beside_another_raters_decision_is_never_rewritten(make):
    frame = make(y=Y, p=0.5 + P / 2, decision=RNG.integers(0, 2, ROWS))
    assert asked(from_frame, frame, **NAMED) == {"predicted"}
    assert from_frame(frame, **NAMED, kind="score").curve().auc == AUC
    assert from_frame(frame, **NAMED, predicted=False).curve().auc == AUC


def test_a_confidence_where_nothing_is_predicted_positive(make):
    nothing, confidence = np.zeros(ROWS, dtype=int), 1 - P / 2
    pycaret = make(y=Y, prediction_label=nothing, prediction_score=confidence)
    assert from_frame(pycaret, label="y", scores="prediction_score").curve().auc == AUC
    assert from_frame(pycaret, predicted="prediction_label").curve().auc == AUC
    other_tool = make(y=Y, guess=nothing, p=confidence)
    assert asked(from_frame, other_tool, **NAMED) == {"predicted"}
    assert from_frame(other_tool, **NAMED, predicted="guess").curve().auc == AUC


def test_pycaret_under_a_tuned_threshold(make):
    flagged = P > 0.2
    frame = make(y=Y, prediction_label=flagged * 1, prediction_score=np.where(flagged, P, 1 - P))
    assert from_frame(frame).curve().auc == AUC


def test_a_plain_table_may_have_the_names_of_pycaret_2(make):
    assert from_frame(make(Label=Y, Score=P)).curve().auc == AUC
    beside_a_rater = make(y=Y, Label=Y[::-1], Score=0.5 + P / 2)
    assert from_frame(beside_a_rater, label="y", kind="score").curve().auc == AUC


@pytest.mark.parametrize("name", ["predict", "label", "flag"])
def test_a_prediction_that_was_cut_anywhere_is_not_the_truth(make, name):
    with pytest.raises(ValueError, match="missing"):
        from_frame(make(**{name: (P > 0.506) * 1}, p0=1 - P, p1=P))


@pytest.mark.parametrize("library", ["pandas", "polars", "duckdb", "dask"])
def test_a_third_label_is_asked_about_and_each_remedy_counts_as_it_says(library):
    third = np.arange(ROWS) % 5 == 0
    labels = np.where(third, "not assessed", np.array(["well", "ill"])[Y])
    frame = table_of(library, y=labels, p=P)
    assert asked(from_frame, frame, pos_label="ill") == {"pos_label", "classes", "ignore"}
    remedies = [
        ({"pos_label": "ill", "ignore": ["not assessed"]}, Y[~third], P[~third]),
        ({"pos_label": "ill", "classes": ["ill", "well", "not assessed"]}, Y & ~third, P),
        ({"pos_label": ["ill", "not assessed"]}, Y | third, P),
    ]
    for arguments, truth, scores in remedies:
        curve = from_frame(frame, **arguments).curve()
        assert (curve.tp[-1], curve.auc) == (
            truth.sum(),
            pytest.approx(roc_auc_score(truth, scores)),
        )


def test_joined_labels_are_noted(make):
    frame = make(y=np.array(["benign", "borderline", "malignant"])[np.arange(ROWS) % 3], p=P)
    results = from_frame(frame, **NAMED, pos_label=["borderline", "malignant"])
    assert sum("joins the labels" in note for note in results.notes) == 1


def test_joining_two_labels_does_not_settle_a_fourth(make):
    frame = make(y=np.array(["benign", "borderline", "malignant", "lost"]).repeat(50), p=P)
    assert "ignore" in asked(from_frame, frame, pos_label=["borderline", "malignant"])


def test_an_identifier_that_is_half_unknown(make):
    patients = np.where(np.arange(ROWS) < 100, "unknown", (np.arange(ROWS) // 2).astype(str))
    frame = make(y=Y, p=P, patient_id=patients)
    assert asked(from_frame, frame, **NAMED) == {"clusters"}
    emptied = make(y=Y, p=P, patient_id=np.where(patients == "unknown", "", patients))
    description = from_frame(emptied, **NAMED).description
    assert (description.cases, description.roles["clusters"]) == (ROWS, ("patient_id",))


@pytest.mark.parametrize("first_patient", [0, 50, 100])
def test_suggested_clusters_link_the_same_patients_as_named_ones(first_patient):
    before = pd.DataFrame({"y": Y, "p": P, "patient_id": np.arange(ROWS) // 2})
    after = before.assign(
        p=P + RNG.normal(size=ROWS) / 9, patient_id=before.patient_id + first_patient
    )

    def comparison(**arguments):
        frames = {"before": before, "after": after[::-1]}
        cohorts = rw.Cohorts({k: from_frame(v, **NAMED, **arguments) for k, v in frames.items()})
        return cohorts.pooled.description.clusters, cohorts.compare("before", "after").p_value

    assert comparison() == pytest.approx(comparison(clusters="patient_id"))
    assert comparison()[0] == 100 + first_patient


def test_rows_without_an_identifier_link_no_cohorts():
    frame = pd.DataFrame(
        {"y": Y, "p": P, "patient": np.where(np.arange(ROWS) < 8, np.nan, np.arange(ROWS) // 2)}
    )
    separate = {name: pickle.loads(pickle.dumps(from_frame(frame, **NAMED))) for name in "ab"}
    assert rw.Cohorts(separate).pooled.description.clusters == 96 + 2 * 8


@pytest.fixture(scope="module")
def repeated():
    """Cross-validated results of 100 cases in 3 repeats of 10 folds, and the same as a table."""
    X, y = P[:100, None], Y[:100]
    cv = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    parts = []
    for number, (train, test) in enumerate(cv.split(X, y)):
        scores = GaussianNB().fit(X[train], y[train]).predict_proba(X[test])[:, 1]
        place = {"repeat": number // 10 + 1, "fold": number % 10 + 1}
        parts.append(pd.DataFrame({"case": test, "y": y[test], "p": scores, **place}))
    table = pd.concat(parts).sample(frac=1, random_state=0, ignore_index=True)
    return rw.Results.cross_validate(GaussianNB(), X, y, cv=cv), table


def as_caret(table):
    resample = [
        f"Fold{fold:02}.Rep{n}" for fold, n in zip(table.fold, table["repeat"], strict=True)
    ]
    columns = {"pred": (table.p > 0.5) * 1, "obs": table.y, "0": 1 - table.p, "1": table.p}
    return pd.DataFrame({**columns, "rowIndex": table.case, "sigma": 0.3, "Resample": resample})


def as_tidymodels(table):
    folds = {"id": "Repeat" + table["repeat"].astype(str), "id2": "Fold" + table.fold.astype(str)}
    scores = {".pred_0": 1 - table.p, ".pred_1": table.p}
    return pd.DataFrame({**folds, **scores, ".row": table.case, "class": table.y})


def as_numbered_folds(table):
    folds = table.fold + 10 * table["repeat"]
    return pd.DataFrame({"id": table.case, "y": table.y, "p": table.p, "fold": folds})


LAYOUTS = {
    "caret": as_caret,
    "tidymodels": as_tidymodels,
    "numbered folds": as_numbered_folds,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_repeats_are_those_of_cross_validate(repeated, layout):
    expected, table = repeated
    results = from_frame(LAYOUTS[layout](table))
    assert (results.description.cases, len(results.folds)) == (100, 30)
    assert results.auc_interval().low == pytest.approx(expected.auc_interval().low)
    held_out = [each.held_out(rule="youden") for each in (results, expected)]
    assert (held_out[0].tp, held_out[0].fp) == pytest.approx((held_out[1].tp, held_out[1].fp))
    rows = [each.rows(each.curve().at(0.5), "fp") for each in (results, expected)]
    assert sorted(rows[0]) == sorted(rows[1])


def test_repeats_in_a_grid_of_patients(repeated):
    expected, table = repeated
    caret = as_caret(table).assign(patient=table.case // 2)
    grid = pd.concat([caret, caret.assign(sigma=0.6)], ignore_index=True)
    assert "model" in asked(from_frame, grid)
    for arguments in ({"model": "sigma"}, {"where": {"sigma": 0.3}}):
        results = from_frame(grid, **arguments)
        assert (results.description.cases, results.description.clusters) == (100, 50)
        assert results.curve(results.classifiers[0]).auc == pytest.approx(expected.curve().auc)


@pytest.mark.parametrize("name", ["repeat", "seed"])
def test_folds_may_start_again_under_another_column(repeated, name):
    table = repeated[1].rename(columns={"repeat": name})
    assert "fold" in asked(from_frame, table, **NAMED)
    assert from_frame(table, **NAMED, fold=[name, "fold"]).description.cases == 100


def test_repeats_need_a_column_that_names_the_case(repeated):
    caret = as_caret(repeated[1]).rename(columns={"rowIndex": "specimen"})
    assert asked(from_frame, caret, scores="1") == {"id"}
    assert from_frame(caret, scores="1", id="specimen").description.cases == 100


@pytest.mark.parametrize("name", ["patient_id", "lesion_id"])
@pytest.mark.parametrize("folds", [3, 5, 6])
def test_images_of_a_patient_in_several_folds_are_not_taken_as_repeats(make, name, folds):
    rows = np.arange(300)
    frame = make(y=Y[rows // 3], p=np.sin(rows), fold=rows % folds, **{name: rows // 3})
    assert asked(from_frame, frame, **NAMED) == {"id", "clusters"}
    description = from_frame(frame, **NAMED, clusters=name).description
    assert (description.cases, description.roles["clusters"]) == (300, (name,))


def test_repeats_of_patients_are_asked_about(repeated):
    frame = as_numbered_folds(repeated[1]).rename(columns={"id": "patient"})
    assert asked(from_frame, frame, **NAMED) == {"id", "clusters"}
    assert "id" in asked(from_frame, frame, **NAMED, clusters=False)
    assert from_frame(frame, **NAMED, id="patient").description.cases == 100


def test_numbers_that_start_again_in_each_fold(make):
    number, fold = np.arange(ROWS) % 40, np.arange(ROWS) // 40
    saved = make(y=Y, p=P, fold=fold, **{"Unnamed: 0": number})
    description = from_frame(saved, **NAMED).description
    assert (description.cases, list(description.roles)) == (ROWS, ["label", "scores", "fold"])
    sorted_by_label = make(y=number // 20, p=P, fold=fold, id=number)
    assert asked(from_frame, sorted_by_label, **NAMED) == {"id", "clusters"}
    assert from_frame(sorted_by_label, **NAMED, id=False).description.cases == ROWS


@pytest.mark.parametrize("library", ["polars", "duckdb", "dask"])
def test_a_lazy_frame_counts_the_gaps_of_each_column(library):
    rows = np.arange(ROWS)
    columns = {"y": Y, "a": np.where(rows < 8, np.nan, P), "b": np.where(rows % 40, P, np.nan)}
    with pytest.warns(rw.DataWarning, match="12 rows.*8 in column 'a'.*5 in column 'b'"):
        from_frame(table_of(library, **columns), dropna=True)


def test_a_lazy_frame_refuses_repeats(repeated):
    assert asked(from_frame, table_of("polars", **as_caret(repeated[1]))) == {"where"}


@pytest.mark.parametrize("identifier", [{}, {"id": np.tile(np.arange(ROWS), 5)}])
@pytest.mark.parametrize("name", ["seed", "model"])
@pytest.mark.parametrize("lacking", [0, 1])
def test_stacked_runs_are_not_pooled(make, identifier, name, lacking):
    columns = {
        "y": np.tile(Y, 5),
        "p": np.tile(P, 5),
        name: np.arange(5).repeat(ROWS),
        **identifier,
    }
    order = np.random.default_rng(0).permutation(5 * ROWS - lacking)
    frame = make(**{column: values[order] for column, values in columns.items()})
    assert {"model", "where"} <= asked(from_frame, frame, **NAMED)
    assert from_frame(frame, **NAMED, where={name: 0}).curve().auc == AUC


def test_a_large_grid_is_found_among_other_columns():
    case = np.tile(np.arange(12_000), 2)
    columns = {"y": case % 2, "p": np.sin(case), "id": case, "noise": RNG.integers(0, 2, 24_000)}
    frame = pd.DataFrame({**columns, "C": np.repeat([1, 10], 12_000)})[50:]
    assert [question.column for question in review_table(frame, **NAMED).questions] == ["C"]


def test_frames_that_pandas_stacked_are_not_pooled():
    frame = pd.concat([pd.DataFrame({"y": Y, "p": P, "C": c}) for c in (1, 10)])
    assert "model" in asked(from_frame, frame, **NAMED)
    assert from_frame(frame, **NAMED, model="C").curve("10").auc == AUC


SPLITS = [
    ("set", "train", "calibration"),
    ("window", "train", "OOT"),
    ("study", "discovery", "validation"),
    ("cohort", "Training", "2024"),
    ("split", 0, 1),
]


@pytest.mark.parametrize(("name", "training", "other"), SPLITS)
def test_training_rows_are_neither_pooled_nor_tuned_on_unasked(make, name, training, other):
    frame = make(y=np.r_[Y, Y], p=np.r_[Y, P], **{name: [training] * ROWS + [other] * ROWS})
    assert asked(from_frame, frame, **NAMED) == {"where", "by"}
    assert from_frame(frame, **NAMED, where={name: other}).curve().auc == AUC
    cohorts = rw.Cohorts.from_frame(frame, **NAMED, by=name)
    assert asked(cohorts.choose, "youden") == {"tune_on"}
    assert cohorts.choose("youden", tune_on=training).threshold == 1
    assert rw.Analysis(cohorts).tune_on == training


def test_arrays_that_are_split_into_training_and_test_ask_too():
    results = rw.Results(Y, P)
    assert asked(results.by(["train", "test"] * 100).choose, "youden") == {"tune_on"}
    assert results.by(["north", "south"] * 100).choose("youden") == results.choose("youden")


def test_sampling_weights_are_asked_about_by_name(make):
    weights = 1 + np.arange(ROWS) % 7
    frame = make(y=Y, p=P, sampling_weight=weights)
    assert asked(from_frame, frame, **NAMED) == {"weight"}
    weighted = from_frame(frame, **NAMED, weight="sampling_weight")
    assert weighted.curve().auc == pytest.approx(roc_auc_score(Y, P, sample_weight=weights))


def test_a_fold_that_was_not_named_costs_no_rows(make):
    frame = make(y=Y, p=P, fold=np.where(np.arange(ROWS) < 9, np.nan, np.arange(ROWS) % 3))
    assert asked(from_frame, frame, dropna=True) == {"fold"}
    assert from_frame(frame, fold=False).curve().auc == AUC


def test_only_some_unnamed_columns_are_probabilities(make):
    assert asked(from_frame, make(y=Y, a=P, bmi=20 + 9 * P)) == {"scores"}


def test_a_rare_label_is_not_passed_over_for_another_column():
    rows = np.arange(30_000)
    frame = pd.DataFrame({"fraud": rows == 17, "sex": rows % 2, "score": np.sin(rows)})
    assert asked(from_frame, frame) == {"label"}


def test_a_review_has_all_questions_at_once():
    labels = np.array(["well", "ill", "lost"])[np.arange(ROWS) % 3]
    frame = pd.DataFrame({"y": labels, "p": P, "split": Y, "sampling_weight": 1 + P})
    questions = review_table(frame).questions
    assert [question.remedies[0].argument for question in questions] == [
        "ignore",
        "pos_label",
        "where",
        "weight",
    ]
    assert [question.column for question in questions] == ["y", None, "split", "sampling_weight"]
    answers = {"ignore": ["lost"], "pos_label": "ill", "where": {"split": 1}, "weight": False}
    assert review_table(frame, **answers).questions == []


def test_the_description_accounts_for_every_row_and_column(make):
    labels = np.where(np.arange(ROWS) < 10, -1, Y)
    frame = make(y=labels, p=P, split=["test", "train"] * 100, ward=Y + 7, age=np.arange(ROWS))
    description = from_frame(frame, **NAMED, where={"split": "test"}, ignore=[-1]).description
    assert (description.rows_read, description.cases) == (ROWS, 95)
    assert description.left_out == ((100, "where 'split' is not 'test'"), (5, "labelled -1"))
    assert description.roles == {"label": ("y",), "scores": ("p",), "where": ("split",)}
    assert description.unused == {"ward": (7, 8), "age": ()}
