"""The usual names of columns. A name picks the columns to look at, and their values decide."""

import re
from collections.abc import Collection, Hashable, Iterable

from rocwidgets.inputs.arrays.name_matching import words


class WholeName:
    """Matches a whole name, without its letter case, spaces or punctuation."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)

    def matches(self, name: Hashable) -> bool:
        """Return whether `name` is such a name."""
        return self._pattern.fullmatch("".join(words(name))) is not None

    def among(self, names: Iterable[Hashable]) -> list[Hashable]:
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
REPEAT = WholeName(r"(cv)?rep(eat|etition)?(id|no|nr|number|index|idx)?")
MODEL = WholeName(r"(model|classifier|learner|algorithm|estimator|system|method)(name)?")

# Scores and predictions.
SCORE = AnyWord(
    r"y?(scores?|probs?|probas?|preds?|hat)|probabilit(y|ies)|predict(ed|ions?)?|logits?|llr"
    r"|confidence|decision|risk|model|classifier|sv[mc]|k?nn|[cd]nn|mlp|forest|rf|tree|logistic"
    r"|logreg|lr|bayes|nb|xgb|xgboost|l?gbm|lightgbm|catboost|boosting"
)
PREDICTED_CLASS = AnyWord(r"y?(preds?|hat)|predict(ed|ions?)?|label|guess|decision|output")
CONFIDENCE = AnyWord(r"scores?|prob(a|ability)?|conf(idence)?|certainty|prediction|pct|percent")
NO_SCORE = AnyWord(r"time|timestamp|date|w|wt|weights?|counts?")
RATE = AnyWord(r"[tf][pn]r|f[ar]r|sens(itivity)?|spec(ificity)?|precision|recall")

# Weights. Only the first is taken as named, and the last is as often a body weight.
SAMPLE_WEIGHT = WholeName(r"sampleweights?")
SAMPLING_WEIGHT = WholeName(
    r"(sampl(e|ing)|samp|survey|svy|design|case|row|obs|instance|p|ipw)(weights?|wt|wgt)|ipt?w"
)
WEIGHT = WholeName(r"w|wt|weights?")

# Identifiers. A person may have several cases, and a row's name stands for one case.
PERSON = WholeName(
    r"(patient|subject|subj|participant|person|speaker|user|customer|client|animal|case)"
    r"(id|no|nr|num|number|code|name)?|(pat|pt)(id|no|nr|num)|mrn|pid"
)
SAVED_INDEX = WholeName(r"index|idx|unnamed(column)?\d*|")
ROW_NAME = WholeName(
    r"(row|case|sample|obs|image)?(index|idx|names?)|row|(file|image)(name|path)?|path"
)
ID = AnyWord(r"(row|user|patient|subject|sample|case|record|u|uu)?ids?")
POSITION = AnyWord(r"index|idx|row")
NO_CASE = AnyWord(r"class|label|target|category|model|fold|run|config|param|trial|type")

# Columns under which the same cases may stand again: in other runs, or on other occasions.
RUN = AnyWord(
    r"model|classifier|learner|algorithm|estimator|system|method|seed|run|rep(eat|etition)?|epoch"
    r"|iter(ation)?|checkpoint|config|params?|setting|depth|version|variable"
)
OCCASION = AnyWord(
    r"visit|eye|side|ear|laterality|view|slice|frame|image|scan|session|time(point)?|day|week"
    r"|month|year|date|wave|replicate|round|measurement"
)


def is_label_name(name: Hashable) -> bool:
    """Return whether `name` is a usual one for the true labels."""
    return LABEL.matches(name)


def are_model_names(values: Collection[Hashable]) -> bool:
    """Return whether most of these values are names such as "svm" or "random forest"."""
    return 2 * len(SCORE.among(values)) > len(values)


def is_identifier_name(name: Hashable) -> bool:
    """Return whether a column with this name may tell which case or person a row belongs to."""
    if PERSON.matches(name) or ROW_NAME.matches(name) or SAVED_INDEX.matches(name):
        return True
    return ID.matches(name) and not NO_CASE.matches(name)
