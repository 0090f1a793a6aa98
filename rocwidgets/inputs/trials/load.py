"""Open verification trials: scores joined to their key on the trials' identifiers."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rocwidgets.inputs.arrays.by_column import as_cohorts, combinations_of
from rocwidgets.inputs.arrays.checks import checked_rows
from rocwidgets.inputs.arrays.locations import Naming, place_among
from rocwidgets.inputs.arrays.scores import Response, check_classifier_count, scores_argument
from rocwidgets.inputs.files.content import Content
from rocwidgets.inputs.tabular.table import Identifiers
from rocwidgets.inputs.trials.fields import (
    BONAFIDE,
    GENUINE,
    IMPOSTOR,
    KIND_OF_WORD,
    KINDS,
    SPOOF,
    Trials,
)
from rocwidgets.inputs.trials.formats import read_key, read_list, read_scores
from rocwidgets.inputs.trials.joins import rows_for, same_placeholders
from rocwidgets.inputs.trials.record import trial_provenance
from rocwidgets.inputs.trials.spoofs import judged_as, trials_without_attack
from rocwidgets.sources.categories import Categories, code_type
from rocwidgets.sources.cohort_rows import Shared, is_shared
from rocwidgets.sources.provenance import LeftOut
from rocwidgets.sources.rows import Rows, Unpaired
from rocwidgets.support.arrays import Bools
from rocwidgets.support.extras import require
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    import polars

_UNNAMED_TRIALS = (
    "The rows could not be paired, as the files do not all name their trials. Start each line "
    "with the trial's name or, if the order is surely the same, give the scores to rw.Results."
)


def open_trials(
    scores: Any, key: Any, genuine: Any, impostor: Any, encoding: str, score_column: str | None
) -> tuple[Trials, dict[str, Trials]]:
    """Return the trials that have the labels and the `details`, and those of each system."""

    def content(file: Any) -> Content:
        return Content.of(file).as_utf8(encoding)

    if scores is None and key is None and genuine is not None and impostor is not None:
        if score_column is not None:
            raise TypeError("Lists of scores have no columns. Leave score_column out.")
        systems = _from_lists(genuine, impostor, content)
        return next(iter(systems.values())), systems
    if scores is None or genuine is not None or impostor is not None:
        raise TypeError("Pass scores, with a key if they need one, or both genuine= and impostor=.")
    files = _files_by_system(scores)
    systems = {name: read_scores(content(file), score_column) for name, file in files.items()}
    of_countermeasure = _of_countermeasure(systems)
    systems = {name: judged_as(trials, of_countermeasure) for name, trials in systems.items()}
    if key is not None:
        if not all(trials.ids for trials in systems.values()):
            raise ValueError("These scores name no trials to look up. Leave the key out.")
        return judged_as(read_key(content(key), of_countermeasure), of_countermeasure), systems
    truth, *other_systems = systems.values()
    if truth.kinds is None:
        raise ValueError(
            f"{truth.name} does not say which trials are genuine. Pass the file that "
            "does: rw.read_trials(scores, key)."
        )
    if other_systems and all(same_placeholders(truth, other) for other in other_systems):
        # Such identifiers tell no trials apart, so nothing can be joined on them.
        systems = {name: replace(trials, ids={}) for name, trials in systems.items()}
    return next(iter(systems.values())), systems


def _of_countermeasure(systems: Mapping[str, Trials]) -> bool | None:
    """Return whether the scores are a countermeasure's; None if no file says."""
    files = {trials.of_countermeasure: trials.name for trials in systems.values()}
    if True in files and False in files:
        raise ValueError(
            f"{files[True]} has a countermeasure's scores and {files[False]} a verifier's, which "
            "have different labels. Open each on its own, or name one score_column for both."
        )
    return next((stated for stated in files if stated is not None), None)


