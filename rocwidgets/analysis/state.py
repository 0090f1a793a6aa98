"""`Analysis`: its traits, what follows when one of them changes, and its methods for users."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Never

from rocwidgets.analysis import checks, listed_cases
from rocwidgets.analysis.averaging import AVERAGINGS, MERGE
from rocwidgets.analysis.json_values import as_json, of_other_targets_to_store, thresholds_to_store
from rocwidgets.analysis.listed_cases import CellChoice, Pick, Preview
from rocwidgets.analysis.marked_points import MarkedPoints, NamedRates, check_marked_points
from rocwidgets.analysis.runner import Runner
from rocwidgets.analysis.scene import KeptOrigins, KeptThresholds, RateRange, Scene
from rocwidgets.analysis.scene_cache import SceneCache
from rocwidgets.analysis.summary import summary_frame, summary_lines
from rocwidgets.analysis.transaction import Check, Setting, Transactional
from rocwidgets.core.calibration.maps import METHODS as RECALIBRATIONS
from rocwidgets.core.curves.path import Path
from rocwidgets.core.curves.point import Confusion, Costs, OperatingPoint
from rocwidgets.core.rules.mixing import JointHull
from rocwidgets.core.rules.registry import RULES
from rocwidgets.core.uncertainty.comparison import Comparison
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.comparisons import METHODS as COMPARISON_METHODS
from rocwidgets.inference.decisions.zones import Zones
from rocwidgets.inference.listing.ordering import CONFIDENT, ORDERS
from rocwidgets.results import Cohorts, Curve, Results, opening_tune_on
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

# `update` sets these first, and in this order, so that no keyword undoes an earlier one.
_ORDER = (
    "results",
    "target",
    "selected",
    "active",
    "cohort",
    "across",
    "averaging",
    "kept_points",
    "kept_priors",
    "prior",
    "rule",
    "limit",
    "confidence",
    "beta",
    "kept_thresholds",
    "cell",
)
# `settings` leaves these out, as they are the user's data or code.
_NOT_IN_SETTINGS = ("results", "preview", "picked_case")
# After a change of one of these, the picked case is no longer among those that are listed.
_DROP_THE_PICK = ("results", "target", "cohort", "cell")
# Setting one of these alone goes through `update`, which checks the call as a whole.
_CHECKED_BY_UPDATE = ("rule", "limit", "confidence", "tune_on")
# For each option of a rule, a rule that a message can suggest.
_RULE_WITH_OPTION = {"limit": "max_fpr", "confidence": "max_fpr", "beta": "f1"}
# How alike a misspelled name and a trait's must be, from 0 to 1.
_TYPO_SIMILARITY = 0.85
_SCENE_TRAITS = {field.name for field in fields(Scene)} - {"true_path", "open_view", "cache"}


def _flag(default: bool, help: str) -> Setting[bool, bool]:
    return Setting[bool, bool](default, checks.flag, help)


def _range(help: str, *, ends: bool = True) -> Setting[RateRange | None, Sequence[float] | None]:
    check = checks.rate_range(ends=ends)
    return Setting[RateRange | None, Sequence[float] | None](None, check, help)


def _given_scene(check: Callable[[Scene, str, object], object]) -> Check[Any]:
    """Return the check of a trait, from one that needs the other traits as they are now."""
    return lambda analysis, name, value: check(scene_of(analysis), name, value)


class Analysis(Transactional):
    """Results and the settings for looking at them. All parts built on one are linked.

    Every setting is a trait, which you can set or observe. A refused value raises and changes
    nothing.

    Parameters
    ----------
    results : Results or Cohorts
        What is analysed.
    runner : Runner, optional
        What does slow work in the background. By default the analysis makes its own.
    **traits
        The first values of any of the traits.

    Examples
    --------
    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> analysis.operating_point.threshold
    0.8
    >>> analysis.fn_cost = 10
    >>> analysis.operating_point.threshold
    0.35
    >>> analysis.rows("fp")
    array([1])
    """

    # A trait that plots or tables read is also a field of `Scene`.

    results = Setting[Results | Cohorts, Results | Cohorts](
        None, checks.results, "What is analysed. New results keep the settings that apply."
    )
    target = Setting[Hashable, Hashable](
        None,
        _given_scene(checks.target),
        "The class that stands against all the others. At first it is `pos_label`, or else the "
        "rarest class.",
    )
    selected = Setting[tuple[str, ...], Iterable[str] | str](
        (),
        _given_scene(checks.selected),
        "The names of the classifiers that are drawn. At first all are.",
    )
    active = Setting[str | None, str | None](
        None,
        _given_scene(checks.active),
        "The classifier whose threshold is shown. It is None only while none is selected.",
    )
    averaging = Setting[str, str](
        "merge",
        _given_scene(checks.averaging),
        f"How folds are drawn, which is one of {listing(AVERAGINGS)}.",
    )
    tune_on = Setting[Hashable, Hashable](
        None,
        _given_scene(checks.tune_on),
        "The cohort on which the rule chooses. None stands for all rows.",
    )
    cohort = Setting[Hashable, Hashable](
        None,
        _given_scene(checks.cohort),
        "The cohort whose matrix and rows are shown. Without cohorts it is None.",
    )
    across = Setting[str, str](
        "cohorts",
        checks.one_of("cohorts", "classifiers", "classes"),
        "Whether to draw the active classifier in all 'cohorts', or for all 'classes' (or labels, "
        "or horizons), or else all 'classifiers', which are also drawn where the data has no "
        "cohorts or only two classes.",
    )
    cohort_measure = Setting[str, str](
        "auc",
        checks.one_of(*COHORT_MEASURES),
        f"What the Cohorts tab plots, which is one of {listing(COHORT_MEASURES)}.",
    )
    confusion_shares = _flag(False, "Give the Confusion tab as shares of each true class.")
    gains_measure = Setting[str, str](
        "captured",
        checks.one_of("captured", "lift", "profit"),
        "What the Gains tab plots, which is the positives 'captured', the 'lift' or the 'profit'.",
    )
    error_bars = Setting[str | None, str | None](
        "interval",
        checks.one_of("interval", "sd", None),
        "The bars on averaged curves, which are a 95% 'interval' of the mean, one 'sd', or None.",
    )

    fp_cost = Setting[float, float](1.0, checks.cost, "The cost of a false positive.")
    fn_cost = Setting[float, float](1.0, checks.cost, "The cost of a false negative.")
    prior = Setting[float | None, float | None](
        None,
        checks.prior,
        "The target class's prevalence where the classifier is used. None takes it from the data.",
    )
    rule = Setting[str, str](
        "cost",
        checks.one_of(*RULES),
        f"What chooses the threshold, which is one of {listing(RULES, len(RULES))}.",
    )
    limit = Setting[float | None, float | None](
        None,
        _given_scene(checks.limit),
        "The rule's limit. Each rule has its own default, and remembers its last limit.",
    )
    confidence = Setting[float | None, float | None](
        None,
        checks.confidence,
        "The chance that a limit on FPR, TPR or specificity holds on new data, or None.",
    )
    beta = Setting[float, float](
        1.0, checks.beta, "For the rule 'f1', how many times sensitivity outweighs precision."
    )
    threshold = Setting[float | None, float | OperatingPoint | str | None](
        None,
        _given_scene(checks.threshold),
        "A threshold that is set by hand, as a number or as a point. None follows the rule.",
    )
    kept_limits = Setting[dict[str, float | None], Never](
        {}, None, "The limit that each rule last had. Read-only."
    )
    kept_priors = Setting[dict[Hashable, float], Mapping[Hashable, float] | list[Any]](
        {}, _given_scene(checks.kept_priors), "The `prior` that was set for each target."
    )
    kept_thresholds = Setting[KeptThresholds, KeptThresholds | list[Any]](
        {},
        _given_scene(checks.kept_thresholds),
        "The threshold that was set by hand for each (classifier, target).",
    )
    kept_origins = Setting[KeptOrigins, KeptOrigins | list[Any]](
        {},
        _given_scene(checks.kept_origins),
        "What chose each of the `kept_thresholds` that was given as a point, and on which rows.",
    )

    operating_point = Setting[OperatingPoint | None, Never](
        None, None, "The active classifier's point on the merged rows, or None. Read-only."
    )
    problem = Setting[str | None, Never](None, None, "Why `operating_point` is None. Read-only.")
    cohort_points = Setting[dict[Hashable, OperatingPoint], Never](
        {}, None, "Each cohort's point at the threshold that they share. Read-only."
    )

    sort_by_value = _flag(True, "List classifiers and cohorts by value, not in the data's order.")
    show_own_best = _flag(False, "Mark the threshold that the rule would choose in each cohort.")
    show_operating_point = _flag(True, "Mark the active classifier's threshold with a dot.")
    show_best = _flag(True, "Mark each classifier's threshold, as in the table.")
    show_best_labels = _flag(True, "Write each marked threshold beside its mark.")
    show_performance_line = Setting[bool | None, bool | None](
        None, checks.flag_or_none, "Draw the line of equal cost, as Lowest cost does by default."
    )
    show_convex_curves = _flag(False, "Draw each curve's convex hull, which mixes its thresholds.")
    show_hull = _flag(False, "Draw the convex hull, the best that the classifiers do together.")
    show_default_threshold = _flag(False, "Mark the usual 0.5 of probabilities, or 0 of margins.")
    show_chance = _flag(True, "Draw the line of a random guess.")
    show_perfect = _flag(False, "Draw a perfect classifier's curve.")
    show_area = _flag(False, "Shade the area under each ROC curve.")
    show_eer = _flag(True, "Mark on DET where the two error rates are equal.")
    show_few_errors = _flag(True, "Shade where DET is unreliable (fewer than 30 errors).")
    show_band = _flag(False, "Draw a 95% confidence band, pointwise, around each merged curve.")
    show_rate_intervals = _flag(False, "Give 95% intervals of the rates under the matrix.")
    show_binormal = _flag(False, "Draw the smooth binormal curve that fits each one.")
    show_zones = _flag(False, "Shade the grey zone, between ruling out and ruling in.")
    zone_tpr = Setting[float, float](
        0.95, checks.share, "The least sensitivity of the cut-off that rules out."
    )
    zone_specificity = Setting[float, float](
        0.95, checks.share, "The least specificity of the cut-off that rules in."
    )
    marked_points = Setting[MarkedPoints, Mapping[str, NamedRates | Confusion] | None](
        {},
        check_marked_points,
        "Points to mark for this target, by name. Each is an `OperatingPoint`, or two rates as in "
        "``dict(sensitivity=0.8, specificity=0.9)``.",
    )
    kept_points = Setting[dict[Hashable, MarkedPoints], Mapping[Hashable, Any] | list[Any]](
        {}, _given_scene(checks.kept_points), "The `marked_points` of each target."
    )

    cell = Setting[CellChoice, str | Mapping[str, str] | Sequence[Hashable]](
        listed_cases.FIRST_CELL,
        _given_scene(listed_cases.check_cell_choice),
        "Whose cases are listed. It is 'tp', 'fp', 'fn' or 'tn', or a cell for each of two "
        "classifiers as in ``dict(old='fn', new='tp')``, or (true class, likeliest class).",
    )
    case_order = Setting[str, str](
        CONFIDENT,
        checks.one_of(*ORDERS),
        "Whether the most 'confident' cases are listed first, or those 'nearest' the threshold.",
    )
    picked_case = Setting[Hashable, Hashable](
        None,
        _given_scene(listed_cases.check_pick),
        "The case that is picked, by its entry in your index or else its position, or None.",
    )
    picked_position = Setting[int | None, Never](
        None, None, "The position of `picked_case` in your data, for `iloc`. Read-only."
    )
    preview = Setting[Preview | None, Preview | None](
        None,
        listed_cases.check_preview,
        "A function from the picked case's row, a pandas Series, to anything a notebook can show.",
    )

    show_bootstrap = _flag(False, "Give 95% intervals of the measures by resampling the rows.")
    comparison_method = Setting[str, str](
        "delong",
        checks.one_of(*COMPARISON_METHODS),
        f"How classifiers are compared, which is one of {listing(COMPARISON_METHODS)}.",
    )
    partial_fpr = _range("The (low, high) FPR of a partial AUC. It clears `partial_tpr`.")
    partial_tpr = _range("The (low, high) TPR of a partial AUC. It clears `partial_fpr`.")
    partial_standardized = _flag(False, "Rescale the partial AUC so that chance is 0.5.")
    recalibration = Setting[str | None, str | None](
        None,
        checks.one_of(None, *RECALIBRATIONS),
        "Fit a 'logistic' or 'isotonic' map on `tune_on`, and show the others before and after.",
    )
    likelihood_ratios = _flag(False, "Read scores as log-likelihood ratios; give Cllr and DCF.")

    roc_fpr_range = _range("The (low, high) FPR that ROC shows; None shows all.")
    roc_tpr_range = _range("The (low, high) TPR that ROC shows; None shows all.")
    det_fpr_range = _range("The (low, high) FPR that DET shows; None suits the data.", ends=False)
    det_fnr_range = _range("The (low, high) FNR that DET shows; None suits the data.", ends=False)

    def __init__(
        self, results: Results | Cohorts, *, runner: Runner | None = None, **traits: Any
    ) -> None:
        self._check_names(traits)
        for option, rule in _RULE_WITH_OPTION.items():
            if traits.get(option) is not None and "rule" not in traits:
                raise TypeError(f"{option} needs a rule to apply to, such as rule={rule!r}.")
        self._scene: Scene | None = None
        self._scene_cache: SceneCache | None = None
        super().__init__()
        self.runner = runner or Runner()
        self.runner.announce = self.redraw
        self.update(results=results, **traits)

    # Changing the settings.

    def update(self, **traits: Any) -> None:
        """Set several traits as one change, in any order. If one is refused, none is set.

        >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [1, 3, 2, 4]))
        >>> analysis.update(rule="min_tpr", limit=0.9)
        >>> analysis.operating_point.threshold
        2.0
        """
        self._check_names(traits)
        first_names = [name for name in _ORDER if name in traits]
        other_names = [name for name in traits if name not in _ORDER]
        # Whole `settings` come back as they were stored, even with options that lay idle.
        restoring = "kept_thresholds" in traits
        with self.hold_trait_notifications():
            for name in first_names + other_names:
                setattr(self, name, traits[name])
            if not restoring:
                if traits.get("tune_on") is not None:
                    checks.refuse_tuning_on_one_class(scene_of(self))
                if "rule" in traits:
                    checks.refuse_rule_without_values(scene_of(self))
                checks.refuse_unused_options(self.rule, traits)

    def __setattr__(self, name: str, value: Any) -> None:
        is_new = not hasattr(type(self), name) and name not in vars(self)
        if is_new and not name.startswith("_"):
            self._refuse_typo(name)
        if name in _CHECKED_BY_UPDATE and self._journal is None:
            self.update(**{name: value})
        else:
            super().__setattr__(name, value)

    def _refuse_typo(self, name: str) -> None:
        """Refuse a new attribute that was meant as a trait, as it would silently do nothing."""
        if name in RULES:
            raise AttributeError(f"{name} is a rule: use update(rule={name!r}, limit=...).")
        if similar := get_close_matches(name, self._settable_names(), 1, _TYPO_SIMILARITY):
            raise AttributeError(f"There is no trait {name!r}. Did you mean {similar[0]!r}?")

    def _check_names(self, traits: Mapping[str, object]) -> None:
        if unknown := [name for name in traits if not self.has_trait(name)]:
            known = self._settable_names()
            raise TypeError(
                f"Unknown keyword {listing(unknown)}. Choose from {listing(known, len(known))}."
            )

    def _settable_names(self) -> list[str]:
        return sorted(
            name
            for name, trait in self.traits().items()
            if isinstance(trait, Setting) and not trait.derived
        )

    # What follows from a change.

    def _store(self, name: str, value: Any) -> None:
        if name == "threshold" and isinstance(value, OperatingPoint):
            self._keep_origin(value)
            value = value.threshold
        if name == "picked_case":
            pick: Pick | None = value
            self._store("picked_position", None if pick is None else pick.position)
            value = None if pick is None else pick.name
        super()._store(name, value)
        # Whoever sets a rule or its option means to follow it, even if it is the same as before.
        if name == "rule" or name in RULES[self.rule].options:
            self._forget_thresholds_of_target()

    def _follow(self, name: str, old: Any) -> None:
        if name in _DROP_THE_PICK:
            self._store("picked_case", None)
        match name:
            case "results":
                self.runner.clear()
                self._keep_what_applies(old)
                self._store("cell", listed_cases.cell_that_applies(scene_of(self), self.cell))
                self._merge_folds_if_needed()
            case "target":
                self._recall_threshold()
                self._recall_prior()
                self._store("marked_points", self.kept_points.get(self.target, {}))
                self._merge_folds_if_needed()
            case "selected" if self.active not in self.selected:
                self.active = next(iter(self.selected), None)
            case "active":
                self._recall_threshold()
                if self.active is not None and self.active not in self.selected:
                    self.selected = (*self.selected, self.active)
                self._merge_folds_if_needed()
            case "across":
                self._merge_folds_if_needed()
            case "prior":
                self._store("kept_priors", _with(self.kept_priors, self.target, self.prior))
            case "kept_priors":
                self._recall_prior()
            case "rule":
                self._swap_limit(old)
            case "threshold":
                key = (self.active, self.target)
                self._store("kept_thresholds", _with(self.kept_thresholds, key, self.threshold))
            case "kept_thresholds":
                self._recall_threshold()
            case "kept_points":
                self._store("marked_points", self.kept_points.get(self.target, {}))
            case "marked_points":
                points = self.marked_points or None
                self._store("kept_points", _with(self.kept_points, self.target, points))
            case "partial_fpr" if self.partial_fpr:
                self.partial_tpr = None
            case "partial_tpr" if self.partial_tpr:
                self.partial_fpr = None

    def _keep_what_applies(self, old: Results | Cohorts | None) -> None:
        """Fit the cohorts, the target and the selection to new results."""
        scene = scene_of(self)
        had_cohorts = isinstance(old, Cohorts)
        if not (had_cohorts and self.cohort in scene.sources):
            self._store("cohort", next(iter(scene.sources)))
        if scene.cohorts is None:
            self._store("tune_on", None)
        elif not (had_cohorts and self.tune_on in scene.cohorts):
            self._store("tune_on", opening_tune_on(scene.cohorts))

        # A target that stays is set too, since the new labels may spell it otherwise.
        target_stays = self.target in self.results.targets
        self.target = self.target if target_stays else _opening_target(scene)

        hidden = set() if old is None else set(old.classifiers) - set(self.selected)
        shown = tuple(name for name in self.results.classifiers if name not in hidden)
        # New results alone must not empty the figures.
        self.selected = self.results.classifiers if self.selected and not shown else shown

    def _merge_folds_if_needed(self) -> None:
        if not scene_of(self).can_average:
            self.averaging = MERGE.key

    def _swap_limit(self, old_rule: str) -> None:
        """Put the old rule's limit aside, and check and set that of the new rule."""
        limit = self.kept_limits.get(self.rule)
        if RULES[old_rule].default_limit is not None:
            self._store("kept_limits", self.kept_limits | {old_rule: self.limit})
        elif self.limit is not None:
            # A limit that was set under a rule without one is meant for the next rule.
            limit = self.limit
        self.limit = limit

    def _recall_prior(self) -> None:
        self._store("prior", self.kept_priors.get(self.target))

    def _recall_threshold(self) -> None:
        """Show the threshold that was set by hand for the active classifier and the target."""
        if self.active is None:
            self._store("threshold", None)
        else:
            self._store("threshold", self.kept_thresholds.get((self.active, self.target)))

    def _keep_origin(self, point: OperatingPoint) -> None:
        if point.origin.tuning is not None:
            origin = (point.threshold, point.origin.tuning)
            key = (self.active, self.target)
            self._store("kept_origins", _with(self.kept_origins, key, origin))

    def _forget_thresholds_of_target(self) -> None:
        of_other_targets = {
            (classifier, target): threshold
            for (classifier, target), threshold in self.kept_thresholds.items()
            if target != self.target
        }
        self._store("kept_thresholds", of_other_targets)

    def _settle(self) -> None:
        origins = scene_of(self).origins_in_force
        if len(origins) < len(self.kept_origins):
            self._store("kept_origins", origins)
        scene = scene_of(self)
        scene.series.prepare()
        self._store("operating_point", scene.operating_point)
        self._store("cohort_points", dict(scene.cohort_points))
        self._store("problem", scene.problem_in_python)

    def redraw(self) -> None:
        """Tell the views to look again. Every change of a trait does so by itself."""
        with self._lock, self.runner.renewing():
            super().redraw()

    # The scene.

    def _invalidate(self, name: str) -> None:
        # Only an explorer has the trait `view`, which the scene reads through `_open_view`.
        if name in _SCENE_TRAITS or name == "view":
            self._scene = None

    def _make_scene(self) -> Scene:
        if self._scene_cache is None or self._scene_cache.results is not self.results:
            self._scene_cache = SceneCache(self.results)
        traits = {name: getattr(self, name) for name in _SCENE_TRAITS}
        traits["averaging"] = AVERAGINGS[self.averaging]
        return Scene(
            **traits,
            true_path=self._true_path(),
            open_view=self._open_view(),
            cache=self._scene_cache,
        )

    def _open_view(self) -> str | None:
        """Return the tab that is open beside ROC, which an explorer knows."""
        return None

    def _true_path(self) -> Path | None:
        """Return the curve of the distributions behind the scores, which a simulation knows."""
        return None

    # What users read.

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting as plain JSON values, which `rw.explore(results, **settings)` restores.

        >>> results = rw.Results([0, 0, 1, 1], [1, 3, 2, 4])
        >>> settings = rw.Analysis(results, threshold=float("inf")).settings
        >>> settings["threshold"], rw.Analysis(results, **settings).operating_point.tp
        ('flag nothing', 0.0)
        """
        names = [name for name in self._settable_names() if name not in _NOT_IN_SETTINGS]
        values = {name: getattr(self, name) for name in names}
        scene = scene_of(self)
        values["kept_priors"] = of_other_targets_to_store(scene, self.kept_priors)
        values["kept_points"] = of_other_targets_to_store(scene, self.kept_points)
        return as_json(values | thresholds_to_store(scene))

    @property
    def costs(self) -> Costs:
        """The costs and the prior together."""
        return scene_of(self).costs

    @property
    def prevalence(self) -> float:
        """The target's share of the rows on which the rule chooses."""
        return scene_of(self).prevalence

    @property
    def prior_in_use(self) -> float:
        """`prior` if it is set, and otherwise `prevalence`."""
        return self.costs.prior_or(self.prevalence)

    @property
    def points(self) -> dict[str, OperatingPoint]:
        """The table's points by the name of the classifier or cohort, set by hand or by rule."""
        return dict(scene_of(self).points)

    @property
    def best_points(self) -> dict[str, OperatingPoint]:
        """Each selected classifier's point of lowest cost on the merged rows."""
        return dict(scene_of(self).best_points)

    @property
    def rule_points(self) -> dict[str, OperatingPoint]:
        """The rule's point on the merged rows, for each selected classifier that can meet it."""
        return dict(scene_of(self).rule_points)

    @property
    def winners(self) -> tuple[str, ...]:
        """The selected classifiers that do best on the rows that choose, perhaps by chance."""
        return scene_of(self).verdict.best

    @property
    def hull(self) -> JointHull | None:
        """The convex hull over the curves that are drawn, or None if none is."""
        return scene_of(self).hull

    @property
    def zones(self) -> Zones | None:
        """The active classifier's cut-offs to rule out and rule in, chosen as the threshold is."""
        return scene_of(self).zones

    def curve(self, classifier: str | None = None) -> Curve:
        """Return a classifier's curve for the target, in the cohort on show.

        Parameters
        ----------
        classifier : str, optional
            By default it is the `active` one.
        """
        results = self.results[self.cohort] if isinstance(self.results, Cohorts) else self.results
        return results.curve(self.active if classifier is None else classifier, self.target)

    def held_out(self) -> Confusion:
        """Return the active classifier's outcomes on rows that had no say in the rule's choice."""
        scene = scene_of(self)
        return scene.decision_by(scene.chosen_rule, scene.classifier).held_out()

    def comparisons(self) -> tuple[Comparison, ...]:
        """Return the Compare panel's tests of the AUCs of each two classifiers, or cohorts."""
        return scene_of(self).comparisons()

    def summary(self, *, measures: Iterable[str] | None = None) -> "pd.DataFrame":
        """Return the table on screen as a pandas frame, unrounded, with settings and counts.

        Parameters
        ----------
        measures : iterable of str, optional
            The measures to give, as in `Results.summary`, whose columns the frame has. By default
            it gives the usual ones, any partial AUC and bootstrap intervals that are switched on,
            and each row's test against the active classifier or the cohort on show.
        """
        return summary_frame(scene_of(self), measures)

    def rows(self, cell: str) -> "pd.Index | NDArray[np.intp]":
        """Return the rows in one cell of the matrix, as your own index or else as positions.

        Parameters
        ----------
        cell : {"tp", "fp", "fn", "tn"}
            The true positives, false positives, false negatives or true negatives.
        """
        scene = scene_of(self)
        if scene.operating_point is None:
            raise ValueError(f"There is no operating point. {self.problem}")
        return scene.case.rows(scene.operating_point, cell)

    def cases(
        self, cell: str | Mapping[str, str] | Sequence[Hashable] | None = None
    ) -> "pd.DataFrame":
        """Return all pages of the Cases panel, as the frame of `Results.cases`.

        Parameters
        ----------
        cell : str, dict or pair of classes, optional
            Whose cases to give, in any form of the trait `cell`. By default it is that trait.
        """
        scene = scene_of(self)
        choice = listed_cases.check_cell_choice(scene, "cell", self.cell if cell is None else cell)
        return listed_cases.cases_frame(scene, choice, self.case_order)

    def close(self) -> None:
        """Stop background work and forget all observers."""
        with self._lock:
            self.runner.clear()
            self._scene = None
            self._scene_cache = None
            self.unobserve_all()

    def __repr__(self) -> str:
        return "\n".join(summary_lines(scene_of(self)))


def scene_of(analysis: Analysis) -> Scene:
    """Return the frozen view of `analysis` as it is now. It is one object until a trait changes."""
    with analysis._lock:
        if analysis._scene is None:
            analysis._scene = analysis._make_scene()
        return analysis._scene


def _opening_target(scene: Scene) -> Hashable:
    """Return `pos_label`, the longest horizon, or else the rarest class."""
    if scene.results.pos_label is not None:
        return scene.results.pos_label
    if any(source.outline.follow_up for source in scene.sources.values()):
        return scene.results.targets[-1]

    def total_weight(label: Hashable) -> float:
        return sum(source.outline.weight_of.get(label, 0) for source in scene.sources.values())

    return min(scene.results.targets, key=total_weight)


def _with(entries: Mapping[Any, object], key: Hashable, value: object) -> dict[Hashable, object]:
    """Return a copy of `entries` with `value` under `key`, or without `key` if that is None."""
    updated = {**entries, key: value}
    if value is None:
        del updated[key]
    return updated
