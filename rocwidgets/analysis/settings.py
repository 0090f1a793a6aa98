"""The traits of an analysis, each documented where it is declared."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from rocwidgets.analysis import checks
from rocwidgets.analysis import marked_points as marked
from rocwidgets.analysis.transaction import Setting, Transactional
from rocwidgets.core.calibration.maps import METHODS as RECALIBRATIONS
from rocwidgets.core.rules.registry import (
    RULES,
)
from rocwidgets.inference.cohorts.estimates import COHORT_MEASURES
from rocwidgets.inference.comparisons import METHODS
from rocwidgets.text.formatting import listing

# In this order no keyword undoes an earlier one.
_ORDER = (
    "results",
    "target",
    "selected",
    "active",
    "cohort",
    "averaging",
    "prior",
    "rule",
    "limit",
    "confidence",
    "beta",
    "kept_thresholds",
)


@dataclass(frozen=True)
class Snapshot:
    """Some attributes of an analysis at one moment, for work that must read no trait."""

    items: tuple[tuple[str, Any], ...]

    def __getattr__(self, name: str) -> Any:
        return dict(self.items)[name]


def _flag(default: bool, help: str) -> Setting:
    return Setting(default, checks.flag, help)


def _range(help: str, *, ends: bool = True) -> Setting:
    return Setting(None, checks.rate_range(ends=ends), help)


class Settings(Transactional):
    """What can be set. `Analysis` adds what follows from it."""

    results = Setting(
        None, checks.results, "`Results` or `Cohorts`. New ones keep the settings that apply."
    )
    target = Setting(None, checks.target, "The class that stands against all the others.")
    selected = Setting((), checks.selected, "The names of the classifiers that are drawn.")
    active = Setting(None, checks.active, "The classifier whose threshold is shown.")
    averaging = Setting("merge", checks.averaging, "'merge', 'vertical', 'threshold' or 'none'.")
    tune_on = Setting(
        None, checks.tune_on, "The cohort on which the rule chooses; None is all rows."
    )
    cohort = Setting(None, checks.cohort, "The cohort whose matrix and rows are shown.")
    across = Setting(
        "cohorts",
        checks.one_of("cohorts", "classifiers"),
        "With cohorts: draw the active classifier in all 'cohorts', or all 'classifiers' in one.",
    )
    cohort_measure = Setting(
        "auc",
        checks.one_of(*COHORT_MEASURES),
        f"What the Cohorts tab plots: {listing(COHORT_MEASURES)}.",
    )
    error_bars = Setting(
        "interval",
        checks.one_of("interval", "sd", None),
        "On averages: a 95% 'interval' of the mean, one 'sd', or None.",
    )

    fp_cost = Setting(1.0, checks.cost, "The cost of a false positive.")
    fn_cost = Setting(1.0, checks.cost, "The cost of a false negative.")
    prior = Setting(None, checks.prior, "The target's share in use; None takes it from the data.")
    rule = Setting("cost", checks.one_of(*RULES), f"What chooses the threshold: {listing(RULES)}.")
    limit = Setting(
        None, checks.limit, "The rule's limit. Each has its default, and keeps its own."
    )
    confidence = Setting(
        None,
        checks.confidence,
        "The chance that a limit on FPR, TPR or specificity holds on new data, or None.",
    )
    beta = Setting(
        1.0, checks.beta, "For 'f1': how many times recall matters as much as precision."
    )
    threshold = Setting(
        None, checks.threshold, "A hand-set threshold, or a point's; None follows the rule."
    )
    kept_limits = Setting({}, checks.derived, "Read-only: the limit that each rule last had.")
    kept_thresholds = Setting(
        {}, checks.kept_thresholds, "The hand-set threshold of each (classifier, target)."
    )
    kept_origins = Setting(
        {}, checks.kept_origins, "For those that were given as points: what chose them, and where."
    )

    operating_point = Setting(
        None,
        checks.derived,
        "Read-only: the active classifier's `OperatingPoint` on the merged rows, or None.",
    )
    problem = Setting(None, checks.derived, "Read-only: why `operating_point` is None.")

    cohort_points = Setting(
        {}, checks.derived, "Read-only: each cohort's `OperatingPoint` at the one threshold."
    )

    show_own_best = _flag(False, "Mark where the rule would cut each cohort on its own rows.")
    show_operating_point = _flag(True, "Mark the operating point.")
    show_best = _flag(True, "Mark each classifier's threshold, as in the table.")
    show_best_labels = _flag(True, "Write each marked threshold beside its mark.")
    show_performance_line = Setting(
        None, checks.flag_or_none, "Draw the line of equal cost; None draws it under the cost rule."
    )
    show_convex_curves = _flag(False, "Draw each curve's convex hull.")
    show_hull = _flag(False, "Draw the convex hull over the selected classifiers.")
    show_default_threshold = _flag(False, "Mark 0.5 on probabilities, 0 on decision functions.")
    show_chance = _flag(True, "Draw a random classifier's line.")
    show_perfect = _flag(False, "Draw a perfect classifier's curve.")
    show_area = _flag(False, "Shade the area under each ROC curve.")
    show_eer = _flag(True, "Mark the equal error rate on DET.")
    show_few_errors = _flag(True, "Shade the part of DET that rests on fewer than 30 errors.")
    show_band = _flag(False, "Draw pointwise 95% bands around curves of merged rows.")
    show_rate_intervals = _flag(False, "Give 95% intervals of the rates at the operating point.")

    show_binormal = _flag(False, "Draw the smooth binormal curve that fits each one.")
    show_zones = _flag(False, "Shade what lies between ruling out and ruling in.")
    zone_tpr = Setting(0.95, checks.share, "The least sensitivity of the cut-off that rules out.")
    zone_specificity = Setting(
        0.95, checks.share, "The least specificity of the one that rules in."
    )
    marked_points = Setting(
        {},
        marked.check,
        "Points to mark for this target: {name: {'sensitivity': ..., 'specificity': ...}}.",
    )
    kept_points = Setting({}, checks.derived, "Read-only: the `marked_points` of each target.")

    show_bootstrap = _flag(False, "Give bootstrap intervals among the further measures.")
    comparison_method = Setting(
        "delong", checks.one_of(*METHODS), "How classifiers are compared: 'delong' or 'bootstrap'."
    )

    partial_fpr = _range("The (low, high) FPR of a partial AUC. It clears `partial_tpr`.")
    partial_tpr = _range("The (low, high) TPR of a partial AUC. It clears `partial_fpr`.")
    partial_standardized = _flag(False, "Rescale the partial AUC so that chance is 0.5.")
    recalibration = Setting(
        None,
        checks.one_of(None, *RECALIBRATIONS),
        "With cohorts, judge a 'logistic' or 'isotonic' map from `tune_on` on the others.",
    )
    likelihood_ratios = _flag(False, "Read all scores as of kind='llr', and so give Cllr.")

    roc_fpr_range = _range("The (low, high) FPR that ROC shows; None shows all.")
    roc_tpr_range = _range("The (low, high) TPR that ROC shows; None shows all.")
    det_fpr_range = _range("The (low, high) FPR that DET shows; None suits the data.", ends=False)
    det_fnr_range = _range("The (low, high) FNR that DET shows; None suits the data.", ends=False)

    def _check_names(self, traits: dict[str, Any]) -> None:
        if unknown := [name for name in traits if not self.has_trait(name)]:
            known = self._settings()
            raise TypeError(
                f"Unknown keyword {listing(unknown)}. Choose from {listing(known, 99)}."
            )

    def _settings(self) -> list[str]:
        settings = {name: it for name, it in self.traits().items() if isinstance(it, Setting)}
        return sorted(name for name, it in settings.items() if it.check is not checks.derived)

    def __setattr__(self, name: str, value: Any) -> None:
        # A slip would make a new attribute, and leave the threshold where it was without a word.
        if not name.startswith("_") and not hasattr(type(self), name) and name not in vars(self):
            if name in RULES:
                raise AttributeError(f"{name} is a rule: use update(rule={name!r}, limit=...).")
            if meant := get_close_matches(name, self._settings(), 1, 0.85):
                raise AttributeError(f"There is no trait {name!r}. Did you mean {meant[0]!r}?")
        if name in ("limit", "confidence", "tune_on") and self._journal is None:
            self.update(**{name: value})
        else:
            super().__setattr__(name, value)

    def update(self, **traits: Any) -> None:
        """Set several traits as one change, in any order. If one is refused, none is set.

        >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [1, 3, 2, 4]))
        >>> analysis.update(rule="min_tpr", limit=0.9)
        >>> analysis.operating_point.threshold
        2.0
        """
        self._check_names(traits)
        # Whole `settings` come back as they were stored, even with options that lay idle.
        restoring = "kept_thresholds" in traits
        with self.hold_trait_notifications():
            for name in dict.fromkeys([*(name for name in _ORDER if name in traits), *traits]):
                setattr(self, name, traits[name])
            if not restoring:
                checks.refuse_slips(self, traits)

    def snapshot(self, names: Iterable[str]) -> Snapshot:
        """These traits or properties as they are now."""
        return Snapshot(tuple((name, getattr(self, name)) for name in names))
