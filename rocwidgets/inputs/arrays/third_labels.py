"""Find labels that are no class, and would count as negatives if nobody asked about them."""

import html
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from itertools import permutations
from typing import Any

from rocwidgets.inputs.arrays.name_matching import folded, lookalikes
from rocwidgets.sources.categories import plain
from rocwidgets.sources.problems import Question, Remedy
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
_MISSING_CODES = {-1, -9, -99, -100, -999, -9999, 9, 99, 255, 999, 9999}
# Among more classes than this, or in shorter words, real classes may be a letter apart.
_FEW_CLASSES = 6
_LENGTHS_WITH_TYPOS = range(6, 40)
_MOST_LISTED = 5
_REAL_CLASSES = Remedy("classes", "with every label, if all are real classes", "[...]")
# Terminal colours, HTML tags and Markdown's bold.
_MARKUP = re.compile(r"\x1b\[[\d;]*m|</?[a-z]+/?>|\*\*")


def _normalized(label: Hashable) -> str:
    """Return a label without markup, invisible letters, and punctuation at its ends."""
    text = html.unescape(_MARKUP.sub("", str(label)))
    text = unicodedata.normalize("NFKC", text).replace("_", " ")
    visible = "".join(letter for letter in text if unicodedata.category(letter) != "Cf")
    return folded(visible).rstrip(".,;:!?。").strip("'\"` ") or folded(label)


def means_not_known(label: Hashable) -> bool:
    """Return whether `label` is a word for a missing truth."""
    return isinstance(label, str) and _normalized(label) in _NOT_KNOWN


def marks_among(labels: Sequence[Hashable]) -> list[Hashable]:
    """Return the labels that may mark a missing truth: words, codes and dashes."""
    graded_with_signs = any("+" in str(label) for label in labels)
    doubtful = {_NONE} if graded_with_signs else {_NONE, *_DASHES}
    codes = codes_among(labels)
    return [
        label
        for label in labels
        if means_not_known(label) or label in codes or _normalized(label) in doubtful
    ]


def codes_among(labels: Sequence[Hashable]) -> list[Hashable]:
    """Return the labels such as -100 that stand apart from classes numbered from 0 or 1."""
    numbers = {label: _number(label) for label in labels}
    present = set(numbers.values())
    codes = {code for code in _MISSING_CODES if code - 1 not in present}
    # -1 and 9 are ordinary classes, unless the other classes are the first few numbers.
    if not {0, 1} <= present:
        codes.discard(-1)
    if not present - _MISSING_CODES <= {0, 1, 2}:
        codes.discard(9)
    return [label for label, number in numbers.items() if number in codes]


def _number(label: Any) -> float | None:
    try:
        return float(label)
    except (TypeError, ValueError):
        return None


def ignored_among(labels: Sequence[Hashable], ignore: Any, name: str) -> list[Hashable]:
    """Return the `labels` that `ignore` names. A code may be absent, but a class may not."""
    if ignore is None:
        return []
    several = isinstance(ignore, Iterable) and not isinstance(ignore, str)
    wanted = [plain(label) for label in (ignore if several else [ignore])]
    spelled = {str(label): label for label in labels} | {label: label for label in labels}
    matches = [spelled.get(label, spelled.get(str(label))) for label in wanted]
    for label, match in zip(wanted, matches, strict=True):
        if match is None and isinstance(label, str) and not means_not_known(label):
            raise Question(
                f"{name} has no label {label!r} to leave out. Its labels are {listing(labels)}.",
                Remedy("ignore", "with some of these", "[...]"),
            )
    return [label for label in labels if label in matches]


def third_label_question(
    strays: Sequence[Hashable], name: str, cause: str, *, may_be_positive: bool = True
) -> Question:
    """Return the question whether these labels are left out, classes of their own, or positive.

    `cause` goes on from "The labels have 'x'".
    """
    listed = f"[{listing(strays)}]" if len(strays) <= _MOST_LISTED else "[...]"
    remedies = [Remedy("ignore", "to leave those rows out", listed), _REAL_CLASSES]
    if may_be_positive:
        remedies.append(Remedy("pos_label", "with every positive label", "[...]"))
    return Question(f"{name} has {listing(strays, _MOST_LISTED)}{cause}", *remedies, values=strays)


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
        alike = _near_copies(present)
        how = "are nearly the same"
    if set(alike) & set(unscored):
        raise Question(
            f"{name} has the labels {listing(alike)}, which {how}. Spell them alike if they are "
            "one class.",
            _REAL_CLASSES,
            values=alike,
        )


def _near_copies(labels: Sequence[Hashable]) -> list[Hashable]:
    """Return two labels that look like two spellings of one class, or none."""
    label_of: dict[str, Hashable] = {}
    for label in labels:
        first = label_of.setdefault(_normalized(label), label)
        if first != label:
            return [first, label]
    if len(label_of) > _FEW_CLASSES:
        return []
    for word, other_word in permutations(label_of, 2):
        # A lone third label may be one of the two, with a remark added.
        with_remark = (f"{word} (", f"{word} [", f"{word} - ")
        adds_remark = len(label_of) == 3 and other_word.startswith(with_remark)
        if adds_remark or _is_typo(word, other_word):
            return [label_of[word], label_of[other_word]]
    return []


def _is_typo(word: str, typo: str) -> bool:
    """Return whether `typo` is `word` with a letter lost, or with two swapped."""
    ends_in_numeral = word.endswith(("ii", "iv"))
    if len(word) not in _LENGTHS_WITH_TYPOS or not word.isalpha() or ends_in_numeral:
        return False
    # A lost first letter makes another word, as with "atypical".
    lost = (word[:i] + word[i + 1 :] for i in range(1, len(word)))
    swapped = (word[:i] + word[i + 1] + word[i] + word[i + 2 :] for i in range(len(word) - 1))
    return typo in lost or typo in swapped
