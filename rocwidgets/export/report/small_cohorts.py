"""Keep the people in small cohorts out of the report.

The report is made from a copy of the data without those cohorts' rows. So no figure, total or
threshold in it depends on their labels or scores, and nothing can be found by subtracting.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rocwidgets.analysis import Analysis
from rocwidgets.core.curves.origin import fingerprint_of
from rocwidgets.export.report.variants import variant
from rocwidgets.inference.case import Case
from rocwidgets.inference.sampling import real_rows
from rocwidgets.results import Cohorts, source_of
from rocwidgets.results.subsets import only_cohorts
from rocwidgets.sources.binned import BinSource
from rocwidgets.sources.cohort_rows import Cohort, sharing_rows, split_rows
from rocwidgets.sources.source import RowSource, Source
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import some

MIN_COHORT_SIZE = 20
_MOST_NAMED = 8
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
    if analysis.cohorts is None:
        if isinstance(analysis.source, Cohort) and _is_small(analysis, analysis.source, min_size):
            return _nothing(f"This cohort has fewer than {min_size} independent cases.")
        return Shareable(analysis)
    withheld = _withheld_cohorts(analysis, min_size)
    if not withheld:
        return Shareable(analysis)
    cause = _cause_words(analysis, withheld, min_size)
    kept = {key: case for key, case in analysis.cohort_cases if key not in withheld}
    sizes = [real_rows(case.source, case.target) for case in kept.values()]
    if not any(positives for positives, _ in sizes) or not any(others for _, others in sizes):
        return _nothing(f"{cause} Too little is left to report.")
    # A threshold that only withheld rows chose is the score of one of them.
    selected = [name for name in analysis.selected if not _chosen_on_only(analysis, name, withheld)]
    if analysis.active not in selected:
        return _nothing(
            f"{cause} The threshold was chosen there, and is the score of one of those cases.",
            "Choose the threshold on another cohort, or set it by hand. ",
        )
    rest = only_cohorts(analysis.cohorts, kept, "of withheld cohorts")
    shown = _on_the_rest(analysis, rest, selected, withheld)
    notice = f"{cause} No figure or total here counts those rows."
    if not analysis.decision().by_hand and analysis.tune_on is None:
        notice += " The threshold was chosen without them."
    if unlisted := [name for name in analysis.selected if name not in selected]:
        notice += f" Left out too, as those rows chose the threshold: {some(unlisted)}."
    return Shareable(shown, notice, f"{cause} {_change_words(analysis, shown)}{_TO_INCLUDE}")


def _on_the_rest(
    analysis: Analysis, rest: Cohorts, selected: list[str], withheld: list[Hashable]
) -> Analysis:
    """Return the analysis of the `rest`. The report prints its settings, so they tell no more."""
    traits: dict[str, Any] = {"results": rest, "selected": selected}
    traits["kept_thresholds"] = [
        (classifier, target, threshold)
        for classifier, target, threshold in analysis.settings["kept_thresholds"]
        if classifier in selected and target == analysis.target
    ]
    traits["kept_origins"] = list(_origins_within(analysis, rest, selected, withheld))
    cases = analysis.decision().cases
    substitute = min(rest, key=lambda key: bool(cases[key].lacks))
    if analysis.cohort in withheld:
        traits["cohort"] = substitute
    if analysis.tune_on in withheld:
        traits |= {"tune_on": substitute, "show_zones": False, "recalibration": None}
    return variant(analysis, **traits)


def _chosen_on_only(analysis: Analysis, classifier: str, withheld: list[Hashable]) -> bool:
    decision = analysis.decision(classifier)
    if not decision.by_hand:
        return analysis.tune_on in withheld
    return bool(decision.chosen_on) and set(decision.chosen_on) <= set(withheld)


def _origins_within(
    analysis: Analysis, rest: Cohorts, selected: list[str], withheld: list[Hashable]
) -> Iterator[tuple[str, Hashable, Any, dict[str, Any]]]:
    """Yield the setting `kept_origins`, where the rows that chose are only those that are shown.

    A given point counts the positives that chose it, from which the shown ones could be subtracted.
    """
    for classifier, target, threshold, tuning in analysis.settings["kept_origins"]:
        if classifier not in selected or target != analysis.target:
            continue
        chosen_on = analysis.decision(classifier).chosen_on
        if set(chosen_on) & set(withheld):
            shown = [key for key in chosen_on if key in rest]
            overlap = sharing_rows({key: source_of(rest[key]) for key in rest})
            chooser = rest.pooled if len(shown) == len(rest) and not overlap else rest[shown[0]]
            curve = Case(source_of(chooser), classifier, target).curve
            positives, negatives = real_rows(source_of(chooser), target)
            counts = {"positives": positives, "negatives": negatives}
            tuning = tuning | counts | {"fingerprint": fingerprint_of(curve)}
        yield classifier, target, threshold, tuning


def _nothing(reason: str, cure: str = "") -> Shareable:
    return Shareable(None, reason, f"The report holds no results. {reason} {cure}{_TO_INCLUDE}")


def _is_small(analysis: Analysis, source: Source, min_size: int) -> bool:
    """Return whether there are too few cases. All of one cluster's rows are one person's."""
    source = Case(source, analysis.active, analysis.target).source
    if sum(real_rows(source, analysis.target)) < min_size:
        return True
    if source.outline.sampling != "clustered" or not isinstance(source, RowSource):
        return False
    clusters = source.rows.clusters
    return clusters is not None and len(clusters.values) < min_size


def _withheld_cohorts(analysis: Analysis, min_size: int) -> list[Hashable]:
    """Return the small cohorts, and those from which subtracting others could leave one."""
    sources = analysis.sources
    small = [key for key in sources if _is_small(analysis, sources[key], min_size)]
    if not sharing_rows(sources):
        return small
    hidden = [each for each in _split_alike(sources) if _is_small(analysis, each, min_size)]
    return [
        key
        for key, source in sources.items()
        if key in small or any(sharing_rows({"own": source, "small": each}) for each in hidden)
    ]


def _split_alike(sources: Mapping[Hashable, Source]) -> Iterator[Source]:
    """Yield every cohort of the splits that made these, also those that are not among them."""
    splits = {each.column: each.whole for each in sources.values() if isinstance(each, Cohort)}
    for column, whole in splits.items():
        cohorts = whole.cohorts() if isinstance(whole, BinSource) else split_rows(whole, column)
        yield from cohorts.values()


def _cause_words(analysis: Analysis, withheld: list[Hashable], min_size: int) -> str:
    names = ", ".join(f"“{cohort_name(key)}”" for key in withheld[:_MOST_NAMED])
    if len(withheld) > _MOST_NAMED:
        names += f" and {len(withheld) - _MOST_NAMED:,} more"
    words = f"Withheld for privacy, with fewer than {min_size} independent cases"
    if not all(_is_small(analysis, analysis.sources[key], min_size) for key in withheld):
        words += " or with the rows of such a cohort"
    return f"{words}: {names}."


def _change_words(analysis: Analysis, shown: Analysis) -> str:
    if analysis.problem or shown.problem:
        return ""
    if analysis.decision().by_hand or analysis.decision().threshold == shown.decision().threshold:
        return ""
    return (
        f"Without those rows the rule chooses {shown.decision().threshold_words}, not "
        f"{analysis.decision().threshold_words}. Set the threshold by hand to report that one. "
    )
