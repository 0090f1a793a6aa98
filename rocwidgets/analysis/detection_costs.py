"""Whether the data is of a field that reports detection costs, such as minDCF and Cllr."""

from rocwidgets.analysis.scene import Scene
from rocwidgets.inference.probabilities.score_kinds import kind_in_use
from rocwidgets.sources.scores import LLR


def reports_detection_costs(scene: Scene) -> bool:
    """Return whether the rows are verification trials, or some scores are likelihood ratios."""
    if scene.source.provenance.of_trials:
        return True
    cases = (series.case for series in scene.classifier_series.values())
    return any(kind_in_use(case, scene.likelihood_ratios) == LLR for case in cases)
