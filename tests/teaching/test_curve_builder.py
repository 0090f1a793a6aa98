"""The curve builder, without a browser."""

from contextlib import closing

import numpy as np
import pytest

import rocwidgets as rw
from tests.studies import MARKUP
from tests.widgets.screen import (
    drag,
    errors_of,
    is_hidden,
    markup_of,
    mouse,
    open_widgets,
    text_of,
    traffic,
)


@pytest.fixture
def builder():
    with closing(rw.CurveBuilder([0, 1, 1, 0], [0.2, 0.6, 0.9, 0.6])) as opened:
        yield opened
        assert errors_of(opened).keys() <= {"examples"}


def cards_of(builder):
    return sorted(builder.parts["examples"].cards, key=lambda card: int(card.box.layout.order))


def strip_of(builder):
    return " ".join(card.label.description + card.score.value for card in cards_of(builder))


def segments(builder, move):
    mark = builder.parts["roc"].marks[move]
    return np.column_stack([mark.x, mark.y])[~np.isnan(mark.y)].tolist()


def test_the_curve_goes_up_diagonally_and_right(builder):
    assert strip_of(builder) == "+0.9 +0.6 −0.6 −0.2"
    assert "starts at (0, 0)" in text_of(builder)
    assert segments(builder, "up") == []
    for words in ("goes up 1/2", "tie: the curve goes diagonally", "goes right 1/2"):
        builder.parts["stepper"].next.click()
        assert words in text_of(builder)
    assert segments(builder, "up") == [[0, 0], [0, 0.5]]
    assert segments(builder, "diagonal") == [[0, 0.5], [0.5, 1]]
    assert segments(builder, "right") == [[0.5, 1], [1, 1]]
    assert "ends at (1, 1)" in text_of(builder)
    assert builder.parts["stepper"].next.disabled


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("size", [2, 9, 40])
def test_counts_and_pairs_match_brute_force(size, direction):
    rng = np.random.default_rng(size)
    labels = np.append([True, False], rng.random(size - 2) < 0.4)
    scores = rng.choice([-np.inf, 2, 3, 4, 5.5, np.inf], size)
    ranks = scores if direction == "higher" else -scores
    with closing(rw.CurveBuilder(labels, scores, direction=direction)) as builder:
        for builder.step, cut in enumerate(np.unique(ranks)[::-1], 1):
            flagged, point = ranks >= cut, builder.operating_point
            assert (point.tp, point.fp) == ((flagged & labels).sum(), (flagged & ~labels).sum())
            marked = ["rw-flagged" in card.box._dom_classes for card in cards_of(builder)]
            assert marked == sorted(flagged, reverse=True)
        pairs = [(p, n) for p in ranks[labels] for n in ranks[~labels]]
        right, tied = sum(p > n for p, n in pairs), sum(p == n for p, n in pairs)
        shown = text_of(builder.parts["pairs"])
        assert (f"{right} ranked rightly" in shown, f"{tied} tied" in shown) == (
            right > 0,
            tied > 0,
        )
        assert f"÷ {len(pairs)} = {(right + tied / 2) / len(pairs):.3f}" in shown
        builder.step = 0
        assert builder.operating_point.in_words == "flag nothing"
        assert not errors_of(builder)


def test_its_own_examples_show_all_three_moves():
    with closing(rw.CurveBuilder()) as builder:
        builder.step = builder.last_step
        assert all(segments(builder, move) for move in ("up", "right", "diagonal"))
        assert repr(builder).startswith("CurveBuilder: 10 examples, AUC 0.700, step 9 of 9")
        builder.labels = [1] * 5 + [0] * 5
        assert builder.curve().auc == 1
        builder.parts["examples"].undo.click()
        assert (builder.target, builder.curve().auc) == ("positive", 0.7)


