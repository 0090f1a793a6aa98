"""Rerun tutorials, keeping outputs that need no kernel: python notebooks/refresh.py [FILE ...]"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

TUTORIALS = sorted(Path(__file__).parent.glob("*.ipynb"))
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def execute(notebook, folder):
    """Run every cell in a fresh kernel that starts in `folder`."""
    NotebookClient(
        notebook,
        timeout=300,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
    ).execute()


def is_progress_bar(output):
    # The tutorials show each of their own widgets as the value of a cell.
    return output.output_type == "display_data" and WIDGET_VIEW in output.data


def keep_static_outputs(notebook):
    """Leave each widget's text: a saved view opens as an error once its kernel is gone."""
    notebook.metadata.language_info = {"name": "python"}
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not is_progress_bar(output)]
            for output in cell.outputs:
                output.get("data", {}).pop(WIDGET_VIEW, None)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or TUTORIALS):
        tutorial = nbformat.read(path, as_version=4)
        execute(tutorial, path.parent)
        keep_static_outputs(tutorial)
        nbformat.write(tutorial, path)
        print(f"{path.name}: {path.stat().st_size // 1000} kB")