def trial_rows(
    truth: Trials,
    systems: Mapping[str, Trials],
    *,
    where: Mapping[str, Any] | None,
    by: Any,
    ignore: Any,
    classes: Sequence[Hashable] | None,
    pos_label: Hashable,
    **options: Any,
) -> Rows:
    """Return the trials that `where` keeps as checked rows, with the options of `Results`."""
    by = [] if by is None else _as_list(by)
    kept, left_out = _kept_trials(truth, where or {}, by)
    ignored = _kinds_named(ignore)
    needed = kept & ~np.isin(truth.kinds, ignored) if ignored else kept
    present = [kind for kind in range(len(KINDS)) if (needed & (truth.kinds == kind)).any()]
    _check_kinds(truth.name, present, classes)
    target = KINDS[BONAFIDE if BONAFIDE in present else GENUINE]
    kept_rows = None if kept.all() else np.flatnonzero(kept)

    def of_kept(column: Any) -> Any:
        return column if kept_rows is None else column[kept_rows]

    responses = {}
    names = {"y_true": truth.name}
    places = {}
    for name, trials in systems.items():
        joined_rows = None if trials is truth else rows_for(truth, trials, needed)
        rows = kept_rows if joined_rows is None else of_kept(joined_rows)
        scores = trials.scores if rows is None else trials.scores[rows]
        responses[name] = Response(scores, (target,))
        names[scores_argument(name)] = "The score"
        places[scores_argument(name)] = place_among(trials.place, rows)

    used_kinds = sorted({*present, *ignored})
    code_of_kind = np.searchsorted(used_kinds, np.arange(len(KINDS))).astype(np.int8)
    labels = Categories(
        tuple(KINDS[kind] for kind in used_kinds), code_of_kind[of_kept(truth.kinds)]
    )
    index = Identifiers([of_kept(column) for column in truth.ids.values()]) if truth.ids else None
    if by:
        columns = [_cohorts(truth, name, kept) for name in by]
        options["cohorts"] = combinations_of(columns)
        names["cohorts"] = f"The {listing(by)}"
    checked = checked_rows(
        labels,
        responses,
        pos_label=target if pos_label is None else pos_label,
        classes=classes,
        ignore=[KINDS[kind] for kind in ignored],
        naming=Naming(names, place_among(truth.place, kept_rows), places, index),
        **options,
    )
    if checked.cohorts is not None and all(map(is_shared, checked.cohorts.values)):
        raise ValueError(
            f"by={listing(by)} tells spoofs apart, and no spoof is left. Leave by out."
        )
    provenance = trial_provenance(truth, systems, by, where or {}, checked)
    provenance = replace(provenance, left_out=(*left_out, *checked.provenance.left_out))
    checked = replace(checked, provenance=provenance)
    # The systems that were joined to the truth line up with each other, and the rest with none.
    groups = {name: None if truth.ids and trials.ids else name for name, trials in systems.items()}
    if len(set(groups.values())) > 1:
        checked = checked.marked_unpaired(Unpaired(groups, _UNNAMED_TRIALS))
    return checked


def _detail(truth: Trials, name: str, argument: str) -> polars.Series:
    if name not in truth.details:
        raise ValueError(
            f"{truth.name} has no column {name!r} for {argument}=. It has "
            f"{listing(truth.details) or 'only identifiers and labels'}."
        )
    return truth.details[name]


def _cohorts(truth: Trials, name: str, kept: Bools) -> Categories:
    """Return the cohort of each kept trial. Trials without an attack are in every attack's."""
    column = _detail(truth, name, "by")
    cohorts = as_cohorts(column.filter(kept), repr(name))
    unspoofed = trials_without_attack(truth, column)
    if unspoofed is None:
        return cohorts
    values = (*cohorts.values, Shared.ROWS)
    codes = cohorts.codes.astype(code_type(len(values)))
    codes[unspoofed[kept]] = len(cohorts.values)
    # `where` drops the placeholder that these trials had, as no row has it any more.
    return Categories(values, codes).where(np.ones(len(codes), dtype=bool))


def _kept_trials(
    truth: Trials, where: Mapping[str, Any], by: Sequence[str]
) -> tuple[Bools, list[LeftOut]]:
    """Return the trials whose details are as wanted, and how many each condition left out."""
    kept = np.ones(len(truth.kinds), dtype=bool)
    left_out = []
    for name, wanted in where.items():
        column = _detail(truth, name, "where")
        values = [str(value) for value in _as_list(wanted)]
        if absent := [value for value in values if not (column == value).any()]:
            raise ValueError(
                f"No trial of {truth.name} has {listing(absent)} as its {name}, only "
                f"{listing(column.unique(maintain_order=True))}."
            )
        matches = column.is_in(values).fill_null(False).to_numpy()
        reason = f"where {name!r} is not {' or '.join(map(repr, values))}"
        if (unspoofed := trials_without_attack(truth, column)) is not None:
            matches = matches | unspoofed
            reason = f"of spoofs {reason}"
        if count := int(np.count_nonzero(kept & ~matches)):
            left_out.append(LeftOut(count, reason))
        kept &= matches
    subset = truth.details.get("subset")
    if subset is not None and "subset" not in (*where, *by) and subset.n_unique() > 1:
        raise ValueError(
            f"{truth.name} has the subsets {listing(subset.unique(maintain_order=True))}, which "
            "are scored apart. Name one, or a list of them, with where={'subset': ...}, or "
            "pass by='subset'."
        )
    return kept, left_out


