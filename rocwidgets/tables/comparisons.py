"""The tests between classifiers, and how tested pairs are listed.

A report gives each pair of classifiers as a sentence. The narrow Compare panel gives a pair as a
row of a table, whose tooltip is that sentence.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rocwidgets.analysis import Scene, jobs
from rocwidgets.analysis.jobs import Answers
from rocwidgets.analysis.runner import Pending
from rocwidgets.core.uncertainty.comparison import Comparison, differs, pair_texts, surest_first
from rocwidgets.tables.class_averages import macro_noun, macro_pairs
from rocwidgets.tables.scope import scope_note
from rocwidgets.text.formatting import p_value_text
from rocwidgets.text.short_names import short_name
from rocwidgets.text.table import Cell, Table

_LONGEST_NAME = 21


@dataclass(frozen=True)
class Section:
    """One part of the Compare panel: a title, a table of pairs and sentences, each optional."""

    title: str = ""
    pairs: Table | None = None
    sentences: Sequence[str] = ()


def pair_table(scene: Scene, pairs: Sequence[Comparison], *, whole_names: bool = False) -> Table:
    """Return a row for each of these tested pairs of the scene's cohorts or classifiers."""
    names = scene.series if scene.across_cohorts else scene.results.classifiers
    rows = {}
    for pair in pairs:
        texts = pair_texts(pair)
        hint = pair.in_words
        higher = texts.higher
        lower = texts.lower
        if not whole_names:
            higher = short_name(higher, names, _LONGEST_NAME)
            lower = short_name(lower, names, _LONGEST_NAME)
        p_value = p_value_text(pair.p_adjusted).removeprefix("p ").removeprefix("= ")
        rows[pair.a, pair.b] = {
            "higher": Cell(texts.higher, higher, hint=hint),
            "lower": Cell(texts.lower, lower, hint=hint),
            "gap": Cell(abs(pair.difference), texts.gap, texts.limits, hint),
            "p": Cell(pair.p_adjusted, p_value, hint=hint),
        }
    gap_label = "Difference (% points)" if pairs[0].as_points else "Difference"
    headings = {
        "higher": Cell("higher", "Higher", hint="The one with the higher value on these rows"),
        "lower": Cell("lower", "Lower", hint="The one with the lower value on these rows"),
        "gap": Cell("gap", gap_label, hint="Higher minus lower, with its 95% interval"),
        "p": Cell("p", "p-value", hint="Of this pair, after Holm's correction for all pairs"),
    }
    return Table(headings, rows)


def comparison_words(scene: Scene, answers: Answers) -> tuple[list[str], list[str]]:
    """Return whether each pair of classifiers differs in AUC, and the notes on that.

    It reads the answers of `jobs.COMPARISONS` and, among several classes, of `MACRO_COMPARISONS`.
    """
    pairs, notes = _classifier_pairs(scene, answers)
    macro, macro_notes = macro_pairs(scene, answers)
    sentences = [pair.in_words for pair in pairs]
    for pair in macro:
        # The sentence of a pair that has no test does not name its measure.
        subject = "" if pair.reason is None else f"On the {pair.measure}, "
        sentences.append(subject + pair.in_words)
    return sentences, list(dict.fromkeys([*notes, *macro_notes]))


def comparison_sections(scene: Scene, answers: Answers) -> tuple[list[Section], list[str]]:
    """Return `comparison_words` for the panel, with the pairs that differ first."""
    pairs, notes = _classifier_pairs(scene, answers)
    macro, macro_notes = macro_pairs(scene, answers)
    of_target = _pair_sections(scene, pairs, "AUC")
    of_all_classes = _pair_sections(scene, macro, macro_noun(scene))
    if any(pair.reason is not None for pair in macro):
        of_all_classes.insert(0, Section(f"On the {macro_noun(scene)}"))
    if scene.across_classes and of_target:
        of_target.insert(0, Section(f"For {_target_words(scene)} alone"))
    # What the curves show comes first.
    sections = of_all_classes + of_target if scene.across_classes else of_target + of_all_classes
    return sections, list(dict.fromkeys([*notes, *macro_notes]))


def _target_words(scene: Scene) -> str:
    return f"{scene.target_noun} {scene.active_series.short_name()}"


def _pair_sections(scene: Scene, pairs: Sequence[Comparison], measure: str) -> list[Section]:
    if len(pairs) == 1:
        return [Section(sentences=[pairs[0].in_words])]
    tested = surest_first(pair for pair in pairs if pair.reason is None)
    groups = {
        f"Pairs that differ in {measure}": [pair for pair in tested if differs(pair)],
        f"Too close to tell in {measure}": [pair for pair in tested if not differs(pair)],
    }
    sections = [
        Section(title, pair_table(scene, group)) for title, group in groups.items() if group
    ]
    if untested := [pair.in_words for pair in pairs if pair.reason is not None]:
        sections.append(Section(sentences=untested))
    return sections


def _classifier_pairs(scene: Scene, answers: Answers) -> tuple[Sequence[Comparison], list[str]]:
    if len(scene.classifier_cases) < 2:
        return [], ["Select two classifiers or more, on rows of both classes, to compare them."]
    pairs = answers[jobs.COMPARISONS]
    if isinstance(pairs, Pending):
        return [], [f"Comparing: {pairs}"]
    notes = [*scope_note(scene, across="classifiers"), f"Method: {pairs[0].method}."]
    if len(pairs) > 1:
        notes.append(f"P-values are Holm-corrected for {len(pairs):,} pairs; intervals are not.")
    notes += [note for pair in pairs for note in pair.notes]
    return pairs, list(dict.fromkeys(notes))


def verdict_words(scene: Scene, answers: Answers) -> str | None:
    """Return which classifier is best under the rule, and what a paired test says of that.

    It reads the answer of `jobs.VERDICT`.
    """
    if not scene.verdict.badge:
        return None
    words = answers[jobs.VERDICT]
    rule = scene.decision().rule_words
    start = f"For {_target_words(scene)}, at" if scene.across_classes else "At"
    return " ".join([f"{start} the thresholds of the rule {rule}: {words}", *scene.verdict.notes])
