"""ASVspoof's ways of scoring: each score against its own label, and each attack on its own."""

import pickle

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import rocwidgets as rw

RNG = np.random.default_rng(0)
ASV = np.repeat(["target", "nontarget", "spoof"], [30, 50, 120])
SPOOFED = ASV == "spoof"
ATTACK = np.where(SPOOFED, RNG.choice(["A07", "A08", "A09"], 200), "bonafide")
CODEC = RNG.choice(["gsm", "opus"], 200)
CM_SCORE = RNG.normal(~SPOOFED * 1.5)
FIELDS = {
    "spk": ["S1"] * 200,
    "filename": [f"E_{row}" for row in range(200)],
    "cm-score": CM_SCORE,
    "sasv-score": RNG.normal(ASV == "target"),
    "asv-score": ["-"] * 200,
    "cm-label": np.where(SPOOFED, "spoof", "bonafide"),
    "asv-label": ASV,
    "attack": ATTACK,
    "codec": CODEC,
}


def tsv(*names):
    rows = [names, *zip(*(FIELDS[name] for name in names), strict=True)]
    return "\n".join("\t".join(map(str, row)) for row in rows).encode()


SCORES = tsv("filename", "cm-score")
KEY = tsv("spk", "filename", "cm-label", "asv-label", "attack", "codec")


def cm_auc(rows):
    return pytest.approx(roc_auc_score(~SPOOFED[rows], CM_SCORE[rows]))


@pytest.mark.parametrize(
    ("scores", "key"),
    [
        (SCORES, KEY),
        (tsv("spk", "filename", "cm-score", "asv-score"), KEY),
        (SCORES, tsv("spk", "filename", "asv-label")),
        (SCORES, tsv("spk", "filename", "asv-label").partition(b"\n")[2]),
        (tsv("filename", "cm-score", "asv-label", "cm-label"), None),
    ],
    ids=["both labels", "dashes", "the verifier's key", "its protocol", "one file"],
)
def test_a_countermeasure_is_judged_against_its_own_label(scores, key):
    results = rw.read_trials(scores, key)
    assert results.description.classes == {"bonafide": 80, "spoof": 120}
    assert results.curve().auc == cm_auc(slice(None))


def test_one_of_several_scores_can_be_named():
    scores = tsv("spk", "filename", "cm-score", "sasv-score")
    roles = rw.read_trials(scores, KEY, ignore=["spoof"]).description.roles
    assert roles == {"label": ("asv-label",), "scores": ("sasv-score",)}
    assert rw.read_trials(scores, KEY, score_column="cm-score").curve().auc == cm_auc(slice(None))
    with pytest.raises(ValueError, match="no column 'llr'"):
        rw.read_trials(scores, KEY, score_column="llr")
    with pytest.raises(ValueError, match="scores are a verifier's"):
        rw.read_trials(scores, tsv("spk", "filename", "cm-label"))
    with pytest.raises(ValueError, match="different labels"):
        rw.read_trials({"a": scores, "b": SCORES}, KEY)


def test_each_attack_has_all_bona_fide_trials():
    cohorts = pickle.loads(pickle.dumps(rw.read_trials(SCORES, KEY, by="attack")))
    assert list(cohorts) == ["A07", "A08", "A09"]
    for attack, results in cohorts.items():
        expected = cm_auc(~SPOOFED | (attack == ATTACK))
        assert results.curve().auc == expected
        assert rw.read_trials(SCORES, KEY, where={"attack": attack}).curve().auc == expected


def test_with_a_codec_an_attack_has_the_bona_fide_trials_of_that_codec():
    cohorts = rw.read_trials(SCORES, KEY, by=["attack", "codec"])
    assert len(cohorts) == 6
    for (attack, codec), results in cohorts.items():
        assert results.curve().auc == cm_auc((~SPOOFED | (attack == ATTACK)) & (codec == CODEC))


def test_shared_trials_are_pooled_once_and_never_taken_as_independent():
    cohorts = rw.read_trials(SCORES, KEY, by="attack")
    assert cohorts.pooled.description.classes == {"bonafide": 80, "spoof": 120}
    assert cohorts.pooled.auc_interval() == rw.read_trials(SCORES, KEY).auc_interval()
    comparison = cohorts.compare("A07", "A08")
    assert np.isnan(comparison.p_value)
    assert "rows in common" in comparison.reason
    assert "rows in common" in cohorts.test().reason
    with pytest.raises(ValueError, match="rows in common"):
        _ = rw.Cohorts({name: cohorts[name] for name in ("A07", "A08")}).pooled
    assert not rw.read_trials(SCORES, KEY, by="codec").test().reason


def test_the_explorer_opens_on_attacks():
    explorer = rw.explore(rw.read_trials(SCORES, KEY, by="attack"))
    assert set(explorer.cohort_points) == {"A07", "A08", "A09"}
    for point in explorer.cohort_points.values():
        assert point.tp + point.fn == 80
    explorer.close()


def test_attacks_need_spoofs():
    with pytest.raises(ValueError, match="no spoof is left"):
        rw.read_trials(tsv("spk", "filename", "sasv-score"), KEY, by="attack", ignore=["spoof"])


def test_the_description_tells_of_files_and_trials_but_not_of_folders(tmp_path):
    (tmp_path / "system.tsv").write_bytes(tsv("spk", "filename", "sasv-score"))
    (tmp_path / "key.tsv").write_bytes(KEY)
    description = rw.read_trials(
        tmp_path / "system.tsv", tmp_path / "key.tsv", where={"codec": "gsm"}, ignore=["spoof"]
    ).description
    assert description.origin == "system.tsv, with its key in key.tsv"
    assert description.rows_read == 200
    assert description.left_out == (
        (sum(CODEC != "gsm"), "where 'codec' is not 'gsm'"),
        (sum((CODEC == "gsm") & SPOOFED), "labelled 'spoof'"),
    )
    assert description.unused["attack"] == ("A07", "A08", "A09", "bonafide")
    for name in ("genuine", "impostor"):
        (tmp_path / name).write_text("0.5\n0.7\n")
    lists = rw.read_trials(genuine=tmp_path / "genuine", impostor=tmp_path / "impostor")
    assert lists.description.origin == "genuine, impostor"


@pytest.mark.parametrize("cell", ["failed", "#DIV/0!"])
def test_a_first_trial_without_a_number_is_neither_a_header_nor_units(cell):
    scores = SCORES.replace(str(CM_SCORE[0]).encode(), cell.encode())
    with pytest.raises(ValueError, match=f"{cell}' at row 2"):
        rw.read_trials(scores, KEY)


@pytest.mark.parametrize("spelling", ["Ann", "ann.", "ａｎｎ"])
def test_two_spellings_of_an_identity_do_not_make_an_impostor(spelling):
    scores = f"ann ann a 0.9\nann {spelling} b 0.8\nann bo c 0.1\n"
    with pytest.raises(ValueError, match="nearly the same"):
        rw.read_trials(scores.encode())


def test_identities_that_are_both_enrolled_may_differ_in_case_alone():
    scores = b"aB aB a 0.9\naB Ab b 0.2\nAb Ab c 0.8\nAb aB d 0.1\n"
    assert rw.read_trials(scores).curve().auc == 1
