"""Turn the probability of whichever class was predicted into that of the target."""

from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.labels import positive_class
from rocwidgets.inputs.arrays.name_matching import LabelNames
from rocwidgets.inputs.tabular.cells import within
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing


def with_confidences_converted(reading: Reading) -> Any:
    """Return the frame, with the target's probability in place of each confidence."""
    pairs = reading.roles.predicted.items()
    return reading.evidence.frame.with_columns(_of_target(reading, *pair) for pair in pairs)


def _of_target(reading: Reading, score: Any, predicted: Any) -> nw.Expr:
    evidence = reading.evidence
    labels = reading.counted_labels
    known = LabelNames(labels)
    # Hugging Face writes "LABEL_1" for the class 1.
    label_of = {
        cell: known.find(str(cell).removeprefix("LABEL_")) for (cell,) in evidence.tally(predicted)
    }
    ends = np.ravel(list(evidence.ranges(predicted, score).values()))
    scale = 100 if ends.max(initial=0) >= 50 else 1
    if len(labels) > 2 or None in label_of.values() or not within(ends, 0, scale + 1e-9):
        raise Question(
            f"Column {score!r} cannot be converted to the target's probability. That takes "
            f"probabilities of two classes, which {predicted!r} spells as the labels do "
            f"({listing(labels, 4)}). Export a probability for each class.",
            Cure("predicted", "to take the scores as they are", "False"),
            column=score,
        )
    target = reading.positives or (positive_class(None, labels),)
    confidence = evidence.column(score).cast(nw.Float64)
    rest = (scale - confidence).round(15 if scale == 1 else 13)  # Or 1 - 0.56 would be under 0.44.
    probability: nw.Expr = nw.lit(None, nw.Float64)
    for cell, label in label_of.items():
        own = confidence if label in target else rest
        probability = nw.when(evidence.column(predicted) == cell).then(own).otherwise(probability)
    return (probability / scale).alias(score)
