"""Workflows that take their numbers from grades."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from reliabudget.design.blocks import MEASURED, MOST_CORRELATION, Block, Check, Step, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.evidence.filled import Traced, naming
from reliabudget.evidence.grades import Grades
from reliabudget.evidence.repeat_rates import Tries, same_verdict, shared_difficulty
from reliabudget.words import named, number, percent, plural

_FEW_TASKS = 20

_ONE_TRY = "No task was tried twice, so what repeats is unchanged"
_ONE_WAY = "Every try went the same way, which shows no repeats, so the range may be too narrow"
_UNEVEN = "Some tasks had more tries. If trying stopped at a pass, hard tasks weigh more and p is too low"
_FEW = f"What repeats rests on fewer than {_FEW_TASKS} tasks with wrong work, and is rough"
_NO_WRONG_WORK = "It judged no wrong work, so its catch is unchanged"
_NO_RIGHT_WORK = "It judged no right work, so its false alarms are unchanged"
_STRAY_FLAG = "Not a check, so flagged was ignored. Give the check rows under its own name"
_SHARED_NAME = "Several blocks have this name, and all took the same grades"


@dataclass(frozen=True)
class _Measured:
    """What one block's rows say: its fields, the same in words, and what to beware of."""

    fields: dict[str, float | str]
    words: list[str]
    warnings: list[str]


def fill_from_grades(flow: Workflow, grades: Grades) -> Traced:
    partners: dict[tuple[str, bool], list[Block]] = defaultdict(list)
    for _, block in walk(flow):
        if isinstance(block, Step | Check):
            partners[block.name, isinstance(block, Check)].append(block)
    names = _design_names(grades, [name for name, _ in partners])
    rows_of = dict(_rows_by_block(grades, names, set(partners)))
    of_models = [rows for key, rows in rows_of.items() if any(each.model_driven for each in partners[key])]
    found = shared_difficulty(pd.concat(of_models)) if len(of_models) > 1 else None
    correlation = flow.correlation if found is None else found
    lines: dict[str, None] = {}
    warned: dict[str, dict[str, None]] = defaultdict(dict)

    def filled(_: Address, block: Block) -> Block:
        key = block.name, isinstance(block, Check)
        if not isinstance(block, Step | Check) or (rows := rows_of.get(key)) is None:
            return block
        measured = _of_check(rows, block) if key[1] else _of_step(rows, correlation * block.model_driven)
        for warning in measured.warnings + [_SHARED_NAME] * (len(partners[key]) > 1):
            warned[warning][block.name] = None
        words = "; ".join(measured.words)
        lines[f"{named(block.name)}: {words}."] = None
        return block.replace(origin=f"{grades.name}: {words}", **measured.fields)

    workflow = rewrite(flow, filled).replace(correlation=correlation)
    matched = tuple(dict.fromkeys(name for name, _ in rows_of))
    ungraded = (block for _, block in walk(flow) if block.key_chances() and block.name not in matched)
    unfilled = tuple(dict.fromkeys(block.name for block in ungraded))
    unused = tuple(name for name in grades.rows["block"].unique() if name not in names)
    notes = (
        *grades.notes,
        *(f"{named(given)} was read as {named(name)}." for given, name in names.items() if given != name),
        *naming("Not filled from the grades", unfilled),
        *naming("Graded, but not a step or check of the workflow", unused),
        *(note for warning, blocks in warned.items() for note in naming(warning, list(blocks))),
        *_on_correlation(found, len(of_models)),
        "This assumes that every try had right input, and that the tasks are like those to come. "
        "What repeats is taken as exact: it adds nothing to the range for success.",
    )
    heading = f"{flow.name}: {plural(len(matched), 'block')} set from grades."
    shared = [] if found is None else [f"Correlation between model steps: {found:.2f}."]
    return Traced(workflow, matched, unfilled, unused, notes, (heading, *lines, *shared))


def _design_names(grades: Grades, names: list[str]) -> dict[str, str]:
    """The design's name for each graded block: the same, or else the only one with its letters and digits."""

    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold()) or name

    alike, exact = defaultdict(set), set(names)
    for name in names:
        alike[bare(name)].add(name)
    given = grades.rows["block"].unique()
    choices = {name: {name} if name in exact else alike[bare(name)] for name in given}
    found = {name: min(each) for name, each in choices.items() if len(each) == 1}
    if not found:
        remedy = nearest(given[0], names[:20]) if names else "It has none yet."
        raise InputError(
            f"{grades.name} grades {quoted(given[0])}, and names no step or check of the design. {remedy}"
        )
    return found


