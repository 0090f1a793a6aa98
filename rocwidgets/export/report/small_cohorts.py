"""Keep the people in small cohorts out of the report.

The report is made from a copy of the data without those cohorts' rows. So no figure, total or
threshold in it depends on their labels or scores, and nothing can be found by subtracting.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rocwidgets.analysis import Analysis, Scene, scene_of
from rocwidgets.core.curves.fingerprint import fingerprint_of
from rocwidgets.export.report.variants import variant
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.overlap import scores_recur, share_rows
from rocwidgets.inference.sampling import real_rows
from rocwidgets.results import Cohorts, source_of
from rocwidgets.results.subsets import only_cohorts
from rocwidgets.sources.binned import BinSource
from rocwidgets.sources.cohort_rows import Cohort, origin_id, sharing_rows, split_rows
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.source import Source
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import some

MIN_COHORT_SIZE = 20
_MOST_NAMED = 8
# One or two scores of a small cohort may meet their equals in another by chance.
_FEWEST_RECURRING = 3
_TO_INCLUDE = "For readers who may see single cases, pass min_cohort_size=0 to rw.report."


@dataclass(frozen=True)
class Shareable:
    """The analysis that may be shown, if any, with a `notice` to readers of what is withheld.

    `warning` is for the author alone, as it may tell of the withheld rows.
    """

    analysis: Analysis | None
    notice: str | None = None
    warning: str | None = None


def without_small_cohorts(analysis: Analysis, min_size: int) -> Shareable:
    """Return what may be shown of `analysis`, where a cohort needs `min_size` cases."""
    scene = scene_of(analysis)
    if scene.cohorts is None:
        if isinstance(scene.source, Cohort) and _is_small(scene, scene.source, min_size):
            return _nothing(f"This cohort has fewer than {min_size} independent cases.")
        return Shareable(analysis)
    withheld = _withheld_cohorts(scene, min_size)
    if not withheld:
        return Shareable(analysis)
    cause = _cause_words(scene, withheld, min_size)
    kept = {key: case for key, case in scene.cohort_cases if key not in withheld}
    sizes = [real_rows(case.source, case.target) for case in kept.values()]
    has_positives = any(positives for positives, _ in sizes)
    has_negatives = any(negatives for _, negatives in sizes)
    if not has_positives or not has_negatives:
        return _nothing(f"{cause} Too little is left to report.")
    # A threshold that only withheld rows chose is the score of one of them.
    selected = [name for name in scene.selected if not _chosen_on_only(scene, name, withheld)]
    if scene.active not in selected:
        return _nothing(
            f"{cause} The threshold was chosen there, and is the score of one of those cases.",
            "Choose the threshold on another cohort, or set it by hand. ",
        )
    rest = only_cohorts(scene.cohorts, kept, "of withheld cohorts")
    shown = _on_the_rest(analysis, rest, selected, withheld)
    notice = f"{cause} No figure or total here counts those rows."
    if not scene.decision().by_hand and scene.tune_on is None:
        notice += " The threshold was chosen without them."
    unlisted = [name for name in scene.selected if name not in selected]
    if unlisted:
        notice += f" Left out too, as those rows chose the threshold: {some(unlisted)}."
    change = _change_words(scene, scene_of(shown))
    return Shareable(shown, notice, f"{cause} {change}{_TO_INCLUDE}")


def _on_the_rest(
    analysis: Analysis, rest: Cohorts, selected: list[str], withheld: list[Hashable]
) -> Analysis:
    """Return the analysis of the `rest`. The report prints its settings, so they tell no more."""
    scene = scene_of(analysis)
    traits: dict[str, Any] = {"results": rest, "selected": selected}
    traits["kept_thresholds"] = [
        (classifier, target, threshold)
        for classifier, target, threshold in analysis.settings["kept_thresholds"]
        if (classifier in selected and target == scene.target)
        or _is_hand_set_for_a_class(scene, classifier, target)
    ]
    traits["kept_origins"] = list(_origins_within(analysis, rest, selected, withheld))
    cases = scene.decision().cases
    substitute = min(rest, key=lambda key: bool(cases[key].lacks))
    if scene.cohort in withheld:
        traits["cohort"] = substitute
    if scene.tune_on in withheld:
        traits |= {"tune_on": substitute, "show_zones": False, "recalibration": None}
    return variant(analysis, **traits)


def _is_hand_set_for_a_class(scene: Scene, classifier: str, target: Hashable) -> bool:
    """Return whether the table of classes shows this threshold, and no rows chose it."""
    is_listed = scene.has_several_targets and classifier == scene.active
    return is_listed and (classifier, target) not in scene.kept_origins


def _chosen_on_only(scene: Scene, classifier: str, withheld: list[Hashable]) -> bool:
    """Return whether only `withheld` cohorts had a say in a classifier's threshold."""
    decision = scene.decision(classifier)
    if not decision.by_hand:
        return scene.tune_on in withheld
    return bool(decision.chosen_on) and set(decision.chosen_on) <= set(withheld)


