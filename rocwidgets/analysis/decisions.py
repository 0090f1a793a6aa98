"""Keep a decision one object for as long as its settings stay the same."""

from collections.abc import Hashable, Mapping

from rocwidgets.core.curves.origin import Origin, Tuning
from rocwidgets.core.rules.registry import Rule
from rocwidgets.inference.case import Case
from rocwidgets.inference.decisions.decision import Decision
from rocwidgets.sources.source import Source
from rocwidgets.support.caching import cached


class RecentDecisions:
    """The latest decisions on one set of cohorts.

    What is drawn and computed is cached on its decision, so dragging one classifier's threshold
    costs nothing for the others.
    """

    def __init__(self, sources: Mapping[Hashable, Source]) -> None:
        self.sources = sources
        self.classifiers = len(next(iter(sources.values())).outline.scores)

    # Each classifier may have a hand-set threshold, the rule's, and that of lowest cost.
    @cached(lambda recent: 3 * recent.classifiers + 3)
    def get(
        self, rule: Rule, tuning: Case, given: float | None, chosen_by: Tuning | None, /
    ) -> Decision:
        """Return what `rule` decides on `tuning`, unless a threshold is `given`."""
        cases = self._cases(tuning.classifier, tuning.target)
        return Decision(cases, rule, tuning, given, Origin(tuning=chosen_by))

    @cached(lambda recent: recent.classifiers)
    def _cases(self, classifier: str, target: Hashable, /) -> dict[Hashable, Case]:
        return {key: Case(source, classifier, target) for key, source in self.sources.items()}
