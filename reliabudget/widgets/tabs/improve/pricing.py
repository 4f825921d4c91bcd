"""An option's name, price and numbers, edited in place."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, ClassVar, NamedTuple

from reliabudget.design.blocks import Block, Change, ListOf, Option
from reliabudget.design.edits import walk
from reliabudget.design.errors import FieldError, InputError
from reliabudget.design.options import described
from reliabudget.design.record import Record, declared, spec
from reliabudget.design.values import Factor
from reliabudget.widgets.editor import Editor
from reliabudget.widgets.forms import Form, R, typed_fields

_MOST_CHANGES = 12


@declared
class Scaling(Record):
    kind: ClassVar[str] = "scaling"
    failures: float = spec(Factor(), "Failures ×", "0.5 is half as many.", default=1)
    cost: float = spec(Factor(), "Cost ×", "3 is three times as much.", default=1)
    seconds: float = spec(Factor(), "Seconds ×", "", default=1)

    @property
    def factors(self) -> dict[str, float]:
        return {key: value for key, value in self.stated().items() if key != "name"}


class Saving(Form[R]):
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


class Numbers(NamedTuple):
    """Part of a change, as a record with the keys to offer, and the way back to the change's fields."""

    record: Record
    keys: list[str]
    as_fields: Callable[[Any], Mapping[str, Any]]


def _numbers_of(block: Block, wanted: list[str]) -> list[str]:
    unpriced = ("name", "basis", "origin", "source", "note")
    return [x for x in dict.fromkeys([*wanted, "cost"]) if x in typed_fields(block) and x not in unpriced]


def _numbers(change: Change, blocks: Mapping[str, Block]) -> Iterator[Numbers]:
    if change.scale is not None:
        factors: dict[str, Any] = dict(change.scale)
        yield Numbers(
            Scaling("Scale", **factors), ["failures", "cost", "seconds"], lambda x: {"scale": x.factors}
        )
    if change.wrap is not None:
        [check] = ListOf().read([{**change.wrap, "steps": ()}])
        yield Numbers(check, _numbers_of(check, check.main_fields.split()), lambda x: {"wrap": x})
    if (values := change.set) and change.blocks and change.blocks[0] in blocks:
        block = blocks[change.blocks[0]].replace(**values)
        keys = [key for key in _numbers_of(block, [*values]) if key in values or len(change.blocks) == 1]

        def as_set(new: Block) -> dict[str, Any]:
            return {
                "set": {
                    **values,
                    **{x: getattr(new, x) for x in keys if getattr(new, x) != getattr(block, x)},
                }
            }

        yield Numbers(block, keys, as_set)
    for action in ("before", "after", "replace"):
        for place, new in enumerate(getattr(change, action) or ()):
            yield Numbers(
                new, _numbers_of(new, new.main_fields.split()), partial(_with_block, change, action, place)
            )


def _with_block(change: Change, action: str, place: int, block: Block) -> dict[str, Any]:
    blocks = getattr(change, action)
    return {action: (*blocks[:place], block, *blocks[place + 1 :])}


class Pricing:
    def __init__(self, editor: Editor, renamed: Callable[[str, str], None]) -> None:
        self.editor, self.renamed = editor, renamed
        self.forms: list[Form[Any]] = []

    def context(self, opened: int | None) -> dict[str, Any]:
        known, self.forms = {form.name: form for form in self.forms}, []

        def form(name: str, record: R, save: Callable[[R], None]) -> Form[R]:
            """What was typed wrongly stays for as long as the same record does."""
            found = Saving(name, record)
            found.save, found.currency = save, self.editor.flow.currency
            if name in known and known[name].record == record:
                found.drafts = known[name].drafts
            self.forms.append(found)
            return found

        flow, changes = self.editor.flow, []
        options = [form(f"option {i}", x, partial(self._save, i)) for i, x in enumerate(flow.options)]
        if opened is not None:
            blocks = {block.name: block for _, block in reversed([*walk(flow)])}
            for c, change in enumerate(flow.options[opened].changes[:_MOST_CHANGES]):
                try:
                    parts = [*_numbers(change, blocks)]
                except InputError:  # The option's row says why it no longer applies.
                    parts = []
                forms = [
                    (
                        form(f"change {opened} {c} {n}", x.record, partial(self._save_part, opened, c, x)),
                        x.keys,
                    )
                    for n, x in enumerate(parts)
                ]
                changes.append((described(change), forms))
        return {"options": options, "opened": opened, "changes": changes}

    def _save(self, number: int, option: Option) -> None:
        flow = self.editor.flow
        before, after = flow.options[:number], flow.options[number + 1 :]
        if option.name in [each.name for each in (*before, *after)]:
            raise option.error("name", "is the name of another option.")
        self.editor.replace_design(flow.replace(options=[*before, option, *after]))
        self.renamed(flow.options[number].name, option.name)

    def _save_part(self, number: int, place: int, part: Numbers, record: Record) -> None:
        option = self.editor.flow.options[number]
        changes = list(option.changes)
        fields: dict[str, Any] = {**changes[place].stated(), **part.as_fields(record)}
        changes[place] = Change(**fields).with_remarks(changes[place].remarks)
        self._save(number, option.replace(changes=changes))
