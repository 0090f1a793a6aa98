"""Short forms of a set of names, which keep what tells each name from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise, zip_longest

from rocwidgets.text.cohort_names import cohort_name
from rocwidgets.text.formatting import shortened

# A hyphen parts two words, but not the numbers of a date or a range.
_WORD = re.compile(r"(?:[^\s_/,;:=()\[\]-]|(?<=\d)[-:](?=\d))+")


def short_name(name: str, among: Iterable[str], most: int = 24) -> str:
    """Return `name` in at most `most` characters, unlike the short form of any other in `among`.

    >>> sites = ["University Hospital of Leeds Trust", "University Hospital of York Trust"]
    >>> [short_name(site, sites, 16) for site in sites]
    ['…Leeds…', '…York…']
    """
    if len(name) <= most:
        return name
    return _short_names(tuple(among), most)[name]


def short_cohort_name(key: Hashable, among: Iterable[Hashable], most: int = 24) -> str:
    """Return the `short_name` of a cohort, from its key and the keys of all cohorts."""
    return short_name(cohort_name(key), map(cohort_name, among), most)


@lru_cache(maxsize=32)
def _short_names(names: tuple[str, ...], most: int) -> dict[str, str]:
    names_with_word: dict[str, set[str]] = defaultdict(set)
    for name in names:
        for word in _WORD.findall(name):
            names_with_word[word].add(name)
    short = {name: _own_part(name, names_with_word, most) for name in names}

    for group in _groups_alike(short):
        position = _first_difference(group)
        for name in group:
            if len(name) > most:
                short[name] = _excerpt(name, position, most)
    return _numbered_where_alike(short, most)


def _own_part(name: str, names_with_word: Mapping[str, set[str]], most: int) -> str:
    """Return the start of `name` if that sets it apart, and otherwise its rarest words."""
    if len(name) <= most:
        return name
    first_word = _WORD.search(name)
    if first_word and first_word.end() < most and names_with_word[first_word[0]] == {name}:
        return _excerpt(name, 0, most)
    rare_part = _without_common_words(name, names_with_word, most)
    start = _first_whole_words(rare_part, most)
    if len(rare_part) <= most or rare_part == name or start is None:
        return shortened(rare_part, most)
    words = _WORD.findall(start.replace("…", " "))
    sets_apart = _names_with_all(words, names_with_word) == {name}
    return start if sets_apart else _excerpt(rare_part, 0, most)


def _names_with_all(words: Iterable[str], names_with_word: Mapping[str, set[str]]) -> set[str]:
    return set.intersection(*(names_with_word[word] for word in words))


def _first_whole_words(text: str, most: int) -> str | None:
    """Return as many of the first words as fit before an ellipsis, or None if none does."""
    ends = [match.end() for match in _WORD.finditer(text.replace("…", " ")) if match.end() < most]
    return f"{text[: ends[-1]]}…" if ends else None


def _without_common_words(name: str, names_with_word: Mapping[str, set[str]], most: int) -> str:
    """Drop the words that most names share, until the name fits or no more can be spared."""
    words = set(_WORD.findall(name))
    text = name
    while len(text) > most and words:
        commonest = max(len(names_with_word[word]) for word in words)
        words = {word for word in words if len(names_with_word[word]) < commonest}
        if not words or _names_with_all(words, names_with_word) != {name}:
            break
        text = _with_only(name, words)
        labelled = _with_only(name, words | _words_before_numbers(name, words))
        if len(labelled) <= most:
            return labelled
    return text


def _words_before_numbers(name: str, words: set[str]) -> set[str]:
    """Return the word before each number among `words`, which says what the number counts."""
    return {
        before
        for before, word in pairwise(_WORD.findall(name))
        if word in words and word[0].isdigit()
    }


def _with_only(name: str, words: set[str]) -> str:
    """Return `name` with an ellipsis for each run of other words."""
    text = ""
    end_of_kept = 0
    skipped = False
    for match in _WORD.finditer(name):
        if match[0] in words:
            text += "…" if skipped else name[end_of_kept : match.start()]
            text += match[0]
            end_of_kept = match.end()
        skipped = match[0] not in words
    if skipped:
        return f"{text}…"
    ending = name[end_of_kept:]
    # A closing bracket goes when its opening one has gone.
    return text + (ending if "(" in text else ending.removesuffix(")"))


def _excerpt(name: str, position: int, most: int) -> str:
    """Return at most `most` characters of a longer name, among them the one at `position`."""
    start = position - most // 2
    if start <= 0:
        return f"{name[: most - 1].rstrip()}…"
    if len(name) - start < most:
        return f"…{name[1 - most :]}"
    return f"…{name[start : start + most - 2]}…"


def _first_difference(names: Iterable[str]) -> int:
    columns = enumerate(zip_longest(*names))
    return next(position for position, characters in columns if len(set(characters)) > 1)


def _groups_alike(short: Mapping[str, str]) -> list[list[str]]:
    """Return each group of names that have one short form."""
    groups = defaultdict(list)
    for name, text in short.items():
        groups[text].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _numbered_where_alike(short: Mapping[str, str], most: int) -> dict[str, str]:
    """End the short forms that are still alike in a number, as a last resort."""
    uses = Counter(short.values())
    distinct = dict(short)
    number = 0
    for name, text in short.items():
        while len(name) > most and uses[distinct[name]] > 1:
            number += 1
            suffix = f"…#{number}"
            distinct[name] = text[: most - len(suffix)] + suffix
            uses[distinct[name]] += 1
    return distinct
