"""Short names keep what tells them apart."""

import random

import pytest

from rocwidgets.text.short_names import short_name
from tests.cohorts.sites import HOSPITALS, TOWNS


def shorten_all(names, most=16):
    return [short_name(name, names, most) for name in names]


def test_hospitals_keep_their_towns():
    assert shorten_all(HOSPITALS) == [f"…{town}…" for town in TOWNS]


@pytest.mark.parametrize(
    "expected",
    [
        {
            "Leeds General Infirmary": "Leeds General I…",
            "York General Infirmary": "York General In…",
        },
        {
            "resnet50_finetuned_lr0.01_seed1": "…lr0.01_seed1",
            "resnet50_finetuned_lr0.01_seed2": "…lr0.01_seed2",
            "resnet50_finetuned_lr0.1_seed1": "…lr0.1_seed1",
        },
        {
            "Boosting(max_depth=1, rate=0.1)": "…depth=1…",
            "Boosting(max_depth=12, rate=0.1)": "…depth=12…",
        },
        {
            "Native Hawaiian or Other Pacific Islander": "…Hawaiian…Other…",
            "American Indian or Alaska Native": "American Indian…",
        },
        {"Gradient boosting (depth 3)": "…depth 3", "Gradient boosting (depth 6)": "…depth 6"},
        {"week from 2024-01-08 on": "…2024-01-08…", "week from 2024-01-15 on": "…2024-01-15…"},
        {
            "GradientBoostingDepth3Classifier": "…ingDepth3Class…",
            "GradientBoostingDepth5Classifier": "…ingDepth5Class…",
        },
    ],
)
def test_the_part_that_differs_is_kept(expected):
    assert dict(zip(expected, shorten_all(list(expected)), strict=True)) == expected


@pytest.mark.parametrize("most", [8, 11, 16])
def test_short_names_are_distinct_and_fit_and_those_that_fit_stay_whole(most):
    rng = random.Random(0)
    for _ in range(200):
        pieces = ["a", "aaaaaaaa", "b", " ", "_", "…", "#1"]
        names = sorted({"".join(rng.choices(pieces, k=rng.randint(1, 9))) for _ in range(40)})
        short = shorten_all(names, most)
        assert len(set(short)) == len(names)
        assert max(map(len, short)) <= most
        assert {name for name in names if len(name) <= most} <= set(short)


def test_a_word_is_cut_rather_than_dropped_where_the_name_needs_it():
    cells = "basal cell", "squamous cell", "Merkel cell"
    findings = "carcinoma", "carcinoma in situ", "lesion, unclear", "hyperplasia"
    names = [f"{cell} {finding}" for cell in cells for finding in findings]
    assert short_name("basal cell hyperplasia", names, 16) == "basal…hyperplas…"
    assert short_name("squamous cell hyperplasia", names, 16) == "squamous…hyperp…"
