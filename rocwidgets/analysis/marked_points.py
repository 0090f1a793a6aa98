"""Points from elsewhere, such as a reader's or a paper's, as the trait holds them."""

from collections.abc import Mapping

from rocwidgets.core.curves.point import Confusion
from rocwidgets.core.curves.shares import check_share

# One rate of the positives and one of the negatives, under the names that the user gave.
NamedRates = Mapping[str, float]
MarkedPoints = dict[str, NamedRates]

_RATES_OF_POSITIVES = {"sensitivity", "tpr", "fnr"}
_RATES_OF_NEGATIVES = {"specificity", "fpr"}
_EXAMPLE = "{'Reader': {'sensitivity': 0.8, 'specificity': 0.9}}"


def check_marked_points(_owner: object, name: str, value: object) -> MarkedPoints:
    """Return a copy of the points in plain text and floats."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise ValueError(f"{name} must be like {_EXAMPLE}, not {value!r}.")
    return {str(label): _check_rates(f"{name}[{label!r}]", rates) for label, rates in value.items()}


def _check_rates(name: str, rates: object) -> NamedRates:
    if isinstance(rates, Confusion):
        rates = {"tpr": rates.tpr, "fpr": rates.fpr}
    if not isinstance(rates, Mapping) or not _has_one_rate_a_class(set(rates)):
        raise ValueError(
            f"{name} must name one of sensitivity, tpr and fnr, and one of specificity and fpr, "
            f"as in {_EXAMPLE}, not {rates!r}."
        )
    return {key: check_share(f"{name}[{key!r}]", rate) for key, rate in rates.items()}


def _has_one_rate_a_class(keys: set[str]) -> bool:
    return len(keys) == 2 and bool(keys & _RATES_OF_POSITIVES) and bool(keys & _RATES_OF_NEGATIVES)


def with_rate(rates: NamedRates, key: str, rate: float) -> NamedRates:
    """Return `rates` with `rate` under `key`, in place of the old rate of the same class."""
    same_class = _RATES_OF_POSITIVES if key in _RATES_OF_POSITIVES else _RATES_OF_NEGATIVES
    return {name: value for name, value in rates.items() if name not in same_class} | {key: rate}


def place_of(rates: NamedRates) -> tuple[float, float]:
    """Return the FPR and the TPR of a marked point."""
    fpr = rates["fpr"] if "fpr" in rates else 1 - rates["specificity"]
    if "fnr" in rates:
        return fpr, 1 - rates["fnr"]
    return fpr, rates["tpr"] if "tpr" in rates else rates["sensitivity"]