def test_step_threshold_and_controls_stay_in_step(builder):
    stepper = builder.parts["stepper"]
    builder.threshold = 0.5
    assert (builder.step, stepper.slider.value, stepper.play.value) == (2, 2, 2)
    stepper.play.value = 1
    assert (builder.step, builder.threshold) == (1, 0.9)
    drag(builder.parts["roc"].marks["handles"], (0, 0.5), (0.9, 0.9))
    assert builder.step == 3
    builder.update(rule="min_tpr", limit=1)
    assert (builder.step, builder.threshold) == (2, 0.6)
    builder.target = 0
    assert (builder.step, strip_of(builder)) == (2, "+0.2 −0.6 +0.6 −0.9")


def test_edits_reach_the_right_example_and_a_finished_curve_stays_finished(builder):
    builder.step = 3
    cards_of(builder)[2].score.value = "0.95"
    assert builder.scores == (0.2, 0.6, 0.9, 0.95)
    assert (builder.step, strip_of(builder)) == (4, "−0.95 +0.9 +0.6 −0.2")
    builder.step = 2
    cards_of(builder)[0].label.click()
    assert (builder.labels, builder.step, builder.curve().auc) == ((0, 1, 1, 1), 2, 1)
    builder.parts["examples"].add.click()
    cards_of(builder)[1].remove.click()
    assert strip_of(builder) == "+0.95 +0.6 −0.2 −0.2"


def test_a_card_stays_with_its_example_while_others_are_sorted_or_removed(builder):
    first, second, third, _ = cards_of(builder)
    first.score.value = "0.1"
    third.label.click()
    assert (builder.scores, builder.labels) == ((0.2, 0.6, 0.1, 0.6), (0, 1, 1, 1))
    second.remove.click()
    second.remove.click()
    third.score.value = "0.7"
    assert strip_of(builder) == "+0.7 −0.2 +0.1"


def test_undo_takes_back_each_edit_and_a_reset(builder):
    examples, seen = builder.parts["examples"], [strip_of(builder)]
    for edit in (cards_of(builder)[0].remove, examples.add, cards_of(builder)[3].label):
        edit.click()
        seen.append(strip_of(builder))
    examples.reset.click()
    assert (strip_of(builder), len(set(seen)), examples.reset.disabled) == (seen[0], 4, True)
    for before in [*reversed(seen), seen[0]]:
        examples.undo.click()
        assert strip_of(builder) == before
    assert examples.undo.disabled


@pytest.mark.parametrize(
    ("scores", "shown"),
    [
        ([1234.5, 2 / 3, 0], ["1234.5", "0.6667", "0"]),
        ([2 / 3, 0.66666, -np.inf], ["0.6667", "0.66666", "-inf"]),
        ([0.66668, 2 / 3, 0], ["0.66668", "0.66667", "0"]),
        ([1e6 / 3, 0.1 + 0.2, 0.3], ["333333.3333333333", "0.30000000000000004", "0.3"]),
    ],
)
def test_typing_a_shown_score_makes_a_tie(scores, shown):
    with closing(rw.CurveBuilder([1, 0, 1], scores)) as builder:
        assert [card.score.value for card in cards_of(builder)] == shown
        cards_of(builder)[2].score.value = shown[1]
        assert builder.scores == (scores[0], scores[1], scores[1])