def _origins_within(
    analysis: Analysis, rest: Cohorts, selected: list[str], withheld: list[Hashable]
) -> Iterator[tuple[str, Hashable, Any, dict[str, Any]]]:
    """Yield the setting `kept_origins`, where the rows that chose are only those that are shown.

    A given point counts the positives that chose it, from which the shown ones could be subtracted.
    """
    scene = scene_of(analysis)
    for classifier, target, threshold, tuning in analysis.settings["kept_origins"]:
        if classifier not in selected or target != scene.target:
            continue
        chosen_on = scene.decision(classifier).chosen_on
        if set(chosen_on) & set(withheld):
            shown = [key for key in chosen_on if key in rest]
            overlap = sharing_rows({key: source_of(rest[key]) for key in rest})
            chooser = rest.pooled if len(shown) == len(rest) and not overlap else rest[shown[0]]
            curve = Case(source_of(chooser), classifier, target).curve
            positives, negatives = real_rows(source_of(chooser), target)
            counts = {"positives": positives, "negatives": negatives}
            tuning = tuning | counts | {"fingerprint": fingerprint_of(curve)}
        yield classifier, target, threshold, tuning


def _nothing(reason: str, advice: str = "") -> Shareable:
    return Shareable(None, reason, f"The report holds no results. {reason} {advice}{_TO_INCLUDE}")


def _is_small(scene: Scene, source: Source, min_size: int) -> bool:
    """Return whether there are too few cases. All of one cluster's rows are one person's."""
    # The report draws every label and horizon, and each may be known for other rows.
    others = source.outline.with_curves if source.outline.known_weights is not None else ()
    return any(_has_few_cases(source, target, min_size) for target in (scene.target, *others))


def _has_few_cases(source: Source, target: Hashable, min_size: int) -> bool:
    follow_up = source.outline.follow_up
    if follow_up is not None and not follow_up.outcomes[target].is_estimable:
        # Only what was observed of all its patients is shown at this horizon.
        return follow_up.outcomes[target].patients < min_size
    source = source.for_target(target)
    if sum(real_rows(source, target)) < min_size:
        return True
    if source.outline.sampling != "clustered" or not isinstance(source, RowSource):
        return False
    clusters = source.rows.clusters
    return clusters is not None and len(clusters.values) < min_size


def _withheld_cohorts(scene: Scene, min_size: int) -> list[Hashable]:
    """Return the small cohorts, and those from which subtracting others could leave one."""
    sources = scene.sources
    small = [key for key in sources if _is_small(scene, sources[key], min_size)]
    small_parts = []
    if sharing_rows(sources):
        small_parts = [part for part in _split_alike(sources) if _is_small(scene, part, min_size)]

    def must_be_withheld(key: Hashable) -> bool:
        if key in small:
            return True
        if any(sharing_rows({"cohort": sources[key], "small": part}) for part in small_parts):
            return True
        return _evidently_holds_a_few(scene, key, small, min_size)

    return list(filter(must_be_withheld, sources))


def _evidently_holds_a_few(
    scene: Scene, key: Hashable, small: list[Hashable], min_size: int
) -> bool:
    """Return whether a cohort gives away a few rows, beside cohorts that were opened separately.

    Only their scores or their index can show that such cohorts have rows in common.
    """
    cases = scene.decision().cases
    case = cases[key]
    parts = []
    for other_key, other in cases.items():
        if origin_id(other.source) == origin_id(case.source):
            continue
        if other_key in small:
            if scores_recur(other, case, fewest=max(other.curve.size // 2, _FEWEST_RECURRING)):
                return True
        elif other.curve.size < case.curve.size and share_rows(other, case):
            parts.append(sum(real_rows(other.source, scene.target)))
    size = sum(real_rows(case.source, scene.target))
    remainders = [size - part for part in (*parts, sum(parts)) if part]
    return any(0 < remainder < min_size for remainder in remainders)


def _split_alike(sources: Mapping[Hashable, Source]) -> Iterator[Source]:
    """Yield every cohort of the splits that made these, also those that are not among them."""
    splits = {
        source.column: source.whole for source in sources.values() if isinstance(source, Cohort)
    }
    for column, whole in splits.items():
        cohorts = whole.cohorts() if isinstance(whole, BinSource) else split_rows(whole, column)
        yield from cohorts.values()


def _cause_words(scene: Scene, withheld: list[Hashable], min_size: int) -> str:
    names = ", ".join(f"“{cohort_name(key)}”" for key in withheld[:_MOST_NAMED])
    if len(withheld) > _MOST_NAMED:
        names += f" and {len(withheld) - _MOST_NAMED:,} more"
    words = f"Withheld for privacy, with fewer than {min_size} independent cases"
    if not all(_is_small(scene, scene.sources[key], min_size) for key in withheld):
        words += " or with the rows of such a cohort"
    return f"{words}: {names}."


def _change_words(scene: Scene, shown: Scene) -> str:
    """Return a warning if leaving out the small cohorts has moved the rule's threshold."""
    if scene.problem or shown.problem:
        return ""
    if scene.decision().by_hand or scene.decision().threshold == shown.decision().threshold:
        return ""
    return (
        f"Without those rows the rule chooses {shown.decision().threshold_words}, not "
        f"{scene.decision().threshold_words}. Set the threshold by hand to report that one. "
    )
