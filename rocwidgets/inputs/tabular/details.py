"""Keep the columns of a table that `details` names, to list beside its cases."""

from collections.abc import Mapping
from typing import Any

from rocwidgets.inputs.arrays.details import kept_details
from rocwidgets.inputs.tabular.roles import Roles, as_tuple, find_column
from rocwidgets.inputs.tabular.table import InputTable
from rocwidgets.sources.details import Details, LongTableDetails
from rocwidgets.support.arrays import Ints

# A list of cases has these anyway, or has no use for them.
_ROLES_NOT_KEPT = ("label", "scores", "model", "id", "time")


def table_details(
    table: InputTable, roles: Roles, details: Any, rows_of_model: Mapping[str, Ints | None]
) -> Details | None:
    """Return the columns that `details` names. True stands for all the other columns."""
    if details is None or details is False:
        return None
    whole, kept = table.part_of or (table, None)
    if details is True:
        names = _other_columns(whole, roles)
    else:
        names = [find_column(whole.columns, "details", name) for name in as_tuple(details)]
    columns = kept_details({name: whole[name] for name in names})
    if columns is None or len(rows_of_model) == 1:
        return columns
    positions = {
        model: rows if kept is None else kept[rows]
        for model, rows in rows_of_model.items()
        if rows is not None
    }
    return LongTableDetails(columns, positions)


def _other_columns(table: InputTable, roles: Roles) -> list[Any]:
    left_out = {name for role in _ROLES_NOT_KEPT for name in roles.columns.get(role, ())}
    if roles.cases_are_repeated:
        # A case is listed once, and stands in several folds.
        left_out.update(roles.fold)
    return [name for name in table.columns if name not in left_out]
