"""Several sets of rows that the same classifiers scored."""

import copy
from collections.abc import Hashable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, Generic, Self, TypeVar

from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.overlap import remember_parts
from rocwidgets.inputs.arrays import by_column as checks
from rocwidgets.inputs.arrays.training_rows import is_training, marks_training_rows
from rocwidgets.results.description import Description, describe_separate, describe_split
from rocwidgets.results.ways_in import WaysIn
from rocwidgets.sources.binned import BinSource, NoRows
from rocwidgets.sources.categories import plain
from rocwidgets.sources.cohort_rows import Cohort, split_rows
from rocwidgets.sources.kinds import of_one_kind
from rocwidgets.sources.pooling import pool
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.sources.source import RowSource, Source
from rocwidgets.support.caching import PicklesWithoutCaches, cached
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import html_table, listing

Member = TypeVar("Member", bound=WaysIn)


class Where(Enum):
    """`tune_on` where it is not given, since None stands for all rows."""

    DEFAULT = "default"

    def __repr__(self) -> str:
        return "<default>"


class CohortMapping(Mapping[Hashable, Member], PicklesWithoutCaches, Generic[Member]):
    """A read-only mapping of `Results`: other rows, the same classifiers and classes.

    Make it from separate results, with `Results.by`, or with `from_frame`.

    Parameters
    ----------
    results : mapping
        {name: `Results`}. No row may be in two of them.

    Examples
    --------
    >>> development = rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> external = rw.Results([0, 1, 0, 1, 1], [0.2, 0.3, 0.5, 0.6, 0.9])
    >>> cohorts = rw.Cohorts({"development": development, "external": external})
    >>> cohorts["development"].curve().auc
    0.75
    """

    _member: type[Member]
    # The names of the columns that split the rows. There are none for separate results.
    _by: Sequence[Hashable]

    def __init__(self, results: Mapping[Any, Member]) -> None:
        if not isinstance(results, Mapping) or not results:
            raise TypeError("Cohorts needs {name: Results}, with at least one entry.")
        checks.check_cohort_count(len(results), len(results), "The mapping")
        for key, each in results.items():
            if not isinstance(each, self._member):
                raise TypeError(f"Cohort {key!r} is a {type(each).__name__}, not Results.")
        if None in results:
            raise ValueError("A cohort cannot be called None, which stands for all rows.")
        checks.check_cohort_names(results)
        self._results = {plain(key): each for key, each in results.items()}
        checks.check_comparable({key: each._source.outline for key, each in self.items()})
        settled = of_one_kind({key: each._source for key, each in self.items()})
        for key, source in settled.items():
            self._results[key] = copy.copy(self[key])
            vars(self[key])["_source"] = source
        self._whole: Member | None = results._whole if isinstance(results, CohortMapping) else None
        self._by = results._by if isinstance(results, CohortMapping) else ()

    @classmethod
    def _split(cls, whole: Member, values: Any, dropna: bool) -> Self:
        if isinstance(whole._source, BinSource):
            raise NoRows(
                "Results from a lazy frame hold only counts, which cannot be split afterwards. "
                "Use rw.Cohorts.from_frame(frame, by=...)."
            )
        given = whole._source.rows
        column = checks.cohort_of_each_row(given, values)
        rows, column = checks.without_missing(given, column, dropna)
        kept = whole if rows is given else cls._member._of(RowSource(rows))
        return cls._within(kept, split_rows(whole._source, column), checks.column_names(values))

    @classmethod
    def _of(cls, whole: Member) -> Self:
        """The cohorts that a table's `by` columns named."""
        source = whole._source
        by = source.provenance.roles.get("by", (None,))
        if isinstance(source, BinSource):
            return cls._within(whole, source.cohorts(), by)
        assert source.rows.cohorts is not None
        return cls._within(whole, split_rows(source, source.rows.cohorts), by)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
        by: Any,
        label: Any = None,
        scores: Any = None,
        fold: Any = None,
        weight: Any = None,
        model: Any = None,
        id: Any = None,
        counts: Any = None,
        clusters: Any = None,
        sample_weight: Any = None,
        folds: Any = None,
        predicted: Any = None,
        where: Mapping[Any, Any] | None = None,
        pos_label: Hashable | Sequence[Hashable] = None,
        classes: Sequence[Hashable] | None = None,
        ignore: Any = None,
        logits: bool = False,
        multilabel: bool = False,
        direction: str | Mapping[str, str] = "higher",
        kind: str | Mapping[str, str] | None = None,
        dropna: bool = False,
        max_auc_error: float = 1e-4,
    ) -> Self:
        """Take cohorts from a table. A lazy frame is counted for all of them in the same passes.

        Parameters
        ----------
        by
            The column that names each row's cohort. Several give their combinations, as tuples.
            The other parameters are those of `Results.from_frame`.

        Examples
        --------
        >>> import pandas as pd
        >>> frame = pd.DataFrame({"label": [0, 1, 0, 1], "svm": [0.1, 0.4, 0.8, 0.5]})
        >>> list(rw.Cohorts.from_frame(frame.assign(site=list("aabb")), by="site"))
        ['a', 'b']
        """
        arguments = {name: value for name, value in locals().items() if name != "cls"}
        if not isinstance(by, str | int | list | tuple) or by is False or by in ([], ()):
            raise TypeError("by must name a column, or several. For values, use Results.by.")
        return cls._of(cls._member._from_frame(arguments))

    @classmethod
    def _within(
        cls, whole: Member, sources: Mapping[Hashable, Source], by: Sequence[Hashable] = ()
    ) -> Self:
        checks.check_cohort_names(sources)
        cohorts = cls.__new__(cls)
        cohorts._results = {key: cls._unwarned(source) for key, source in sources.items()}
        cohorts._whole = whole
        # They differ where rows without a cohort were dropped.
        cut_from = {source.whole for source in sources.values() if isinstance(source, Cohort)}
        for source in cut_from | {whole._source}:
            remember_parts(source, sources.values())
        cohorts._by = by
        return cohorts

    @classmethod
    def _unwarned(cls, source: Source) -> Member:
        """Results of rows whose doubts have been warned of already."""
        results = cls._member.__new__(cls._member)
        vars(results).update(_source=source, _notes=source.provenance.notes + source.remarks())
        return results

    def __getitem__(self, cohort: Hashable) -> Member:
        if cohort not in self._results:
            raise KeyError(f"There is no cohort {cohort!r}: choose from {listing(self)}.")
        return self._results[cohort]

    def _key(self, cohort: Hashable) -> Hashable:
        """An argument that names a cohort, as the keys spell it."""
        if not isinstance(cohort, Hashable) or cohort not in self._results:
            raise ValueError(f"There is no cohort {cohort!r}: choose from {listing(self)}.")
        return next(key for key in self if key == cohort)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    @property
    def _first(self) -> Member:
        return next(iter(self._results.values()))

    @property
    def classifiers(self) -> tuple[str, ...]:
        """The classifiers' names."""
        return self._first.classifiers

    @property
    def kinds(self) -> dict[str, str]:
        """What each classifier's scores are taken to be: "probability", "llr" or "score"."""
        return self._first.kinds

    @property
    def classes(self) -> tuple[Hashable, ...]:
        """The classes, also those that some cohort lacks."""
        return self._first.classes

    @property
    def pos_label(self) -> Hashable:
        """The target where none is named; None if there is no evident one."""
        return self._first.pos_label

    @property
    def targets(self) -> tuple[Hashable, ...]:
        """The classes for which every cohort has the same kind of score."""
        return _targets(self)

    @property
    def dropped(self) -> int:
        """How many rows `dropna` dropped."""
        return sum(each.dropped for each in ([self._whole] if self._whole else self.values()))

    @property
    def notes(self) -> tuple[str, ...]:
        """What was warned of when the data was opened, and whether the scores are binned."""
        if self._whole is not None:
            return self._whole.notes
        return tuple(f"{cohort_name(k)}: {note}" for k, each in self.items() for note in each.notes)

    @property
    def description(self) -> Description:
        """What was read, left out and counted, with the columns' roles and the `notes`."""
        if self._whole is None:
            return describe_separate({key: each.description for key, each in self.items()})
        sources = {key: each._source for key, each in self.items()}
        return describe_split(self._whole.description, sources)

    def __repr__(self) -> str:
        return f"Cohorts of {listing(self.classifiers)}\n{self.description}"

    def _repr_html_(self) -> str:
        rows = [("Cohorts", listing(self)), ("Classifiers", listing(self.classifiers))]
        return html_table(rows) + self.description._repr_html_()

    @property
    def pooled(self) -> Member:
        """All rows together, without the folds of separate results.

        Raises
        ------
        ValueError
            For separate results that are lazy, share rows, or of which only some have weights.
        """
        return pooled(self)


