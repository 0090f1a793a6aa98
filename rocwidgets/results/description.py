"""The description of what was counted, which every output takes from here."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape

from rocwidgets.inference.sampling import real_rows
from rocwidgets.sources.cohort_rows import Cohort, lineage
from rocwidgets.sources.follow_up import FollowUp, added_up
from rocwidgets.sources.provenance import LeftOut
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.source import Source
from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import joined, listing, plural

_MOST_LISTED = 8
_MOST_UNUSED_LISTED = 40


@dataclass(frozen=True, repr=False, kw_only=True)
class Description:
    """What was read, left out and counted. `str()` gives it in a few sentences.

    Attributes
    ----------
    origin : str
        Where the rows came from.
    rows_read : int
        How many rows were passed in.
    left_out : tuple of LeftOut
        The rows that were not counted, with the reasons.
    cases : int
        How many cases were counted. A row with `counts` is that many, and a case that was scored
        several times is one.
    classes : dict
        The number of cases with each label.
    known : dict
        For each label of multilabel data that is not known in every case, in how many it is.
    target : label or None
        The positive class, or None where each class is taken in turn.
    follow_up : FollowUp or None
        For patients who were followed over time, the labels' meanings and what was observed by
        each horizon. `classes` then has the events that were observed.
    clusters : int or None
        How many patients, speakers or other clusters the cases belong to.
    multilabel : bool
        Whether a case may have several labels.
    folds : int
        The number of cross-validation folds, or 0.
    repeated : bool
        Whether a case may have been scored more than once.
    weighted : bool
        Whether rates and areas use sampling weights.
    roles : dict
        The columns of each role, under the name of its argument.
    unused : dict
        The columns without a role, with their values where these are few.
    cohorts : dict
        The number of cases in each cohort.
    parts : dict
        The description of each cohort, where they were opened one by one.
    notes : tuple of str
        The same as `Results.notes`.

    Examples
    --------
    >>> description = rw.Results([0, 0, 1, -1], [0.1, 0.4, 0.8, 0.5], ignore=[-1]).description
    >>> print(description)
    Read 4 rows from arrays. Left out 1 row labelled -1.
    Counted 3 cases: 1 positive (label 1) and 2 negative (label 0).
    """

    origin: str
    rows_read: int
    left_out: tuple[LeftOut, ...]
    cases: int
    classes: Mapping[Hashable, int]
    target: Hashable
    multilabel: bool = False
    known: Mapping[Hashable, int] = field(default_factory=dict)
    follow_up: FollowUp | None = None
    clusters: int | None = None
    folds: int = 0
    repeated: bool = False
    weighted: bool = False
    roles: Mapping[str, tuple[Hashable, ...]] = field(default_factory=dict)
    unused: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    cohorts: Mapping[str, int] = field(default_factory=dict)
    parts: Mapping[str, Description] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def with_target(self, target: Hashable) -> Description:
        """Return the description with another class as the positive one."""
        parts = {name: part.with_target(target) for name, part in self.parts.items()}
        return replace(self, target=target, parts=parts)

    def for_sharing(self) -> Description:
        """Return the description without the values of unused columns, which may be private."""
        parts = {name: part.for_sharing() for name, part in self.parts.items()}
        return replace(self, unused=dict.fromkeys(self.unused, ()), parts=parts)

    @property
    def headline(self) -> str:
        """The numbers of cases, positives and rows left out, in one line."""
        left_out_here = 0
        if self.target is not None and self.follow_up is not None:
            left_out_here = self.follow_up.left_out[self.target]
        line = plural(self.cases - left_out_here, self._noun)
        if self.clusters is not None:
            line += f" in {plural(self.clusters, 'cluster')}"
        if self.target is not None and self.follow_up is not None:
            outcomes = self.follow_up.outcomes[self.target]
            line += f", {outcomes.events:,} with the {self.follow_up.event_by(self.target)}"
            line += f", {outcomes.censored:,} censored"
        elif self.target is not None:
            line += f", {self.classes.get(self.target, 0):,} positive ({self.target})"
        if self.target in self.known:
            line += f" of {self.known[self.target]:,} known"
        rows_left_out = left_out_here + sum(group.rows for group in self.left_out)
        if rows_left_out:
            line += f"; {plural(rows_left_out, 'row')} left out"
        return line

    @property
    def paragraphs(self) -> tuple[str, ...]:
        """The whole description, a topic at a time, and then the notes."""
        if self.parts:
            return tuple(
                f"{name}: {' '.join(part.paragraphs)}" for name, part in self.parts.items()
            )
        topics = (
            self._sentences_on_reading(),
            self._sentences_on_counting(),
            self._sentences_on_columns(),
        )
        paragraphs = [" ".join(sentences) for sentences in topics if sentences]
        return (*paragraphs, *self.notes)

    def __str__(self) -> str:
        return "\n".join(self.paragraphs)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in self.paragraphs)

    @property
    def _noun(self) -> str:
        return "case" if self.follow_up is None else "patient"

    def _sentences_on_reading(self) -> list[str]:
        sentences = [f"Read {plural(self.rows_read, 'row')} from {self.origin}."]
        if self.left_out:
            reasons = [f"{plural(rows, 'row')} {reason}" for rows, reason in self.left_out]
            sentences.append(f"Left out {joined(reasons, _MOST_LISTED)}.")
        return sentences

    def _sentences_on_counting(self) -> list[str]:
        if self.follow_up is None:
            sentences = [f"Counted {plural(self.cases, 'case')}{self._clause_on_labels()}."]
        else:
            sentences = self._sentences_on_follow_up(self.follow_up)
        if self.clusters is not None:
            columns = self.roles.get("clusters")
            named_by = f", one for each {listing(columns)}" if columns else ""
            sentences.append(f"They belong to {plural(self.clusters, 'cluster')}{named_by}.")
        if self.repeated:
            sentences.append("A case that was scored more than once counts once.")
        if self.folds:
            sentences.append(f"The scores come from {plural(self.folds, 'fold')}.")
        if self.weighted:
            sentences.append("Rates and areas use sampling weights.")
        if self.cohorts:
            sizes = [f"{name} ({cases:,})" for name, cases in self.cohorts.items()]
            sentences.append(f"The cohorts are {joined(sizes, _MOST_LISTED)}.")
        return sentences

    def _sentences_on_follow_up(self, follow_up: FollowUp) -> list[str]:
        events = " or ".join(map(repr, follow_up.events))
        sentences = [
            f"Counted {plural(self.cases, 'patient')}.",
            f"The event is labelled {events}, and {follow_up.censored!r} means censored.",
        ]
        if follow_up.competing:
            sentences.append(
                f"Any other label ({listing(follow_up.competing, _MOST_LISTED)}) is a competing "
                "event, which makes a patient negative."
            )
        listed = follow_up.horizons[:_MOST_LISTED]
        for horizon, outcomes in follow_up.outcomes.items():
            if horizon in listed or horizon == self.target:
                sentences.append(
                    f"By the horizon {follow_up.name(horizon)}: {follow_up.observed(horizon)} and "
                    f"{outcomes.followed:,} followed beyond it."
                )
                if follow_up.left_out[horizon]:
                    sentences.append(follow_up.left_out_words(horizon))
        if any(outcomes.censored for outcomes in follow_up.outcomes.values()):
            within = " within each cohort" if self.cohorts else ""
            sentences.append(
                f"Patients are weighted by the Kaplan-Meier curve of censoring{within}, so counts "
                "are estimates. That assumes that censoring does not depend on the score."
            )
        return sentences

    def _clause_on_labels(self) -> str:
        """Return the end of the sentence "Counted 3 cases", which gives the classes' sizes."""
        present = {label: cases for label, cases in self.classes.items() if cases}
        if not present:
            return ""
        if self.multilabel:
            sizes = [
                f"{cases:,} of {self.known.get(label, self.cases):,} labelled {label!r}"
                for label, cases in present.items()
            ]
            listed = joined(sizes, _MOST_LISTED) if self.known else _class_sizes(present)
            return f", each of which may have several labels: {listed}"
        if self.target is None:
            return f": {_class_sizes(present)}"
        positives = present.pop(self.target, 0)
        positive = f"{positives:,} positive (label {self.target!r})"
        negative = f"{sum(present.values()):,} negative"
        if len(present) == 1:
            negative += f" (label {listing(present)})"
        elif present:
            negative += f" ({_class_sizes(present)})"
        return f": {positive} and {negative}"

    def _sentences_on_columns(self) -> list[str]:
        sentences = []
        if self.roles:
            roles = [f"{role} {listing(names, _MOST_LISTED)}" for role, names in self.roles.items()]
            sentences.append(f"Columns: {'; '.join(roles)}.")
        if self.unused:
            columns = [
                f"{name!r} ({listing(values)})" if values else repr(name)
                for name, values in self.unused.items()
            ]
            sentences.append(f"Not used: {joined(columns, _MOST_UNUSED_LISTED)}.")
        return sentences


