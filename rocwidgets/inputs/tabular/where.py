"""Keep the rows that `where` asks for."""

from dataclasses import replace
from functools import reduce
from operator import and_
from typing import Any

from rocwidgets.inputs.arrays.columns import as_categories
from rocwidgets.inputs.arrays.name_matching import LabelNames, tidy
from rocwidgets.inputs.tabular.reading import Reading
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.text.formatting import listing


def with_rows_kept(reading: Reading) -> Reading:
    """Return the reading of the rows that have one of the wanted values in each column."""
    if not reading.where:
        return reading
    conditions = [
        reading.table.column(name).is_in(_wanted_cells(reading.table, name, wanted))
        for name, wanted in reading.where.items()
    ]
    table = reading.table.filter(reduce(and_, conditions).fill_null(False))
    if not len(table):
        raise ValueError(f"No row has all of {reading.where!r}.")
    return replace(reading, table=table)


def _wanted_cells(table: InputTable, name: Any, wanted: list[Any]) -> list[Any]:
    """Return the `wanted` values as the column writes them: with stray spaces, or as codes."""
    cells = table.grouped(name).lazy().collect()["key0"].alias(name)
    # A file may have names for its codes.
    shown = replace(table, frame=cells.to_frame().to_native()).categories(name, as_categories)
    spellings: dict[Any, list[Any]] = {}
    for cell, code in zip(cells.to_list(), shown.codes, strict=True):
        for spelling in {cell, shown.values[code]} if code >= 0 else ():
            key = tidy(spelling) if isinstance(spelling, str) else spelling
            spellings.setdefault(key, []).append(cell)
    keys = list(map(LabelNames(list(spellings)).find, wanted))
    if None in keys or not keys:
        raise Question(
            f"Column {name!r} has {listing(shown.values)}, and not {listing(wanted)}.",
            Remedy("where", "with some of these values", f"{{{name!r}: ...}}"),
            column=name,
            values=shown.values,
        )
    return [cell for key in keys for cell in spellings[key]]
