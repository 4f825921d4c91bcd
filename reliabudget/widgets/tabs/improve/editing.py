"""An option's name, price and numbers, edited in place."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, ClassVar

from reliabudget.design.blocks import Block, Change, Option
from reliabudget.design.blocks.options import ADJUSTING
from reliabudget.design.edits import walk
from reliabudget.design.errors import FieldError
from reliabudget.design.options import described
from reliabudget.design.record import R, Record, declared, spec, specs
from reliabudget.design.values import Amount, Count, Factor, Probability
from reliabudget.widgets.editor import Editor
from reliabudget.widgets.forms import Form

_MOST_CHANGES = 12


@declared
class Scaling(Record):
    kind: ClassVar[str] = "scaling"
    failures: float = spec(Factor(), "Failures ×", "0.5 is half as many.", default=1)
    cost: float = spec(Factor(), "Cost ×", "3 is three times as much.", default=1)
    seconds: float = spec(Factor(), "Seconds ×", "", default=1)
    misses: float = spec(Factor(), "Misses ×", "0.5 is half as many.", default=1)
    retries: int = spec(Count(1, 100), "More retries", "", default=1)
    rounds: int = spec(Count(1, 100), "More rounds", "", default=1)


class SavingForm(Form[R]):
    """A form that passes on each record that it takes."""

    save: Callable[[R], None]

    def set(self, key: str, value: Any) -> None:
        before = self.record
        super().set(key, value)
        try:
            self.save(self.record)
        except FieldError as error:
            self.record = before
            self.refuse(key, value, error)


def _numbers(change: Change, blocks: Mapping[str, Block]) -> Iterator[tuple[Record, list[str]]]:
    """The records that hold a change's numbers, each with the keys to offer."""
    if change.action in ("scale", "add"):
        amounts = getattr(change, change.action)
        more = [] if change.add else ["misses" if "misses" in amounts else "failures", "cost", "seconds"]
        yield Scaling("Scale", **amounts), [*dict.fromkeys([*more, *amounts])]
    elif (values := change.set) is not None:
        picked = (x for x in blocks.values() if x.name in change.blocks or not change.blocks)
        if block := next((x for x in picked if values.keys() <= specs(type(x)).keys()), None):
            keys = [*values, "cost"] if change.blocks else [*values]
            yield block.replace(**values), _numeric(block, keys)
    for block in change.brings:
        keys = [*block.main_fields.split(), "false_alarm", *block.stated(), "cost", "seconds"]
        yield block, _numeric(block, keys)


def _numeric(block: Block, keys: list[str]) -> list[str]:
    holds = {key: each.holds for key, each in specs(type(block)).items()}
    return [key for key in dict.fromkeys(keys) if isinstance(holds.get(key), Probability | Amount | Count)]


def _with_numbers(change: Change, place: int, values: Mapping[str, Any]) -> Change:
    """`place` is that of the record in `_numbers`."""
    if change.action in ADJUSTING:
        return change.changed(**{change.action: {**getattr(change, change.action), **values}})
    blocks = list(change.brings)
    blocks[place] = blocks[place].replace(**values)
    return change.changed(**{change.action: blocks[0] if change.wrap else blocks})


def _alike(option: Option) -> list[list[int]]:
    """The places of its changes. Those that bring the same blocks under other names are edited as one."""
    found: dict[object, list[int]] = {}
    for place, change in enumerate(option.changes):
        brought = tuple(block.replace(name="Block") for block in change.brings)
        found.setdefault((change.action, brought or place), []).append(place)
    return [*found.values()]


class OptionForms:
    def __init__(self, editor: Editor, renamed: Callable[[str, str], None]) -> None:
        self.editor, self.renamed = editor, renamed
        self.forms: list[Form[Any]] = []

    def context(self, opened: int | None) -> dict[str, Any]:
        known, self.forms = {form.name: form for form in self.forms}, []

        def form(name: str, record: R, save: Callable[[R], None]) -> Form[R]:
            """What was typed wrongly stays for as long as the same record does."""
            found = SavingForm(name, record)
            found.save, found.currency = save, self.editor.flow.currency
            if name in known and known[name].record == record:
                found.refused = known[name].refused
            self.forms.append(found)
            return found

        flow, changes = self.editor.flow, []
        options = [form(f"option {i}", x, partial(self._save, i)) for i, x in enumerate(flow.options)]
        if opened is not None and not flow.problem_with(flow.options[opened]):  # Or its row says why not.
            option, blocks = flow.options[opened], {block.name: block for _, block in reversed([*walk(flow)])}
            for places in _alike(option)[:_MOST_CHANGES]:
                change, forms = option.changes[places[0]], []
                for part, (record, keys) in enumerate(_numbers(change, blocks)):
                    if record.name in option.moves and change.brings:  # Its numbers are the design's.
                        continue
                    save = partial(self._save_numbers, opened, places, part, record, keys)
                    forms.append((form(f"change {opened} {places[0]} {part}", record, save), keys))
                changes.append((described(change), len(places), forms))
        return {"options": options, "opened": opened, "changes": changes}

    def _save(self, number: int, option: Option) -> None:
        flow = self.editor.flow
        before, after = flow.options[:number], flow.options[number + 1 :]
        if option.name in [each.name for each in (*before, *after)]:
            raise option.error("name", "is the name of another option.")
        self.editor.replace_design(flow.replace(options=[*before, option, *after]))
        self.renamed(flow.options[number].name, option.name)

    def _save_numbers(
        self, number: int, places: list[int], part: int, was: Record, keys: list[str], now: Record
    ) -> None:
        option = self.editor.flow.options[number]
        values = {key: getattr(now, key) for key in keys if getattr(now, key) != getattr(was, key)}
        changes = [_with_numbers(x, part, values) if i in places else x for i, x in enumerate(option.changes)]
        self._save(number, option.replace(changes=changes))
