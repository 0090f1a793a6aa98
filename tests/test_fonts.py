"""Names in any script in a saved figure."""

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

import rocwidgets as rw
from rocwidgets.export import fonts
from rocwidgets.export.panels import image_bytes

# Unicode has not assigned these, so that no font on any machine has them.
NAME = "\u2fe0\u2fe1"


def plot_of(name):
    results = rw.Results([0, 1] * 4, {name: [1, 3, 2, 4, 3, 2, 1, 5]}).by([name] * 4 + ["$x^$"] * 4)
    return rw.plot(results, ["roc", "cohorts"])


@pytest.fixture
def font_with_the_name(tmp_path, monkeypatch):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "peak"], pen.glyph())
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, NAME), "peak"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Peaks", "styleName": "Regular", "psName": "Peaks"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "peaks.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "peaks.ttf")])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])


@pytest.fixture(autouse=True)
def forget_fonts():
    """Keep the fonts that other tests have listed out of these tests, and the other way round."""
    fonts._installed.cache_clear()
    fonts._cover.cache_clear()
    yield
    fonts._installed.cache_clear()
    fonts._cover.cache_clear()


@pytest.mark.filterwarnings("error")
def test_a_font_that_has_the_glyphs_is_found(font_with_the_name):
    assert b"Peaks" in image_bytes(plot_of(NAME), "svg")


@pytest.mark.filterwarnings("ignore:Glyph")
def test_without_one_the_characters_are_named():
    with pytest.warns(UserWarning, match=NAME):
        plot_of(NAME)
