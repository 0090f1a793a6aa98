"""Run the user's `preview` function, and catch whatever it returns, shows, plots or prints."""

import base64
import io
import sys
from collections.abc import Iterable
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.core.formatters import DisplayFormatter
from IPython.utils.capture import capture_output

from rocwidgets.analysis.listed_cases import Preview
from rocwidgets.widgets.markup import tag, text

# One entry of the `outputs` of an `ipywidgets.Output`, in the notebook's format.
Output = dict[str, Any]


def preview_outputs(preview: Preview, row: pd.Series) -> tuple[Output, ...]:
    """Return what `preview(row)` would show as the last line of a cell, or else its error.

    `with Output():` would not do. It needs a cell or a click to be under way, and not a thread.
    """
    figures_before = _open_figures()
    try:
        with capture_output(stderr=False) as captured:
            value = preview(row)
            figures = [figure for figure in _open_figures() if figure not in figures_before]
            if (returned := _figure_of(value)) is not None:
                figures = list(dict.fromkeys([*figures, returned]))
                value = None
            # Some objects display themselves here, and give no data.
            last = [] if value is None else [_output_of(value)]
        printed = [_output_of(captured.stdout)] if captured.stdout else []
        displayed = [_display_data(output.data, output.metadata) for output in captured.outputs]
        outputs = (*printed, *displayed, *map(_figure_output, figures), *last)
        return tuple(output for output in outputs if output["data"])
    except Exception as error:
        problem = f"preview raised {type(error).__name__}: {error}"
        return (_display_data({"text/html": tag("div", text(problem), "rw-error")}),)
    finally:
        # Left open, they would pile up, and show under the next cell that is run.
        _close(figure for figure in _open_figures() if figure not in figures_before)


def _output_of(value: object) -> Output:
    if isinstance(value, str):
        return _display_data({"text/plain": value})  # Without the quotes of its repr.
    shell = get_ipython()
    formatter = DisplayFormatter() if shell is None else shell.display_formatter
    return _display_data(*formatter.format(value))


def _display_data(data: dict[str, Any], metadata: dict[str, Any] | None = None) -> Output:
    encoded = {
        media_type: base64.b64encode(content).decode() if isinstance(content, bytes) else content
        for media_type, content in data.items()
    }
    return {"output_type": "display_data", "data": encoded, "metadata": metadata or {}}


def _figure_of(value: object) -> Any:
    """Return the matplotlib figure that `value` is or belongs to, or None."""
    artists = sys.modules.get("matplotlib.artist")
    if isinstance(value, list) and value:  # `plot` returns a list of lines.
        value = value[0]
    if artists is None or not isinstance(value, artists.Artist):
        return None
    return value.figure


def _figure_output(figure: Any) -> Output:
    image = io.BytesIO()
    figure.savefig(image, format="png", bbox_inches="tight")
    return _display_data({"image/png": image.getvalue()})


def _open_figures() -> list[Any]:
    """Return pyplot's figures, and leave the current one as it is."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None or not pyplot.get_fignums():
        return []
    current = pyplot.gcf()
    figures = [pyplot.figure(number) for number in pyplot.get_fignums()]
    pyplot.figure(current)
    return figures


def _close(figures: Iterable[Any]) -> None:
    for figure in figures:
        sys.modules["matplotlib.pyplot"].close(figure)
