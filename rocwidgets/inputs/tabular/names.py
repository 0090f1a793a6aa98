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

_DURATION = r"(time|duration|length|days|weeks|months|years|yrs|hours)s?"
_EVENT = (
    r"events?|evt|death|dead|died|deceased|mortality|relapsed?|recur(red|rence)?|progress(ed|ion)"
)
_FOLLOW_UP = r"follow(ed)?up|fup?|(overall)?surv(ival)?|os|pfs|dfs|rfs|efs|dss|mfs"
_ENDPOINT = rf"({_EVENT}|{_FOLLOW_UP}|free|vital|censor(ing)?)"
# Whether follow-up ended in an event, as in "status", "os_event", "died" or "CNSR".
STATUS = AnyWord(rf"{_EVENT}|cens(or(ed|ing)?)?|cnsr|alive|survived|fail(ed|ure)")
PLAIN_STATUS = WholeName(rf"{_ENDPOINT}*stat(us)?(ind|flag|code)?|fstat|delta")
# These are a status only where they are the label.
OUTCOME = WholeName(rf"outcome|observed|e|{_FOLLOW_UP}")
# How long follow-up lasted, as in "time" or "duration_days".
TIME = WholeName(
    rf"(obs|study|[dfrs])?{_DURATION}((in|on)?({_DURATION}|study))?|t|aval|t?stop|{_FOLLOW_UP}"
)
# These tell of follow-up whatever the label is called, as "futime" and "days_to_default" do.
FOLLOW_UP_TIME = WholeName(
    rf"{_ENDPOINT}+{_DURATION}((in)?{_DURATION})?|{_DURATION}(of)?{_ENDPOINT}+{_DURATION}?"
    r"|follow(ed)?up|tte|tto[a-z]+|lenfol"
)
START = WholeName(r"t?start(time|day)?|(time|age)?(at)?entry(time)?")
_TIME_TO = re.compile(rf"{_DURATION} (to|until|till) .+")


def is_time_to(name: Hashable) -> bool:
    """Return whether a column is called like the time to some event."""
    return FOLLOW_UP_TIME.matches(name) or bool(_TIME_TO.fullmatch(" ".join(words(name))))


def is_time_of(name: Hashable, event: Hashable) -> bool:
    """Return whether a column is named after the time of another, as "TIMECVD" is after "CVD"."""
    subject = re.escape("".join(words(event)))
    return WholeName(f"{_DURATION}(to)?{subject}|{subject}{_DURATION}").matches(name)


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
