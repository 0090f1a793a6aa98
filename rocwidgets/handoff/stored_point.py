"""The format of a stored operating point. Users keep it in files, so no key may change."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from rocwidgets.handoff.origin import Origin, Tuning
from rocwidgets.handoff.stored_values import Entries, label_as_json, threshold_as_json

FORMAT = "rocwidgets.OperatingPoint"
# Raise it only for a change that an older reader would misread: unknown keys are ignored.
VERSION = 1


@dataclass(frozen=True)
class StoredCosts:
    """The "costs" of a stored point. The fields' names are its keys."""

    fp_cost: float
    fn_cost: float
    prior: float | None


@dataclass(frozen=True)
class StoredCounts:
    """The "counts" of a stored point, summed over all `repeats`. The fields' names are its keys."""

    true_positives: float
    false_positives: float
    positives: float
    negatives: float
    repeats: int
    # The factor, within rounding of 1, that turns sums of weights into true counts.
    scale: float


@dataclass(frozen=True)
class StoredPoint:
    """All that is stored of an operating point."""

    threshold: float
    direction: str
    origin: Origin
    costs: StoredCosts
    counts: StoredCounts
    # These keys are left out where they are None.
    profit: float | None = None
    profit_rows: int | None = None


def write(point: StoredPoint) -> dict[str, Any]:
    """Return the point as strict JSON values."""
    origin = point.origin
    profit = {"profit": point.profit, "profit_rows": point.profit_rows}
    follow_up = {}
    if origin.event is not None:
        follow_up["follow_up"] = {"event": origin.event, "caveats": list(origin.caveats)}
    return {
        "format": FORMAT,
        "version": VERSION,
        "threshold": threshold_as_json(point.threshold),
        "direction": point.direction,
        "classifier": origin.classifier,
        "target": label_as_json(origin.target),
        "other_class": label_as_json(origin.other),
        "scores": {
            "estimator": origin.estimator,
            "response_method": origin.response_method,
            "from_0_to_1": bool(origin.from_0_to_1),
            "from_logits": origin.from_logits,
            "default_threshold": threshold_as_json(origin.default_threshold),
            "cross_validated": origin.cross_validated,
            "fold": label_as_json(origin.fold),
            "grades": list(origin.grades),
        },
        "costs": asdict(point.costs),
        "counts": asdict(point.counts),
        **{key: value for key, value in profit.items() if value is not None},
        **follow_up,
        "chosen_by": None if origin.tuning is None else origin.tuning.to_dict(),
    }


def read(stored: Mapping[str, Any]) -> StoredPoint:
    """Return the point that `write` stored, or raise a ValueError that names the faulty entry."""
    _check_format(stored)
    entries = Entries(stored)
    return StoredPoint(
        origin=_read_origin(entries),
        counts=_read_counts(entries.section("counts")),
        costs=_read_costs(entries.section("costs")),
        threshold=entries.threshold("threshold"),
        direction=entries.text("direction", "higher", "lower"),
        profit=entries.amount("profit") if "profit" in stored else None,
        profit_rows=round(entries.number("profit_rows")) if "profit_rows" in stored else None,
    )


def _check_format(stored: object) -> None:
    if not isinstance(stored, Mapping):
        raise ValueError(
            f"from_dict takes the dict that to_dict() returned, not {type(stored).__name__}. "
            "Read a file with json.load first, and text with json.loads."
        )
    if stored.get("format") != FORMAT:
        raise ValueError(
            f"This is not a stored point: its 'format' is not {FORMAT!r}. Pass what "
            "point.to_dict() returned. Settings go to rw.explore(results, **settings)."
        )
    version = Entries(stored).count("version")
    if version > VERSION:
        raise ValueError(
            f"The point is stored in version {version} of its format, and this rocwidgets reads "
            f"up to version {VERSION}. Upgrade it: pip install --upgrade rocwidgets."
        )


def _read_origin(entries: Entries) -> Origin:
    scores = entries.section("scores")
    has_default = not scores.is_null("default_threshold")
    has_tuning = not entries.is_null("chosen_by")
    follow_up = entries.section("follow_up") if "follow_up" in entries.stored else None
    return Origin(
        classifier=entries.optional_text("classifier"),
        target=entries.label("target"),
        other=entries.label("other_class"),
        estimator=scores.optional_text("estimator"),
        response_method=scores.optional_text("response_method"),
        from_0_to_1=scores.flag("from_0_to_1"),
        from_logits=scores.flag("from_logits"),
        default_threshold=scores.threshold("default_threshold") if has_default else None,
        cross_validated=scores.flag("cross_validated"),
        fold=scores.label("fold"),
        grades=scores.texts("grades"),
        event=None if follow_up is None else follow_up.text("event"),
        caveats=() if follow_up is None else follow_up.texts("caveats"),
        tuning=Tuning.from_dict(entries.section("chosen_by").stored) if has_tuning else None,
    )


def _read_counts(counts: Entries) -> StoredCounts:
    positives = float(counts.number("positives"))
    negatives = float(counts.number("negatives"))
    return StoredCounts(
        true_positives=float(counts.number("true_positives", highest=positives)),
        false_positives=float(counts.number("false_positives", highest=negatives)),
        positives=positives,
        negatives=negatives,
        repeats=counts.count("repeats"),
        scale=float(counts.positive("scale")),
    )


def _read_costs(costs: Entries) -> StoredCosts:
    return StoredCosts(
        fp_cost=costs.positive("fp_cost"),
        fn_cost=costs.positive("fn_cost"),
        prior=costs.optional_number("prior", highest=1),
    )
