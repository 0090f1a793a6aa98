"""How clusters with rows in several cohorts make those cohorts' errors go together."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.special import ndtri, stdtrit

from rocwidgets.inference import sampling
from rocwidgets.inference.case import Case
from rocwidgets.inference.cohorts.estimates import row_influences
from rocwidgets.inference.sampling import LEVEL, NEGATIVES, POSITIVES
from rocwidgets.sources.source import Source
from rocwidgets.support.arrays import Floats, Ints
from rocwidgets.support.caching import cached


def error_correlations(cases: Sequence[Case], measure: str, threshold: float) -> Floats:
    """Return the matrix of correlations between the cohorts' errors in `measure`."""
    sources = tuple(case.source for case in cases)
    cluster_numbers = _cluster_numbers(sources[0], sources)
    if not cluster_numbers:
        return np.eye(len(cases))
    from scipy.sparse import coo_array

    influences = [
        _cluster_influences(cases[index], measure, threshold) for index in cluster_numbers
    ]
    cohorts = np.repeat(list(cluster_numbers), [len(values) for values in influences])
    clusters = np.concatenate(list(cluster_numbers.values()))
    shape = len(cases), clusters.max() + 1
    table = coo_array((np.concatenate(influences), (cohorts, clusters)), shape)
    correlations = (table @ table.T).toarray()
    np.fill_diagonal(correlations, 1)

    # Few clusters can agree by luck, so what is left to differ is widened as by Student's t.
    sides = {"tpr": [POSITIVES], "fpr": [NEGATIVES]}.get(measure, [POSITIVES, NEGATIVES])
    sizes = np.array([sampling.unit_counts(case.source, case.target).effective for case in cases])
    units = sizes[:, sides].min(axis=1).clip(2)
    upper_tail = (1 + LEVEL) / 2
    inflation = (stdtrit(np.minimum.outer(units, units) - 1, upper_tail) / ndtri(upper_tail)) ** 2
    return np.asarray(np.minimum(correlations, (1 - (1 - correlations) * inflation).clip(0)))


def _cluster_influences(case: Case, measure: str, threshold: float) -> Floats:
    """Return each cluster's influence on the measure, scaled so that the squares add up to 1."""
    clusters = case.source.rows.clusters
    assert clusters is not None
    influences = np.bincount(clusters.codes, row_influences(case, measure, threshold))
    return np.asarray(influences / (np.linalg.norm(influences) or 1))


@cached(2)
def _cluster_numbers(_: Source, sources: tuple[Source, ...], /) -> dict[int, Ints]:
    """Number the clusters of each source that has any, so that equal names get equal numbers.

    The keys are positions in `sources`. The result is empty where no cluster is in two sources.
    """
    number_of_name: dict[Hashable, int] = {}
    numbers = {}
    for index, source in enumerate(sources):
        if source.outline.sampling == "clustered" and source.rows.clusters:
            names = source.rows.clusters.values
            for name in names:
                number_of_name.setdefault(name, len(number_of_name))
            numbers[index] = np.array([number_of_name[name] for name in names])
    some_are_shared = sum(map(len, numbers.values())) > len(number_of_name)
    return numbers if some_are_shared else {}
