"""Let a rule choose a threshold for each class."""

from rocwidgets.core.rules.registry import Rule, UnreachableLimit
from rocwidgets.inference.case import Case
from rocwidgets.inference.classes.points import OperatingPoints
from rocwidgets.inference.measures import Evaluation
from rocwidgets.sources.problems import UndefinedCurve, warn
from rocwidgets.sources.progress import with_progress
from rocwidgets.sources.source import Source
from rocwidgets.text.formatting import listing


def choose_each(source: Source, name: str, rule: Rule) -> OperatingPoints:
    """Return the point that `rule` chooses for each class that has a curve."""
    outline = source.outline
    if outline.follow_up is not None:
        raise ValueError(
            "Horizons are not classes, so their decisions make no matrix and no average F1. Use "
            "choose(rule, target=horizon) for one, or summary(rule=...) for each in turn."
        )
    columns = outline.scores[name].classes
    with_curves = outline.with_curves
    if not with_curves:
        raise UndefinedCurve(
            "No class has both positives and negatives here, so no rule can choose."
        )
    targets = [label for label in dict.fromkeys([*columns, *with_curves]) if label in with_curves]
    if len(columns) == 1:
        targets = list(with_curves)
    if rule.needs_values and len(targets) > 1:
        raise ValueError(
            "value is what flagging a row as pos_label earns, so 'profit' cannot choose for the "
            "other classes. Use choose('profit') for that class, or another rule for all."
        )

    points = []
    failures = {}
    for target in with_progress(targets, len(targets), "Choosing"):
        try:
            points.append(Evaluation(Case(source, name, target), rule).point)
        except UnreachableLimit as reason:
            failures[target] = reason
    if failures:
        first, reason_of_first = next(iter(failures.items()))
        raise UnreachableLimit(
            f"The limit cannot be met for {listing(failures)}. For {first!r}: {reason_of_first} "
            "To treat classes differently, use choose for each, and rw.OperatingPoints(points)."
        )
    if without := [label for label in columns if label not in with_curves]:
        warn(
            f"There is no curve here for {listing(without)}, and so no threshold. "
            "Such a class is never flagged."
        )
    return OperatingPoints(points, columns)
