"""Whether a case's scores can be read as probabilities, and their curve if they can."""

from rocwidgets.core.curves.curve import RankedCurve
from rocwidgets.inference.case import Case
from rocwidgets.sources.binned import NoRows
from rocwidgets.sources.kinds import kind_of, within_0_and_1
from rocwidgets.sources.scores import LLR, PROBABILITY


def kind_in_use(case: Case, likelihood_ratios: bool) -> str:
    """Return the kind of the scores, which an analysis may state to be `likelihood_ratios`."""
    return LLR if likelihood_ratios else kind_of(case.source, case.classifier).key


def has_risks(case: Case, likelihood_ratios: bool) -> bool:
    """Tell whether `case` has a curve, and each of its rows a probability of its own."""
    is_probability = kind_in_use(case, likelihood_ratios) == PROBABILITY
    return is_probability and not (case.lacks or case.curve.coarse)


def unpooled_curve(case: Case) -> RankedCurve:
    """Return the curve, or raise `NoRows` if a lazy frame's bins hide the rows' own scores."""
    if case.curve.defined().coarse:
        raise NoRows(
            f"This needs each row's own score, and those of {case.classifier!r} were counted in "
            "bins. Collect the frame, or round the column in it to at most 5,000 distinct values "
            "(probabilities to 3 decimals), which are counted exactly."
        )
    return case.curve


def probability_curve(case: Case) -> RankedCurve:
    """Return the curve, or raise an error if its scores are not probabilities."""
    kind = kind_of(case.source, case.classifier)
    if case.source.outline.scores[case.classifier].serves_all_horizons:
        raise ValueError(
            f"{case.classifier!r} has one score for several horizons, so it is not the risk by "
            f"{case.target}. Give each horizon its own risks, as in {{{case.classifier!r}: "
            f"{{{case.target}: risks, ...}}}}, or open only the horizon that these risks are for."
        )
    if kind.key != PROBABILITY:
        message = (
            f"The scores of {case.classifier!r} are {kind}, not probabilities. "
            "results.recalibration() fits a map from them to probabilities, to be judged on other "
            "rows."
        )
        if within_0_and_1(case.source, case.classifier):
            message += " If they are probabilities, open them with kind='probability'."
        raise ValueError(message)
    return unpooled_curve(case)
