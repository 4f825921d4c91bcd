"""Workflows that take their numbers from grades."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from reliabudget.design.blocks import MOST_CORRELATION, Block, Branch, Check, Step, Workflow
from reliabudget.design.edits import Address, rewrite, walk
from reliabudget.design.errors import InputError, nearest, quoted
from reliabudget.design.estimate import Estimate
from reliabudget.evidence.kinds.grades import Grades
from reliabudget.evidence.names import match_names
from reliabudget.evidence.notes import naming
from reliabudget.evidence.repeat_rates import Tries, same_verdict, shared_difficulty, stopped_at_a_pass
from reliabudget.evidence.traced import Traced
from reliabudget.words import named, number, percent, plural

_FEW_TASKS = 20

_ONE_TRY = "No task was tried twice, so what repeats is unchanged"
_ONE_WAY = "Every try went the same way, so what repeats is unchanged"
_STOPPED = "Trying stopped at a pass, so p is from first tries, and what repeats from second ones"
_FEW = f"What repeats rests on fewer than {_FEW_TASKS} tasks with wrong work, and is rough"
_NO_WRONG_WORK = "It judged no wrong work, so its catch is unchanged"
_NO_RIGHT_WORK = "It judged no right work, so its false alarms are unchanged"
_STRAY_FLAG = "Not a check, so flagged was ignored. Give the check rows under its own name"
_A_BRANCH = (
    "A branch alone is never wrong, so its grades were left out. Say who picks the path, under Questions on the "
    "Design tab, or put a step of its name before it"
)
_SHARED_NAME = "Several blocks have this name, and all took the same grades"


@dataclass(frozen=True)
class _Measured:
    """What one block's rows say: its fields, the same in words, and what to beware of."""

    source: str
    fields: dict[str, Estimate] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def rate(self, key: str, what: str, tries: Tries, noun: str, repeats: float) -> None:
        self.words.append(f"{what} {_in_words(tries, noun, repeats)}")
        self.fields[key] = tries.chance(repeats, f"{self.source}: {self.words[-1]}")

    def repeating(self, key: str, words: str, rate: float, tasks: int) -> None:
        self.words.append(words)
        self.fields[key] = Estimate.sampled(rate, tasks, f"{self.source}: from {plural(tasks, 'task')}")


def fill_from_grades(flow: Workflow, grades: Grades) -> Traced:
    partners: dict[tuple[str, bool], list[Block]] = defaultdict(list)
    for _, block in walk(flow):
        if isinstance(block, Step | Check):
            partners[block.name, isinstance(block, Check)].append(block)
    names = _design_names(grades, [name for name, _ in partners])
    rows_of = dict(_rows_by_block(grades, names, set(partners)))
    of_models = [
        stopped.first if (stopped := stopped_at_a_pass(rows)) else rows
        for key, rows in rows_of.items()
        if any(each.model_driven for each in partners[key])
    ]
    found = shared_difficulty(pd.concat(of_models)) if len(of_models) > 1 else None
    correlation = flow.correlation if found is None else found
    lines: dict[str, None] = {}
    warned: dict[str, dict[str, None]] = defaultdict(dict)

    def filled(_: Address, block: Block) -> Block:
        key = block.name, isinstance(block, Check)
        if not isinstance(block, Step | Check) or (rows := rows_of.get(key)) is None:
            return block
        measured = _Measured(grades.name)
        if isinstance(block, Check):
            _grade_check(measured, rows, block, flow)
        else:
            _grade_step(measured, rows, block, flow.replace(correlation=correlation))
        if len(partners[key]) > 1:
            measured.warnings.append(_SHARED_NAME)
        for warning in measured.warnings:
            warned[warning][block.name] = None
        lines[f"{named(block.name)}: {'; '.join(measured.words)}."] = None
        return block.replace(**measured.fields)

    workflow = rewrite(flow, filled).replace(correlation=correlation)
    matched = tuple(dict.fromkeys(name for name, _ in rows_of))
    ungraded = (block for _, block in walk(flow) if block.key_chances() and block.name not in matched)
    unfilled = tuple(dict.fromkeys(block.name for block in ungraded))
    unused = tuple(name for name in grades.rows["block"].unique() if name not in names)
    branches = match_names(unused, [block.name for _, block in walk(flow) if isinstance(block, Branch)])
    notes = (
        *naming(_A_BRANCH, [*branches]),
        *grades.notes,
        *(f"{named(given)} was read as {named(name)}." for given, name in names.items() if given != name),
        *naming("Not filled from the grades", unfilled),
        *naming("Graded, but not a step or check of the workflow", [x for x in unused if x not in branches]),
        *(note for warning, blocks in warned.items() for note in naming(warning, list(blocks))),
        *_on_correlation(found, len(of_models)),
        "This assumes that every try had right input, and that the tasks are like those to come.",
    )
    heading = f"{flow.name}: {plural(len(matched), 'block')} set from grades."
    shared = [] if found is None else [f"Correlation between model steps: {found:.2f}."]
    return Traced(workflow, matched, unfilled, unused, notes, (heading, *lines, *shared))