def test_a_pair_is_judged_only_once_one_of_the_two_is_flagged(builder):
    pairs = builder.parts["pairs"]
    handles = pairs.marks["handles"]
    for builder.step, signs, verdict in (
        (0, "    ", "Open"),
        (1, "✓✓  ", "Open"),
        (2, "✓✓½✓", "Tied"),
    ):
        assert "".join(pairs.marks["signs"].text) == signs
        assert ("AUC" in text_of(builder)) == (" " not in signs)
        mouse(handles, "hover", data={"index": 2})
        assert f"Positive 0.6, negative 0.6</b><br>{verdict}" in handles.tooltip.value


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"step": 4}, "from 0 to 3"),
        ({"step": 1.5}, "whole number"),
        ({"scores": [1, 2, 3]}, "3 scores but 4 labels"),
        ({"scores": [1, 2, 3, np.nan]}, "must be a number"),
        ({"scores": [1, 2, 3, "4"]}, "must be a number"),
        ({"scores": 4}, "one value an example"),
        ({"labels": [1, 1, 1, 1]}, "one positive and one negative"),
        ({"labels": [1, 0, None, 1]}, "missing"),
        ({"labels": list("abab")}, "pos_label"),
        ({"scores": [4, 3, 2, 1], "step": 5}, "from 0 to 4"),
        ({"scores": range(41)}, "at most 40"),
    ],
)
def test_a_refused_value_changes_nothing(builder, change, reason):
    builder.step = 1
    before = builder.trait_values()
    with traffic() as sent, pytest.raises(ValueError, match=reason):
        builder.update(**change)
    assert (builder.trait_values(), sent) == (before, [])


def test_a_refused_edit_is_explained_and_put_back(builder):
    examples = builder.parts["examples"]
    cards_of(builder)[0].score.value = "high"
    assert "not a number" in examples.error
    cards_of(builder)[0].label.click()
    cards_of(builder)[1].remove.click()
    assert "one positive and one negative" in examples.error
    assert strip_of(builder) == "−0.9 +0.6 −0.6 −0.2"


def test_it_takes_the_options_of_results():
    labels, scores = [MARKUP, "b", "c", MARKUP], {MARKUP: [3, 2, 1, None]}
    with pytest.warns(rw.DataWarning, match="Dropped 1 row"):
        builder = rw.CurveBuilder(labels, scores, pos_label=MARKUP, dropna=True, step=1)
    with closing(builder):
        assert (strip_of(builder), builder.operating_point.tp) == ("+3 −2 −1", 1)
        assert MARKUP not in markup_of(builder)
    columns = [[0.7, 0.2, 0.1], [0.2, 0.5, 0.3], [0.1, 0.3, 0.6]]
    with closing(rw.CurveBuilder(["a", "b", "c"], columns, pos_label="b")) as builder:
        assert strip_of(builder) == "+0.5 −0.3 −0.2"


@pytest.mark.parametrize(
    ("arguments", "options", "reason"),
    [
        (([0, 1],), {}, "both the labels and the scores"),
        (([0, 1], {"a": [1, 2], "b": [2, 1]}), {}, "One curve"),
        (([0, 1] * 21, range(42)), {}, "at most 40"),
        (([0, 1], [1, 2]), {"sample_weight": [1, 2]}, "counts once"),
        (([0, 1], [1, 2]), {"step": 3}, "from 0 to 2"),
        (([0, 1], [1, 2]), {"stepp": 1}, "stepp"),
    ],
)
def test_what_it_cannot_show_is_refused_and_leaves_no_widget(arguments, options, reason):
    before = open_widgets()
    with pytest.raises((TypeError, ValueError), match=reason):
        rw.CurveBuilder(*arguments, **options)
    assert open_widgets() <= before


def test_closing_frees_every_widget():
    before, builder = open_widgets(), rw.CurveBuilder()
    builder.update(scores=range(20), labels=[0, 1] * 10, step=20)
    builder.update(scores=[1, 2], labels=[0, 1])
    builder.close()
    assert open_widgets() <= before


def test_a_disabled_button_says_why_and_costs_show_only_if_they_were_set():
    with closing(rw.CurveBuilder()) as builder:
        back = builder.parts["stepper"].back
        assert (back.disabled, back.tooltip) == (True, "Nothing is flagged yet")
        assert is_hidden(builder.parts["costs"], builder)
        builder.update(step=1, fn_cost=5)
        assert (back.disabled, back.tooltip) == (False, "Take back the last step")
        assert not is_hidden(builder.parts["costs"], builder)
