"""The note that names a table's class, cohort, prior and fold mode."""

from rocwidgets.analysis import Scene
from rocwidgets.plots.scope import Across, banded_words, scope_words


def scope_note(
    scene: Scene,
    *,
    across: Across = "series",
    uses_prior: bool = False,
    follows_folds: bool = False,
) -> list[str]:
    """Return `scope_words` as a table's first note, or no note where nothing needs saying.

    A table of the series that are drawn also says where those are only some of the classes.
    """
    words = scope_words(scene, across=across, uses_prior=uses_prior, follows_folds=follows_folds)
    notes = [f"{words[0].upper()}{words[1:]}."] if words else []
    return [*notes, *banded_note(scene)] if across == "series" else notes


def banded_note(scene: Scene) -> list[str]:
    """Return which classes a table lists, if there are too many to draw."""
    words = banded_words(scene)
    return [f"{words.capitalize()} are listed."] if words else []
