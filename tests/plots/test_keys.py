"""What the keys of ROC, DET and precision-recall say, on screen and in a saved figure."""

import pytest

import rocwidgets as rw
from rocwidgets.export.legends import plots_and_legends
from rocwidgets.plots.glyphs import glyph
from rocwidgets.plots.views import VIEWS
from tests.plots.measuring import key_of
from tests.studies import AVERAGINGS, study

OVERLAYS = ["hull", "convex_curves", "area", "perfect", "default_threshold", "band", "zones"]
EVERYTHING = {f"show_{name}": True for name in [*OVERLAYS, "binormal", "performance_line"]} | {
    "rule": "max_fpr",
    "partial_fpr": (0, 0.2),
    "likelihood_ratios": True,
    "marked_points": {"Reader": {"tpr": 0.7, "fpr": 0.2}},
}


@pytest.mark.parametrize("view", ["roc", "det", "pr"])
@pytest.mark.parametrize("averaging", AVERAGINGS)
def test_each_entry_has_its_own_sample_a_few_words_and_a_tooltip(view, averaging):
    plot = VIEWS[view](rw.Analysis(study(), averaging=averaging, **EVERYTHING), wait=True)
    samples = [glyph(layer) for layer, _ in plot.key if layer is not None]
    assert len(set(samples)) == len(samples) > 5
    for _, words in plot.key:
        assert len(words) <= 40
        assert 0 < len(plot.hints[words]) <= 130


def test_detection_costs_are_given_only_for_trials_or_likelihood_ratios():
    def mentions(analysis):
        _, [legend] = plots_and_legends(analysis, ["det"])
        return {"minDCF" in key_of(VIEWS["det"](analysis)), "minDCF" in legend[0][1]}

    labels = [0, 1, 0, 1]
    scores = [-1, 0, 1, 2]
    trials = rw.read_trials(genuine=b"0\n2\n", impostor=b"-1\n1\n")
    assert mentions(rw.Analysis(rw.Results(labels, scores))) == {False}
    assert mentions(rw.Analysis(rw.Results(labels, scores), likelihood_ratios=True)) == {True}
    assert mentions(rw.Analysis(rw.Results(labels, scores, kind="llr"))) == {True}
    assert mentions(rw.Analysis(trials)) == {True}


def test_a_saved_legend_keeps_the_caveats_and_leaves_out_the_glossary():
    _, [legend] = plots_and_legends(rw.Analysis(study(), averaging="vertical"), ["det"])
    entries = {words for _, words in legend}
    assert {"threshold, on merged rows", "unreliable (fewer than 30 errors)"} <= entries
    assert not {"random guess", "other classifiers"} & entries


def test_twenty_eight_classifiers_have_lines_that_differ():
    plot = VIEWS["roc"](rw.Analysis(study(names=[f"model {number}" for number in range(28)])))
    assert len({(line.color, line.dash) for line in plot.legend.values()}) == 28