def _class_sizes(classes: Mapping[Hashable, int]) -> str:
    sizes = [f"{cases:,} labelled {label!r}" for label, cases in classes.items()]
    return joined(sizes, _MOST_LISTED)


def describe(source: Source, notes: tuple[str, ...] = ()) -> Description:
    """Describe the rows of `source`. A cohort also tells how the whole data was read."""
    outline = source.outline
    provenance = source.provenance.leaving_out(_dropped(source), "with missing values")
    cases = _count_cases(source)
    if isinstance(source, Cohort):
        provenance = provenance.leaving_out(_rows_in_other_cohorts(source), "of other cohorts")
    clusters = None
    repeated = False
    weighted = outline.sampling == "weighted" and outline.follow_up is None
    if isinstance(source, RowSource):
        rows = source.rows
        if rows.clusters is not None:
            clusters = len(rows.clusters.values)
        repeated = rows.times_scored is not None
        weighted = weighted or rows.sample_weight is not None
    return Description(
        origin=provenance.origin,
        rows_read=provenance.rows_read,
        left_out=provenance.left_out,
        cases=cases,
        classes=_cases_by_class(source),
        target=outline.pos_label,
        multilabel=outline.multilabel_weight is not None and outline.follow_up is None,
        follow_up=outline.follow_up,
        known=_partly_known(source, cases),
        clusters=clusters,
        folds=len(outline.folds),
        repeated=repeated,
        weighted=weighted,
        roles=provenance.roles,
        unused=provenance.unused,
        notes=notes,
    )


