"""Samples of layers for keys and tables, as SVG in the colours of the notebook's theme."""

from rocwidgets.plots.layers import Area, Layer, Line, Points
from rocwidgets.plots.style import DASH_PATTERNS

_THEME = {
    "ink": "var(--jp-ui-font-color1, #222222)",
    "muted": "#8a8f98",
    "paper": "var(--jp-layout-color0, #ffffff)",
}
_SHAPES = {
    "circle": "M1,7a5,5 0 1 0 10,0a5,5 0 1 0 -10,0",
    "diamond": "M6,1l4,6l-4,6l-4,-6z",
    "square": "M2.5,3.5h7v7h-7z",
    "cross": "M4.5,2h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
    "triangle-up": "M6,2.5l5,8.5h-10z",
    "triangle-down": "M6,11.5l5,-8.5h-10z",
}


def glyph(layer: Layer | None, width: int = 18) -> str:
    """Return a small sample of how `layer` is drawn. `width` is that of a line, in pixels."""
    if isinstance(layer, Line):
        dashes = " ".join(map(str, DASH_PATTERNS[layer.dash])) or "none"
        stroke = f"stroke:{css_color(layer.color)};stroke-width:{layer.width}"
        style = f"{stroke};opacity:{layer.opacity};stroke-dasharray:{dashes}"
        return _svg(f"M0,7h{width}", style, width)
    if isinstance(layer, Area):
        style = f"fill:{css_color(layer.color)};opacity:{min(1, 2 * layer.opacity)}"
        return _svg("M0,2h12v10h-12z", style)
    if isinstance(layer, Points):
        style = f"fill:{css_color(layer.key_color)};stroke:{css_color(layer.outline)}"
        return _svg(_SHAPES[layer.marker], style)
    return ""


def _svg(outline: str, style: str, width: int = 12) -> str:
    path = f'<path d="{outline}" style="{style}"/>'
    return f'<svg width="{width}" height="14" aria-hidden="true">{path}</svg>'


def css_color(color: str) -> str:
    """Return a layer's colour as CSS that follows the notebook's theme."""
    return _THEME.get(color, color)
