"""Which class, classifier, cohort, prior and fold mode a figure or a table is of."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, TypeAlias

from rocwidgets.analysis import Scene
from rocwidgets.analysis.averaging import MERGE, Averaging
from rocwidgets.analysis.series import StandsFor
from rocwidgets.core.curves.partial_area import PartialArea
from rocwidgets.sources.follow_up import FEW_FOLLOWED
from rocwidgets.sources.source import Source
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import percent, plural, shortened, some

Across: TypeAlias = Literal["series", "classifiers", "cohorts", "classes", "nothing"]

_ACROSS: dict[StandsFor, Across] = {
    "classifier": "classifiers",
    "cohort": "cohorts",
    "target": "classes",
}
# Saved figures give names whole, unless one would fill the legend.
_LONGEST_NAME = 120


def scope_words(
    scene: Scene,
    *,
    across: Across = "series",
    uses_prior: bool = False,
    follows_folds: bool = False,
) -> str:
    """Return what all of a figure or table rests on, or "" where nothing needs saying.

    `across` is what differs between its lines or rows, and so is named there instead. "series"
    stands for whichever of the three the scene draws. `uses_prior` says that a prior
    would change it, and `follows_folds` that it is not always counted on the merged rows.

    >>> from rocwidgets.analysis import scene_of
    >>> results = rw.Results(["ok", "ok", "bad", "bad"], [1, 3, 2, 4], pos_label="bad")
    >>> scope_words(scene_of(rw.Analysis(results, prior=0.1)), uses_prior=True)
    'class bad · prevalence 10.0%'
    """
    each_class_has_its_own = across == "series" and scene.across_classes
    if across == "series":
        across = _ACROSS[scene.series_stand_for]
    parts = []
    if across != "classes":
        parts.append(_class_words(scene))
    elif each_class_has_its_own and scene.target_noun == "class":
        parts.append("each class against the rest")
    if across != "classifiers" and scene.active and len(scene.results.classifiers) > 1:
        parts.append(f"classifier {shortened(scene.active, _LONGEST_NAME)}")
    if across != "cohorts" and scene.cohorts is not None:
        parts.append(f"cohort {shortened(cohort_name(scene.cohort), _LONGEST_NAME)}")
    if uses_prior and each_class_has_its_own:
        priors = set_priors_words(scene)
        parts.append(priors and f"prevalence {priors}")
    elif uses_prior and scene.prior is not None:
        parts.append(f"prevalence {percent(scene.prior)}")
    sources = scene.sources.values() if across == "cohorts" else [scene.source]
    if any(source.outline.folds for source in sources):
        averaging = scene.averaging if follows_folds else MERGE
        parts.append(_fold_words(averaging))
    horizons = scene.results.targets if across == "classes" else [scene.target]
    parts.append(_censoring_words(sources, horizons))
    return " · ".join(part for part in parts if part)


def banded_words(scene: Scene) -> str:
    """Return which classes have a line or a row where there are too many to draw, or else ""."""
    if scene.classes is None or not scene.classes.is_banded:
        return ""
    all_classes = plural(len(scene.classes), scene.target_noun)
    return f"of {all_classes}, only the worst few and the target class"


def set_priors_words(scene: Scene) -> str:
    """Return the priors that were set for any classes, as in "1.0% for cat", or else ""."""
    priors = [
        f"{percent(prior)} for {shortened(target)}"
        for target, prior in scene.kept_priors.items()
        if target in scene.results.targets
    ]
    return some(priors) if priors else ""


def _censoring_words(sources: Iterable[Source], horizons: Sequence[Hashable]) -> str:
    """Return that censoring is allowed for, and if few stand for the censored; or else ""."""
    follow_ups = [source.outline.follow_up for source in sources]
    outcomes = [each.outcomes[horizon] for each in follow_ups if each for horizon in horizons]
    followed = [each.followed for each in outcomes if each.censored and each.is_estimable]
    if not followed:
        return ""
    if min(followed) < FEW_FOLLOWED:
        return f"allowing for censoring, with as few as {min(followed)} followed beyond the horizon"
    return "allowing for censoring"


def _fold_words(averaging: Averaging) -> str:
    label = averaging.label.lower()
    if averaging.merged:
        return f"folds {label}"
    return f"{label} of folds" if averaging.is_mean else label


def _class_words(scene: Scene) -> str:
    if follow_up := scene.source.outline.follow_up:
        return f"horizon {follow_up.name(scene.target)}"
    name = shortened(scene.target, _LONGEST_NAME)
    if scene.source.outline.multilabel_weight is not None:
        return f"label {name}"
    classes = scene.results.classes
    if len(classes) > 2:
        return f"class {name} against the rest"
    # Every reader takes 1 or True to be the positive class.
    if scene.target == 1 and set(classes) <= {-1, 0, 1}:
        return ""
    return f"class {name}"


def partial_area_words(area: PartialArea) -> str:
    """Return the name of a partial AUC with its range, and whether it is standardised.

    >>> partial_area_words(PartialArea(fpr=(0, 0.1), standardized=True))
    'Standardised partial AUC, FPR 0% to 10.0%'
    """
    name = "Standardised partial AUC" if area.standardized else "Partial AUC"
    rate = "FPR" if area.fpr else "TPR"
    ends = area.fpr or area.tpr
    if ends is None:
        return name
    return f"{name}, {rate} {percent(ends[0])} to {percent(ends[1])}"
