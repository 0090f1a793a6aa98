from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_cycle():
    """Imports inside functions and under TYPE_CHECKING count too."""
    graph = grimp.build_graph("rocwidgets", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "rocwidgets.core.curves.curve" in TopologicalSorter(imports).static_order()
