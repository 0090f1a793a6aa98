"""Any traits in any order: the screen equals a fresh computation, and no callback fails."""

import math
from contextlib import closing
from functools import cache

import numpy as np
import traitlets
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from scipy.special import expit
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB

import rocwidgets as rw
from rocwidgets.analysis import lock_of, scene_of
from rocwidgets.analysis.transaction import RefusedValue
from rocwidgets.core.calibration.maps import METHODS as RECALIBRATIONS
from rocwidgets.core.rules.registry import RULES_OF_RATES
from rocwidgets.inference.case import CELLS
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.text.formatting import count_text
from tests.oracles import quietly, samples
from tests.studies import AVERAGINGS, MARKUP, scored, settings_of, sites, study, three_classes
from tests.widgets.screen import PANELS, TABS, drag, errors_of, mouse, shown_by, text_of


def repeated():
    labels, scores = scored(40)
    splits = RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0)
    return rw.Results.cross_validate(GaussianNB(), scores["good"][:, None], labels, cv=splits)


def risks():
    labels, scores = scored()
    return rw.Results(labels, {name: expit(score) for name, score in scores.items()})


MAKERS = {
    "repeats": repeated,
    "folds": study,
    "sites": lambda: sites()[0],
    "clustered sites": lambda: sites(1, folds=0, clusters=np.arange(160) % 50)[0],
    "two sets": lambda: rw.Cohorts({"town": study(), 0: study(40, seed=2, folds=0)}),
    "risks": lambda: risks().by(np.where(np.arange(120) < 70, "town", "well")),
    "classes": three_classes,
    "plain": lambda: study(folds=0, names=(MARKUP, "good", "third")),
    "clusters": lambda: study(clusters=np.arange(120) // 3, direction="lower"),
    "weights": lambda: study(sample_weight=np.arange(120) % 7 / 3),
    "constant": lambda: rw.Results([1, 0, 0, 0, 0], {"good": [0.3] * 5, "same": [0.3] * 5}),
    "separated": lambda: rw.Results([1, 1, 0, 0, 0], {"a": [9, 7, 4, 2, 1], "b": [1, 2, 4, 7, 9]}),
    "infinite": lambda: rw.Results([1, 0, 1, 0, 1, 0], [math.inf] * 2 + [2, -1] + [-math.inf] * 2),
    "odd fold": lambda: rw.Results([1, 0, 0, 0, 0], [4, 3, 2, 5, 1], folds=[0, 0, 1, 1, 1]),
    "one out": lambda: rw.Results([1, 0, 0, 1, 0], [1, 2, 2, 1, 2], folds=range(5)),
}
# Resampling is left to the tests of background work: here it would take all the time.
SLOW = {"show_band", "show_bootstrap", "comparison_method"}
FLAGS = sorted(
    {name for name, it in rw.Analysis.class_traits().items() if type(it.default_value) is bool}
    - SLOW
)
RANGES = st.sampled_from([None, (0, 1), (0, 0.1), (0.2, 0.6), (0.9, 1), (1e-6, 1e-5), (0.5, 0.1)])
COSTS = st.sampled_from([1, 3, 1000, 1e-9, 1e12, -1])
SHARES = st.sampled_from([0, 0.5, 0.95, 1, 2])
VALUES = {
    "averaging": st.sampled_from(AVERAGINGS),
    "error_bars": st.sampled_from(["interval", "sd", None]),
    "fp_cost": COSTS,
    "fn_cost": COSTS,
    "prior": st.sampled_from([None, 0.5, 1e-9, 0.013, 1 - 1e-9, 1.5]),
    "rule": st.sampled_from(list(RULES_OF_RATES)),
    "limit": st.sampled_from([0, 0.05, 0.9, 1, 3]),
    "confidence": st.sampled_from([None, 0.8, 0.95, 1.5]),
    "beta": st.sampled_from([1, 0.5, 2, 1e6, 0]),
    "recalibration": st.sampled_from([None, *RECALIBRATIONS]),
    "zone_tpr": SHARES,
    "zone_specificity": SHARES,
    "marked_points": st.sampled_from([{}, {MARKUP: {"sensitivity": 0.8, "specificity": 1}}]),
    "show_performance_line": st.sampled_from([None, False, True]),
    "threshold": st.sampled_from([None, 0.3, 2, -1e9, math.inf, -math.inf, math.nan]),
    "tune_on": st.sampled_from([None, "town", "well", 0]),
    "cohort": st.sampled_from(["town", "well", MARKUP, 0]),
    "across": st.sampled_from(["cohorts", "classifiers", "classes"]),
    "cohort_measure": st.sampled_from(list(COHORT_MEASURES)),
    "cell": st.sampled_from([*CELLS, {"good": "fn", "weak": "tp"}, ("cat", "dog"), "none"]),
    "gains_measure": st.sampled_from(["captured", "lift", "profit"]),
    "case_order": st.sampled_from(["confident", "nearest"]),
    "view": st.sampled_from(TABS),
    "panel": st.sampled_from([None, *PANELS]),
    **{name: RANGES for name in rw.Analysis.class_trait_names() if name.endswith("_range")},
    **dict.fromkeys(["partial_fpr", "partial_tpr"], RANGES),
    **dict.fromkeys(FLAGS, st.booleans()),
}


def test_every_setting_is_shaken():
    with closing(rw.explore(study())) as explorer:
        settable = {name for name in explorer.settings if not name.startswith("kept_")}
    assert settable == {*VALUES, *SLOW, "target", "selected", "active"}


def make(name):
    with quietly():
        return MAKERS[name]()


sources = st.sampled_from(sorted(MAKERS)).map(lambda name: lambda: make(name)) | samples(2).map(
    lambda sample: sample.results
)
choices = st.integers(0, 50)
traits = st.lists(st.sampled_from(sorted(VALUES)), min_size=1, max_size=8).flatmap(
    lambda names: st.fixed_dictionaries({name: VALUES[name] for name in names})
)


def choose(options, number):
    return options[number % len(options)]


class Shaken(RuleBasedStateMachine):
    explorer = None

    @initialize(source=sources, view=VALUES["view"], panel=VALUES["panel"])
    def open(self, source, view, panel):
        # The second copy shares no cache with the one on screen.
        self.source, self.explorer = cache(source), rw.explore(source(), view=view, panel=panel)

    @rule(source=sources)
    def new_results(self, source):
        self.source, self.explorer.results = cache(source), source()

    @rule(traits=traits)
    def set_traits(self, traits):
        for name, value in traits.items():
            with lock_of(self.explorer):
                before = settings_of(self.explorer)
                try:
                    setattr(self.explorer, name, value)
                except RefusedValue:
                    assert settings_of(self.explorer) == before
                assert not errors_of(self.explorer)

    # These traits show only in company, which `set_traits` would seldom hit on.
    @rule(
        name=st.sampled_from(["max_fpr", "min_tpr", "min_specificity"]),
        confidence=VALUES["confidence"],
    )
    def be_sure_of_a_limit(self, name, confidence):
        self.set_traits({"rule": name, "confidence": confidence})

    @rule(beta=VALUES["beta"])
    def weigh_recall(self, beta):
        self.set_traits({"rule": "f1", "beta": beta})

    @rule(method=VALUES["recalibration"], tune_on=VALUES["tune_on"])
    def recalibrate(self, method, tune_on):
        self.new_results(lambda: make("risks"))
        self.set_traits({"panel": "measures", "recalibration": method, "tune_on": tune_on})

    @rule(mask=st.integers(0, 7))
    def select(self, mask):
        names = self.explorer.results.classifiers
        self.explorer.selected = [name for at, name in enumerate(names) if mask >> at & 1]

    @rule(which=choices, active=choices)
    def aim(self, which, active):
        results = self.explorer.results
        self.explorer.target = choose(results.targets, which)
        self.explorer.active = choose(results.classifiers, active)

    @rule(on_roc=st.booleans(), layer=choices, handle=choices, to=st.floats(-2, 2))
    def use_the_mouse(self, on_roc, layer, handle, to):
        part = self.explorer.parts["roc" if on_roc else self.explorer.view]
        marks = [
            m for name, m in part.marks.items() if "handles" in name and m.visible and m.x.size
        ]
        if marks:
            mark = choose(marks, layer)
            at = handle % mark.x.size
            mouse(mark, "hover", data={"index": at})
            assert part.error is None
            drag(mark, (mark.x[at], mark.y[at]), (to, to))

    @invariant()
    def the_screen_equals_a_fresh_computation(self):
        explorer = self.explorer
        explorer.runner.wait()
        assert not errors_of(explorer)
        # Only whole settings come back as they were: a call refuses a limit that lies idle.
        stored = explorer.settings
        del stored["view"], stored["panel"]

        class WithTab(rw.Analysis):
            panel = traitlets.Any(explorer.panel)

            def _open_view(self):
                return scene_of(explorer).open_view

        fresh = WithTab(self.source(), **stored)
        assert fresh.settings == stored
        for name, part in explorer.parts.items():
            if name in (explorer.view, explorer.panel) or name not in (*TABS, *PANELS):
                self.compare(part, fresh)
        if point := explorer.operating_point:
            counted = scene_of(fresh).case.curve.point(point.threshold, point.costs)
            cells = (f"{c.upper()} {count_text(getattr(counted, c))} " for c in ("tp", "fp", "fn"))
            assert all(cell in text_of(explorer.parts["matrix"]) for cell in cells)

    def compare(self, part, fresh):
        if part is self.explorer.parts.get("save"):
            return  # It speaks of the open tab, which only an explorer has.
        options = {"titled": False, "view": part.view} if hasattr(part, "figure") else {}
        if isinstance(part, rw.ClassifierToggles | rw.CohortTable):
            options["scoped"] = False
        if isinstance(part, rw.CostControls):
            options["compact"] = part._compact
        with closing(type(part)(fresh, styled=False, **options)) as new:
            if isinstance(part, rw.ComparisonTable):
                new.rival.value = part.rival.value  # This choice is the panel's own.
            fresh.runner.wait()
            # A tab's key leaves out what ROC's explains, and an idle slider stays where it was.
            if hasattr(part, "figure"):
                new._key.value = part._key.value
            if type(part) is not rw.ThresholdControl or fresh.operating_point:
                assert shown_by(part) == shown_by(new)

    def teardown(self):
        if self.explorer is not None:
            self.explorer.close()


TestShaken = Shaken.TestCase
TestShaken.settings = settings(max_examples=20, stateful_step_count=10, phases=[Phase.generate])
