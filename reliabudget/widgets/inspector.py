"""The fields of the selected block and of the design as a whole, and what editing them does."""

from typing import Any

from reliabudget.design.blocks import ASSUMED, KINDS, Block, Checker, Fork, Revise, Step, Workflow
from reliabudget.design.edits import Address, block_at
from reliabudget.design.errors import FieldError
from reliabudget.design.estimate import Estimate
from reliabudget.design.options import confused_by_rename
from reliabudget.design.record import Record, specs
from reliabudget.design.values import written
from reliabudget.widgets.editor import Editor
from reliabudget.widgets.forms import Form, typed_fields
from reliabudget.words import named

_STEPS = {name: kind for name, kind in KINDS.items() if issubclass(kind, Step)}
_LAST = ("cost", "seconds", "repeat", "category", "source", "note", "effort", "p_max")


def _fields(form: Form[Block]) -> tuple[str, str]:
    """Those that come first, and those that fold away. Some matter only once another field is set."""
    block = form.record
    first = block.main_fields.split()
    matters = {
        "idempotent": block.acts and "irreversible" in first,
        "ahead_by": getattr(block, "ahead_by", 1) > 1,
        "false_alarm": getattr(block, "by", "") == "model",
        "breaks": isinstance(block, Revise) and block.by == "model",
        "later_fixes": isinstance(block, Revise) and (block.rounds > 1 or "rounds" in form.refused),
    }
    first += [key for key, does in matters.items() if does]
    rest = [key for key in typed_fields(block) if key not in (*first, "ahead_by", "basis", "origin")]
    return " ".join(first), " ".join(sorted(rest, key=lambda key: _LAST.index(key) if key in _LAST else -1))


def _basis(value: object) -> str:
    return value.basis if isinstance(value, Estimate) else ASSUMED


class Inspector:
    """What is typed wrongly stays with its block until it is mended, whatever is selected meanwhile."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.forms: dict[str, Form[Any]] = {}
        self._kept: dict[tuple[int | None, str], Form[Any]] = {}  # By a block's identity, and the form's name
        self._elsewhere: dict[str, Address] = {}  # The block behind each form that `form_at` gave out
        self._document = editor.state.document
        self.follow()

    @property
    def design(self) -> Form[Workflow]:
        return self.forms["design"]

    def follow(self) -> None:
        """Takes the editor's values."""
        state, block = self.editor.state, self.editor.block
        if state.document is not self._document:
            self._kept, self._document = {}, state.document
        self._kept = {place: form for place, form in self._kept.items() if form.refused}
        self.forms, self._elsewhere = {"design": self._form(None, "design", state.flow)}, {}
        if block:
            records = {"block": block} | {f"part{i}": part for i, part in enumerate(block.parts)}
            self.forms |= {
                name: self._form(self.editor.identity, name, each) for name, each in records.items()
            }

    def _form(self, identity: int | None, name: str, record: Record) -> Form[Any]:
        form = self._kept.setdefault((identity, name), Form(name, record))
        form.follow(record)
        form.currency, form.repeats = self.editor.flow.currency, self.editor.flow.repeats
        return form

    def form_at(self, address: Address, part: int | None = None) -> Form[Any]:
        """For a tab that edits blocks or their parts in place, whichever is selected. Ask at each drawing."""
        identity, block = self.editor.state.identities[address], block_at(self.editor.flow, address)
        name = f"block {identity}" if part is None else f"block {identity} part{part}"
        self._elsewhere[name] = address
        return self.forms.setdefault(
            name, self._form(identity, name, block if part is None else block.parts[part])
        )

    def forget_parts(self) -> None:
        """Once one is removed, the others' forms are numbered differently."""
        for name, form in self.forms.items():
            if name.startswith("part"):
                form.refused.clear()

    def set(self, name: str, key: str, value: Any, gesture: str = "") -> str:
        """Edits the design, if the form is one of these. Returns word of any evidence that this loses."""
        if name not in self.forms:
            return ""
        form, at = self.forms[name], self._elsewhere.get(name)
        block = block_at(self.editor.flow, at) if at else self.editor.block
        before, was = form.record, getattr(form.record, key, None)
        form.set(key, value)
        record = form.record
        if isinstance(record, Workflow):
            self.editor.replace_design(record, gesture)
        elif isinstance(record, Block):
            if option := confused_by_rename(self.editor.flow, before.name, record.name):
                problem = (
                    f"is another block’s name, so the option {named(option.name)} could not tell them apart."
                )
                form.refuse("name", record.name, record.error("name", problem))
                form.record = record = record.replace(name=before.name)
            self.editor.replace_block(record, gesture, at)
        elif isinstance(block, Fork):
            try:
                edited = block.with_part(int(name.rpartition("part")[2]), record)
            except FieldError as error:
                form.refuse(key, value, error)
            else:
                self.editor.replace_block(edited, gesture, at)
        if _basis(was) != ASSUMED == _basis(getattr(record, key, None)):
            return f"That is now a guess. Undo brings back the {_basis(was)} {written(was)}."
        return ""

    def _unmended(self) -> dict[Address, str]:
        """The names of the other blocks that hold something typed wrongly."""
        state = self.editor.state
        wrong = {
            each
            for (each, name), form in self._kept.items()
            if form.refused and not name.startswith("block ")
        }
        wrong -= {None, self.editor.identity}
        return {at: block_at(state.flow, at).name for at, each in state.identities.items() if each in wrong}

    def context(self) -> dict[str, Any]:
        context: dict[str, Any] = {
            "forms": self.forms,
            "block": self.editor.block,
            "unmended": self._unmended(),
        }
        if not (block := self.editor.block):
            return context
        first, rest = _fields(self.forms["block"])
        loud = specs(type(block)).get("loud")
        return context | {
            "first": first,
            "copies": len(self.editor.copies(self.editor.run[0])),
            "rest": rest,
            "kinds": _STEPS if isinstance(block, Step) else {},
            # A kind that is taken to raise every failure must be asked, once it has any.
            "asks_how_it_fails": loud and loud.default == 1 and block.key_chances()[0] != 1,
            "can_unwrap": isinstance(block, Checker),
            "part_forms": [form for name, form in self.forms.items() if name.startswith("part")],
        }