def _as_list(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple | set) else [values]


def _kinds_named(labels: Any) -> list[int]:
    words = [] if labels is None else [str(label).lower() for label in _as_list(labels)]
    if unknown := [word for word in words if word not in KIND_OF_WORD]:
        raise ValueError(f"ignore has {listing(unknown)}, but trials are {listing(KINDS)}.")
    return [KIND_OF_WORD[word] for word in words]


def _check_kinds(name: str, present: list[int], classes: Sequence[Hashable] | None) -> None:
    if not present:
        raise ValueError(f"No trial of {name} is left by where= and ignore=.")
    if BONAFIDE in present and min(present) < BONAFIDE:
        raise ValueError(
            f"{name} labels some trials bonafide, and others target or nontarget. Use the key "
            "of either the countermeasure or the verifier."
        )
    if {IMPOSTOR, SPOOF} <= set(present) and classes is None:
        raise ValueError(
            f"{name} has spoofs as well as impostors. Pass ignore=['spoof'] to test against "
            "impostors, ignore=['impostor'] against spoofs, or "
            "classes=['genuine', 'impostor', 'spoof'] against both together."
        )


def _files_by_system(files: Any) -> dict[str, Any]:
    """Return each system's file by the system's name."""
    if not isinstance(files, Mapping):
        files = list(files) if isinstance(files, list | tuple) else [files]
        files = dict(zip(_system_names(files), files, strict=True))
    if not files:
        raise ValueError("No score file is given. Pass one, a list, or {name: file}.")
    check_classifier_count(len(files), "The list of files")
    return {str(name): file for name, file in files.items()}


def _system_names(files: Sequence[Any]) -> list[str]:
    """Return the files' own names, or their paths if those names are alike."""
    paths = [Path(file if isinstance(file, str | os.PathLike) else "score") for file in files]
    names = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    if len(set(names)) < len(names):
        names = [str(path) for path in paths]
    if len(set(names)) < len(names):
        raise ValueError("Two systems would have the same name. Pass {name: file}.")
    return names


def _from_lists(
    genuine: Any, impostor: Any, content: Callable[[Any], Content]
) -> dict[str, Trials]:
    """Return each system's trials, from a list of genuine scores and one of impostor scores."""
    genuine_files = _files_by_system(genuine)
    impostor_files = _files_by_system(impostor)
    if not isinstance(impostor, Mapping) and len(genuine_files) == len(impostor_files):
        # The files pair up in their order, whatever they are called.
        impostor_files = dict(zip(genuine_files, impostor_files.values(), strict=True))
    if set(genuine_files) != set(impostor_files):
        raise ValueError(
            f"genuine has {listing(genuine_files)} and impostor has {listing(impostor_files)}. "
            "Give each system one of each."
        )
    systems = {
        name: _concatenated(read_list(content(file)), read_list(content(impostor_files[name])))
        for name, file in genuine_files.items()
    }
    if len(systems) == 1 and not isinstance(genuine, Mapping):
        return {"score": next(iter(systems.values()))}
    return systems


def _concatenated(genuine: Trials, impostor: Trials) -> Trials:
    ids = {}
    if genuine.ids and impostor.ids:
        names = require("polars").concat([genuine.ids["test"], impostor.ids["test"]])
        # What precedes a score is free text, and need not name the trial.
        if names.n_unique() == len(names):
            ids["test"] = names
    return Trials(
        name=f"{genuine.name} with {impostor.name}",
        place=partial(_place_in_either, genuine, impostor),
        ids=ids,
        scores=np.concatenate([genuine.scores, impostor.scores]),
        kinds=np.repeat([GENUINE, IMPOSTOR], [len(genuine.scores), len(impostor.scores)]),
        files=(genuine.name, impostor.name),
    )


def _place_in_either(genuine: Trials, impostor: Trials, position: int) -> str:
    if position < len(genuine.scores):
        return genuine.place(position)
    return impostor.place(position - len(genuine.scores))