@cached(1)
def _targets(cohorts: CohortMapping[Any], /) -> tuple[Hashable, ...]:
    return checks.shared_targets([each._source.outline for each in cohorts.values()])


def cases_of(cohorts: CohortMapping[Any], classifier: Any, target: Any) -> dict[Hashable, Case]:
    """The case that a user's arguments name, in each cohort."""
    name = cohorts._first._source.outline.check_classifier(classifier)
    label, targets = cohorts.pos_label if target is None else plain(target), cohorts.targets
    if label not in targets:
        problem = "Name a target" if label is None else f"Not every cohort has scores for {label!r}"
        raise ValueError(f"{problem}: choose from {listing(targets)}.")
    label = targets[targets.index(label)]
    return {key: Case(each._source, name, label) for key, each in cohorts.items()}


def pooled(cohorts: CohortMapping[Member]) -> Member:
    """All rows together. It raises a ValueError where separate results cannot be pooled."""
    return cohorts._whole or _pooled(cohorts)


@cached(1)
def _pooled(cohorts: CohortMapping[Member], /) -> Member:
    sources = {key: each._source for key, each in cohorts.items()}
    together = pool(sources)
    remember_parts(together, sources.values())
    return cohorts._unwarned(together)


def opening_tune_on(cohorts: CohortMapping[Any]) -> Hashable:
    """Return the cohort on which a rule chooses at first, where a control shows that choice.

    It is the first of separate results. Rows that were split are taken together (None), unless
    the model was trained on some of them.
    """
    if cohorts._whole is None:
        return next(iter(cohorts))
    if not _split_by_training(cohorts):
        return None
    training = [key for key in cohorts if any(map(is_training, _parts(key)))]
    return training[0] if training else next(iter(cohorts))


def default_tune_on(cohorts: CohortMapping[Any]) -> Hashable:
    """Return the cohort on which a rule chooses unless told, or ask if that is not evident."""
    if _split_by_training(cohorts):
        raise Question(
            f"The cohorts {listing(cohorts, 4)} seem to be training rows beside others, so it is "
            "not evident which should choose the threshold.",
            Cure("tune_on", "to name the cohort that chooses"),
            Cure("tune_on", "to choose on all of them together", "None"),
            values=cohorts,
        )
    return opening_tune_on(cohorts)


def _split_by_training(cohorts: CohortMapping[Any]) -> bool:
    """Return whether one of the columns that gave the cohorts marks training rows."""
    values_of_columns = zip(*map(_parts, cohorts), strict=False)
    return any(
        marks_training_rows(column, list(set(values)))
        for column, values in zip(cohorts._by, values_of_columns, strict=False)
    )


def _parts(key: Hashable) -> tuple[Hashable, ...]:
    return key if isinstance(key, tuple) else (key,)