def describe_split(whole: Description, cohorts: Mapping[Hashable, Source]) -> Description:
    """Describe cohorts that were split from the rows that `whole` describes."""
    sizes = {cohort_name(key): _count_cases(source) for key, source in cohorts.items()}
    return replace(whole, cohorts=sizes)


def describe_separate(cohorts: Mapping[Hashable, Description]) -> Description:
    """Describe cohorts that were opened one by one."""
    parts = {cohort_name(key): description for key, description in cohorts.items()}
    descriptions = list(parts.values())
    first = descriptions[0]
    classes = {}
    known = {}
    for label in first.classes:
        classes[label] = sum(part.classes.get(label, 0) for part in descriptions)
        if any(label in part.known for part in descriptions):
            known[label] = sum(part.known.get(label, part.cases) for part in descriptions)
    return Description(
        origin="separate results",
        rows_read=sum(part.rows_read for part in descriptions),
        left_out=tuple(group for part in descriptions for group in part.left_out),
        cases=sum(part.cases for part in descriptions),
        classes=classes,
        target=first.target,
        multilabel=first.multilabel,
        known=known,
        follow_up=added_up([part.follow_up for part in descriptions if part.follow_up]),
        cohorts={name: part.cases for name, part in parts.items()},
        parts=parts,
        notes=notes_of_cohorts({name: part.notes for name, part in parts.items()}),
    )


def notes_of_cohorts(notes: Mapping[Hashable, Sequence[str]]) -> tuple[str, ...]:
    """Return the notes that all cohorts have, once, and then the others after their cohort."""
    first = next(iter(notes.values()))
    shared = [note for note in first if all(note in own for own in notes.values())]
    named = [
        f"{cohort_name(cohort)}: {note}"
        for cohort, own in notes.items()
        for note in own
        if note not in shared
    ]
    return (*shared, *named)


def _count_cases(source: Source) -> int:
    """Count the cases, where a counted row is many and a repeated case is one."""
    if source.outline.multilabel_weight is None:
        return sum(_cases_by_class(source).values())
    cases = source.rows.cases_per_row
    return source.outline.size if cases is None else round(cases.sum())


def _partly_known(source: Source, cases: int) -> dict[Hashable, int]:
    """Return in how many cases each label is known, for those that are not known in all."""
    if source.outline.known_weights is None or source.outline.follow_up is not None:
        return {}
    known = {label: sum(real_rows(source, label)) for label in source.outline.classes}
    return {label: count for label, count in known.items() if count < cases}


def _cases_by_class(source: Source) -> dict[Hashable, int]:
    outline = source.outline
    if outline.follow_up is not None:
        return {horizon: each.events for horizon, each in outline.follow_up.outcomes.items()}
    if outline.multilabel_weight is not None or not isinstance(source, RowSource):
        return {label: real_rows(source, label)[0] for label in outline.classes}
    if outline.sampling == "plain":
        sizes = outline.class_weights
    else:
        sizes = source.rows.class_weights(source.rows.cases_per_row)
    return {label: round(size) for label, size in zip(outline.classes, sizes.tolist(), strict=True)}


def _dropped(source: Source) -> int:
    return lineage(source)[-1].outline.dropped


def _rows_in_other_cohorts(source: Source) -> int:
    return lineage(source)[-1].outline.size - source.outline.size
