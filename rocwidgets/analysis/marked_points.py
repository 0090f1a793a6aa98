"""Points from elsewhere, such as a reader's or a paper's, as the trait holds them."""

from collections.abc import Mapping
from typing import Any

from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.curves.shares import check_share

Rates = Mapping[str, float]

# The names for each class's rate, and whether they count the rows that are flagged.
_OF_NEGATIVES = {"specificity": False, "fpr": True}
_OF_POSITIVES = {"sensitivity": True, "tpr": True, "fnr": False}
_EXAMPLE = "{'Reader': {'sensitivity': 0.8, 'specificity': 0.9}}"


def check(_: Any, name: str, value: Any) -> dict[str, Rates]:
    """A copy in plain text and floats."""
    if not isinstance(value, Mapping | None):
        raise ValueError(f"{name} must be like {_EXAMPLE}, not {value!r}.")
    return {str(label): _checked(f"{name}[{label!r}]", it) for label, it in (value or {}).items()}


def _checked(name: str, rates: Any) -> Rates:
    if isinstance(rates, Confusion):
        rates = {"tpr": rates.tpr, "fpr": rates.fpr}
    keys = set(rates) if isinstance(rates, Mapping) else set()
    if len(keys) != 2 or not keys & {*_OF_POSITIVES} or not keys & {*_OF_NEGATIVES}:
        raise ValueError(
            f"{name} must name one of sensitivity, tpr and fnr, and one of specificity and fpr, "
            f"as in {_EXAMPLE}, not {rates!r}."
        )
    return {key: check_share(f"{name}[{key!r}]", rates[key]) for key in rates}


def place_of(rates: Rates) -> tuple[float, float]:
    """The FPR and the TPR."""
    fpr, tpr = (
        next(rates[key] if flags else 1 - rates[key] for key, flags in side.items() if key in rates)
        for side in (_OF_NEGATIVES, _OF_POSITIVES)
    )
    return fpr, tpr
