"""Which classifier is best on the rows that choose, and whether it can be called better."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from rocwidgets.core.rules.search import among_lowest
from rocwidgets.inference.decisions.decision import LONGEST_NAME, Decision
from rocwidgets.inference.decisions.merit_tests import compare_merits
from rocwidgets.inference.measures import Evaluation
from rocwidgets.sources.progress import Progress
from rocwidgets.support.caching import cached_property
from rocwidgets.text.formatting import joined
from rocwidgets.text.short_names import short_name

_SMALLEST_P = 0.001


@dataclass(frozen=True)
class Verdict:
    """The ranking of classifiers under one rule, from the `decisions` that it makes for them.

    Being best on some rows proves little. Only `in_words` says "better", after a paired test.
    """

    decisions: tuple[Decision, ...]

    @cached_property
    def _contenders(self) -> list[Evaluation]:
        """The classifiers that can meet the rule, on the rows that choose."""
        return [decision.on(decision.tuning) for decision in self.decisions if not decision.problem]

    @cached_property
    def best(self) -> tuple[str, ...]:
        """The classifiers that do best on these rows, which is one unless they tie."""
        if not self._contenders:
            return ()
        names = [evaluation.case.classifier for evaluation in self._contenders]
        losses = np.array([evaluation.loss for evaluation in self._contenders])
        return tuple(compress(names, among_lowest(losses)))

    @property
    def badge(self) -> str:
        """What marks the best in a table. It is empty where there is no contest."""
        if len(self.decisions) < 2 or not self.best:
            return ""
        return "tied here" if len(self.best) > 1 else f"{self.decisions[0].rule.best_words} here"

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the ranking must know about the rule."""
        note = self.decisions[0].rule.confidence_note if self.decisions else None
        return (note,) if note else ()

    def in_words(self, progress: Progress | None = None) -> str:
        """Return which classifier is best here, and which others a paired test finds worse."""
        if not self.badge:
            return ""
        decision = self.decisions[0]
        merit = f"the {decision.rule.best_words} on {decision.tuning_words}"
        if len(self.best) > 1:
            return f"{self._names(self.best)} tie for {merit}."
        [best] = self.best
        if len(self._contenders) < 2:
            return f"{best} has {merit}."
        # The adjusted p-value of each other classifier, by what the test finds.
        beaten: dict[str, float] = {}
        undecided: dict[str, float] = {}
        reasons = []
        for pair in compare_merits(self._contenders, progress, involving=best):
            other = pair.b if pair.a == best else pair.a
            if pair.reason is not None:
                reasons.append(pair.in_words)
            elif pair.p_adjusted < 1 - pair.level:
                beaten[other] = pair.p_adjusted
            else:
                undecided[other] = pair.p_adjusted
        sentences = [f"{best} has {merit}."]
        if beaten:
            evidence = _p_words(max(beaten.values()), "=" if len(beaten) == 1 else "≤")
            sentences.append(
                f"A paired test finds it better than {self._names(beaten)} {evidence}."
            )
        if undecided:
            evidence = _p_words(min(undecided.values()), "=" if len(undecided) == 1 else "≥")
            names = self._names(undecided)
            sentences.append(f"A paired test cannot tell it from {names} {evidence}.")
        return " ".join([*sentences, *reasons[:1]])

    def _names(self, names: Iterable[str]) -> str:
        ranked = [decision.classifier for decision in self.decisions]
        return joined([short_name(name, ranked, LONGEST_NAME) for name in names], most=3)


def _p_words(p_value: float, relation: str) -> str:
    if p_value < _SMALLEST_P:
        return f"(p < {_SMALLEST_P})"
    return f"(p {relation} {p_value:.3f})"