def _design_names(grades: Grades, names: list[str]) -> dict[str, str]:
    given = grades.rows["block"].unique()
    found = match_names(given, names)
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
                    f"{grades.name}, {grades.unit} {rows.index[~has_flag].min()}: {quoted(name)} is a check, "
                    'so its row needs yes or no in a column "flagged".'
                )
            yield (name, False), rows[~has_flag]


def _grade_step(found: _Measured, rows: pd.DataFrame, step: Step, flow: Workflow) -> None:
    stopped = stopped_at_a_pass(rows)
    rows = stopped.first if stopped else rows
    right, errors = Tries.of(rows, rows["correct"]), int(rows["tries"][rows["errored"]].sum())
    found.rate("p", "right", right, "first try" if stopped else "try", flow.repeats_of(step, "systematic"))
    if errors:
        failures = right.counts[1] - right.counts[0]
        found.words.append(f"{errors:,} of {plural(failures, 'failure')} errored")
        found.fields["loud"] = Estimate.counted(errors, failures, f"{found.source}: {found.words[-1]}")
    if stopped:
        failing = 1 - right.counts[0] / right.counts[1]
        lasting = max(0.0, (stopped.failed_again / stopped.retried - failing) / (1 - failing))
        found.repeating("systematic", f"{percent(lasting, 0)} of failures last", lasting, stopped.retried)
    elif right.shows_repeats:
        lasting = right.repeat_rate(flow.correlation if step.model_driven else 0)
        found.repeating("systematic", f"{percent(lasting, 0)} of failures last", lasting, right.telling_tasks)
    warnings = {
        _STOPPED: stopped,
        _ONE_TRY: not stopped and not right.pairs,
        _ONE_WAY: not stopped and right.pairs and not right.shows_repeats,
        _FEW: 0 < (stopped.retried if stopped else right.telling_tasks) < _FEW_TASKS,
        _STRAY_FLAG: (rows["flagged"] == 1).any(),
    }
    found.warnings.extend(warning for warning, applies in warnings.items() if applies)


def _grade_check(found: _Measured, rows: pd.DataFrame, check: Check, flow: Workflow) -> None:
    wrong, right = (Tries.of(x, x["flagged"]) for x in (rows[~rows["correct"]], rows[rows["correct"]]))
    repeats = flow.repeats_of(check, "same_verdict")
    if len(wrong.tries):
        found.rate("catch", "catches", wrong, "wrong try", repeats)
    if len(right.tries):
        found.rate("false_alarm", "false alarms", right, "right try", repeats)
    same, tasks = same_verdict(wrong, right), wrong.telling_tasks + right.telling_tasks
    if check.repeats_by and same is not None:
        found.repeating(check.repeats_by, f"same verdict on {percent(same, 0)} of tasks", same, tasks)
    is_tried_again = wrong.pairs or right.pairs
    warnings = {
        _NO_WRONG_WORK: not len(wrong.tries),
        _NO_RIGHT_WORK: not len(right.tries),
        _ONE_TRY: check.repeats_by and not is_tried_again,
        _ONE_WAY: check.repeats_by and is_tried_again and same is None,
        _FEW: check.repeats_by and same is not None and len(wrong.tries) < _FEW_TASKS,
    }
    found.warnings.extend(warning for warning, applies in warnings.items() if applies)


def _in_words(each: Tries, noun: str, repeats: float) -> str:
    (hits, tries), separate = each.counts, round(each.worth(repeats))
    worth = f", as telling as {number(separate)} tasks tried once" if separate < tries else ""
    sample = f"{hits:,} of {plural(tries, noun, noun.replace('try', 'tries'))} on {plural(len(each.tries), 'task')}"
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
