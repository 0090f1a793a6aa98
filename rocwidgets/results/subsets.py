"""Some of the cohorts, as if the rows of the others had never been passed in."""

from collections.abc import Collection, Hashable
from dataclasses import replace

from rocwidgets.inputs.arrays.notes import notes_on_follow_up
from rocwidgets.results.results import Cohorts, Results
from rocwidgets.sources.binned import BinSource
from rocwidgets.sources.cohort_rows import Cohort, split_rows
from rocwidgets.sources.row_source import RowSource
from rocwidgets.sources.source import Source


def only_cohorts(cohorts: Cohorts, keys: Collection[Hashable], reason: str) -> Cohorts:
    """Return the cohorts with these `keys`, whose totals and pooled rows hold no other row.

    `reason` says in the description why the others are left out. It completes "12 rows ...".
    """
    if cohorts._whole is None:
        return Cohorts({key: results for key, results in cohorts.items() if key in keys})
    whole = cohorts._whole._source
    first_cohort = cohorts._first._source
    assert isinstance(first_cohort, Cohort)
    # Rows without a cohort were dropped from the whole.
    column = first_cohort.column[first_cohort.column.codes >= 0]
    is_kept = column.among(list(keys))

    left_out = [source for key, source in cohorts._sources.items() if key not in keys]
    provenance = replace(whole.provenance, left_out=cohorts._whole.description.left_out)
    provenance = provenance.leaving_out(sum(source.outline.size for source in left_out), reason)

    source: Source
    if isinstance(whole, BinSource):
        source = whole.where(is_kept, provenance)
        parts = source.cohorts()
    else:
        source = RowSource(replace(whole.rows.where(is_kept), dropped=0, provenance=provenance))
        parts = split_rows(source, column.where(is_kept))

    kept_results = Results._without_warnings(source)
    # The other notes still apply, but these must tell of no row that is left out.
    outdated = _notes_that_count_rows(whole)
    other_notes = [note for note in cohorts.notes if note not in outdated]
    kept_results._notes = (*other_notes, *_notes_that_count_rows(source))
    return Cohorts._from_parts(kept_results, parts)


def _notes_that_count_rows(source: Source) -> list[str]:
    return [*notes_on_follow_up(source), *source.remarks()]
