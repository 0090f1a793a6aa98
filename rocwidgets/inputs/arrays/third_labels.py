"""Labels that are no class, and would count as negatives if nobody asked."""

import html
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from itertools import permutations
from typing import Any

from rocwidgets.inputs.arrays.name_matching import folded, lookalikes
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import Cure, Question
from rocwidgets.text.formatting import listing

_NOT_KNOWN = {
    *("", ".", "?", "??", "???", "na", "n/a", "n.a", "#n/a", "<na>", "nan", "null", "nd", "n/d"),
    *("unknown", "unk", "missing", "unlabeled", "unlabelled", "ignore", "tbd", "pending"),
    *("not known", "not available", "not done", "no data", "undefined", "undetermined"),
    *("indeterminate", "inconclusive", "equivocal", "uncertain", "unsure", "unclear"),
}
# These are as often the lowest grade, as in "none, mild, severe" and "-, +, ++".
_DASHES = {"-", "--", "–", "—"}
_NONE = "none"
# What loss functions, masks and statistics packages write for "leave this out".
_CODES = {-1, -9, -99, -100, -999, -9999, 9, 99, 255, 999, 9999}
_FEW_CLASSES = 6
_REAL_CLASSES = Cure("classes", "with every label, if all are real classes", "[...]")
# Terminal colours, HTML tags and Markdown's bold.
_MARKUP = re.compile(r"\x1b\[[\d;]*m|</?[a-z]+/?>|\*\*")


def _bare(label: Hashable) -> str:
    """A label without what slips in unseen: markup, odd letters, and marks at its ends."""
    letters = unicodedata.normalize("NFKC", html.unescape(_MARKUP.sub("", str(label)))).replace(
        "_", " "
    )
    seen = "".join(letter for letter in letters if unicodedata.category(letter) != "Cf")
    return folded(seen).rstrip(".,;:!?。").strip("'\"` ") or folded(label)


def means_not_known(label: Hashable) -> bool:
    """Whether `label` is a word for a missing truth."""
    return isinstance(label, str) and _bare(label) in _NOT_KNOWN


def marks_among(labels: Sequence[Hashable]) -> list[Hashable]:
    """The labels that may stand for a missing truth: words, codes and dashes."""
    graded = any("+" in str(label) for label in labels)
    doubtful, codes = {_NONE} if graded else {_NONE, *_DASHES}, codes_among(labels)
    return [c for c in labels if means_not_known(c) or c in codes or _bare(c) in doubtful]


def codes_among(labels: Sequence[Hashable]) -> list[Hashable]:
    """The labels such as -100 that stand apart from classes which are numbered from 0 or 1."""
    numbers = {label: _number(label) for label in labels}
    present = set(numbers.values())

    # These two are ordinary classes unless the others are the first few numbers.
    ordinary = {-1: not {0, 1} <= present, 9: not present - _CODES <= {0, 1, 2}}
    return [
        label
        for label, number in numbers.items()
        if number in _CODES and number - 1 not in present and not ordinary.get(number)
    ]


def _number(label: Any) -> Any:
    try:
        return float(label)
    except (TypeError, ValueError):
        return None


def ignored_among(labels: Sequence[Hashable], ignore: Any, name: str) -> list[Hashable]:
    """The `labels` that `ignore` names. A code may be absent, but a misspelt class may not."""
    if ignore is None:
        return []
    several = isinstance(ignore, Iterable) and not isinstance(ignore, str)
    wanted = [plain(label) for label in (ignore if several else [ignore])]
    spelled = {str(label): label for label in labels} | {label: label for label in labels}
    found = [spelled.get(label, spelled.get(str(label))) for label in wanted]
    for label, match in zip(wanted, found, strict=True):
        if match is None and isinstance(label, str) and not means_not_known(label):
            raise Question(
                f"{name} has no label {label!r} to leave out. Its labels are {listing(labels)}.",
                Cure("ignore", "with some of these", "[...]"),
            )
    return [label for label in labels if label in found]


def third_label_question(
    strays: Sequence[Hashable], name: str, cause: str, *, may_be_positive: bool = True
) -> Question:
    """Return the question whether these labels are left out, classes of their own, or positive.

    `cause` goes on from "The labels have 'x'".
    """
    listed = f"[{listing(strays)}]" if len(strays) <= 5 else "[...]"
    cures = [Cure("ignore", "to leave those rows out", listed), _REAL_CLASSES]
    if may_be_positive:
        cures.append(Cure("pos_label", "with every positive label", "[...]"))
    return Question(f"{name} has {listing(strays, 5)}{cause}", *cures, values=strays)


def refuse_strays(present: Sequence[Hashable], scored: Sequence[Hashable], name: str) -> None:
    """Ask about labels that look like no class, unless they are `scored` as one."""

    def ask(strays: Sequence[Hashable], cause: str) -> None:
        if strays:
            raise third_label_question(strays, name, cause, may_be_positive=False)

    unscored = [label for label in present if label not in scored]
    if len(present) > 2:
        marks = marks_among(present)
        ask(
            [label for label in unscored if label in marks],
            ", which may mean that the truth is not known.",
        )
        ask(
            [label for label in unscored if isinstance(label, float) and label % 1 > 0],
            ". Such fractions are no classes: round soft labels, and see that labels and scores "
            "are not swapped.",
        )
    alike: Sequence[Hashable] = lookalikes(present)
    how = "differ only in letter case or spaces"
    if not alike and len(present) > 2:
        alike, how = _near_copies(present), "are nearly the same"
    if set(alike) & set(unscored):
        raise Question(
            f"{name} has the labels {listing(alike)}, which {how}. Spell them alike if they are "
            "one class.",
            _REAL_CLASSES,
            values=alike,
        )


def _near_copies(labels: Sequence[Hashable]) -> list[Hashable]:
    seen: dict[str, Hashable] = {}
    for label in labels:
        if (other := seen.setdefault(_bare(label), label)) != label:
            return [other, label]
    # Among many classes, some real ones are a letter apart.
    pairs = permutations(seen, 2) if len(seen) <= _FEW_CLASSES else ()
    for word, other_word in pairs:
        # A lone third label may be one of the two, with a remark added.
        remarked = len(seen) == 3 and other_word.startswith(
            (f"{word} (", f"{word} [", f"{word} - ")
        )
        if remarked or _is_slip(word, other_word):
            return [seen[word], seen[other_word]]
    return []


def _is_slip(word: str, slip: str) -> bool:
    """Whether a letter was lost, or two swapped. The first is safe, as in "atypical"."""
    if len(word) < 6 or not word.isalpha() or word.endswith(("ii", "iv")):
        return False
    lost = (word[:at] + word[at + 1 :] for at in range(1, len(word)))
    swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    return len(slip) <= len(word) < 40 and (slip in lost or slip in swapped)
