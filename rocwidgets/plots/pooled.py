"""The pooled curve of cohorts that each have one class, and so no curve of their own."""

from dataclasses import replace

from rocwidgets.analysis import Scene
from rocwidgets.analysis.averaging import MERGE
from rocwidgets.analysis.scene_cache import SceneCache
from rocwidgets.inference.case import Case
from rocwidgets.results import Cohorts
from rocwidgets.support.caching import cached


def curve_scene(scene: Scene) -> Scene:
    """Return the scene whose curves are drawn: `scene`, or that of all its cohorts pooled.

    The pooled rows stand in only where no cohort has both classes.
    """
    if scene.cohorts is None or not all(case.lacks for _, case in scene.cohort_cases):
        return scene
    try:
        all_rows = scene.tuning_source(None)
    except ValueError:  # Some separate results cannot be pooled.
        return scene
    if Case(all_rows, scene.classifier, scene.target).lacks:
        return scene
    return replace(
        scene,
        results=scene.cohorts.pooled,
        cache=_pooled_cache(scene.cache),
        cohort=None,
        tune_on=None,
        selected=(scene.classifier,) if scene.across_cohorts else scene.selected,
        averaging=MERGE,
        # The jobs behind these work on the cohorts' own rows.
        show_band=False,
        show_binormal=False,
    )


@cached(1)
def _pooled_cache(cache: SceneCache) -> SceneCache:
    assert isinstance(cache.results, Cohorts)
    return SceneCache(cache.results.pooled)
