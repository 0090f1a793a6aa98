"""Keep the rows that `where` asks for."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from operator import and_
from typing import Any

import narwhals as nw

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.name_matching import LabelNames, tidy
from rocwidgets.inputs.tabular.evidence import Evidence
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing


def is_kept(evidence: Evidence, where: Mapping[Any, Any]) -> nw.Expr:
    """Return True at the rows that have one of the wanted values in each column."""
    conditions = [
        evidence.column(name).is_in(_wanted_cells(evidence, name, wanted)).fill_null(False)
        for name, wanted in where.items()
    ]
    return reduce(and_, conditions)


def _wanted_cells(evidence: Evidence, name: Any, wanted: Any) -> list[Any]:
    """Return the `wanted` values as the column writes them: with stray spaces, or as codes."""
    distinct = evidence.grouped(name).lazy().collect()["key0"].alias(name)
    cells = distinct.to_list()
    # A file may have names for its codes.
    shown = replace(evidence.sample, frame=distinct.to_frame().to_native())
    names = shown.categories(name, as_categories)
    spellings: dict[Any, list[Any]] = {}
    for cell, code in zip(cells, names.codes.tolist(), strict=True):
        if code >= 0:
            for spelling in {cell, names.values[code]}:
                key = tidy(spelling) if isinstance(spelling, str) else spelling
                spellings.setdefault(key, []).append(cell)
    known = LabelNames(list(spellings))
    keys = [known.find(value) for value in wanted]
    if None in keys or not keys:
        raise Question(
            f"Column {name!r} has {listing(names.values)}, and not {listing(wanted)}.",
            Cure("where", "with some of these values", f"{{{name!r}: ...}}"),
            column=name,
            values=names.values,
        )
    return [cell for key in keys for cell in spellings[key]]
