"""The usual names of columns. A name picks the columns to look at, and their values decide."""

import re
from collections.abc import Hashable, Iterable
from typing import Any

from rocwidgets.inputs.arrays.name_matching import words


class WholeName:
    """Matches a whole name, without its letter case, spaces or punctuation."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def matches(self, name: Hashable) -> bool:
        """Return whether `name` is such a name."""
        return self._pattern.fullmatch("".join(words(name))) is not None

    def among(self, names: Iterable[Hashable]) -> list[Any]:
        """Return the names that match."""
        return [name for name in names if self.matches(name)]


class AnyWord(WholeName):
    """Matches a name that has such a word."""

    def matches(self, name: Hashable) -> bool:
        return any(map(self._pattern.fullmatch, words(name)))


LABEL = WholeName(
    r"(true|actual|gold|class)?(labels?|class|target|outcome|y)(true|test)?"
    r"|(ground)?truth|actual|observed|obs|gt"
)
FOLD = WholeName(r"(cv|k|test)?folds?(id|no|nr|number|index|idx)?|resample")
MODEL = WholeName(r"(model|classifier|learner|algorithm|estimator|system|method)(name)?")
# Where no identifier shows that cases recur, the labels are compared under these columns.
RUN = AnyWord(
    r"model|classifier|learner|algorithm|estimator|system|method|seed|run|rep(eat)?|epoch"
    r"|checkpoint|config|params?|depth"
)

SCORE = AnyWord(
    r"y?(scores?|probs?|probas?|preds?|hat)|probabilit(y|ies)|predict(ed|ions?)?|logits?|llr"
    r"|confidence|decision|risk|model|classifier|sv[mc]|k?nn|[cd]nn|mlp|forest|rf|tree|logistic"
    r"|logreg|lr|bayes|nb|xgb|xgboost|l?gbm|lightgbm|catboost|boosting"
)
PREDICTED_CLASS = AnyWord(r"y?(preds?|hat)|predict(ed|ions?)?|label|guess|decision|output|answer")
# Neither the label nor a score, unless it is named as one.
BOOKKEEPING = AnyWord(r"ids?|index|idx|fold|repeat|seed|time|timestamp|date|w|wt|weights?|counts?")

# Whether follow-up ended in an event, as in "status", "os_event", "died" or "CNSR".
STATUS = AnyWord(
    r"f?u?stat(us)?|events?|evt|death|dead|died|deceased|cens(or(ed|ing)?)?|cnsr|delta"
    r"|relapsed?|recur(red|rence)?|progress(ed|ion)|fail(ed|ure)"
)
# How long it lasted, as in "time", "futime", "os_months" or "days_to_event".
TIME = AnyWord(
    r"([dfr]|rfs|os|pfs|dfs|event|obs)?times?|t|duration|aval|days|weeks|months|years|yrs"
)
# These tell of follow-up whatever the label is called.
FOLLOW_UP = AnyWord(r"(follow(up)?|fup?|surv(ival)?)(time|days|weeks|months|years)?|tte|lenfol")
AGE = AnyWord(r"age")

SAMPLE_WEIGHT = WholeName(r"sampleweights?")
SAMPLING_WEIGHT = WholeName(
    r"(sampl(e|ing)|samp|survey|svy|design|case|row|obs|instance|p|ipw)(weights?|wt|wgt)|ipt?w"
)
# This is as often a body weight.
WEIGHT = WholeName(r"w|wt|weights?")

PERSON = WholeName(
    r"(patient|subject|subj|participant|person|speaker|user|customer|client|animal|case)"
    r"(id|no|nr|num|number|code|name)?|(pat|pt)(id|no|nr|num)|mrn|pid"
)
SAVED_INDEX = WholeName(r"index|idx|unnamed(column)?\d*|")
_ROW_NAME = WholeName(r"(row|case|sample|obs)?(index|idx|names?)|row|(file|image)(name|path)?|path")
_ID = AnyWord(r"(row|sample|record|u|uu)?id")


def is_identifier_name(name: Hashable) -> bool:
    """Return whether a column with this name may tell which case or person a row belongs to."""
    return any(usual.matches(name) for usual in (PERSON, SAVED_INDEX, _ROW_NAME, _ID))
