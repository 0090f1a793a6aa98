"""The note that names a table's class, cohort, prior and fold mode."""

from rocwidgets.analysis import Scene
from rocwidgets.plots.scope import Across, scope_words


def scope_note(
    scene: Scene,
    *,
    across: Across = "series",
    uses_prior: bool = False,
    follows_folds: bool = False,
) -> list[str]:
    """Return `scope_words` as a table's first note, or no note where nothing needs saying."""
    words = scope_words(scene, across=across, uses_prior=uses_prior, follows_folds=follows_folds)
    return [f"{words[0].upper()}{words[1:]}."] if words else []
