"""The order of the series on the first screen, for other tables that list them."""

from dataclasses import replace

from rocwidgets.analysis import Scene
from rocwidgets.tables.paper import listed_series
from rocwidgets.tables.series import fixed_cells, sorted_by_auc
from rocwidgets.text.table import Table


def in_screen_order(scene: Scene, table: Table) -> Table:
    """Return a table of series by name, sorted as the first screen's is. Other rows stay last."""
    if not scene.sort_by_value:
        return table
    cells = {series.name: fixed_cells(series) for series in listed_series(scene)}
    places = {name: place for place, name in enumerate(sorted_by_auc(scene, Table({}, cells)).rows)}
    keys = sorted(
        table.rows, key=lambda key: places.get(table.rows[key]["name"].value, len(places))
    )
    return replace(table, rows={key: table.rows[key] for key in keys})
