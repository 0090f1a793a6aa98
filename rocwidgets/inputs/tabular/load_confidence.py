"""Turn the probability of whichever class was predicted into that of the target."""

from collections.abc import Hashable, Sequence
from typing import Any

import narwhals as nw

from rocwidgets.inputs.arrays.labels import positive_class, positive_labels
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing

_AS_THEY_ARE = Cure("predicted", "to take the scores as they are", "False")


def probability_of_target(
    evidence: Evidence, score: Any, predicted: Any, labels: Sequence[Hashable], pos_label: Any
) -> nw.Expr:
    """Return the expression that replaces the column `score`. `labels` are those that count."""
    subject = f"Column {score!r} is taken as the probability of the class in {predicted!r}"
    if len(labels) > 2:
        raise Question(
            f"{subject}. With {len(labels)} classes that gives no curve: export a probability for "
            "each class.",
            column=score,
        )
    known = LabelNames(labels)
    cells = [cell for (cell,) in evidence.tally(predicted) if cell == cell and str(cell).strip()]
    label_of_cell = {cell: known.find(cell) for cell in cells}
    for cell in cells:
        if label_of_cell[cell] is None:  # Hugging Face writes "LABEL_1" for the class 1.
            label_of_cell[cell] = known.find(str(cell).removeprefix("LABEL_"))
    if None in label_of_cell.values():
        raise Question(
            f"{subject}, but {listing(cells, 4)} are not the labels {listing(labels)}. Spell the "
            "two columns alike.",
            _AS_THEY_ARE,
            column=score,
        )
    ends = [end for each in evidence.ranges(predicted, score).values() for end in each]
    scale = 100 if max(ends, default=0) >= 50 else 1
    if not ends or min(ends) < 0 or max(ends) > scale + 1e-9:
        raise Question(f"{subject}, but it holds no probabilities.", _AS_THEY_ARE, column=score)

    target = positive_labels(pos_label, labels) or (positive_class(None, labels),)
    confidence = evidence.column(score).cast(nw.Float64)
    rest = (scale - confidence).round(15 if scale == 1 else 13)  # Or 1 - 0.56 would be under 0.44.
    probability: nw.Expr | None = None
    for cell, label in label_of_cell.items():
        when_predicted = nw.when(evidence.column(predicted) == cell)
        own = when_predicted.then(confidence if label in target else rest)
        probability = own if probability is None else own.otherwise(probability)
    assert probability is not None
    return (probability / scale).alias(score)
