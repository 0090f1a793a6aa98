"""Some of the cohorts, as if the rows of the others had never been passed in."""

from collections.abc import Collection, Hashable
from dataclasses import replace

from rocwidgets.results.results import Cohorts, Results, source_of
from rocwidgets.sources.binned import BinSource
from rocwidgets.sources.cohort_rows import Cohort, split_rows
from rocwidgets.sources.source import RowSource, Source


def only_cohorts(cohorts: Cohorts, keys: Collection[Hashable], reason: str) -> Cohorts:
    """Return the cohorts with these `keys`, whose totals and pooled rows hold no other row.

    `reason` says in the description why the others are left out. It completes "12 rows ...".
    """
    if cohorts._whole is None:
        return Cohorts({key: results for key, results in cohorts.items() if key in keys})
    whole = source_of(cohorts._whole)
    cohort = source_of(next(iter(cohorts.values())))
    assert isinstance(cohort, Cohort)
    # Rows without a cohort were dropped from the whole.
    column = cohort.column[cohort.column.codes >= 0]
    wanted = column.among(list(keys))
    rows_left_out = sum(source_of(cohorts[key]).outline.size for key in cohorts if key not in keys)
    provenance = replace(whole.provenance, left_out=cohorts._whole.description.left_out)
    provenance = provenance.leaving_out(rows_left_out, reason)
    source: Source
    if isinstance(whole, BinSource):
        source = whole.where(wanted, provenance)
        parts = source.cohorts()
    else:
        source = RowSource(replace(whole.rows.where(wanted), dropped=0, provenance=provenance))
        parts = split_rows(source, column.where(wanted))
    rest: Results = Cohorts._unwarned(source)
    doubts = [note for note in cohorts.notes if note not in whole.remarks()]
    vars(rest)["_notes"] = (*doubts, *source.remarks())
    return Cohorts._within(rest, parts)
