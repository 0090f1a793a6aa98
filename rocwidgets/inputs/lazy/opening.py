"""From a lazy frame to a source of curves: choose the columns, check them, and count."""

from collections.abc import Hashable
from itertools import count
from typing import Any

import narwhals as nw

from rocwidgets.core.point import check_number
from rocwidgets.inputs.lazy.reduction import Reduction
from rocwidgets.inputs.lazy.sample import first_rows, with_extremes
from rocwidgets.inputs.lazy.survey import Survey
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.inputs.tabular.request import Request
from rocwidgets.sources.binned import BinSource
from rocwidgets.sources.bins import Bins
from rocwidgets.sources.progress import progress_bar
from rocwidgets.sources.provenance import Provenance


def binned_source(frame: nw.LazyFrame[Any], request: Request, max_auc_error: float) -> BinSource:
    """Count the rows of `frame`, and tell which columns were taken."""
    max_auc_error = check_number("max_auc_error", max_auc_error, 0, 1)
    if request.options["logits"]:
        raise ValueError(
            "A lazy frame cannot take logits=True. One column of logits is a score as it stands. "
            "Of two, pass the target's minus the other's; with more, collect the frame."
        )
    if request.options["multilabel"]:
        raise ValueError("A lazy frame cannot take multilabel=True. Open one label at a time.")
    if request.where:
        frame = frame.filter(request.wanted(Evidence(frame, first_rows(frame))))
    first = first_rows(frame)
    if not len(first):
        raise ValueError("The table has no rows.")
    named = request.given["label"] is not None and request.given["scores"] is not None
    evidence = Evidence(frame, first, None if named else with_extremes(frame, first))
    roles = request.roles(evidence)
    if roles.model is not None:
        raise ValueError(
            f"Column {roles.model!r} makes this a long table, whose rows cannot be paired in a "
            "lazy frame. Pivot it to one column of scores a classifier, or filter it to one "
            "classifier and pass model=False."
        )
    converted = request.confidences(evidence, roles)
    for each in converted:
        frame = frame.with_columns(each.of_target(evidence, request.pos_label))
    survey = Survey(frame, roles, first)
    # How many passes a column needs is known only afterwards, so they are counted beside the bar.
    layout = "{desc}: {n} of {total} score columns{postfix} [{elapsed}]"
    with progress_bar("Counting", len(set(roles.scores)), bar_format=layout, miniters=0) as bar:
        passes = count(1)

        def on_pass() -> None:
            bar.set_postfix_str(f"pass {next(passes)} done", refresh=False)
            bar.update(0)

        groups = survey.groups(request.stated)
        on_pass()
        classifiers = request.classifiers(evidence, roles, survey.labels(groups).values)
        checked = survey.check(groups, classifiers, request.pos_label, **request.options)
        labels = checked.groups.stand_ins.labels
        present = {label for label, size in zip(labels.values, labels.sizes, strict=True) if size}
        bins: dict[str, dict[Hashable, Bins]] = {name: {} for name in classifiers}
        for name, held in classifiers.items():
            classes = checked.groups.stand_ins.scores[name].classes
            for column, label in zip(held.columns, classes, strict=True):
                if label in present:
                    bins[name][label] = Reduction(checked, column, label).run(
                        max_auc_error, on_pass
                    )
                bar.update()
    read = Provenance("a lazy frame", int(checked.groups.sizes.sum()) + checked.groups.dropped)
    return BinSource(checked.groups, bins, request.taken(roles, converted, read))
