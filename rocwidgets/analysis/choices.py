"""A `Decision` by source, for the plots and tables that do not yet ask it by case."""

from dataclasses import dataclass

from rocwidgets.core.point import OperatingPoint
from rocwidgets.core.rules import Rule
from rocwidgets.inference.case import Case
from rocwidgets.inference.decision import Decision
from rocwidgets.inference.measures import Evaluation
from rocwidgets.sources.source import Source


@dataclass(frozen=True)
class Choice:
    decision: Decision

    @property
    def rule(self) -> Rule:
        return self.decision.rule

    @property
    def by_hand(self) -> float | None:
        return self.decision.given

    @property
    def words(self) -> str:
        return self.decision.threshold_words

    @property
    def made(self) -> Evaluation:
        return self.decision.on(self.decision.tuning)

    def on(self, source: Source) -> Evaluation:
        return self.decision.on(Case(source, self.decision.classifier, self.decision.target))

    def point_on(self, source: Source) -> OperatingPoint | None:
        return None if self.decision.problem else self.on(source).point
