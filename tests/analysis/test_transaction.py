"""Changes are whole, and every view and observer hears of them whatever else fails."""

from contextlib import closing

import pytest
import traitlets

import rocwidgets as rw
from tests.studies import settings_of, study
from tests.widgets.screen import shown_by


def test_a_refused_update_within_a_hold_keeps_none_of_its_keywords():
    analysis = rw.Analysis(study())
    with analysis.hold_trait_notifications():
        analysis.fp_cost = 3
        with pytest.raises(ValueError, match="prior"):
            analysis.update(active="weak", target=0, prior=7)
    now = settings_of(analysis)
    fresh = settings_of(rw.Analysis(analysis.results, fp_cost=3))
    assert now | {"revision": 0} == fresh | {"revision": 0}


def test_an_observer_that_raises_does_not_stop_those_of_other_traits():
    analysis = rw.Analysis(study())
    heard = []
    analysis.observe(lambda _: 1 / 0, "fn_cost")
    analysis.observe(lambda change: heard.append(change.new), "operating_point")
    with pytest.raises(ZeroDivisionError):
        analysis.fn_cost = 50
    assert heard == [analysis.results.curve("good").best(fn_cost=50)]


@pytest.mark.parametrize("interrupts", [1, 2])
def test_the_screen_catches_up_after_an_interrupt(interrupts):
    analysis = rw.Analysis(study())
    left = [KeyboardInterrupt for _ in range(interrupts)]

    def interrupt(_):
        if left:
            raise left.pop()

    analysis.observe(interrupt, "revision")
    with closing(rw.ConfusionMatrix(analysis)) as matrix:
        with pytest.raises(KeyboardInterrupt):
            analysis.threshold = 2
        if interrupts > 1:
            analysis.threshold = 2
        with closing(rw.ConfusionMatrix(analysis)) as fresh:
            assert shown_by(matrix) == shown_by(fresh)


def test_a_users_validator_runs_and_its_refusal_changes_nothing():
    class Capped(rw.Analysis):
        @traitlets.validate("fn_cost")
        def _cap(self, proposal):
            if proposal.value > 100:
                raise traitlets.TraitError("Too dear")
            return round(proposal.value)

    analysis = Capped(study(), fn_cost=2.2)
    assert analysis.fn_cost == 2
    with pytest.raises(traitlets.TraitError, match="Too dear"):
        analysis.update(target=0, fn_cost=101)
    assert (analysis.target, analysis.fn_cost) == (1, 2)
