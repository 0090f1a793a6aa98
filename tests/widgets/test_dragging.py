"""What a figure leaves alone while the mouse holds one of its handles."""

from contextlib import closing

import pytest

import rocwidgets as rw
from tests.studies import study
from tests.widgets.screen import mouse, shown_by, traffic

PLACE = {"x": 0.3, "y": 0.6}


@pytest.mark.parametrize("held", ["handles/weak", "point handles"])
@pytest.mark.parametrize(
    "change", [{"show_area": True}, {"show_hull": True}, {"selected": ["good"]}, {"selected": []}]
)
def test_nothing_up_to_the_held_handles_changes_until_the_release(held, change):
    analysis = rw.Analysis(study())
    with closing(rw.ROCFigure(analysis)) as part:
        mark = part.marks[held]
        up_to_held = part.figure.marks[: part.figure.marks.index(mark) + 1]
        mouse(mark, "drag_start", point=PLACE)
        with traffic() as sent:
            analysis.update(**change)
        assert part.figure.marks[: len(up_to_held)] == up_to_held
        assert mark.model_id not in dict(sent)
        mouse(mark, "drag_end", point=PLACE)
        with closing(rw.ROCFigure(analysis)) as fresh:
            assert shown_by(part) == shown_by(fresh)


def test_a_new_mark_leaves_the_handles_alone_before_the_kernel_hears_of_a_press():
    analysis = rw.Analysis(study())
    with closing(rw.ROCFigure(analysis)) as part:
        handles = [mark for name, mark in part.marks.items() if "handles" in name]
        analysis.show_area = True
        assert part.figure.marks[: len(handles)] == handles
