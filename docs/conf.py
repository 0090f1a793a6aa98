import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = "rocwidgets"
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "api_pages",
]
html_theme = "furo"
html_show_copyright = False
myst_heading_anchors = 3
# Dashes are typeset, but quotes are not: quoted values in docstrings must stay fit to copy.
smartquotes_action = "D"

# A name in backticks links to its entry, if it has one.
default_role = "py:obj"
add_module_names = False
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"
autosummary_generate = False  # api_pages.py writes the pages.
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
autodoc_type_aliases = dict.fromkeys(["Floats", "Ints", "Bools"], "numpy.ndarray")
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_param = False
