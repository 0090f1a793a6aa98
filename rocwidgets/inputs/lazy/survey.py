"""The first pass over a lazy frame, which puts it through the checks of rows in memory.

The engine groups the rows that no check can tell apart. One stand-in for each group then goes
through `checked_rows`, so the rules and their messages are those of any other input.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from operator import add, or_
from typing import Any

import narwhals as nw
import numpy as np

from rocwidgets.inputs.arrays.by_column import as_cohorts, combinations_of
from rocwidgets.inputs.arrays.checks import as_folds, checked_rows
from rocwidgets.inputs.arrays.columns import LARGEST_EXACT_INTEGER, rounded_integers
from rocwidgets.inputs.arrays.labels import as_labels
from rocwidgets.inputs.arrays.locations import Naming
from rocwidgets.inputs.arrays.scores import Response, scores_argument
from rocwidgets.inputs.arrays.third_labels import ignored_among
from rocwidgets.inputs.lazy.expressions import column, combined, is_missing
from rocwidgets.inputs.tabular.roles import Roles, ScoreColumns
from rocwidgets.inputs.tabular.table import InputTable, describe_column
from rocwidgets.sources.binned import Groups
from rocwidgets.sources.categories import Categories
from rocwidgets.sources.problems import MAX_FOLDS
from rocwidgets.sources.provenance import Provenance
from rocwidgets.support.arrays import Bools, Floats
from rocwidgets.text.formatting import listing, plural

_WEIGHTS = ("sample_weight", "counts")


@dataclass(frozen=True)
class _GroupNaming(Naming):
    """Counts the rows that the stand-ins stand for."""

    sizes: Any = None
    # For each classifier's argument, how many rows of each group lack its scores.
    gaps: Any = None

    def count(self, argument: str, where: Bools) -> int:
        return int(self.gaps.get(argument, self.sizes)[where].sum())

    def rows(self, argument: str, where: Bools) -> str:
        return plural(self.count(argument, where), "row")


@dataclass(frozen=True, eq=False)
class Checked:
    """A lazy frame that passed the checks."""

    # Only the rows that count, in columns "y_true", "folds", "weight" and those named below.
    frame: nw.LazyFrame[Any]
    scores: Mapping[Any, str]
    by: tuple[str, ...]
    groups: Groups
    # For each class that has rows, the cells of "y_true" that stand for it.
    spellings: Mapping[Hashable, list[Any]]
    provenance: Provenance


class Survey:
    """The groups of a lazy frame's rows."""

    def __init__(self, frame: nw.LazyFrame[Any], roles: Roles, first: nw.DataFrame[Any]) -> None:
        self.roles = roles
        # The user's column for each argument of `checked_rows`, which is also its name in queries.
        self._shared = {argument: names[0] for argument, names in roles.shared.items()}
        self._shared.pop("cohorts", None)
        # A row without an identifier is a case of its own, unless the clusters were named.
        if "clusters" not in roles.named:
            self._shared.pop("clusters", None)
        self._by = {f"by{position}": name for position, name in enumerate(roles.by)}
        self._shared |= self._by
        self._scores = {
            name: f"score{position}" for position, name in enumerate(dict.fromkeys(roles.scores))
        }
        self._weights = [argument for argument in _WEIGHTS if argument in self._shared]
        self._names = [
            argument for argument in ("y_true", "folds", *self._by) if argument in self._shared
        ]
        self._schema = frame.collect_schema()
        for argument in self._names:
            self._categories(first.get_column(self._shared[argument]), argument)
        numbers = {alias: name for name, alias in self._scores.items()}
        numbers |= {argument: self._shared[argument] for argument in self._weights}
        columns = {alias: self._numbers(frame, name) for alias, name in numbers.items()}
        columns |= {
            argument: column(frame, name)
            for argument, name in self._shared.items()
            if argument not in columns
        }
        self._frame = frame.select(**columns)
        self._columns = {**self._shared, **numbers}

    def _numbers(self, frame: nw.LazyFrame[Any], name: Any) -> nw.Expr:
        dtype = self._schema[name]
        if not (dtype.is_numeric() or dtype == nw.Boolean):
            raise TypeError(
                f"{describe_column(name)} must hold real numbers, not {dtype}. Convert it, or "
                "collect the frame if it holds ratings, vectors or limits such as '<0.01'."
            )
        return column(frame, name).cast(nw.Float64)

    def _categories(self, values: nw.Series[Any], argument: str) -> Categories:
        name = self._shared[argument]
        table = InputTable(values.alias(name).to_frame().to_native())
        coders: dict[str, Any] = {"y_true": as_labels, "folds": as_folds}
        categories = table.categories(name, coders.get(argument, as_cohorts))
        if argument == "folds" and len(categories.values) > MAX_FOLDS:
            raise ValueError(
                f"{describe_column(name)} has more than {MAX_FOLDS:,} distinct values, which is "
                "the limit for the folds of a lazy frame. Was a row ID given as the fold? "
                "Pass fold=False to treat all rows as one test."
            )
        return categories

    def _missing(self, alias: str) -> nw.Expr:
        return is_missing(nw.col(alias), self._schema[self._columns[alias]])

    def _lacks_any(self, scores: Iterable[Any]) -> nw.Expr:
        return combined(or_, [self._missing(self._scores[name]) for name in scores])

    @property
    def _weight(self) -> nw.Expr:
        weight, *others = map(nw.col, self._weights)
        return weight * others[0] if others else weight

    def _kind_of_weight(self, argument: str) -> nw.Expr:
        """Return a number that is equal for weights which the checks treat alike."""
        weight = nw.col(argument)
        traits = [weight < 0, weight == 0, weight.abs() == np.inf, weight.floor() < weight]
        bits = [trait.cast(nw.Float64) * 2**position for position, trait in enumerate(traits)]
        return nw.when(self._missing(argument)).then(-1.0).otherwise(combined(add, bits))

    def _groups(self) -> nw.DataFrame[Any]:
        """Return a row for each group, with its size and the sums and extremes that are checked."""
        # One flag for all scores, since a flag for each could make 2**n groups.
        keys = {"incomplete": self._lacks_any(self._scores)}
        summed = {
            f"gaps{position}": self._lacks_any(scores.columns).cast(nw.Int32)
            for position, scores in enumerate(self.roles.classifiers.values())
        }
        highest = {
            f"size_{alias}": nw.col(alias).abs()
            for name, alias in self._scores.items()
            if self._schema[name].is_integer()
        }
        for argument in self._weights:
            keys[f"kind_{argument}"] = self._kind_of_weight(argument)
            highest[argument] = nw.col(argument)
            summed["weight"] = self._weight
        if "counts" in self._shared:
            summed["copies"] = nw.col("counts")
        if "clusters" in self._shared:
            keys["no_cluster"] = self._missing("clusters")
        for position, scores in enumerate(self.roles.classifiers.values()):
            if scores.classes is None and len(scores.columns) > 1:
                parts = [nw.col(self._scores[name]) for name in scores.columns]
                highest[f"excess{position}"] = (combined(add, parts) - 1).abs()
                is_negative = combined(or_, [part < 0 for part in parts])
                highest[f"negative{position}"] = is_negative.cast(nw.Float64)
        return (
            self._frame.select(*self._names, **keys, **summed, **highest)
            .group_by(*self._names, *keys)
            .agg(nw.len().alias("rows"), *map(nw.sum, summed), *map(nw.max, highest))
            .collect()
        )

    def check(self, options: Mapping[str, Any]) -> Checked:
        """Apply the checks, with these `options` of `Results`."""
        groups = self._groups()
        self._refuse_rounded_scores(groups)
        sizes = groups["rows"].to_numpy().astype(np.int64)
        shared = self._stand_in_columns(groups)
        responses = {}
        gaps = {}
        for position, (name, scores) in enumerate(self.roles.classifiers.items()):
            table = self._stand_in_scores(groups, position, scores)
            responses[name] = Response(table, scores.classes)
            gaps[scores_argument(name)] = floats(groups[f"gaps{position}"])
        names = self.roles.names_in_messages(self.roles.classifiers)
        naming = _GroupNaming(names, sizes=sizes, gaps=gaps)
        rows = checked_rows(y_score=responses, naming=naming, **shared, **options)

        ignored = ignored_among(shared["y_true"].values, options["ignore"], names["y_true"])
        is_ignored = shared["y_true"].among(ignored)
        is_unwanted = is_ignored.copy()
        for argument in self._weights:
            is_unwanted |= shared[argument] == 0
        provenance = (
            Provenance(
                "a lazy frame",
                rows_read=int(sizes.sum()),
                notes=rows.provenance.notes,
                joined_labels=rows.provenance.joined_labels,
            )
            .leaving_out(int(sizes[is_ignored].sum()), f"labelled {listing(ignored)}")
            .leaving_out(int(sizes[is_unwanted & ~is_ignored].sum()), "of weight zero")
        )

        kept = slice(None) if rows.input_positions is None else rows.input_positions
        dropped = int(sizes[~is_unwanted].sum() - sizes[kept].sum())
        weights = floats(groups["weight" if self._weights else "rows"])
        counts = floats(groups["copies" if "counts" in self._shared else "rows"])
        counted = Groups(rows, sizes[kept], weights[kept], counts[kept], dropped)
        spellings: dict[Hashable, list[Any]] = {}
        cells = groups["y_true"][kept].to_list()
        for cell, code in dict.fromkeys(zip(cells, rows.labels.codes.tolist(), strict=True)):
            spellings.setdefault(rows.labels.values[code], []).append(cell)
        frame = self._frame.with_columns(weight=self._weight) if self._weights else self._frame
        if rows.input_positions is not None:
            frame = self._rows_that_count(frame, list(dict.fromkeys(cells)))
        return Checked(frame, self._scores, tuple(self._by), counted, spellings, provenance)

    def _refuse_rounded_scores(self, groups: nw.DataFrame[Any]) -> None:
        for name, alias in self._scores.items():
            if f"size_{alias}" in groups.columns:
                largest = np.nan_to_num(floats(groups[f"size_{alias}"])).max()
                if largest >= LARGEST_EXACT_INTEGER:
                    raise rounded_integers(describe_column(name), int(largest))

    def _rows_that_count(self, frame: nw.LazyFrame[Any], labels: list[Any]) -> nw.LazyFrame[Any]:
        """Return the complete rows that have one of these `labels`, and some weight."""
        frame = frame.filter(~combined(or_, [*map(self._missing, self._columns)]))
        frame = frame.filter(nw.col("y_true").is_in(labels))
        return frame.filter(nw.col("weight") > 0) if self._weights else frame

    def _stand_in_columns(self, groups: nw.DataFrame[Any]) -> dict[str, Any]:
        """Return the arguments of `checked_rows` that all classifiers share, for the groups."""
        shared: dict[str, Any] = {
            argument: self._categories(groups[argument], argument) for argument in self._names
        }
        shared |= {argument: floats(groups[argument]) for argument in self._weights}
        if "clusters" in self._shared:
            # Only whether a cluster is missing is known, and that is the code -1.
            shared["clusters"] = Categories((0,), -groups["no_cluster"].cast(nw.Int8).to_numpy())
        elif self.roles.clusters is not None:
            shared["clusters"] = Categories((0,), np.zeros(len(groups), dtype=np.int8))
        if self._by:
            shared["cohorts"] = combinations_of([shared.pop(alias) for alias in self._by])
        return shared

    def _stand_in_scores(
        self, groups: nw.DataFrame[Any], position: int, scores: ScoreColumns
    ) -> Floats:
        """Return scores that are missing, or fail to be probabilities, where a group's do."""
        table = np.zeros((len(groups), len(scores.columns)))
        if f"excess{position}" in groups.columns:
            table[:, 0] = 1 + np.nan_to_num(floats(groups[f"excess{position}"]), nan=1).clip(0, 1)
            table[:, 1] = np.where(floats(groups[f"negative{position}"]) > 0, -1, 0)
        table[floats(groups[f"gaps{position}"]) > 0] = np.nan
        return table


def floats(values: nw.Series[Any]) -> Floats:
    """Return a collected column as float64, in which NaN means missing."""
    return np.asarray(values.cast(nw.Float64).to_numpy(), dtype=np.float64)
