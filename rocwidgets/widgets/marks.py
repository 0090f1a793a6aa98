"""bqplot's marks and figure, with the same traits on every version that is supported.

Colours are any CSS, as ipywidgets 7 would refuse the `var(...)` that follows the theme.
"""

import bqplot as bq
from traitlets import Bool, List, Unicode


class ThemedLines(bq.Lines):
    colors = List(Unicode(), bq.CATEGORY10).tag(sync=True)
    fill_colors = List(Unicode()).tag(sync=True)


class ThemedScatter(bq.Scatter):
    colors = List(Unicode(), bq.CATEGORY10).tag(sync=True)
    stroke = Unicode(None, allow_none=True).tag(sync=True)


class ThemedLabel(bq.Label):
    colors = List(Unicode(), bq.CATEGORY10).tag(sync=True)


class FigureWithoutToolbar(bq.Figure):
    # The toolbar of bqplot 0.13 would cover a corner and take its clicks.
    display_toolbar = Bool(False).tag(sync=True)
