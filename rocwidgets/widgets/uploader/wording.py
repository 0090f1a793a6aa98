"""The uploader's controls by name, their hints, and the reader's questions in those terms."""

import re
from typing import NamedTuple

from rocwidgets.sources.problems import Question, Remedy
from rocwidgets.widgets.uploader.choices import SWITCHES


class Words(NamedTuple):
    """What a control is called, and the hint beside it."""

    title: str
    hint: str


# The control for each argument of `rw.read`.
WORDS = {
    "sheet": Words("Sheet", "The sheet that holds the table."),
    "encoding": Words("Encoding", "How letters are stored. Excel on Windows writes Western."),
    "header": Words("First row", "Whether the first row names the columns."),
    "decimal": Words("Decimals", "The sign before the decimals."),
    "label": Words("True label", "The column that says what each case really is."),
    "time": Words("Follow-up time", "The time to the event or, without one, to the last contact."),
    "horizon": Words(
        "Horizon", "By when the event is predicted, in the same unit. Type several as “730, 1826”."
    ),
    "censored": Words("Censored label", "The label of patients who left without an event."),
    "pos_label": Words(
        "Target class", "The label that the scores are meant to detect: the positives."
    ),
    "ignore": Words("Labels", "How each label counts. Rows that are left out are not counted."),
    "scores": Words("Scores", "Each column of scores gets a curve."),
    "where": Words("Keep rows by", "Count only some rows, such as those of the test set."),
    "fold": Words("Fold", "The cross-validation fold in which each row was tested."),
    "clusters": Words("Patient or group", "Whose row it is, if one person has several rows."),
    "by": Words("Cohort", "The column of groups, such as sites, that each get a curve."),
    "model": Words("Model", "Which classifier a row is from, if each has its own rows."),
    "id": Words("Case", "Which case a row is about, to pair the models' rows."),
    "counts": Words("Counts", "How many cases each row stands for."),
    "weight": Words("Weights", "Sampling weights, if some cases were likelier to be included."),
    "value": Words(
        "Value", "What flagging each row earns, negative where it loses. It gives the profit."
    ),
    "predicted": Words("Predicted class", "Only if the score is the confidence in that class."),
    "dropna": Words("Drop incomplete rows", "Leave out rows that lack a label or a score."),
    "logits": Words("Scores are logits", "Turn a network's raw outputs into probabilities."),
    "kind": Words("Scores only rank", "Take the scores as they are, and not as probabilities."),
}
# Python's questions list the candidates, which on screen the menus do.
_WHICH = {
    "label": "Which column says what each case really is? The truth may be missing from the table.",
    "scores": "Which columns hold scores, and do high or low values point to the target class?",
    "pos_label": "Which label are the scores meant to detect?",
    "time": "Which column holds each patient's follow-up time?",
    "censored": "Which label means that follow-up ended without an event?",
}
# These remedies are answered in the control of another argument.
_ANSWERED_BY = {"classes": "ignore", "sample_weight": "weight"}


def control_for(remedy: Remedy) -> str | None:
    """Return the name of the control that applies a remedy; None if only Python can."""
    if remedy.argument == "scores" and remedy.value.startswith("{"):
        return None  # A mapping of classes to columns.
    if remedy.argument == "kind" and remedy.value != repr(SWITCHES["kind"]):
        return None
    name = _ANSWERED_BY.get(remedy.argument, remedy.argument)
    return name if name in WORDS else None


def controls_for(question: Question) -> list[str]:
    """Return the controls that answer a question, the most likely first."""
    names = [name for remedy in question.remedies if (name := control_for(remedy))]
    if names[:1] == ["ignore"]:
        return ["ignore"]  # It has every way to count a label.
    return list(dict.fromkeys(names))


def capitalised(message: str) -> str:
    """Return a message with a capital, unless it starts with a file's name."""
    return re.sub(r"^(column|the) ", lambda word: word[0].capitalize(), message)


def on_screen(question: Question) -> str:
    """Return a question as it stands beside its first control, with controls for arguments."""
    cause = capitalised(question.cause)
    controls = controls_for(question)
    if not controls:
        return str(question) if question.remedies else cause
    if controls == ["ignore"]:
        return f"{cause} Say how each label counts."
    only_asks_which = question.remedies[0].purpose in ("to say which", "to name it")
    if only_asks_which and controls[0] in _WHICH:
        return _WHICH[controls[0]]
    steps = [_step(remedy, controls[0]) for remedy in question.remedies if control_for(remedy)]
    advice = ", or ".join(dict.fromkeys(steps))
    return f"{cause} {advice[0].upper()}{advice[1:]}."


def _step(remedy: Remedy, beside: str) -> str:
    """Return what to do for a remedy, in a text that stands `beside` one of the controls."""
    name = control_for(remedy)
    assert name is not None
    title = f"“{WORDS[name].title}”"
    declines = remedy.value == "False" and name != "header"
    if name in SWITCHES:
        step = "tick this box" if name == beside else f"tick {title}"
    elif declines:
        step = "choose “none”" if name == beside else f"set {title} to “none”"
    elif name != beside:
        step = f"use {title}"
    elif name == "horizon":
        return f"type {remedy.purpose.split(maxsplit=2)[2]}"  # Without "to say" or "to choose".
    elif name == "encoding":
        return "choose another one: Excel on Windows writes Western"
    elif remedy.purpose.startswith(("to name", "to say", "to choose", "to pick")):
        return remedy.purpose.removeprefix("to ")
    elif name in ("header", "decimal"):
        return "choose which it is"
    else:
        step = "choose here"
    return f"{step} {remedy.purpose}"
