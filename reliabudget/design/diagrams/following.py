"""A design brought up to date with a newer diagram: the diagram's structure, with the design's numbers."""

import os
import re
from collections import defaultdict
from typing import Any

from reliabudget.design.arguments import guarded
from reliabudget.design.blocks import Block, Blocks, Branch, Fork, Gate, Lane, Parallel, Path, Workflow
from reliabudget.design.diagrams.answers import AFTER, HANDOFF, SIMPLIFIED, first_step, way_out
from reliabudget.design.edits import walk
from reliabudget.design.files.disk import load


@guarded
def follow_diagram(flow: Workflow, diagram: str | os.PathLike[str]) -> Workflow:
    """Give a design the structure of a newer diagram. `compare` then lists what changed.

    flow: the design. It keeps its options, and the numbers of each block whose name is in the diagram.
    diagram: the file of a Mermaid flowchart.

    >>> from pathlib import Path
    >>> _ = Path("agent.mmd").write_text("graph TD; Read --> Reply")
    >>> rb.follow_diagram(rb.Workflow(steps=[rb.Model("Read", p="47/50")]), "agent.mmd").steps
    (Model('Read', p='47/50'), Model('Reply', p=0.95))
    """
    return with_structure_of(flow, load(diagram))


def with_structure_of(flow: Workflow, drawn: Workflow) -> Workflow:
    return flow.replace(steps=_Matcher(flow, drawn).blocks(drawn.steps)).with_stale_options_shelved()


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()


def step_names(node: Workflow | Block) -> set[str]:
    """Spelt so that "Look up" matches "look_up"."""
    return {_plain(block.name) for _, block in walk(node) if not block.groups}


def _key(block: Block) -> tuple[str, str]:
    """Any step matches any step of its name, and any cycle any cycle. In a diagram, lanes have no name."""
    if isinstance(block, Fork):
        return block.kind, "" if isinstance(block, Parallel) else _plain(block.name.removeprefix(AFTER))
    return "cycle" if block.groups else "step", _plain(block.name)


class _Matcher:
    def __init__(self, flow: Workflow, drawn: Workflow) -> None:
        self.undrawn = step_names(flow) - step_names(drawn)
        self.unused: dict[tuple[str, str], list[Block]] = defaultdict(list)
        for _, block in walk(flow):
            self.unused[_key(block)].append(block)
        self.first = {key: blocks[0] for key, blocks in self.unused.items()}

    def match(self, drawn: Block) -> Block | None:
        """Namesakes match in order, and further copies match the first."""
        unused = self.unused[_key(drawn)]
        if isinstance(drawn, Parallel):
            shared = [len(step_names(each) & step_names(drawn)) for each in unused]
            return unused.pop(shared.index(max(shared))) if any(shared) else None
        return unused.pop(0) if unused else self.first.get(_key(drawn))

    def blocks(self, drawn: Blocks) -> Blocks:
        found: Blocks = ()
        for block in drawn:
            if isinstance(block, Branch) and _plain(block.name) in self.undrawn:  # That step picks its path.
                found += self.block(first_step(block.name))
            is_spare = block is HANDOFF and not self.unused[_key(block)]
            if not (is_spare and found and found[-1].kind == HANDOFF.kind):  # The step before it hands off.
                found += self.block(block)
        return found

    def block(self, drawn: Block) -> Blocks:
        old = self.match(drawn)
        if old and isinstance(drawn, Gate) and not isinstance(old, Gate):
            return self.kept(old, drawn), *self.blocks(way_out(old, drawn.fallback))
        return (self.kept(old, drawn) if old else drawn.with_groups([*map(self.blocks, drawn.groups)]),)

    def kept(self, old: Block, drawn: Block) -> Block:
        own_notes = [line for line in old.note.splitlines() if not line.startswith(SIMPLIFIED)]
        old = old.replace(note="\n".join([*own_notes, *drawn.note.splitlines()]))
        if isinstance(old, Fork) and isinstance(drawn, Fork):
            return _with_parts(old, drawn.with_groups([*map(self.blocks, drawn.groups)]))
        if isinstance(old, Gate):
            steps, fallback = map(self.blocks, (*drawn.groups, ())[:2])
            return old.replace(steps=steps, fallback=fallback, keep_last=old.keep_last and not fallback)
        return old.with_groups([*map(self.blocks, drawn.groups[:1])])


def _with_parts(old: Fork, drawn: Fork) -> Fork:
    """A path or lane matches by name, or else by holding the other's first block. New ones come last."""
    new: list[Any] = list(drawn.parts)
    matched: dict[int, Any] = {}
    for is_match in (_has_same_name, _has_same_start):
        for i, part in enumerate(old.parts):
            if i not in matched and (matches := [each for each in new if is_match(part, each)]):
                matched[i] = part.replace(steps=matches[0].steps)
                new.remove(matches[0])
    kept = [matched[i] for i in sorted(matched)]
    return old.with_parts(_shared_out(kept, new) if isinstance(old, Branch) else [*kept, *new])


def _shared_out(kept: list[Path], new: list[Path]) -> list[Path]:
    """New paths take the share of those that went. If none went, or none came, the rest keep their proportions."""
    total, count = sum(path.share for path in kept), len(kept) + len(new)
    is_whole = total > 1 - 1e-6
    if new and not is_whole:
        return [*kept, *(path.replace(share=(1 - total) / len(new)) for path in new)]
    if new or not is_whole:
        shares = [path.share / total * len(kept) / count if total else 1 / count for path in kept]
        kept = [path.replace(share=path.share.moved_to(x)) for path, x in zip(kept, shares, strict=True)]
    return [*kept, *new]


def _has_same_name(old: Path | Lane, new: Path | Lane) -> bool:
    return _plain(old.name) == _plain(new.name)


def _has_same_start(old: Path | Lane, new: Path | Lane) -> bool:
    return old.steps[0].name in [block.name for block in new.steps] if old.steps else not new.steps
