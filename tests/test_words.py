"""Every tab, panel and report says things in the words of textbooks."""

import re
from contextlib import closing
from functools import cache
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets as w
import nbformat
import numpy as np
import pytest
from scipy.special import expit

import rocwidgets as rw
from notebooks.refresh import TUTORIALS
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.teaching.state import PRESETS
from tests.studies import AVERAGINGS, scored, three_classes
from tests.widgets.screen import PANELS, TABS, errors_of, widgets_in

# Patterns for a whole label or phrase, each with what to say instead.
UNWANTED = {
    r"(?i)\bhits\b|\bhit rate": "sensitivity, or true positives",
    r"(?i)false.alarm": "false positives",
    r"^Misses\b": "Miss rate (FNR)",
    r"(?i)\btargets\b|^others$": "the classes' names, or positives and negatives",
    r"^Target$": "Target class",
    r"^Use$": "Active",
    r"^Prior$": "Prevalence (prior)",
    r"^Chosen on": "Threshold chosen on",
    r"^(Merge|Vertical)$": "Merged, or Vertical average",
    r"^TPR at least": "Sensitivity (TPR) at least",
    r"\bwins\b": "the rule's own word, such as 'lowest cost here'",
    r"interventions in 100": "interventions avoided per 100",
    r"range by chance": "95% consistency band",
    r"^under 30 errors": "unreliable (fewer than 30 errors)",
    r"(?i)\bundecided\b": "grey zone",
    r"(?i)\bpassed\b": "not flagged",
    r"[≥≤] [−-]?inf\b": "flag nothing, or flag everything",
    # The box that asks for them may name them.
    r"^(?!.*likelihood ratios).*(Cllr|DCF|HTER)": "nothing, except of trials or likelihood ratios",
}
# What the tutorials have in bold besides controls. The upload button is named in the browser.
NO_CONTROL = re.compile(r"Aims|Try it|Exercise|Run ▸|Positive|Negative|True|No skill|Upload")


def phrases_in_html(html):
    """Each run of text between two tags, and each tooltip."""
    html = re.sub(r"<(style|script|code|pre)\b.*?</\1>", "", html, flags=re.DOTALL)
    tooltips = re.findall(r'\b(?:title|alt|aria-label)="([^"]*)"', html)
    return {unescape(phrase).strip() for phrase in [*re.split(r"<[^>]*>", html), *tooltips]}


def phrases_of_plot(plot):
    """Its axes' labels, the words in it, and the tooltip of the first handle of each layer."""
    phrases = {plot.title, plot.x.label, plot.y.label}
    for name, layer in plot.layers.items():
        phrases.update(getattr(layer, "text", ()))
        if plot.describe and "handles" in name and np.size(layer.x):
            phrases.update(plot.describe(name, 0))
    return phrases


def phrases_on_screen(root):
    phrases = set()
    for widget in widgets_in(root):
        if isinstance(widget, w.HTML):
            phrases |= phrases_in_html(widget.value)
        if hasattr(widget, "plot"):
            phrases |= phrases_of_plot(widget.plot)
        for name in ("description", "tooltip", "placeholder"):
            phrases.add(getattr(widget, name, None) or "")
        phrases.update(getattr(widget, "tooltips", ()))
        for option in getattr(widget, "options", ()):
            phrases.add(str(option[0] if isinstance(option, tuple) else option))
    return phrases


def assert_none_is_unwanted(phrases):
    complaints = sorted(
        f"{phrase!r}: say {better}"
        for phrase in phrases
        for pattern, better in UNWANTED.items()
        if re.search(pattern, phrase)
    )
    assert not complaints, "\n".join(complaints)


def probabilities(**options):
    labels, scores = scored(240, decimals=2)
    risks = {name: expit(column - 1) for name, column in scores.items()}
    return rw.Results(np.where(labels, "ill", "well"), risks, pos_label="ill", **options)


STUDIES = {
    "folds": lambda: probabilities(folds=np.arange(240) % 3),
    "cohorts": lambda: probabilities().by(np.array(["north", "south", "east"]).repeat(80)),
    "classes": three_classes,
}


def variations(study):
    """Settings that bring other words on screen. Each adds to those before it."""
    yield {}
    overlays = [name for name in rw.Analysis.class_trait_names() if name.startswith("show_")]
    yield dict.fromkeys(set(overlays) - {"show_bootstrap"}, True) | {"prior": 0.01}
    if study == "folds":
        yield from ({"averaging": averaging} for averaging in AVERAGINGS[1:])
    if study == "cohorts":
        yield {"tune_on": "north", "recalibration": "logistic", "prior": None}
        yield {"across": "classifiers", "threshold": "flag nothing"}


@cache
def phrases_of_explorer(study):
    """Those of every tab, panel and rule, and of the report."""
    phrases = set()
    with closing(rw.explore(STUDIES[study]())) as explorer, TemporaryDirectory() as folder:
        for traits in variations(study):
            explorer.update(**traits)
            for explorer.view in TABS:
                phrases |= phrases_on_screen(explorer)
            for explorer.panel in PANELS:
                explorer.runner.wait()
                phrases |= phrases_on_screen(explorer)
        explorer.update(view="det", panel=None)
        for explorer.rule in RULES_OF_RATES:
            phrases |= phrases_on_screen(explorer)
        assert not errors_of(explorer)
        explorer.rule = "cost"
        report = Path(folder, "report.html")
        rw.report(explorer, report)
        return phrases | phrases_in_html(report.read_text("utf-8"))


@cache
def phrases_of_other_widgets():
    phrases = set()
    with closing(rw.Playground()) as playground:
        for playground.probabilities in (False, True):
            for playground.preset in PRESETS:
                phrases |= phrases_on_screen(playground)
    with closing(rw.CurveBuilder(step=6)) as builder:
        phrases |= phrases_on_screen(builder)
    with closing(rw.Uploader()) as uploader:
        uploader.try_example.click()
        phrases |= phrases_on_screen(uploader)
    return phrases


@pytest.mark.parametrize("study", STUDIES)
def test_the_explorer_and_its_report_use_no_unwanted_word(study):
    phrases = phrases_of_explorer(study)
    assert {"Sensitivity (TPR)", "random guess"} <= phrases
    assert_none_is_unwanted(phrases)


def test_the_teaching_widgets_and_the_uploader_use_no_unwanted_word():
    phrases = phrases_of_other_widgets()
    assert {"← not flagged", "high = positive"} <= phrases
    assert_none_is_unwanted(phrases)


@pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)
def test_each_control_that_a_tutorial_names_is_on_screen(path):
    cells = nbformat.read(path, as_version=4).cells
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    in_bold = {" ".join(words.split()) for words in re.findall(r"\*\*([^*]+)\*\*", prose)}
    controls = {words for words in in_bold if words[0].isupper() and not NO_CONTROL.match(words)}
    phrases = phrases_of_other_widgets().union(*map(phrases_of_explorer, STUDIES))
    assert controls - {phrase.strip("◂▸ ") for phrase in phrases} == set()