def _rows_by_block(
    grades: Grades, names: dict[str, str], blocks: set[tuple[str, bool]]
) -> Iterator[tuple[tuple[str, bool], pd.DataFrame]]:
    """Rows by name and whether they are a check's. Where a step and a check share a name, a flag tells."""
    named_rows = grades.rows.assign(block=grades.rows["block"].astype(object).map(names))
    for label, rows in named_rows.groupby("block", sort=False):
        name, has_flag = str(label), rows["flagged"].notna()
        if (name, True) not in blocks:
            yield (name, False), rows
            continue
        if has_flag.any():
            yield (name, True), rows[has_flag]
        if not has_flag.all():
            if (name, False) not in blocks:
                raise InputError(
                    f"{grades.place(rows.index[~has_flag].min())}: {quoted(name)} is a check, so its row needs "
                    'yes or no in a column "flagged".'
                )
            yield (name, False), rows[~has_flag]


def _of_step(rows: pd.DataFrame, correlation: float) -> _Measured:
    right = Tries.of(rows, rows["correct"])
    fields: dict[str, float | str] = {"p": right.chance(), "basis": MEASURED}
    words = [f"right {_in_words(right, 'try', 'tries')}"]
    if right.pairs:
        fields["systematic"] = lasting = right.repeat_rate(correlation)
        words.append(f"{percent(lasting, 0)} of failures last")
    warnings = {
        _ONE_TRY: not right.pairs,
        _ONE_WAY: right.pairs and not right.spread,
        _UNEVEN: right.tries.min() < right.tries.max(),
        _FEW: right.pairs and 0 < (right.hits < right.tries).sum() < _FEW_TASKS,
        _STRAY_FLAG: (rows["flagged"] == 1).any(),
    }
    return _Measured(fields, words, [warning for warning, applies in warnings.items() if applies])


def _of_check(rows: pd.DataFrame, check: Block) -> _Measured:
    wrong, right = (
        Tries.of(each, each["flagged"]) for each in (rows[~rows["correct"]], rows[rows["correct"]])
    )
    fields: dict[str, float | str] = {}
    words = []
    if len(wrong.tries):
        fields |= {"catch": wrong.chance(), "basis": MEASURED}
        words.append(f"catches {_in_words(wrong, 'wrong try', 'wrong tries')}")
    if len(right.tries):
        fields["false_alarm"] = right.chance()
        words.append(f"false alarms {_in_words(right, 'right try', 'right tries')}")
    same = same_verdict(wrong, right)
    if check.repeats_by and same is not None:
        fields[check.repeats_by] = same
        words.append(f"same verdict on {percent(same, 0)} of tasks")
    warnings = {
        _NO_WRONG_WORK: not len(wrong.tries),
        _NO_RIGHT_WORK: not len(right.tries),
        _ONE_TRY: check.repeats_by and same is None,
        _ONE_WAY: wrong.pairs and not wrong.spread,
        _FEW: check.repeats_by and same is not None and len(wrong.tries) < _FEW_TASKS,
    }
    return _Measured(fields, words, [warning for warning, applies in warnings.items() if applies])


def _in_words(each: Tries, noun: str, nouns: str) -> str:
    hits, tries = each.counts
    worth = f", worth {number(round(each.worth))} separate" if round(each.worth) < tries else ""
    sample = f"{hits:,} of {plural(tries, noun, nouns)} on {plural(len(each.tries), 'task')}"
    return f"{percent(hits / tries)} ({sample}{worth})"


def _on_correlation(found: float | None, model_steps: int) -> list[str]:
    if found == MOST_CORRELATION:
        return [
            "Correlation is at its limit. Check that no step was marked wrong for an earlier step's error."
        ]
    unchanged = (
        "Correlation is unchanged. It takes two model steps that share a task and a trial, "
        "each of them sometimes wrong in those runs."
    )
    return [unchanged] if found is None and model_steps > 1 else []
